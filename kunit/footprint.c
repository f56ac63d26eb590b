// SPDX-License-Identifier: GPL-2.0
/* A default pool stays small on many CPUs, and as sizes change. */
#include <linux/vmalloc.h>

#include "support/blocks.h"
#include "support/faults.h"

static void tiny_block_on_each_cpu_leaves_the_limit_to_a_large_one(struct kunit *test)
{
	size_t limit = num_online_cpus() * SZ_128K;
	struct rig *rig = rig_create(test, .limit = limit);
	unsigned int cpu;

	need_cpus(test, TEST_CPUS);
	for_each_online_cpu(cpu) {
		move_to_cpu(test, cpu);
		rig_alloc(rig, 40);
	}
	KUNIT_EXPECT_LE(test, rig_stats(rig)->mapped, num_online_nodes() * SZ_128K);
	KUNIT_EXPECT_NOT_NULL(test,
			      ptpool_alloc(rig->pool, limit - rig->stats.mapped - 64, GFP_KERNEL));
}

/* With more than 17 CPUs, some are too far off for an atomic call to find the heap itself. */
static void any_cpu_is_served_from_the_heap_that_has_used_up_the_limit(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_64K);
	struct blocks *blocks = blocks_create(rig, 11);
	unsigned int cpu;

	rig_alloc(rig, 40);
	KUNIT_ASSERT_EQ(test, rig_stats(rig)->mapped, SZ_64K);
	for_each_online_cpu(cpu) {
		move_to_cpu(test, cpu);
		rig_use_home_arena(rig, cpu);
		blocks_add_in(blocks, IN_HARD_IRQ, 1, 90);
		rig_await_worker(rig);
		KUNIT_EXPECT_EQ_MSG(test, blocks_add_in(blocks, IN_HARD_IRQ, 10, 90), 10, "CPU %u",
				    cpu);
		blocks_free(blocks);
	}
}

/* Each round holds about 2 MiB on another CPU of one node, and keeps one block in 50. */
static u64 peak_of_a_moving_task(struct kunit *test, unsigned int arenas)
{
	const struct cpumask *cpus = cpumask_of_node(cpu_to_node(0));
	struct rig *rig = rig_create(test, .arenas = arenas);
	struct blocks *blocks = blocks_create(rig, 500);

	for (unsigned int round = 0, cpu = 0; round < 6; round++) {
		move_to_cpu(test, cpu);
		while (blocks->count < blocks->capacity) {
			size_t size = 100 + rig_random(rig, 8000);

			if (rig_random(rig, 50))
				KUNIT_ASSERT_NOT_NULL(test, blocks_add(blocks, size, GFP_KERNEL));
			else
				rig_alloc(rig, size);
		}
		blocks_free(blocks);
		cpu = cpumask_next_and(cpu, cpus, cpu_online_mask);
		cpu = cpu < nr_cpu_ids ? cpu : 0;
	}
	return rig_stats(rig)->peak_mapped;
}

static void moving_task_needs_little_more_than_one_arena_would(struct kunit *test)
{
	need_cpus(test, TEST_CPUS);
	KUNIT_EXPECT_LE(test, peak_of_a_moving_task(test, 0),
			peak_of_a_moving_task(test, 1) * 5 / 4);
}

/* Return: the bytes that are mapped afterwards. */
static u64 replace_by_small_blocks(struct blocks *blocks, unsigned int count)
{
	struct rig *rig = blocks->rig;

	while (count--) {
		blocks_free_one(blocks, rig_random(rig, blocks->count));
		KUNIT_ASSERT_NOT_NULL(rig->test,
				      blocks_add(blocks, 1 + rig_random(rig, 120), GFP_KERNEL));
	}
	return rig_stats(rig)->mapped;
}

