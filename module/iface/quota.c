// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/memcontrol.h>
#include <linux/moduleparam.h>
#include <linux/sched/mm.h>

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

static bool charge(size_t bytes)
{
	long used = atomic_long_read(&device_bytes);

	do {
		if (size_add(used, bytes) > READ_ONCE(device_limit))
			return false;
	} while (!atomic_long_try_cmpxchg(&device_bytes, &used, used + bytes));
	return true;
}

static void *map(struct ptpool_backing *backing, size_t bytes, gfp_t gfp)
{
	const struct ptpool_quota *quota = container_of(backing, struct ptpool_quota, backing);
	struct mem_cgroup *outer;
	void *memory;

	if (!charge(bytes))
		return ERR_PTR(-EDQUOT);
	/* The caller may be a worker. */
	outer = set_active_memcg(quota->memcg);
	memory = ptpool_vmalloc_backing.map(backing, bytes, gfp);
	set_active_memcg(outer);
	if (IS_ERR(memory))
		atomic_long_sub(bytes, &device_bytes);
	return memory;
}

static void unmap(struct ptpool_backing *backing, void *memory, size_t bytes)
{
	ptpool_vmalloc_backing.unmap(backing, memory, bytes);
	atomic_long_sub(bytes, &device_bytes);
}

/* Whole pages for the file's own tables. Return: them, or an ERR_PTR(). */
void *ptpool_quota_map(struct ptpool_quota *quota, size_t bytes)
{
	return map(&quota->backing, bytes, GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
}

void ptpool_quota_unmap(struct ptpool_quota *quota, void *memory, size_t bytes)
{
	unmap(&quota->backing, memory, bytes);
}

void ptpool_quota_open(struct ptpool_quota *quota)
{
	quota->backing =
		(struct ptpool_backing){ .map = map, .unmap = unmap, .gfp = __GFP_ACCOUNT };
	quota->memcg = get_mem_cgroup_from_mm(current->mm);
}

void ptpool_quota_close(struct ptpool_quota *quota)
{
	mem_cgroup_put(quota->memcg);
}

void __init ptpool_quota_init(void)
{
	if (!device_limit_given)
		device_limit = min_t(u64, (u64)(totalram_pages() / 4) << PAGE_SHIFT, LONG_MAX);
}
