// SPDX-License-Identifier: GPL-2.0
/* The worst atomic call that is given a bad pointer or meets damage, in a crowded pool. */
#include <linux/sched.h>
#include <linux/sizes.h>

#include "bound.h"

/* More than a pool prints in one period of its rate limit. */
#define REPORTS_TO_SILENCE 32
/* A live block far from both ends of the pool. */
#define VICTIM (CROWD_BLOCKS / 2 + 1)

static int outsider __aligned(16);

struct crowd *crowd_create(void)
{
	struct crowd *crowd = kvzalloc(sizeof(*crowd), GFP_KERNEL);

	if (!crowd)
		return ERR_PTR(-ENOMEM);
	/* In one large heap, a walk from its start to a block is as long as it can be. */
	crowd->pool =
		ptpool_create(&(struct ptpool_config){ .name = "bench", .heap_size = SZ_64M });
	for (u32 i = 0; i < CROWD_BLOCKS; i++) {
		if (!IS_ERR(crowd->pool))
			crowd->blocks[i] = ptpool_zalloc(crowd->pool, CROWD_SIZE, GFP_KERNEL);
		if (!crowd->blocks[i]) {
			crowd_destroy(crowd);
			return ERR_PTR(-ENOMEM);
		}
		cond_resched();
	}
	for (u32 i = 0; i < CROWD_BLOCKS; i += 2)
		ptpool_free(crowd->pool, crowd->blocks[i]);
	return crowd;
}

void crowd_destroy(struct crowd *crowd)
{
	if (!IS_ERR(crowd->pool))
		ptpool_reset(crowd->pool);
	ptpool_destroy(crowd->pool);
	kvfree(crowd);
}

/* Enough frees around the victim to flush it from any cache, and allocations to find it again. */
static void work_nearby(struct crowd *crowd, struct stopwatch *watch)
{
	for (u32 i = VICTIM; i < VICTIM + CROWD_BLOCKS / 4; i += 2)
		stopwatch_free(watch, crowd->pool, crowd->blocks[i]);
	for (u32 i = 0; i < CROWD_BLOCKS / 2; i++)
		stopwatch_alloc(watch, crowd->pool, CROWD_SIZE, 0);
}

static void foreign(struct crowd *crowd, struct stopwatch *watch)
{
	stopwatch_free(watch, crowd->pool, &outsider);
}

static void twice(struct crowd *crowd, struct stopwatch *watch)
{
	stopwatch_free(watch, crowd->pool, crowd->blocks[VICTIM - 1]);
	stopwatch_free(watch, crowd->pool, crowd->blocks[VICTIM]);
	stopwatch_free(watch, crowd->pool, crowd->blocks[VICTIM]);
}

static void interior_large(struct crowd *crowd, struct stopwatch *watch)
{
	void *large = ptpool_zalloc(crowd->pool, SZ_2M, GFP_KERNEL);

	if (large)
		stopwatch_free(watch, crowd->pool, large + SZ_1M);
}

static void interior_small(struct crowd *crowd, struct stopwatch *watch)
{
	stopwatch_free(watch, crowd->pool, crowd->blocks[VICTIM] + 64);
}

void crowd_overflow(struct crowd *crowd, struct stopwatch *watch)
{
	u8 *block = crowd->blocks[VICTIM];

	block[ptpool_usable_size(crowd->pool, block)] ^= 0x10;
	work_nearby(crowd, watch);
}

static void cached_link(struct crowd *crowd, struct stopwatch *watch)
{
	void *block = crowd->blocks[VICTIM - 2];

	ptpool_free(crowd->pool, block);
	memset(block, 'A', 16);
	for (u32 i = 0; i < 1000; i++)
		stopwatch_alloc(watch, crowd->pool, CROWD_SIZE, 0);
}

static void bin_link(struct crowd *crowd, struct stopwatch *watch)
{
	ptpool_trim(crowd->pool);
	memset(crowd->blocks[VICTIM + 1], 'A', 16);
	work_nearby(crowd, watch);
}

static const struct mistake {
	const char *name;
	void (*make)(struct crowd *crowd, struct stopwatch *watch);
} mistakes[] = {
	{ "foreign", foreign },
	{ "twice", twice },
	{ "interior_large", interior_large },
	{ "interior_small", interior_small },
	{ "overflow", crowd_overflow },
	{ "cached_link", cached_link },
	{ "bin_link", bin_link },
};

static u64 faults(struct ptpool *pool)
{
	struct ptpool_stats stats;

	ptpool_get_stats(pool, &stats);
	return stats.fault_double_free + stats.fault_foreign + stats.fault_interior +
	       stats.fault_header + stats.fault_link;
}

/* The pool's reports are used up first, so that printing is not what is timed. */
static int time_mistake(struct seq_file *out, const struct mistake *mistake)
{
	struct stopwatch watch;
	struct crowd *crowd;
	int error = stopwatch_init(&watch);
	u64 before;

	if (error)
		return error;
	crowd = crowd_create();
	if (IS_ERR(crowd))
		return PTR_ERR(crowd);
	for (unsigned int i = 0; i < REPORTS_TO_SILENCE; i++)
		ptpool_free(crowd->pool, &outsider);
	before = faults(crowd->pool);
	mistake->make(crowd, &watch);
	stopwatch_print(&watch, out);
	/* The figure means nothing if no call has noticed. */
	error = faults(crowd->pool) > before ? 0 : -EPROTO;
	crowd_destroy(crowd);
	return error;
}

int bench_mistake(struct seq_file *out, const struct bench_params *params)
{
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		if (sysfs_streq(params->mistake, mistakes[i].name))
			return time_mistake(out, &mistakes[i]);
	return -EINVAL;
}
