// SPDX-License-Identifier: GPL-2.0
/* ptpool_set_limits(). testing/e2e/account.sh has it run out of memory. */
#include <linux/llist.h>

#include "public.h"
#include "support/contexts.h"

#define BLOCK 3000
#define FILL 0x77

/* Allocate until the pool refuses or @most bytes have come. Return: the bytes. */
static size_t fill(struct ptpool *pool, struct llist_head *blocks, size_t most, gfp_t gfp)
{
	size_t bytes;

	for (bytes = 0; bytes < most; bytes += BLOCK) {
		void *block = ptpool_alloc(pool, BLOCK, gfp | __GFP_NOWARN);

		if (!block)
			break;
		llist_add(memset(block, FILL, BLOCK), blocks);
	}
	return bytes;
}

static void verify_and_free(struct kunit *test, struct ptpool *pool, struct llist_head *blocks)
{
	struct llist_node *block, *next;

	llist_for_each_safe(block, next, llist_del_all(blocks)) {
		KUNIT_EXPECT_NULL(test, memchr_inv(block + 1, FILL, BLOCK - sizeof(*block)));
		ptpool_free(pool, block);
	}
}

static void a_higher_limit_lets_the_pool_grow(struct kunit *test)
{
	for (unsigned int kind = 0; kind < ARRAY_SIZE(pool_kinds); kind++) {
		struct ptpool *pool = pool_create(test, .limit = SZ_256K,
						  .flags = pool_kinds[kind]);
		LLIST_HEAD(blocks);

		KUNIT_EXPECT_LT(test, fill(pool, &blocks, SZ_2M, GFP_KERNEL), SZ_256K);
		KUNIT_ASSERT_EQ(test, ptpool_set_limits(pool, 0, SZ_1M), 0);
		KUNIT_EXPECT_GT(test, fill(pool, &blocks, SZ_2M, GFP_KERNEL), SZ_512K);
		KUNIT_EXPECT_LE(test, stats_of(pool).peak_mapped, SZ_1M);

		KUNIT_ASSERT_EQ(test, ptpool_set_limits(pool, 0, 0), 0);
		KUNIT_EXPECT_GE(test, fill(pool, &blocks, SZ_2M, GFP_KERNEL), SZ_2M);
		verify_and_free(test, pool, &blocks);
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void a_limit_below_what_is_mapped_only_stops_growth(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	LLIST_HEAD(blocks);
	u64 mapped;

	fill(pool, &blocks, SZ_1M, GFP_KERNEL);
	mapped = stats_of(pool).mapped;
	KUNIT_ASSERT_EQ(test, ptpool_set_limits(pool, 0, SZ_256K), 0);
	KUNIT_EXPECT_LT(test, fill(pool, &blocks, SZ_4M, GFP_KERNEL), mapped);
	KUNIT_EXPECT_LE(test, stats_of(pool).mapped, mapped);
	KUNIT_EXPECT_EQ(test, stats_of(pool).failed_limit, 1);
	verify_and_free(test, pool, &blocks);

	KUNIT_EXPECT_TRUE(test, eventually(stats_of(pool).mapped <= SZ_256K));
	KUNIT_EXPECT_GT(test, fill(pool, &blocks, SZ_4M, GFP_KERNEL), SZ_128K);
	KUNIT_EXPECT_LE(test, stats_of(pool).mapped, SZ_256K);
	verify_and_free(test, pool, &blocks);
	EXPECT_EMPTY(test, pool, 0);
}

static void a_new_reserve_keeps_its_promise_at_once(struct kunit *test)
{
	static const size_t reserves[] = { SZ_64K, SZ_1M, SZ_256K, SZ_2M };
	struct ptpool *pool = pool_create(test);

	for (unsigned int i = 0; i < ARRAY_SIZE(reserves); i++) {
		void *half;

		KUNIT_ASSERT_EQ(test, ptpool_set_limits(pool, reserves[i], 0), 0);
		half = ptpool_alloc(pool, reserves[i] / 2, GFP_ATOMIC);
		KUNIT_EXPECT_NOT_NULL_MSG(test, half, "a reserve of %zu", reserves[i]);
		ptpool_free(pool, half);
	}
	EXPECT_EMPTY(test, pool, 0);
}

static void a_smaller_reserve_keeps_blocks_and_gives_memory_back(struct kunit *test)
{
	static const size_t reserves[] = { SZ_64K, 0 };
	struct ptpool *pools[ARRAY_SIZE(reserves)];

	for (unsigned int i = 0; i < ARRAY_SIZE(reserves); i++) {
		struct ptpool *pool = pool_create(test, .reserve = SZ_2M, .limit = SZ_2M);
		LLIST_HEAD(blocks);

		pools[i] = pool;
		KUNIT_EXPECT_GE(test, fill(pool, &blocks, SZ_256K, GFP_ATOMIC), SZ_256K);
		KUNIT_ASSERT_EQ(test, ptpool_set_limits(pool, reserves[i], 0), 0);
		verify_and_free(test, pool, &blocks);
	}
	/* The pools wait at once, which costs one delay. */
	for (unsigned int i = 0; i < ARRAY_SIZE(reserves); i++) {
		struct ptpool *pool = pools[i];

		KUNIT_EXPECT_TRUE_MSG(test, eventually(stats_of(pool).mapped <= 2 * reserves[i]),
				      "%llu bytes for a reserve of %zu", stats_of(pool).mapped,
				      reserves[i]);
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void sleeping_callers_stay_out_of_a_new_reserve(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	LLIST_HEAD(blocks);

	KUNIT_ASSERT_EQ(test, ptpool_set_limits(pool, SZ_512K, SZ_1M), 0);
	KUNIT_EXPECT_LT(test, fill(pool, &blocks, SZ_2M, GFP_KERNEL), SZ_512K);
	KUNIT_EXPECT_GT(test, fill(pool, &blocks, SZ_2M, GFP_ATOMIC), SZ_256K);
	KUNIT_EXPECT_LE(test, stats_of(pool).peak_mapped, SZ_1M);
	verify_and_free(test, pool, &blocks);
	EXPECT_EMPTY(test, pool, 0);
}

static void bad_values_change_nothing(struct kunit *test)
{
	static const struct {
		size_t reserve, limit;
	} bad[] = {
		{ SZ_1M, SZ_512K }, { SZ_1M + 1, SZ_1M }, { SIZE_MAX, 0 }, { SIZE_MAX, SIZE_MAX },
		{ 0, 1 },
	};
	struct ptpool *pool = pool_create(test, .reserve = SZ_64K, .limit = SZ_256K);
	u64 mapped = stats_of(pool).mapped;
	LLIST_HEAD(blocks);

	for (unsigned int i = 0; i < ARRAY_SIZE(bad); i++) {
		KUNIT_EXPECT_EQ_MSG(test, ptpool_set_limits(pool, bad[i].reserve, bad[i].limit),
				    -EINVAL, "%zu and %zu", bad[i].reserve, bad[i].limit);
		KUNIT_EXPECT_EQ(test, stats_of(pool).mapped, mapped);
	}
	KUNIT_EXPECT_LT(test, fill(pool, &blocks, SZ_1M, GFP_KERNEL), SZ_256K - SZ_64K);
	KUNIT_EXPECT_GT(test, fill(pool, &blocks, SZ_1M, GFP_ATOMIC), SZ_32K);
	verify_and_free(test, pool, &blocks);
}

static void use_and_change(void *data, unsigned int cpu)
{
	struct kunit *test = data;
	LLIST_HEAD(blocks);

	for (unsigned int round = cpu; round < cpu + 20; round++) {
		int err = ptpool_set_limits(test->priv, round % 3 * SZ_64K, SZ_256K << round % 4);

		/* The other CPUs' blocks may leave the reserve no room under the new limit. */
		KUNIT_EXPECT_TRUE_MSG(test, !err || err == -ENOMEM, "error %d", err);
		fill(test->priv, &blocks, SZ_256K, round % 2 ? GFP_NOWAIT : GFP_KERNEL);
		verify_and_free(test, test->priv, &blocks);
	}
}

static void limits_may_change_on_several_cpus_under_load(struct kunit *test)
{
	need_cpus(test, TEST_CPUS);
	test->priv = pool_create(test, .limit = SZ_2M);
	run_on_cpus(test, TEST_CPUS, use_and_change, test);
	KUNIT_EXPECT_LE(test, stats_of(test->priv).peak_mapped, SZ_2M);
	KUNIT_EXPECT_EQ(test, ptpool_set_limits(test->priv, 0, 0), 0);
	/* Only a trim gives back the heap that is kept after an atomic call has failed. */
	KUNIT_EXPECT_TRUE(test,
			  eventually((ptpool_trim(test->priv), !stats_of(test->priv).mapped)));
	EXPECT_EMPTY(test, test->priv, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(a_higher_limit_lets_the_pool_grow),
				     KUNIT_CASE(a_limit_below_what_is_mapped_only_stops_growth),
				     KUNIT_CASE(a_new_reserve_keeps_its_promise_at_once),
				     KUNIT_CASE(
					     a_smaller_reserve_keeps_blocks_and_gives_memory_back),
				     KUNIT_CASE(sleeping_callers_stay_out_of_a_new_reserve),
				     KUNIT_CASE(bad_values_change_nothing),
				     KUNIT_CASE(limits_may_change_on_several_cpus_under_load),
				     {} };

PUBLIC_SUITE("set-limits", .test_cases = cases);
