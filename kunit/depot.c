// SPDX-License-Identifier: GPL-2.0
/* Full magazines wait in a depot, and give way to whoever needs their memory. */
#include "support/depot.h"
#include "support/faults.h"
#include "support/raw.h"

static void fill_set(struct blocks *blocks, size_t size)
{
	KUNIT_ASSERT_EQ(blocks->rig->test,
			blocks_add_many(blocks, blocks->capacity, size, GFP_KERNEL),
			blocks->capacity);
}

static void single_burst_of_frees_leaves_one_magazine_in_it(struct kunit *test)
{
	struct rig *rig = depot_rig_create(test);
	struct blocks *blocks = depot_burst_create(rig, depot_block_size(test));

	fill_set(blocks, depot_block_size(test));
	blocks_free(blocks);
	KUNIT_EXPECT_EQ(test, rig_arena(rig, 0)->depot->slots_used, 1);
}

static void carries_blocks_from_a_consumer_back_to_their_producer(struct kunit *test)
{
	size_t size = depot_block_size(test);
	struct rig *rig = depot_rig_create(test);
	struct blocks *blocks = depot_burst_create(rig, size);

	for (unsigned int round = 0; round < 4; round++) {
		move_to_cpu(test, 0);
		fill_set(blocks, size);
		KUNIT_EXPECT_EQ(test, depot_bytes(rig), 0);
		blocks_expect_disjoint(blocks);
		move_to_cpu(test, 1);
		blocks_free(blocks);
	}
	KUNIT_EXPECT_GE(test, depot_bytes(rig), blocks->capacity * size / 2);
	rig_expect_balance(rig);
}

static void is_drained_by_a_trim(struct kunit *test)
{
	struct rig *rig = depot_rig_create(test);

	depot_fill(rig, depot_block_size(test));
	move_to_cpu(test, 1);
	KUNIT_EXPECT_EQ(test, ptpool_trim(rig->pool), DEPOT_POOL_BYTES);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->cached, 0);
}

static void is_drained_by_the_shrinker(struct kunit *test)
{
	struct rig *rig = depot_rig_create(test);

	depot_fill(rig, depot_block_size(test));
	move_to_cpu(test, 1);
	KUNIT_EXPECT_EQ(test, rig_shrink(rig, GFP_NOFS), DEPOT_POOL_BYTES / PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->cached, 0);
}

static void is_drained_when_its_cpu_goes_offline(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = DEPOT_POOL_BYTES);

	/* Only going offline may drain it. */
	rig_hold_tick(rig);
	move_to_cpu(test, HOTPLUG_CPU);
	rig_use_home_arena(rig, HOTPLUG_CPU);
	depot_fill(rig, 100);
	depot_fill(rig, 5000);
	move_to_cpu(test, 0);
	take_cpu_offline(test);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->cached, 0);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->in_use, 0);
}

static void gives_way_to_a_sleeping_caller(struct kunit *test)
{
	struct rig *rig = depot_rig_create(test);
	struct blocks *blocks = blocks_create(rig, 256);

	depot_fill(rig, depot_block_size(test));
	move_to_cpu(test, 1);
	rig_refuse_maps(rig);
	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, DEPOT_POOL_BYTES - 64, GFP_KERNEL));
	blocks_free(blocks);

	depot_fill(rig, depot_block_size(test));
	move_to_cpu(test, 0);
	blocks_exhaust(blocks, 8184, GFP_KERNEL);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->cached, 0);
	/* Blocks that were placed before the drain may have cut off less than one more. */
	KUNIT_EXPECT_GE(test, blocks->count, DEPOT_POOL_BYTES / SZ_8K - 2);
}

/* Take all that lies in the bins and in top. Aligned requests leave the caches as they are. */
static void use_up_free_space(struct rig *rig)
{
	struct ptpool_arena *arena = rig_arena(rig, 0);
	u32 largest;

	while ((largest = ptpool_arena_largest_free(arena)) >= 128)
		KUNIT_ASSERT_NOT_NULL(rig->test, ptpool_alloc_aligned(rig->pool, largest - 96, 32,
								      GFP_ATOMIC));
}

static void gives_way_at_once_to_a_smaller_atomic_request(struct kunit *test)
{
	size_t size = depot_block_size(test);
	struct rig *rig = depot_rig_create(test);
	struct blocks *blocks = depot_burst_create(rig, size);
	unsigned int count;

	depot_fill(rig, size);
	count = depot_bytes(rig) / (size + 32);
	use_up_free_space(rig);
	/* The callers must get by without it. */
	rig_hold_worker(rig);
	move_to_cpu(test, 1);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, count, size * 2 / 3), count);
	blocks_expect_disjoint(blocks);
}

static void gives_way_to_any_atomic_request_once_the_worker_has_run(struct kunit *test)
{
	struct rig *rig = depot_rig_create(test);
	struct blocks *blocks = blocks_create(rig, 1);

	rig_alloc(rig, 24);
	depot_fill(rig, depot_block_size(test));
	move_to_cpu(test, 1);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 1, DEPOT_POOL_BYTES - 128), 0);
	rig_await_worker(rig);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 1, DEPOT_POOL_BYTES - 128), 1);
}

static void damaged_link_in_it_is_found_and_survived(struct kunit *test)
{
	struct rig *rig = depot_rig_create(test);
	u8 *block = depot_fill(rig, depot_block_size(test));
	struct pt_place place = rig_place(rig, block);

	raw_flip(block, 0x40);
	rig->damaged = true;
	KUNIT_EXPECT_EQ(test, caller_check(rig->pool), -EUCLEAN);
	log_expect(rig, caller_check, "check failed: damaged link at %llu+0x%x, caller", place.heap,
		   place.offset);
	caller_trim(rig->pool);
	expect_fault(rig, PT_FAULT_LINK, place, caller_trim);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->in_use, 0);
	expect_serving(rig, depot_block_size(test), block);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(single_burst_of_frees_leaves_one_magazine_in_it, depot_sizes_gen_params),
	KUNIT_CASE_PARAM(carries_blocks_from_a_consumer_back_to_their_producer,
			 depot_sizes_gen_params),
	KUNIT_CASE_PARAM(is_drained_by_a_trim, depot_sizes_gen_params),
	KUNIT_CASE_PARAM(is_drained_by_the_shrinker, depot_sizes_gen_params),
	KUNIT_CASE(is_drained_when_its_cpu_goes_offline),
	KUNIT_CASE_PARAM(gives_way_to_a_sleeping_caller, depot_sizes_gen_params),
	KUNIT_CASE_PARAM(gives_way_at_once_to_a_smaller_atomic_request, depot_sizes_gen_params),
	KUNIT_CASE_PARAM(gives_way_to_any_atomic_request_once_the_worker_has_run,
			 depot_sizes_gen_params),
	KUNIT_CASE_PARAM(damaged_link_in_it_is_found_and_survived, depot_sizes_gen_params),
	{}
};

DEFINE_SUITE("depot", cases);
