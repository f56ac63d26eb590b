// SPDX-License-Identifier: GPL-2.0
/* Callers that cannot sleep, or cannot reclaim. */
#include <linux/hrtimer.h>
#include <linux/sched/mm.h>

#include "../module/compat.h"
#include "support/blocks.h"

static void make_every_call(void *data)
{
	struct blocks *blocks = data;
	struct ptpool *pool = blocks->rig->pool;
	struct kunit *test = blocks->rig->test;
	u8 *block = NULL;

	for (size_t size = 10; size <= 10000; size *= 10) {
		blocks_add(blocks, size, GFP_ATOMIC);
		blocks_adopt(blocks, ptpool_zalloc(pool, size, GFP_NOWAIT), size);
		blocks_adopt(blocks, ptpool_calloc(pool, size, 1, GFP_ATOMIC), size);
		blocks_adopt(blocks, ptpool_alloc_aligned(pool, size, 256, GFP_ATOMIC), size);
		block = ptpool_realloc(pool, block, size, GFP_ATOMIC);
		KUNIT_EXPECT_GE(test, ptpool_usable_size(pool, block), size);
	}
	KUNIT_EXPECT_EQ(test, blocks->count, 16);
	ptpool_get_stats(pool, &blocks->rig->stats);
	KUNIT_EXPECT_GT(test, blocks->rig->stats.in_use, 50000);
	ptpool_fail_nth(pool, 0);
	ptpool_free(pool, ptpool_realloc(pool, block, 1, GFP_ATOMIC));
	blocks_free(blocks);
}

static void every_call_works(struct kunit *test)
{
	static const unsigned int flags[] = { 0, DEBUG_FLAGS };

	for (unsigned int i = 0; i < ARRAY_SIZE(flags); i++) {
		struct rig *rig = rig_create(test, .flags = flags[i], .reserve = SZ_128K);
		struct blocks *blocks = blocks_create(rig, 16);

		/* From the reserve, and then from an arena. */
		rig_refuse_maps(rig);
		run_in(test, context_of(test), make_every_call, blocks);
		rig_allow_maps(rig);
		ptpool_free(rig->pool, rig_alloc(rig, 100));
		run_in(test, context_of(test), make_every_call, blocks);
		KUNIT_EXPECT_EQ(test, rig_stats(rig)->in_use, 0);
	}
}

/* All the pools wait at once, which costs one delay. */
static void heap_emptied_in_any_context_goes_back_later(struct kunit *test)
{
	static const size_t sizes[] = { 64, 5000, 300000 };
	struct rig *rigs[NR_CONTEXTS * ARRAY_SIZE(sizes)];

	for (unsigned int i = 0; i < ARRAY_SIZE(rigs); i++) {
		struct blocks *blocks;

		rigs[i] = rig_create(test);
		blocks = blocks_create(rigs[i], 1);
		KUNIT_ASSERT_NOT_NULL(test, blocks_add(blocks, sizes[i / NR_CONTEXTS], GFP_KERNEL));
		blocks_free_in(blocks, i % NR_CONTEXTS);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(rigs); i++)
		EXPECT_EVENTUALLY(test, !atomic_long_read(&rigs[i]->mapped));
}

#define INTERRUPTS 100

struct interrupter {
	struct hrtimer timer;
	struct blocks *blocks;
	unsigned int count;
};

static enum hrtimer_restart interrupt(struct hrtimer *timer)
{
	struct interrupter *interrupter = container_of(timer, struct interrupter, timer);
	struct blocks *blocks = interrupter->blocks;

	if (blocks->count == blocks->capacity)
		blocks_free(blocks);
	KUNIT_EXPECT_EQ(blocks->rig->test, blocks_add_many(blocks, 2, 64, GFP_ATOMIC), 2);
	WRITE_ONCE(interrupter->count, interrupter->count + 1);
	hrtimer_forward_now(timer, ms_to_ktime(1));
	return interrupter->count < INTERRUPTS ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

static void interrupts_share_a_cache_with_the_task_that_they_stop(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);
	struct interrupter *interrupter = kunit_kzalloc(test, sizeof(*interrupter), GFP_KERNEL);
	struct blocks *blocks = blocks_create(rig, 100);

	KUNIT_ASSERT_NOT_NULL(test, interrupter);
	interrupter->blocks = blocks_create(rig, 10);
	hrtimer_setup(&interrupter->timer, interrupt, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	hrtimer_start(&interrupter->timer, ms_to_ktime(1), HRTIMER_MODE_REL_PINNED);
	while (READ_ONCE(interrupter->count) < INTERRUPTS) {
		KUNIT_EXPECT_EQ(test, blocks_add_many(blocks, 100, 64, GFP_KERNEL), 100);
		blocks_free(blocks);
		cond_resched();
	}
	hrtimer_cancel(&interrupter->timer);
	blocks_free(interrupter->blocks);
	rig_expect_all_returns(rig);
}

static const struct restriction {
	const char *name;
	gfp_t gfp;
} restrictions[] = { { "GFP_NOFS", GFP_NOFS }, { "GFP_NOIO", GFP_NOIO } };

KUNIT_ARRAY_PARAM_DESC(restrictions, restrictions, name);

/* A filesystem's lock: held around allocations, and taken by reclaim. */
static DEFINE_MUTEX(fs_mutex);

/* Direct reclaim may enter the pool's shrinker while the pool is mapping a heap. */
static void reclaim_in_map(struct rig *rig)
{
	const struct restriction *restriction = rig->test->param_value;

	rig_shrink(rig, restriction->gfp);
}

static void grow_or_shrink(void *data, unsigned int cpu)
{
	struct rig *rig = data;
	const struct restriction *restriction = rig->test->param_value;

	for (unsigned int round = 1; round <= 8; round++) {
		void *small, *big, *too_big;

		if (cpu) {
			fs_reclaim_acquire(GFP_KERNEL);
			mutex_lock(&fs_mutex);
			mutex_unlock(&fs_mutex);
			fs_reclaim_release(GFP_KERNEL);
			rig_shrink(rig, GFP_KERNEL);
			continue;
		}
		mutex_lock(&fs_mutex);
		small = ptpool_alloc(rig->pool, 64, restriction->gfp);
		big = ptpool_alloc(rig->pool, round * SZ_64K, restriction->gfp);
		too_big = ptpool_alloc(rig->pool, SZ_1M, restriction->gfp | __GFP_NOWARN);
		ptpool_free(rig->pool, small);
		ptpool_free(rig->pool, big);
		mutex_unlock(&fs_mutex);

		/* A failed expectation allocates with GFP_KERNEL. */
		KUNIT_EXPECT_TRUE_MSG(rig->test, small && big && !too_big, "round %u", round);
	}
}

/* Where there is lockdep, it judges this too. */
static void restricted_growth_while_the_shrinker_runs(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_1M);

	rig->before_map = reclaim_in_map;
	run_on_cpus(test, 2, grow_or_shrink, rig);
	KUNIT_EXPECT_GT(test, atomic_read(&rig->maps), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(every_call_works, contexts_gen_params),
	KUNIT_CASE(heap_emptied_in_any_context_goes_back_later),
	KUNIT_CASE(interrupts_share_a_cache_with_the_task_that_they_stop),
	KUNIT_CASE_PARAM(restricted_growth_while_the_shrinker_runs, restrictions_gen_params),
	{}
};

DEFINE_SUITE("atomic", cases);
