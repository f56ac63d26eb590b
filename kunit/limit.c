// SPDX-License-Identifier: GPL-2.0
/* The limit is never passed, which the rig watches, and no memory is stranded below it. */
#include "support/blocks.h"

static const struct turns {
	size_t limit;
	size_t bytes;
	size_t size;
	bool pin_first;
} turns[] = {
	{ 6 * SZ_1M, 4000000, 1000 },	     { 6 * SZ_1M, SZ_4M, SZ_4K, true },
	{ 6 * SZ_1M, SZ_4M, SZ_64K },	     { 6 * SZ_1M, SZ_4M, SZ_1M },
	{ 6 * SZ_1M, SZ_4M, SZ_4M },	     { 3 * SZ_512K, SZ_1M, 30000 },
	{ 3 * SZ_128K, SZ_256K, 200, true },
};

DEFINE_PARAMS(turns, "%zu in blocks of %zu under %zu", p->bytes, p->size, p->limit);

static void cpus_take_turns_and_each_leaves_a_pin(struct kunit *test)
{
	const struct turns *turn = test->param_value;
	struct rig *rig = rig_create(test, .limit = turn->limit);
	unsigned int count = turn->bytes / turn->size;
	struct blocks *blocks = blocks_create(rig, count);
	struct blocks *pins = blocks_create(rig, TEST_CPUS + 1);

	for (unsigned int round = 0; round < pins->capacity; round++) {
		move_to_cpu(test, round % TEST_CPUS);
		if (turn->pin_first)
			KUNIT_EXPECT_NOT_NULL(test, blocks_add(pins, 64, GFP_KERNEL));
		KUNIT_EXPECT_EQ_MSG(test, blocks_add_many(blocks, count, turn->size, GFP_KERNEL),
				    count, "round %u", round);
		if (!turn->pin_first)
			KUNIT_EXPECT_NOT_NULL(test, blocks_add(pins, 64, GFP_KERNEL));
		blocks_free(blocks);
	}
	blocks_free(pins);
}

static const size_t sizes[] = { 100, 1032, 4000, 50000, 200000 };

DEFINE_PARAMS(sizes, "%zu bytes", *p);

static void full_pool_hands_a_freed_block_to_another_cpu(struct kunit *test)
{
	size_t size = *(const size_t *)test->param_value;
	struct rig *rig = rig_create(test, .limit = size < 1000 ? SZ_64K : SZ_512K);
	struct blocks *blocks = blocks_create(rig, 1024);

	/* The atomic calls count on frees passing the caches by, which the next tick ends. */
	rig_hold_tick(rig);
	blocks_exhaust(blocks, size, GFP_KERNEL);
	for (unsigned int round = 0; round < 2 * TEST_CPUS; round++) {
		bool sleeping = round >= TEST_CPUS;

		/* After a tick the pool has forgotten that it is full, and caches frees again. */
		if (sleeping)
			rig_tick(rig);
		blocks_free_one(blocks, rig_random(rig, blocks->count));
		move_to_cpu(test, (round + 1) % TEST_CPUS);
		KUNIT_ASSERT_NOT_NULL_MSG(test,
					  blocks_add(blocks, size,
						     sleeping ? GFP_KERNEL : GFP_ATOMIC),
					  "round %u", round);
	}
	blocks_expect_disjoint(blocks);
}

static void failure_leaves_no_room_for_another_block(struct kunit *test)
{
	size_t size = *(const size_t *)test->param_value;
	size_t limit = size < 1000 ? 5 * SZ_32K : SZ_1M + SZ_32K;
	struct rig *rig = rig_create(test, .limit = limit);
	struct blocks *blocks = blocks_create(rig, 2048);

	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, size, GFP_KERNEL));
	}
	blocks_exhaust(blocks, size, GFP_KERNEL);
	KUNIT_EXPECT_LT(test, limit - rig_stats(rig)->mapped, size + PAGE_SIZE);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_NULL(test, blocks_add(blocks, size, GFP_QUIET));
	}
}

static void cached_chunks_and_empty_heaps_give_way_to_one_big_block(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .limit = SZ_1M);
	struct blocks *blocks = blocks_create(rig, 50);

	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(test, cpu);
		blocks_add_many(blocks, 50, 40, GFP_KERNEL);
		blocks_free(blocks);
	}
	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, SZ_1M - 128, GFP_KERNEL));
}

