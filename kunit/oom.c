// SPDX-License-Identifier: GPL-2.0
/* The out-of-memory callback. */
#include "support/blocks.h"

struct owner {
	struct rig *rig;
	struct blocks *held;
	atomic_t calls;
	size_t size;
	gfp_t gfp;
	struct completion met;
};

typedef bool oom_fn(struct ptpool *pool, size_t size, gfp_t gfp, void *data);

/* Return: the owner of a pool that its 4 KiB chunks fill, in address order. */
static struct owner *create_full(struct kunit *test, oom_fn *oom)
{
	struct owner *owner = kunit_kzalloc(test, sizeof(*owner), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, owner);
	init_completion(&owner->met);
	owner->rig = rig_create(test, .limit = SZ_64K, .heap_size = SZ_64K, .max_request = SZ_1M,
				.oom = oom, .oom_data = owner);
	owner->held = blocks_create(owner->rig, 15);
	KUNIT_ASSERT_EQ(test, blocks_add_many(owner->held, 15, 4088, GFP_KERNEL), 15);
	KUNIT_EXPECT_EQ(test, atomic_read(&owner->calls), 0);
	return owner;
}

static bool free_one(struct ptpool *pool, size_t size, gfp_t gfp, void *data)
{
	struct owner *owner = data;

	KUNIT_EXPECT_PTR_EQ(owner->rig->test, pool, owner->rig->pool);
	atomic_inc(&owner->calls);
	owner->size = size;
	owner->gfp = gfp;
	if (!owner->held->count)
		return false;
	blocks_free_one(owner->held, owner->held->count - 1);
	return true;
}

static void is_retried_while_it_makes_progress(struct kunit *test)
{
	struct owner *owner = create_full(test, free_one);

	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(owner->rig->pool, 5 * SZ_4K, GFP_NOFS));
	KUNIT_EXPECT_EQ(test, atomic_read(&owner->calls), 5);
	KUNIT_EXPECT_EQ(test, owner->size, 5 * SZ_4K);
	KUNIT_EXPECT_TRUE(test, owner->gfp == GFP_NOFS);
	KUNIT_EXPECT_EQ(test, rig_stats(owner->rig)->failed_limit, 0);
}

static void request_fails_once_it_gives_up(struct kunit *test)
{
	struct owner *owner = create_full(test, free_one);

	KUNIT_EXPECT_NULL(test, ptpool_alloc(owner->rig->pool, SZ_128K, GFP_QUIET));
	KUNIT_EXPECT_EQ(test, atomic_read(&owner->calls), 16);
	KUNIT_EXPECT_EQ(test, rig_stats(owner->rig)->failed_limit, 1);
}

static void serves_realloc_and_aligned_requests(struct kunit *test)
{
	struct owner *owner = create_full(test, free_one);
	struct ptpool *pool = owner->rig->pool;
	u8 *block = rig_alloc(owner->rig, 2000);

	pattern_write(block, 0, 2000);
	block = ptpool_realloc(pool, block, 10000, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, block);
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 2000));
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc_aligned(pool, 10000, SZ_4K, GFP_KERNEL));
	KUNIT_EXPECT_GT(test, atomic_read(&owner->calls), 4);
}

static void runs_when_the_backing_fails(struct kunit *test)
{
	struct owner *owner = kunit_kzalloc(test, sizeof(*owner), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, owner);
	owner->rig = rig_create(test, .oom = free_one, .oom_data = owner);
	/* It would give back the heap that the callback empties. */
	inside_stop_worker(owner->rig->pool);
	owner->held = blocks_create(owner->rig, 1);
	blocks_add(owner->held, 100000, GFP_KERNEL);
	rig_refuse_maps(owner->rig);
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(owner->rig->pool, 100000, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, atomic_read(&owner->calls), 1);
}

static void never_runs_for_atomic_callers_or_hopeless_requests(struct kunit *test)
{
	struct owner *owner = create_full(test, free_one);
	struct blocks *blocks = blocks_create(owner->rig, 1);

	for (enum context context = 0; context < NR_CONTEXTS; context++)
		KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, context, 1, SZ_8K), 0);
	KUNIT_EXPECT_NULL(test, blocks_add(blocks, SZ_8K, GFP_NOWAIT | __GFP_NOWARN));
	KUNIT_EXPECT_NULL(test, blocks_add(blocks, SZ_1M + 1, GFP_QUIET));
	KUNIT_EXPECT_EQ(test, atomic_read(&owner->calls), 0);
}

/* Between them, these calls take every lock of the pool. */
static bool use_the_pool(struct ptpool *pool, size_t size, gfp_t gfp, void *data)
{
	struct owner *owner = data;
	struct kunit *test = owner->rig->test;

	if (atomic_inc_return(&owner->calls) > 2)
		return false;
	KUNIT_EXPECT_TRUE(test, preemptible() && !rcu_preempt_depth());
	KUNIT_EXPECT_NULL(test, ptpool_alloc(pool, size, gfp));
	KUNIT_EXPECT_EQ(test, ptpool_check(pool), 0);
	blocks_free(owner->held);
	ptpool_trim(pool);
	KUNIT_EXPECT_EQ(test, rig_stats(owner->rig)->mapped, 0);
	return true;
}

static void holds_no_lock_and_never_recurses(struct kunit *test)
{
	struct owner *owner = create_full(test, use_the_pool);

	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(owner->rig->pool, SZ_32K, GFP_QUIET));
	KUNIT_EXPECT_EQ(test, atomic_read(&owner->calls), 1);
}

static bool wait_for_another(struct ptpool *pool, size_t size, gfp_t gfp, void *data)
{
	struct owner *owner = data;

	if (atomic_inc_return(&owner->calls) == 2)
		complete_all(&owner->met);
	KUNIT_EXPECT_GT(owner->rig->test, wait_for_completion_timeout(&owner->met, 60 * HZ), 0);
	return false;
}

static void ask_in_vain(void *data, unsigned int cpu)
{
	struct rig *rig = data;

	KUNIT_EXPECT_NULL(rig->test, ptpool_alloc(rig->pool, SZ_32K, GFP_QUIET));
}

static void one_task_in_it_does_not_keep_another_out(struct kunit *test)
{
	struct owner *owner = create_full(test, wait_for_another);

	run_on_cpus(test, 2, ask_in_vain, owner->rig);
	KUNIT_EXPECT_EQ(test, atomic_read(&owner->calls), 2);
}

static struct kunit_case cases[] = { KUNIT_CASE(is_retried_while_it_makes_progress),
				     KUNIT_CASE(request_fails_once_it_gives_up),
				     KUNIT_CASE(serves_realloc_and_aligned_requests),
				     KUNIT_CASE(runs_when_the_backing_fails),
				     KUNIT_CASE(never_runs_for_atomic_callers_or_hopeless_requests),
				     KUNIT_CASE(holds_no_lock_and_never_recurses),
				     KUNIT_CASE(one_task_in_it_does_not_keep_another_out),
				     {} };

DEFINE_SUITE("oom", cases);
