// SPDX-License-Identifier: GPL-2.0
/* A request that fails says why, and is counted by its cause. */
#include "support/blocks.h"
#include "support/caller.h"
#include "support/log.h"

static void expect_only_failures(struct rig *rig, const u64 *counter, u64 count)
{
	const struct ptpool_stats *stats = rig_stats(rig);

	KUNIT_EXPECT_EQ(rig->test, *counter, count);
	KUNIT_EXPECT_EQ(rig->test,
			stats->failed_limit + stats->failed_reserve + stats->failed_backing +
				stats->failed_too_large + stats->failed_injected,
			count);
	log_expect_end(rig);
}

static void limit_is_named_with_a_block_that_can_be_had(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_64K, .heap_size = SZ_64K);

	rig_alloc(rig, 0xf000 - 8);
	KUNIT_EXPECT_NULL(test, caller_alloc(rig->pool, 5000, GFP_KERNEL));
	log_expect(
		rig, caller_alloc,
		"allocation of 5000 bytes failed: limit reached; largest free block 4040, mapped 65536, caller");
	expect_only_failures(rig, &rig->stats.failed_limit, 1);
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, 4041, GFP_QUIET));
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(rig->pool, 4040, GFP_KERNEL));
}

static void largest_free_block_may_be_in_another_arenas_bin(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_64K, .heap_size = SZ_64K);
	void *hole = rig_alloc(rig, 0x3000 - 8);

	rig_alloc(rig, 0xc000 - 8);
	ptpool_free(rig->pool, hole);
	ptpool_trim(rig->pool);
	move_to_cpu(test, 1);
	KUNIT_EXPECT_NULL(test, caller_alloc(rig->pool, 20000, GFP_KERNEL));
	log_expect(
		rig, caller_alloc,
		"allocation of 20000 bytes failed: limit reached; largest free block 12280, mapped 65536, caller");
}

static void ask_too_much(void *data)
{
	struct rig *rig = data;

	KUNIT_EXPECT_NULL(rig->test, caller_alloc(rig->pool, 5000, GFP_ATOMIC));
}

static void empty_reserve_is_named(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);

	rig_refuse_maps(rig);
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(rig->pool, 0xf000 - 8, GFP_ATOMIC));
	run_in(test, IN_HARD_IRQ, ask_too_much, rig);
	log_await(rig);
	log_expect(
		rig, caller_alloc,
		"atomic allocation of 5000 bytes failed: empty reserve; largest free block 4040, mapped 65536, caller");
	expect_only_failures(rig, &rig->stats.failed_reserve, 1);
	KUNIT_EXPECT_EQ(test, rig->stats.reserve_lowest, 0xff0);
}

static void missing_reserve_is_named(struct kunit *test)
{
	struct rig *rig = rig_create(test);

	rig_refuse_maps(rig);
	run_in(test, WITH_IRQS_OFF, ask_too_much, rig);
	log_await(rig);
	log_expect(
		rig, caller_alloc,
		"atomic allocation of 5000 bytes failed: empty reserve (none is configured); largest free block 0, mapped 0, caller");
	expect_only_failures(rig, &rig->stats.failed_reserve, 1);
}

static void missing_backing_is_named(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_1M);

	rig_refuse_maps(rig);
	KUNIT_EXPECT_NULL(test, caller_alloc(rig->pool, 100, GFP_KERNEL));
	log_expect(
		rig, caller_alloc,
		"allocation of 100 bytes failed: no backing memory; largest free block 0, mapped 0, caller");
	expect_only_failures(rig, &rig->stats.failed_backing, 1);
}

static void oversized_request_is_named(struct kunit *test)
{
	struct rig *rig = rig_create(test, .max_request = 1000);

	KUNIT_EXPECT_NULL(test, caller_alloc(rig->pool, 1001, GFP_KERNEL));
	log_expect(
		rig, caller_alloc,
		"allocation of 1001 bytes failed: too large; largest free block 0, mapped 0, caller");
	expect_only_failures(rig, &rig->stats.failed_too_large, 1);
}

static void nowarn_is_counted_in_silence(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_64K);

	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, SZ_1M, GFP_QUIET));
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, SZ_1M, GFP_QUIET_ATOMIC));
	expect_only_failures(rig, &rig->stats.failed_limit, 2);
	/* This prints what the worker has yet to. */
	ptpool_destroy(rig->pool);
	rig->pool = NULL;
	log_expect_end(rig);
}

