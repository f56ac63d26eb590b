// SPDX-License-Identifier: GPL-2.0
/* What real time does to a pool. The pools of a case wait at once, which costs one delay. */
#include "support/depot.h"

static const struct split_reserve {
	size_t reserve;
	size_t limit;
	unsigned int pins;
} split_reserves[] = {
	{ SZ_32K, 0, 1 },
	{ 700 * SZ_1K, 0, 2 },
	{ SZ_2M, 4 * SZ_1M, 5 },
	{ SZ_256K, SZ_512K - SZ_32K, 3 },
};

/* Small blocks stay in the reserve, spread over it so that no large chunk is left. */
static struct rig *create_split(struct kunit *test, const struct split_reserve *split)
{
	struct rig *rig = rig_create(test, .reserve = split->reserve, .limit = split->limit);
	struct blocks *gaps = blocks_create(rig, split->pins);

	/* A heap for the CPU's arena would take the later blocks. */
	rig_hold_worker(rig);
	for (unsigned int i = 0; i < split->pins; i++) {
		KUNIT_ASSERT_NOT_NULL(test, blocks_add(gaps, split->reserve / (split->pins + 1),
						       GFP_ATOMIC));
		KUNIT_ASSERT_NOT_NULL(test, ptpool_alloc(rig->pool, 48, GFP_ATOMIC));
	}
	blocks_free(gaps);
	rig_release_worker(rig);
	return rig;
}

static void split_reserve_is_as_good_as_a_fresh_one(struct kunit *test)
{
	struct rig *rigs[ARRAY_SIZE(split_reserves)];

	for (unsigned int i = 0; i < ARRAY_SIZE(rigs); i++)
		rigs[i] = create_split(test, &split_reserves[i]);
	for (unsigned int i = 0; i < ARRAY_SIZE(rigs); i++) {
		size_t reserve = split_reserves[i].reserve;
		struct blocks *blocks = blocks_create(rigs[i], 3);

		rig_await_idle(rigs[i]);
		rig_refuse_maps(rigs[i]);
		rig_shrink(rigs[i], GFP_KERNEL);
		ptpool_trim(rigs[i]->pool);
		KUNIT_EXPECT_EQ_MSG(test, blocks_add_in(blocks, IN_HARD_IRQ, 1, reserve / 2), 1,
				    "reserve %zu", reserve);
		blocks_free(blocks);
		KUNIT_EXPECT_EQ_MSG(test, blocks_add_in(blocks, IN_HARD_IRQ, 3, reserve / 4 - 8), 3,
				    "reserve %zu", reserve);
	}
}

static const struct split_reserve near_the_limit[] = {
	{ SZ_512K, SZ_512K, 2 },	   { SZ_512K, SZ_512K + SZ_4K, 2 },
	{ SZ_1M, SZ_1M + 300 * SZ_1K, 3 }, { SZ_256K, SZ_256K + 160 * SZ_1K, 4 },
	{ SZ_2M, 3 * SZ_1M, 1 },
};

static void pool_near_its_limit_goes_quiet(struct kunit *test)
{
	struct rig *rigs[ARRAY_SIZE(near_the_limit)];

	for (unsigned int i = 0; i < ARRAY_SIZE(rigs); i++)
		rigs[i] = create_split(test, &near_the_limit[i]);
	for (unsigned int i = 0; i < ARRAY_SIZE(rigs); i++) {
		struct rig *rig = rigs[i];
		long mapped;
		int maps;

		rig_await_idle(rig);
		mapped = atomic_long_read(&rig->mapped);
		maps = atomic_read(&rig->maps);
		/* The reserve, its top-up and a heap for the CPU's arena. */
		KUNIT_EXPECT_LE(test, maps, 3);
		for (unsigned int round = 0; round < 3; round++) {
			rig_tick(rig);
			rig_shrink(rig, GFP_KERNEL);
			ptpool_trim(rig->pool);
		}
		KUNIT_EXPECT_EQ_MSG(test, atomic_read(&rig->maps), maps, "pool %u", i);
		KUNIT_EXPECT_EQ_MSG(test, atomic_long_read(&rig->mapped), mapped, "pool %u", i);
	}
}

static void rare_atomic_caller_keeps_a_heap_until_a_trim_or_reclaim(struct kunit *test)
{
	static const size_t sizes[] = { 24, 1500, 9000, 200000 };
	struct blocks *sets[ARRAY_SIZE(sizes)];

	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		sets[i] = blocks_create(rig_create(test), 1);
		KUNIT_EXPECT_EQ(test, blocks_add_in(sets[i], IN_SOFT_IRQ, 1, sizes[i]), 0);
	}
	for (unsigned int round = 0; round < 2; round++) {
		for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++)
			rig_await_idle(sets[i]->rig);
		for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
			KUNIT_EXPECT_EQ_MSG(test, blocks_add_in(sets[i], IN_SOFT_IRQ, 1, sizes[i]),
					    1, "%zu bytes", sizes[i]);
			blocks_free(sets[i]);
		}
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct rig *rig = sets[i]->rig;

		KUNIT_EXPECT_LE(test, rig_stats(rig)->peak_mapped, sizes[i] + SZ_128K);
		if (i % 2)
			ptpool_trim(rig->pool);
		else
			rig_shrink(rig, GFP_KERNEL);
		rig_tick(rig);
		KUNIT_EXPECT_EQ_MSG(test, rig_stats(rig)->mapped, 0, "%zu bytes", sizes[i]);
	}
}

/* One pool is mostly unused. The other is mostly live, so only its being idle drains it. */
static void caches_and_depot_are_drained(struct kunit *test)
{
	static const size_t live[] = { 24, 700000 };
	struct rig *rigs[ARRAY_SIZE(live)];

	for (unsigned int i = 0; i < ARRAY_SIZE(rigs); i++) {
		rigs[i] = rig_create(test, .heap_size = DEPOT_POOL_BYTES, .arenas = 1);
		/* The depot must be seen full first. */
		rig_hold_worker(rigs[i]);
		rig_alloc(rigs[i], live[i]);
		depot_fill(rigs[i], 400);
		move_to_cpu(test, 1);
		depot_fill(rigs[i], 3000);
		rig_release_worker(rigs[i]);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(rigs); i++) {
		rig_await_idle(rigs[i]);
		KUNIT_EXPECT_EQ(test, rig_stats(rigs[i])->cached, 0);
		KUNIT_EXPECT_EQ(test, rig_stats(rigs[i])->in_use, pt_request_to_size(live[i]));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(split_reserve_is_as_good_as_a_fresh_one),
	KUNIT_CASE(pool_near_its_limit_goes_quiet),
	KUNIT_CASE(rare_atomic_caller_keeps_a_heap_until_a_trim_or_reclaim),
	KUNIT_CASE(caches_and_depot_are_drained),
	{}
};

DEFINE_SUITE("idle", cases);
