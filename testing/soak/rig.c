// SPDX-License-Identifier: GPL-2.0
/* The pools, and the thread that checks, trims, audits and replaces them while they are in use. */
#include "soak.h"

#include <linux/delay.h>
#include <linux/err.h>
#include <linux/kthread.h>
#include <linux/sizes.h>
#include <linux/string.h>

#define DEBUG_FLAGS \
	(PTPOOL_RED_ZONE | PTPOOL_POISON | (IS_ENABLED(CONFIG_STACKDEPOT) ? PTPOOL_TRACK : 0))

#define PAUSE_MS 50
#define TURNS_PER_REPLACEMENT 8

static bool free_one_block(struct ptpool *pool, size_t size, gfp_t gfp, void *data);

static const struct ptpool_config configs[] = {
	{ .name = "soak-default" },
	{ .name = "soak-classic", .flags = PTPOOL_CLASSIC },
	{ .name = "soak-limit", .limit = SZ_512K, .oom = free_one_block },
	{ .name = "soak-reserve", .reserve = SZ_256K },
	{ .name = "soak-tight", .reserve = SZ_128K, .limit = SZ_512K, .heap_size = SZ_64K },
	{ .name = "soak-fixed", .limit = SZ_512K, .heap_size = SZ_512K },
	{ .name = "soak-two-arenas", .arenas = 2, .max_fast = 256 },
	{ .name = "soak-small-heaps",
	  .arenas = 1,
	  .heap_size = SZ_16K,
	  .flags = PTPOOL_NO_FASTBINS },
	{ .name = "soak-debug", .reserve = SZ_64K, .flags = DEBUG_FLAGS },
};

static struct soak_rig rigs[ARRAY_SIZE(configs)];
static struct task_struct *keeper;

struct soak_rig *soak_rig_pick(struct soak_actor *actor, gfp_t gfp)
{
	struct soak_rig *rig;

	do {
		rig = &rigs[soak_below(actor, ARRAY_SIZE(rigs))];
	} while (rig->config.flags & PTPOOL_CLASSIC && !gfpflags_allow_blocking(gfp));
	return rig;
}

/* It gives up on big requests, which would empty the pool. */
static bool free_one_block(struct ptpool *pool, size_t size, gfp_t gfp, void *data)
{
	struct soak_rig *rig = data;
	bool freed = false;

	soak_count(SOAK_OOM_CALLBACKS, 1);
	for (size_t i = 0; i < SOAK_SLOTS && !freed && size <= SZ_16K; i++) {
		struct soak_slot *slot = &rig->slots[i];

		if (!soak_claim(slot))
			continue;
		freed = slot->block;
		if (freed)
			soak_block_free(rig, slot);
		soak_release(slot);
	}
	return freed;
}

/* The pool's books must agree with what its users saw. */
static void audit(struct soak_rig *rig)
{
	long failures = atomic_long_xchg(&rig->failures, 0);
	struct ptpool_stats stats;
	u64 counted;

	if (ptpool_check(rig->pool))
		soak_error(rig, "the check failed");
	ptpool_get_stats(rig->pool, &stats);

	counted = stats.failed_limit + stats.failed_reserve + stats.failed_backing +
		  stats.failed_injected;
	if (counted != failures)
		soak_error(rig, "%ld calls failed, but %llu were counted", failures, counted);
	if (rig->config.limit ? stats.peak_mapped > rig->config.limit : stats.failed_limit)
		soak_error(rig, "%llu failures at the limit, and a peak of %llu bytes",
			   stats.failed_limit, stats.peak_mapped);
	if (stats.set_aside || stats.fault_double_free || stats.fault_foreign ||
	    stats.fault_wrong_pool || stats.fault_interior || stats.fault_misaligned ||
	    stats.fault_header || stats.fault_link || stats.fault_red_zone || stats.fault_poison)
		soak_error(rig, "it has counted a fault");

	soak_count(SOAK_FAILED_LIMIT, stats.failed_limit);
	soak_count(SOAK_FAILED_RESERVE, stats.failed_reserve);
	soak_count(SOAK_FAILED_BACKING, stats.failed_backing);
	soak_count(SOAK_FAILED_INJECTED, stats.failed_injected);
	soak_count(SOAK_RESERVES_USED, stats.reserve_lowest + PAGE_SIZE < rig->config.reserve);
}

