// SPDX-License-Identifier: GPL-2.0
/*
 * Uses pools from every context for as long as it is loaded; soak.sh disturbs it meanwhile.
 * Reading /sys/kernel/debug/ptpool_soak/finish stops it and gives its counts.
 */
#include "soak.h"

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/seq_file.h>

static uint seed;
module_param(seed, uint, 0444);
MODULE_PARM_DESC(seed, "Seed of the random choices");

DEFINE_PER_CPU(u64[SOAK_COUNTS], soak_counts);

static const char *const count_names[SOAK_COUNTS] = {
	[SOAK_ERRORS] = "errors",
	[SOAK_CALLS] = "driver_operations",
	[SOAK_ALLOC] = "alloc",
	[SOAK_ZALLOC] = "zalloc",
	[SOAK_ALIGNED] = "alloc_aligned",
	[SOAK_REALLOC_IN_PLACE] = "realloc_in_place",
	[SOAK_REALLOC_MOVED] = "realloc_moved",
	[SOAK_FREE] = "free",
	[SOAK_FREE_ELSEWHERE] = "free_on_another_cpu",
	[SOAK_BYTES_VERIFIED] = "bytes_verified",
	[SOAK_GFP_KERNEL] = "gfp_kernel",
	[SOAK_GFP_NOFS] = "gfp_nofs",
	[SOAK_GFP_NOIO] = "gfp_noio",
	[SOAK_GFP_NOWAIT] = "gfp_nowait",
	[SOAK_UNDER_SPINLOCK] = "under_spinlock",
	[SOAK_IN_SOFTIRQ] = "in_softirq",
	[SOAK_IN_HARDIRQ] = "in_hardirq",
	[SOAK_NESTED] = "interrupted_a_call",
	[SOAK_OOM_CALLBACKS] = "oom_callbacks",
	[SOAK_CHECKS] = "checks_in_use",
	[SOAK_BYTES_TRIMMED] = "bytes_trimmed_in_use",
	[SOAK_POOLS_EMPTIED] = "pools_emptied",
	[SOAK_POOLS_ABANDONED] = "pools_destroyed_with_blocks",
	[SOAK_RESERVES_USED] = "reserves_used",
	[SOAK_FAILED_CREATE] = "failed_create",
	[SOAK_FAILED_LIMIT] = "failed_limit",
	[SOAK_FAILED_RESERVE] = "failed_reserve",
	[SOAK_FAILED_BACKING] = "failed_backing",
	[SOAK_FAILED_INJECTED] = "failed_injected",
	[SOAK_MEMDUP_AND_FREE_SENSITIVE] = "memdup_and_free_sensitive",
	[SOAK_STRINGS_AND_POOL_OF] = "strings_and_pool_of",
	[SOAK_DMA_BLOCKS] = "dma_blocks",
	[SOAK_FREE_RCU] = "free_rcu",
	[SOAK_USER_COPIES] = "user_copies",
	[SOAK_LIMITS_CHANGED] = "limits_changed",
	[SOAK_RESETS] = "resets",
	[SOAK_NODE] = "alloc_node",
	[SOAK_RELOCATED] = "relocate_moved",
	[SOAK_KVFREE] = "kvfree",
	[SOAK_BULK] = "alloc_and_free_bulk",
	[SOAK_MAPPED] = "mapped",
	[SOAK_HELD_BLOCKS] = "blocks_freed_while_held",
	[SOAK_IN_RECLAIM] = "in_reclaim",
	[SOAK_GFP_NOFAIL] = "gfp_nofail",
	[SOAK_DIRECT_MAP_BLOCKS] = "blocks_in_the_direct_map",
	[SOAK_BURSTS_THAT_GREW] = "atomic_bursts_that_grew",
	[SOAK_BURSTS_FROM_RESERVE] = "atomic_bursts_from_reserve",
};

static struct dentry *folder;

void soak_error(const struct soak_rig *rig, const char *format, ...)
{
	struct va_format message = { .fmt = format };
	va_list args;

	va_start(args, format);
	message.va = &args;
	pr_err_ratelimited("error in %s: %pV\n", rig->config.name, &message);
	va_end(args);
	soak_count(SOAK_ERRORS, 1);
}

void soak_actor_init(struct soak_actor *actor)
{
	static unsigned int actors;

	prandom_seed_state(&actor->random, seed * 1000ULL + actors++);
}

static void stop(void)
{
	static DEFINE_MUTEX(lock);
	static bool stopped;

	mutex_lock(&lock);
	if (!stopped) {
		soak_bursts_stop();
		soak_calls_stop();
		soak_workers_stop();
		soak_rigs_stop();
		stopped = true;
	}
	mutex_unlock(&lock);
}

static int counts_show(struct seq_file *file, void *unused)
{
	unsigned int cpu;

	stop();
	for (enum soak_count what = 0; what < SOAK_COUNTS; what++) {
		u64 sum = 0;

		for_each_possible_cpu(cpu)
			sum += per_cpu(soak_counts[what], cpu);
		seq_printf(file, "%s %llu\n", count_names[what], sum);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(counts);

static int __init soak_init(void)
{
	int err = soak_rigs_start();

	if (!err)
		err = soak_workers_start() ?: soak_calls_start() ?: soak_bursts_start();
	if (err) {
		stop();
		return err;
	}
	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("finish", 0400, folder, NULL, &counts_fops);
	return 0;
}
module_init(soak_init);

static void __exit soak_exit(void)
{
	debugfs_remove(folder);
	stop();
}
module_exit(soak_exit);

MODULE_DESCRIPTION("Soak test of ptpool");
MODULE_LICENSE("GPL");