static void sparse_heaps_drain_while_the_pool_is_in_use(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	struct blocks *blocks = blocks_create(rig, 1000);

	while (blocks->count < blocks->capacity)
		KUNIT_ASSERT_NOT_NULL(test, blocks_add(blocks, 2000 + rig_random(rig, 12000),
						       GFP_KERNEL));
	KUNIT_EXPECT_GT(test, rig_stats(rig)->mapped, 7 * SZ_1M);
	EXPECT_EVENTUALLY(test, replace_by_small_blocks(blocks, 200) <= SZ_2M);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static void buffers_that_are_cut_down_share_their_heaps(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_4M);
	struct blocks *blocks = blocks_create(rig, 40);

	while (blocks->count < blocks->capacity) {
		void *buffer = rig_alloc(rig, 300000);

		KUNIT_ASSERT_PTR_EQ(test, ptpool_realloc(rig->pool, buffer, 2000, GFP_KERNEL),
				    buffer);
		blocks_adopt(blocks, buffer, 2000);
	}
	KUNIT_EXPECT_LE(test, rig_stats(rig)->peak_mapped, 3 * (300000 + 40 * 2000));
	blocks_free(blocks);
}

static const struct growth {
	size_t step;
	size_t end;
} growths[] = { { 1001, 400000 }, { SZ_16K, SZ_2M }, { 700000, 3 * SZ_1M } };

DEFINE_PARAMS(growths, "by %zu to %zu", p->step, p->end);

static void growing_block_keeps_its_pages_and_gets_zeroes(struct kunit *test)
{
	const struct growth *growth = test->param_value;
	struct rig *rig = rig_create(test);
	size_t size = 150000;
	u8 *block = ptpool_zalloc(rig->pool, size, GFP_KERNEL);
	struct page *first;

	KUNIT_ASSERT_NOT_NULL(test, block);
	first = vmalloc_to_page(block);
	pattern_write(block, 0, size);
	for (; size < growth->end; size += growth->step) {
		block = ptpool_realloc(rig->pool, block, size + growth->step,
				       GFP_KERNEL | __GFP_ZERO);
		KUNIT_ASSERT_NOT_NULL(test, block);
		KUNIT_ASSERT_PTR_EQ(test, vmalloc_to_page(block), first);
		KUNIT_ASSERT_NULL_MSG(test, memchr_inv(block + size, 0, growth->step), "at %zu",
				      size);
		pattern_write(block, size, size + growth->step);
	}
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, size));
	KUNIT_EXPECT_LE(test, atomic_long_read(&rig->peak), size + size / 4);
	ptpool_free(rig->pool, block);
	rig_expect_all_returns(rig);
}

static void growing_block_can_fill_the_limit(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_1M);
	u8 *block = NULL;

	for (size_t size = 0; size < SZ_1M - SZ_32K; size += SZ_32K) {
		block = ptpool_realloc(rig->pool, block, size + SZ_32K, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL_MSG(test, block, "at %zu", size);
		pattern_write(block, size, size + SZ_32K);
	}
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, SZ_1M - SZ_32K));
}

static void block_outlives_a_failed_remapping_and_its_old_address_does_not(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	u8 *old = rig_alloc(rig, 200000), *block;

	pattern_write(old, 0, 200000);
	rig_refuse_maps(rig);
	KUNIT_EXPECT_NULL(test, ptpool_realloc(rig->pool, old, 500000, GFP_QUIET));
	KUNIT_EXPECT_TRUE(test, pattern_holds(old, 200000));
	rig_allow_maps(rig);
	block = ptpool_realloc(rig->pool, old, 500000, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, block);
	expect_refused(rig, old, PT_FAULT_FOREIGN, (struct pt_place){});
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 200000));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(tiny_block_on_each_cpu_leaves_the_limit_to_a_large_one),
	KUNIT_CASE(any_cpu_is_served_from_the_heap_that_has_used_up_the_limit),
	KUNIT_CASE(moving_task_needs_little_more_than_one_arena_would),
	KUNIT_CASE(sparse_heaps_drain_while_the_pool_is_in_use),
	KUNIT_CASE(buffers_that_are_cut_down_share_their_heaps),
	KUNIT_CASE_PARAM(growing_block_keeps_its_pages_and_gets_zeroes, growths_gen_params),
	KUNIT_CASE(growing_block_can_fill_the_limit),
	KUNIT_CASE(block_outlives_a_failed_remapping_and_its_old_address_does_not),
	{}
};

DEFINE_SUITE("footprint", cases);