/* A worker may still be mapping a heap for an atomic call that failed, so this takes patience. */
static void expect_no_byte_lost(struct soak_rig *rig)
{
	struct ptpool_stats stats;

	for (int tries = 0; tries < 100; tries++) {
		ptpool_trim(rig->pool);
		ptpool_get_stats(rig->pool, &stats);
		if (!stats.in_use && !stats.cached && stats.free == stats.reserve_free &&
		    stats.free + stats.overhead == stats.mapped)
			return;
		msleep(PAUSE_MS);
	}
	soak_error(rig,
		   "empty, yet mapped=%llu in_use=%llu cached=%llu free=%llu reserve_free=%llu",
		   stats.mapped, stats.in_use, stats.cached, stats.free, stats.reserve_free);
}

/* Leaves every slot claimed, so that nobody uses the rig until open_rig(). */
static void close_rig(struct soak_rig *rig, bool free_blocks)
{
	for (size_t i = 0; i < SOAK_SLOTS; i++) {
		struct soak_slot *slot = &rig->slots[i];

		while (!soak_claim(slot))
			usleep_range(500, 1000);
		if (slot->block && free_blocks)
			soak_block_free(rig, slot);
		else if (slot->block)
			soak_block_verify(rig, slot, slot->size);
		slot->block = NULL;
	}
	audit(rig);
	if (free_blocks)
		expect_no_byte_lost(rig);
	ptpool_destroy(rig->pool);
	rig->pool = NULL;
	soak_count(free_blocks ? SOAK_POOLS_EMPTIED : SOAK_POOLS_ABANDONED, 1);
}

static int open_rig(struct soak_rig *rig)
{
	struct ptpool *pool;

	soak_accept_failures(current == keeper);
	pool = ptpool_create(&rig->config);
	soak_accept_failures(false);
	if (pool == ERR_PTR(-ENOMEM)) {
		soak_count(SOAK_FAILED_CREATE, 1);
		pool = ptpool_create(&rig->config);
	}
	if (IS_ERR(pool)) {
		soak_error(rig, "cannot create it: %pe", pool);
		return PTR_ERR(pool);
	}
	rig->pool = pool;
	for (size_t i = 0; i < SOAK_SLOTS; i++)
		soak_release(&rig->slots[i]);
	return 0;
}

static int keep_rigs(void *data)
{
	struct soak_actor *actor = data;

	for (unsigned int turn = 1; !kthread_should_stop(); turn++) {
		struct soak_rig *rig = soak_rig_pick(actor, GFP_KERNEL);

		msleep(PAUSE_MS);
		if (!rig->pool)
			continue;
		if (turn % TURNS_PER_REPLACEMENT == 0) {
			close_rig(rig, soak_below(actor, 3));
			open_rig(rig);
		} else if (turn % 2) {
			if (ptpool_check(rig->pool))
				soak_error(rig, "the check failed while it was in use");
			soak_count(SOAK_CHECKS, 1);
		} else {
			soak_count(SOAK_BYTES_TRIMMED, ptpool_trim(rig->pool));
		}
	}
	return 0;
}

/* soak_rigs_stop() cleans up after a failure too. */
int soak_rigs_start(void)
{
	static struct soak_actor actor;
	struct task_struct *task;

	for (size_t i = 0; i < ARRAY_SIZE(rigs); i++) {
		int err;

		rigs[i].config = configs[i];
		rigs[i].config.oom_data = &rigs[i];
		err = open_rig(&rigs[i]);
		if (err)
			return err;
	}

	soak_actor_init(&actor);
	task = kthread_create(keep_rigs, &actor, "soak_keeper");
	if (IS_ERR(task))
		return PTR_ERR(task);
	keeper = task;
	wake_up_process(keeper);
	return 0;
}

void soak_rigs_stop(void)
{
	if (keeper)
		kthread_stop(keeper);
	for (size_t i = 0; i < ARRAY_SIZE(rigs); i++)
		if (rigs[i].pool)
			close_rig(&rigs[i], true);
}
