// SPDX-License-Identifier: GPL-2.0
/* ptpool_relocate(), and ptpool_mapped(), by which a driver decides on it. */
#include "support/blocks.h"
#include "support/faults.h"
#include "support/raw.h"

static void relocate_all(void *data)
{
	struct blocks *blocks = data;

	for (unsigned int i = 0; i < blocks->count; i++)
		blocks->at[i].start = ptpool_relocate(blocks->rig->pool, blocks->at[i].start);
}

/* Return: the survivors, one in @ratio of @count blocks. */
static struct blocks *thin_out(struct rig *rig, unsigned int count, unsigned int ratio)
{
	struct blocks *blocks = blocks_create(rig, count);

	while (blocks->count < count)
		KUNIT_ASSERT_NOT_NULL(rig->test,
				      blocks_add(blocks, 500 + rig_random(rig, 3000), GFP_KERNEL));
	blocks_shuffle(blocks);
	while (blocks->count > count / ratio)
		blocks_free_one(blocks, blocks->count - 1);
	ptpool_trim(rig->pool);
	return blocks;
}

static void expect_compacts(struct rig *rig, enum context context)
{
	struct blocks *blocks = thin_out(rig, 1000, 10);
	size_t before = ptpool_mapped(rig->pool), bound = SZ_256K;
	u64 maps = rig_stats(rig)->heap_maps;

	for (unsigned int i = 0; i < blocks->count; i++)
		bound += blocks->at[i].size * 5 / 4;
	KUNIT_ASSERT_GT(rig->test, before, 2 * bound);
	run_in(rig->test, context, relocate_all, blocks);
	run_in(rig->test, context, relocate_all, blocks);
	ptpool_trim(rig->pool);
	KUNIT_EXPECT_LE(rig->test, ptpool_mapped(rig->pool), bound);
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->heap_maps, maps);
	blocks_expect_disjoint(blocks);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static void two_passes_compact_any_kind_of_pool(struct kunit *test)
{
	expect_compacts(rig_create(test, .flags = pool_kind(test)), UNDER_SPINLOCK);
}

static void two_passes_compact_in_any_context(struct kunit *test)
{
	expect_compacts(rig_create(test), context_of(test));
}

static void stack_size_and_red_zone_follow_the_block(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = DEBUG_FLAGS);
	struct blocks *blocks = thin_out(rig, 200, 10);
	struct block moved = {};
	struct pt_place place;

	for (unsigned int i = 0; i < blocks->count; i++) {
		struct block block = blocks->at[i];
		depot_stack_handle_t stack = inside_stack(rig->pool, block.start);

		block.start = ptpool_relocate(rig->pool, block.start);
		KUNIT_EXPECT_TRUE(test, stack && inside_stack(rig->pool, block.start) == stack);
		KUNIT_EXPECT_EQ(test, ptpool_usable_size(rig->pool, block.start), block.size);
		if (block.start != blocks->at[i].start)
			moved = block;
	}
	KUNIT_ASSERT_NOT_NULL(test, moved.start);
	place = rig_place(rig, moved.start);
	rig->damaged = true;
	raw_fill(moved.start + moved.size, 0, 1);
	caller_free(rig->pool, moved.start);
	log_expect(rig, caller_free, "red zone overwritten at %llu+0x%x, caller", place.heap,
		   place.offset);
	log_expect(rig, NULL, "the overflowed block at %llu+0x%x was allocated by:", place.heap,
		   place.offset);
	log_expect_end(rig);
	expect_counted(rig, PT_FAULT_RED_ZONE, 1);
}

static void blocks_of_the_reserve_and_of_their_own_heap_stay(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);
	void *reserved, *large = rig_alloc(rig, 300000);

	rig_refuse_maps(rig);
	reserved = ptpool_alloc(rig->pool, 1000, GFP_ATOMIC);
	KUNIT_ASSERT_NOT_NULL(test, reserved);
	rig_allow_maps(rig);
	thin_out(rig, 400, 10);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_relocate(rig->pool, reserved), reserved);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_relocate(rig->pool, large), large);
}

static void expect_returned(struct rig *rig, void *pointer, enum pt_fault fault)
{
	KUNIT_EXPECT_PTR_EQ(rig->test, ptpool_relocate(rig->pool, pointer), pointer);
	expect_counted(rig, fault, 1);
}

static void bad_pointer_is_reported_and_returned(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test)), *other = rig_create(test);
	u8 *block = rig_alloc(rig, 200), *freed = rig_alloc(rig, 200);

	rig_alloc(rig, 200);
	pattern_write(block, 0, 200);
	ptpool_free(rig->pool, freed);
	KUNIT_EXPECT_NULL(test, ptpool_relocate(rig->pool, NULL));
	KUNIT_EXPECT_PTR_EQ(test, ptpool_relocate(rig->pool, ZERO_SIZE_PTR), ZERO_SIZE_PTR);
	expect_returned(rig, freed, PT_FAULT_DOUBLE_FREE);
	expect_returned(rig, block + 32, PT_FAULT_INTERIOR);
	expect_returned(rig, block + 1, PT_FAULT_MISALIGNED);
	expect_returned(rig, rig, PT_FAULT_FOREIGN);
	expect_returned(rig, ERR_PTR(-ENOMEM), PT_FAULT_FOREIGN);
	expect_returned(rig, rig_alloc(other, 200), PT_FAULT_WRONG_POOL);
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 200));
}

static void expect_mapped_is_true(void *data)
{
	struct rig *rig = data;

	KUNIT_EXPECT_EQ(rig->test, ptpool_mapped(rig->pool), atomic_long_read(&rig->mapped));
}

static void mapped_is_what_the_heaps_have(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K, .limit = SZ_1M);
	void *block;

	inside_stop_worker(rig->pool);
	KUNIT_EXPECT_EQ(test, ptpool_mapped(rig->pool), SZ_64K);
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, SZ_1M, GFP_QUIET));
	KUNIT_EXPECT_EQ(test, ptpool_mapped(rig->pool), SZ_64K);
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(rig->pool, 100, GFP_ATOMIC));
	block = ptpool_realloc(rig->pool, rig_alloc(rig, 200000), 400000, GFP_KERNEL);
	KUNIT_EXPECT_GT(test, ptpool_mapped(rig->pool), SZ_64K + 400000);
	for (enum context context = 0; context < NR_CONTEXTS; context++)
		run_in(test, context, expect_mapped_is_true, rig);
	ptpool_free(rig->pool, block);
	ptpool_reset(rig->pool);
	ptpool_trim(rig->pool);
	KUNIT_EXPECT_EQ(test, ptpool_mapped(rig->pool), SZ_64K);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(two_passes_compact_any_kind_of_pool, pool_kinds_gen_params),
	KUNIT_CASE_PARAM(two_passes_compact_in_any_context, contexts_gen_params),
	KUNIT_CASE(stack_size_and_red_zone_follow_the_block),
	KUNIT_CASE(blocks_of_the_reserve_and_of_their_own_heap_stay),
	KUNIT_CASE_PARAM(bad_pointer_is_reported_and_returned, pool_kinds_gen_params),
	KUNIT_CASE(mapped_is_what_the_heaps_have),
	{}
};

DEFINE_SUITE("relocate", cases);