static void scarce_backing_still_serves_what_fits(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	struct blocks *blocks = blocks_create(rig, 20);

	rig->largest_map = SZ_16K;
	KUNIT_EXPECT_EQ(test, blocks_add_many(blocks, 20, 10000, GFP_KERNEL), 20);
}

static const size_t max_requests[] = { 1, 100, 1032, 5000, 300000 };

DEFINE_PARAMS(max_requests, "%zu bytes", *p);

static void max_request_is_the_largest_size_served(struct kunit *test)
{
	size_t most = *(const size_t *)test->param_value;
	struct rig *rig = rig_create(test, .max_request = most);
	void *block = rig_alloc(rig, most);

	/* Not even a cached chunk that would fit is handed out. */
	ptpool_free(rig->pool, rig_alloc(rig, most));
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, most + 1, GFP_QUIET));
	KUNIT_EXPECT_NULL(test, ptpool_calloc(rig->pool, most + 1, 1, GFP_QUIET_ATOMIC));
	KUNIT_EXPECT_NULL(test, ptpool_alloc_aligned(rig->pool, most + 1, 16, GFP_QUIET));
	KUNIT_EXPECT_NULL(test, ptpool_realloc(rig->pool, block, most + SZ_8K, GFP_QUIET));
	expect_only_failures(rig, &rig->stats.failed_too_large, 4);
}

static void *nth_kind_of_call(struct ptpool *pool, unsigned int n, void *block)
{
	switch (n % 5) {
	case 0:
		return ptpool_alloc(pool, 64, GFP_KERNEL);
	case 1:
		return ptpool_zalloc(pool, 64, GFP_ATOMIC);
	case 2:
		return ptpool_calloc(pool, 100, 50, GFP_KERNEL);
	case 3:
		return ptpool_alloc_aligned(pool, 64, 128, GFP_KERNEL);
	default:
		return ptpool_realloc(pool, block, 2000, GFP_KERNEL);
	}
}

static void fail_nth_fails_just_that_call(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));

	rig_alloc(rig, 100);
	for (unsigned int nth = 1; nth <= 7; nth++) {
		u8 *block = rig_alloc(rig, 100);

		pattern_write(block, 0, 100);
		ptpool_fail_nth(rig->pool, nth);
		for (unsigned int call = 1; call <= 8; call++) {
			void *got = nth_kind_of_call(rig->pool, call, block);

			KUNIT_EXPECT_EQ_MSG(test, !got, call == nth, "call %u of %u", call, nth);
			if (call == 4)
				KUNIT_EXPECT_TRUE(test, pattern_holds(got ?: block, 100));
			ptpool_free(rig->pool, got);
		}
	}
	expect_only_failures(rig, &rig->stats.failed_injected, 7);
}

static void fail_nth_can_be_cancelled_and_is_per_pool(struct kunit *test)
{
	struct rig *rig = rig_create(test), *other = rig_create(test);

	ptpool_fail_nth(rig->pool, 1);
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(other->pool, 64, GFP_KERNEL));
	ptpool_fail_nth(rig->pool, 0);
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(rig->pool, 64, GFP_KERNEL));
}

static void flood_of_failures_is_counted_in_full_and_logged_in_part(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	unsigned long start = jiffies;

	rig_refuse_maps(rig);
	for (unsigned int i = 0; i < 100; i++)
		KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, 100 << i % 13, GFP_KERNEL));
	KUNIT_EXPECT_LE(test, log_count(rig), 10 * (1 + (jiffies - start) / (5 * HZ)));
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->failed_backing, 100);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(limit_is_named_with_a_block_that_can_be_had),
	KUNIT_CASE(largest_free_block_may_be_in_another_arenas_bin),
	KUNIT_CASE(empty_reserve_is_named),
	KUNIT_CASE(missing_reserve_is_named),
	KUNIT_CASE(missing_backing_is_named),
	KUNIT_CASE(oversized_request_is_named),
	KUNIT_CASE(nowarn_is_counted_in_silence),
	KUNIT_CASE(scarce_backing_still_serves_what_fits),
	KUNIT_CASE_PARAM(max_request_is_the_largest_size_served, max_requests_gen_params),
	KUNIT_CASE_PARAM(fail_nth_fails_just_that_call, pool_kinds_gen_params),
	KUNIT_CASE(fail_nth_can_be_cancelled_and_is_per_pool),
	KUNIT_CASE(flood_of_failures_is_counted_in_full_and_logged_in_part),
	{}
};

DEFINE_SUITE("failures", cases);