/* Three blocks pin at most three heaps, so a fourth always has room. */
static void churn_one_block(void *data, unsigned int cpu)
{
	struct rig *rig = data;
	struct rnd_state random;

	prandom_seed_state(&random, rig_seed(rig->test) + cpu);
	for (unsigned int round = 0; round < 100; round++) {
		size_t size = 1 + prandom_u32_state(&random) % (SZ_128K >> round % 3 * 5);
		u8 *block = ptpool_alloc(rig->pool, size, GFP_KERNEL);

		KUNIT_EXPECT_NOT_NULL_MSG(rig->test, block, "%zu bytes", size);
		if (!block)
			return;
		block[0] = cpu;
		block[size - 1] = cpu;
		if (round % 25 == cpu)
			ptpool_trim(rig->pool);
		KUNIT_EXPECT_TRUE(rig->test, block[0] == cpu && block[size - 1] == cpu);
		ptpool_free(rig->pool, block);
	}
}

static void cpus_that_race_near_the_limit_all_succeed(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_128K,
				     .limit = 4 * (SZ_128K + PAGE_SIZE));

	run_on_cpus(test, TEST_CPUS, churn_one_block, rig);
	rig_expect_all_returns(rig);
}

static void take_all(void *data, unsigned int cpu)
{
	struct blocks *blocks = ((struct blocks **)data)[cpu];

	blocks_add_many(blocks, blocks->capacity, 7000, cpu ? GFP_QUIET : GFP_QUIET_ATOMIC);
}

static void cpus_that_race_for_the_last_bytes_stay_within_it(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K, .limit = SZ_2M + 1000);
	struct blocks *blocks[TEST_CPUS];

	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++)
		blocks[cpu] = blocks_create(rig, 400);
	run_on_cpus(test, TEST_CPUS, take_all, blocks);
	KUNIT_EXPECT_GT(test, rig_stats(rig)->peak_mapped, SZ_2M - SZ_16K);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++)
		blocks_free(blocks[cpu]);
	rig_expect_all_returns(rig);
}

static const struct growth {
	size_t limit;
	size_t step;
	size_t heap_size;
	unsigned int flags;
} growths[] = {
	{ SZ_1M, 50000 },
	{ SZ_256K, 1000, SZ_32K },
	{ SZ_256K, 1000, SZ_256K },
	{ SZ_512K, 30000, 0, PTPOOL_CLASSIC },
	{ SZ_256K, 10000, 0, PTPOOL_DEBUG_FLAGS },
};

DEFINE_PARAMS(growths, "by %zu under %zu, heap_size %zu, flags %#x", p->step, p->limit,
	      p->heap_size, p->flags);

static void realloc_grows_to_the_limit_and_shrinks_again(struct kunit *test)
{
	const struct growth *growth = test->param_value;
	struct rig *rig = rig_create(test, .limit = growth->limit, .heap_size = growth->heap_size,
				     .flags = growth->flags);
	u8 *block = NULL, *grown;
	size_t size = 0;

	while ((grown = ptpool_realloc(rig->pool, block, size + growth->step, GFP_QUIET))) {
		block = grown;
		pattern_write(block, size, size + growth->step);
		size += growth->step;
	}
	KUNIT_ASSERT_GT(test, size, growth->limit / 3);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->failed_limit, 1);
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, size));

	blocks_exhaust(blocks_create(rig, 1024), 1000, GFP_KERNEL);
	rig_refuse_maps(rig);
	ptpool_fail_nth(rig->pool, 1);
	for (; size; size = size * 2 / 3) {
		block = ptpool_realloc(rig->pool, block, size, size % 2 ? GFP_KERNEL : GFP_ATOMIC);
		KUNIT_ASSERT_NOT_NULL(test, block);
		KUNIT_EXPECT_TRUE(test, pattern_holds(block, size));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(cpus_take_turns_and_each_leaves_a_pin, turns_gen_params),
	KUNIT_CASE_PARAM(full_pool_hands_a_freed_block_to_another_cpu, sizes_gen_params),
	KUNIT_CASE_PARAM(failure_leaves_no_room_for_another_block, sizes_gen_params),
	KUNIT_CASE_PARAM(cached_chunks_and_empty_heaps_give_way_to_one_big_block,
			 pool_kinds_gen_params),
	KUNIT_CASE(cpus_that_race_near_the_limit_all_succeed),
	KUNIT_CASE(cpus_that_race_for_the_last_bytes_stay_within_it),
	KUNIT_CASE_PARAM(realloc_grows_to_the_limit_and_shrinks_again, growths_gen_params),
	{}
};

DEFINE_SUITE("limit", cases);
