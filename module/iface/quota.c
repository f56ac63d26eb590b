// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/kmemleak.h>
#include <linux/moduleparam.h>
#include <linux/topology.h>

#include "quota.h"

static unsigned long device_limit;
static bool device_limit_given;
static atomic_long_t device_bytes;

static int set_device_limit(const char *text, const struct kernel_param *param)
{
	static const char units[] = "KMG";
	char buffer[32], *number;
	unsigned int shift = 0;
	unsigned long bytes;
	const char *unit;
	int err;

	/* Not memparse(), which wraps a number that is too large. */
	if (strscpy(buffer, text, sizeof(buffer)) < 0)
		return -ERANGE;
	number = strim(buffer);
	unit = *number ? strchr(units, toupper(number[strlen(number) - 1])) : NULL;
	if (unit) {
		shift = 10 * (unit - units + 1);
		number[strlen(number) - 1] = '\0';
	}
	err = kstrtoul(number, 0, &bytes);
	if (err)
		return err;
	if (bytes > LONG_MAX >> shift)
		return -ERANGE;

	WRITE_ONCE(device_limit, bytes << shift);
	device_limit_given = true;
	return 0;
}

static const struct kernel_param_ops device_limit_ops = {
	.set = set_device_limit,
	.get = param_get_ulong,
};

module_param_cb(device_limit, &device_limit_ops, &device_limit, 0644);
MODULE_PARM_DESC(
	device_limit,
	"Memory for all open files of /dev/ptpool, in bytes or K, M, G (default: RAM / 4)");

static int charge(struct ptpool_quota *quota, size_t bytes)
{
	long used = atomic_long_read(&device_bytes);

	do {
		if (size_add(used, bytes) > READ_ONCE(device_limit))
			return -EDQUOT;
	} while (!atomic_long_try_cmpxchg(&device_bytes, &used, used + bytes));
	return 0;
}

static void uncharge(struct ptpool_quota *quota, size_t bytes)
{
	atomic_long_sub(bytes, &device_bytes);
}

/* Whole pages for the file's own tables. */
int ptpool_quota_map(const struct ptpool_backing *backing, size_t bytes, struct ptpool_area *area)
{
	struct ptpool_mapping mapping = { bytes, bytes, numa_node_id(), GFP_KERNEL };
	int err = ptpool_backing_map(backing, &mapping, area);

	/* They hold the only pointers to the file's blocks. */
	if (!err)
		kmemleak_alloc(area->start, bytes, 0, GFP_KERNEL);
	return err;
}

void ptpool_quota_unmap(const struct ptpool_backing *backing, const struct ptpool_area *area)
{
	kmemleak_free(area->start);
	ptpool_backing_unmap(backing, area);
}

void ptpool_quota_open(struct ptpool_backing *backing)
{
	static struct ptpool_quota quota = { .charge = charge, .uncharge = uncharge };

	*backing = (struct ptpool_backing){ .quota = &quota };
	ptpool_backing_account(backing);
}

void __init ptpool_quota_init(void)
{
	if (!device_limit_given)
		device_limit = min_t(u64, (u64)(totalram_pages() / 4) << PAGE_SHIFT, LONG_MAX);
}
