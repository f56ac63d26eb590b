// SPDX-License-Identifier: GPL-2.0
/* ptpool_alloc_bulk() and ptpool_free_bulk(). */
#include "support/blocks.h"
#include "support/faults.h"

/* More than one hold of the cache's lock takes. */
#define COUNT 300

static void **array_create(struct kunit *test)
{
	void **array = kunit_kmalloc_array(test, COUNT, sizeof(*array), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, array);
	return memset(array, 0x11, COUNT * sizeof(*array));
}

/* Later rounds find the blocks of the earlier ones, which were not zero. */
static void blocks_are_disjoint_and_zeroed(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	struct blocks *blocks = blocks_create(rig, COUNT);
	void **array = array_create(test);

	for (unsigned int round = 0; round < 3 * 3; round++) {
		size_t size = (size_t[]){ 1, 200, 3000 }[round / 3];

		KUNIT_ASSERT_TRUE(test, ptpool_alloc_bulk(rig->pool, size, GFP_KERNEL | __GFP_ZERO,
							  COUNT, array));
		for (unsigned int i = 0; i < COUNT; i++) {
			KUNIT_ASSERT_NULL(test, memchr_inv(array[i], 0, size));
			blocks_adopt(blocks, array[i], size);
		}
		blocks_expect_disjoint(blocks);
		blocks->count = 0;
		ptpool_free_bulk(rig->pool, COUNT, array);
		KUNIT_EXPECT_EQ(test, rig_stats(rig)->in_use, 0);
	}
	rig_expect_all_returns(rig);
}

static void alloc_and_free(void *data)
{
	struct rig *rig = data;
	void **array = rig->test->priv;

	for (unsigned int round = 0; round < 2; round++) {
		KUNIT_EXPECT_TRUE(rig->test,
				  ptpool_alloc_bulk(rig->pool, 500, GFP_ATOMIC, COUNT, array));
		ptpool_free_bulk(rig->pool, COUNT, array);
	}
}

static void both_work_in_any_context(struct kunit *test)
{
	struct rig *rig = rig_create(test);

	test->priv = array_create(test);
	run_in(test, context_of(test), alloc_and_free, rig);
	rig_expect_all_returns(rig);
}

static void expect_none(struct rig *rig, size_t size, gfp_t gfp)
{
	void **array = array_create(rig->test);

	KUNIT_EXPECT_FALSE(rig->test, ptpool_alloc_bulk(rig->pool, size, gfp, COUNT, array));
	KUNIT_EXPECT_NULL(rig->test, memchr_inv(array, 0, COUNT * sizeof(*array)));
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->in_use, 0);
}

static void failure_leaves_no_block(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .limit = SZ_128K);

	expect_none(rig, 1000, GFP_QUIET);
	expect_none(rig, 1000, GFP_QUIET_ATOMIC);
	expect_none(rig, SIZE_MAX, GFP_QUIET);
	ptpool_fail_nth(rig->pool, COUNT);
	expect_none(rig, 24, GFP_QUIET);
	KUNIT_EXPECT_EQ(test, rig->stats.failed_limit, 2);
	KUNIT_EXPECT_EQ(test, rig->stats.failed_too_large, 1);
	KUNIT_EXPECT_EQ(test, rig->stats.failed_injected, 1);
}

static void no_blocks_and_no_bytes_are_no_error(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	void *array[2];

	KUNIT_EXPECT_TRUE(test, ptpool_alloc_bulk(rig->pool, 100, GFP_KERNEL, 0, NULL));
	ptpool_free_bulk(rig->pool, 0, NULL);
	KUNIT_EXPECT_TRUE(test, ptpool_alloc_bulk(rig->pool, 0, GFP_KERNEL, 2, array));
	KUNIT_EXPECT_TRUE(test, array[0] == ZERO_SIZE_PTR && array[1] == ZERO_SIZE_PTR);
	ptpool_free_bulk(rig->pool, 2, array);
	ptpool_free_bulk(NULL, 2, array);
	KUNIT_EXPECT_EQ(test, ptpool_mapped(rig->pool), 0);
}

static void bad_pointer_does_not_stop_the_frees_around_it(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test)), *other = rig_create(test);
	u8 *live = rig_alloc(rig, 200), *foreign = rig_alloc(other, 200);
	const struct {
		void *pointer; /* or NULL for the array's first block again */
		enum pt_fault fault;
	} bad[] = {
		{ NULL, PT_FAULT_DOUBLE_FREE },	   { live + 32, PT_FAULT_INTERIOR },
		{ live + 1, PT_FAULT_MISALIGNED }, { rig, PT_FAULT_FOREIGN },
		{ foreign, PT_FAULT_WRONG_POOL },
	};
	u64 in_use = rig_stats(rig)->in_use;

	pattern_write(live, 0, 200);
	for (unsigned int i = 0; i < ARRAY_SIZE(bad); i++) {
		void *first = rig_alloc(rig, 200);
		void *array[] = { first, bad[i].pointer ?: first, NULL, rig_alloc(rig, 5000),
				  rig_alloc(rig, 100000) };

		ptpool_free_bulk(rig->pool, ARRAY_SIZE(array), array);
		expect_counted(rig, bad[i].fault, 1);
		KUNIT_EXPECT_EQ(test, rig_stats(rig)->in_use, in_use);
		KUNIT_EXPECT_PTR_EQ(test, array[0], first);
	}
	KUNIT_EXPECT_TRUE(test, pattern_holds(live, 200));
	KUNIT_EXPECT_GE(test, ptpool_usable_size(other->pool, foreign), 200);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(blocks_are_disjoint_and_zeroed, pool_kinds_gen_params),
	KUNIT_CASE_PARAM(both_work_in_any_context, contexts_gen_params),
	KUNIT_CASE_PARAM(failure_leaves_no_block, pool_kinds_gen_params),
	KUNIT_CASE(no_blocks_and_no_bytes_are_no_error),
	KUNIT_CASE_PARAM(bad_pointer_does_not_stop_the_frees_around_it, pool_kinds_gen_params),
	{}
};

DEFINE_SUITE("bulk", cases);
