// SPDX-License-Identifier: GPL-2.0
/* Empty heaps go back after a delay, on a trim and through the shrinker, but not too eagerly. */
#include "support/blocks.h"

/* Leave heaps on every CPU that only free and cached chunks occupy. */
static void use_and_free(struct rig *rig)
{
	struct blocks *blocks = blocks_create(rig, 3 * 32 * TEST_CPUS);

	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(rig->test, cpu);
		for (unsigned int i = 0; i < 32; i++) {
			blocks_add(blocks, 40, GFP_KERNEL);
			blocks_add(blocks, 500, GFP_KERNEL);
			blocks_add(blocks, 6000, GFP_KERNEL);
		}
	}
	KUNIT_ASSERT_EQ(rig->test, blocks->count, blocks->capacity);
	blocks_shuffle(blocks);
	blocks_free(blocks);
}

static void trim_returns_what_it_gave_back(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .reserve = SZ_64K);
	size_t mapped;

	use_and_free(rig);
	mapped = atomic_long_read(&rig->mapped);
	KUNIT_EXPECT_EQ(test, ptpool_trim(rig->pool), mapped - SZ_64K);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&rig->mapped), SZ_64K);
	KUNIT_EXPECT_EQ(test, ptpool_trim(rig->pool), 0);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->peak_mapped, atomic_long_read(&rig->peak));
}

static void shrinker_takes_all_but_the_reserve(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);
	size_t mapped;

	KUNIT_EXPECT_EQ(test, rig_shrink(rig, GFP_KERNEL), 0);
	use_and_free(rig);
	mapped = atomic_long_read(&rig->mapped);
	KUNIT_EXPECT_EQ(test, rig_shrink(rig, GFP_KERNEL), (mapped - SZ_64K) / PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&rig->mapped), SZ_64K);
	KUNIT_EXPECT_EQ(test, rig_shrink(rig, GFP_KERNEL), 0);
}

static void live_block_keeps_only_its_own_heap(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .heap_size = SZ_32K);
	struct blocks *blocks = blocks_create(rig, 5);

	KUNIT_ASSERT_EQ(test, blocks_add_many(blocks, 5, 20000, GFP_KERNEL), 5);
	for (unsigned int i = 0; i < 4; i++)
		blocks_free_one(blocks, i % 2);
	KUNIT_EXPECT_EQ(test, rig_shrink(rig, GFP_NOIO), 4 * SZ_32K / PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, ptpool_trim(rig->pool), 0);
	blocks_free(blocks);
}

/* The pools wait at once, which costs one delay. */
static void idle_pool_gives_its_heaps_back(struct kunit *test)
{
	struct rig *busy = rig_create(test, .reserve = SZ_64K);
	struct rig *classic = rig_create(test, .flags = PTPOOL_CLASSIC);
	struct rig *late = rig_create(test);
	void *first = rig_alloc(late, 64), *last = rig_alloc(late, 64);

	ptpool_free(classic->pool, rig_alloc(classic, 5000));
	use_and_free(busy);

	/* This heap's last block goes to a cache when no tick is due any more. */
	ptpool_free(late->pool, first);
	rig_await_idle(late);
	ptpool_free(late->pool, last);

	EXPECT_EVENTUALLY(test, atomic_long_read(&busy->mapped) == SZ_64K);
	EXPECT_EVENTUALLY(test, !atomic_long_read(&classic->mapped));
	EXPECT_EVENTUALLY(test, !atomic_long_read(&late->mapped));
}

static const struct cycle {
	size_t size;
	unsigned int times;
	unsigned int flags;
} cycles[] = {
	{ SZ_1M, 1000 }, { SZ_1M, 20, PTPOOL_CLASSIC }, { 100, 1000 }, { SZ_128K - 24, 50 },
	{ SZ_128K, 50 }, { 3 * SZ_1M + 1, 10 },
};

DEFINE_PARAMS(cycles, "%zu bytes %u times%s", p->size, p->times, p->flags ? ", classic" : "");

static void block_that_comes_and_goes_is_mapped_once(struct kunit *test)
{
	const struct cycle *cycle = test->param_value;
	struct rig *rig = rig_create(test, .flags = cycle->flags);

	/* The case makes the ticks. A real one right before would count as a second of idling. */
	rig_hold_tick(rig);
	for (unsigned int i = 1; i <= cycle->times; i++) {
		ptpool_free(rig->pool, rig_alloc(rig, cycle->size));
		if (i % (cycle->times / 5) == 0)
			rig_tick(rig);
	}
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->maps), 1);
}

static void empty_heaps_go_before_a_larger_one_comes(struct kunit *test)
{
	struct rig *rig = rig_create(test);

	for (size_t size = SZ_256K; size <= SZ_1M; size += SZ_256K)
		ptpool_free(rig->pool, rig_alloc(rig, size));
	KUNIT_EXPECT_LE(test, rig_stats(rig)->peak_mapped, SZ_1M + SZ_128K);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(trim_returns_what_it_gave_back, pool_kinds_gen_params),
	KUNIT_CASE(shrinker_takes_all_but_the_reserve),
	KUNIT_CASE_PARAM(live_block_keeps_only_its_own_heap, pool_kinds_gen_params),
	KUNIT_CASE(idle_pool_gives_its_heaps_back),
	KUNIT_CASE_PARAM(block_that_comes_and_goes_is_mapped_once, cycles_gen_params),
	KUNIT_CASE(empty_heaps_go_before_a_larger_one_comes),
	{}
};

DEFINE_SUITE("reclaim", cases);
