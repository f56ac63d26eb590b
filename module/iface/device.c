// SPDX-License-Identifier: GPL-2.0
/* /dev/ptpool: a private pool for each open file. */
#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "../pool/internal.h"
#include "device.h"

static int device_open(struct inode *inode, struct file *filp)
{
	struct ptpool_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return -ENOMEM;
	mutex_init(&file->mutex);
	ptpool_quota_open(&file->backing);
	ptpool_handles_init(&file->handles, &file->backing);
	filp->private_data = file;
	return nonseekable_open(inode, filp);
}

static int device_release(struct inode *inode, struct file *filp)
{
	struct ptpool_file *file = filp->private_data;

	if (file->pool)
		ptpool_discard(file->pool);
	ptpool_handles_exit(&file->handles);
	ptpool_backing_exit(&file->backing);
	kfree(file);
	return 0;
}

static long device_ioctl(struct file *filp, unsigned int command, unsigned long arg)
{
	struct ptpool_file *file = filp->private_data;
	struct mem_cgroup *outer;
	int err;

	if (mutex_lock_killable(&file->mutex))
		return -EINTR;
	outer = set_active_memcg(file->backing.memcg);
	err = ptpool_ioctl(file, command, (void __user *)arg);
	set_active_memcg(outer);
	mutex_unlock(&file->mutex);
	return err;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "ptpool",
	.fops = &device_fops,
	.mode = 0600,
};

int __init ptpool_device_init(void)
{
	ptpool_quota_init();
	return misc_register(&device);
}

void ptpool_device_exit(void)
{
	misc_deregister(&device);
}
