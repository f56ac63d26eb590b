// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "iface/debugfs.h"
#include "iface/device.h"
#include "lib/internal.h"

static int __init ptpool_init(void)
{
	int err = ptpool_pools_init();

	if (err)
		return err;
	ptpool_debugfs_init();
	err = ptpool_device_init();
	if (err) {
		ptpool_debugfs_exit();
		ptpool_pools_exit();
	}
	return err;
}
module_init(ptpool_init);

static void __exit ptpool_exit(void)
{
	ptpool_device_exit();
	ptpool_pools_exit();
	ptpool_debugfs_exit();
	ptpool_shim_errno_exit();
}
module_exit(ptpool_exit);

MODULE_DESCRIPTION("Private memory pools with ptmalloc's algorithms");
MODULE_VERSION(PTPOOL_VERSION);
MODULE_LICENSE("GPL");
