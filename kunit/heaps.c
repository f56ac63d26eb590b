// SPDX-License-Identifier: GPL-2.0
/* A fresh arena, and the chain of heaps that it grows. */
#include "support/blocks.h"
#include "support/scene.h"

static struct rig *create_with_64k_heaps(struct kunit *test)
{
	return rig_create(test, .flags = PTPOOL_CLASSIC, .heap_size = SZ_64K);
}

static void fresh_arena_has_no_heap_until_it_is_used(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	struct scene *s = scene_on(rig, "");

	EXPECT_BINS(s, "");
	EXPECT_TOP(s, "none");
	KUNIT_EXPECT_NULL(test, memchr_inv(rig_stats(rig), 0, sizeof(struct ptpool_stats)));
	KUNIT_EXPECT_EQ(test, ptpool_check(rig->pool), 0);
	KUNIT_EXPECT_EQ(test, ptpool_trim(rig->pool), 0);
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->maps), 0);

	EXPECT_ALLOC(s, 0x20, "? top split grow");
	EXPECT_BINS(s, "");
	KUNIT_EXPECT_STRNEQ(test, scene_top(s), "none");
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->maps), 1);
}

static void first_block_starts_its_heap(struct kunit *test)
{
	struct scene *s = scene_on(create_with_64k_heaps(test), "a:20");

	KUNIT_EXPECT_EQ(test, rig_place(s->rig, scene_block(s, 'a')).offset, 0);
	KUNIT_EXPECT_EQ(test, offset_in_page(scene_block(s, 'a')), 16);
	EXPECT_TOP(s, "a+20:ffd0");
}

static void growth_frees_the_old_top_into_the_bins(struct kunit *test)
{
	struct scene *s = scene_on(create_with_64k_heaps(test), "a:f000 b:2000");

	KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->heaps, 2);
	KUNIT_EXPECT_NE(test, rig_place(s->rig, scene_block(s, 'a')).heap,
			rig_place(s->rig, scene_block(s, 'b')).heap);
	EXPECT_BINS(s, "large a+f000:ff0");
	EXPECT_TOP(s, "b+2000:dff0");
	EXPECT_ALLOC(s, 0xff0, "a+f000 large-bin exhaust");
}

static void merging_stops_at_the_ends_of_a_heap(struct kunit *test)
{
	struct scene *s = scene_on(create_with_64k_heaps(test), "a:f000 b:f000 c:f000");

	/* A heap that falls empty leaves the bins, unless top is in it. */
	EXPECT_FREE(s, 'a', "isolated merge-next");
	EXPECT_FREE(s, 'b', "isolated merge-next");
	EXPECT_FREE(s, 'c', "top");
	EXPECT_BINS(s, "");
	KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->free, 3 * 0xfff0);
	EXPECT_TOP(s, "c:fff0");
}

static void any_empty_heap_of_a_chain_can_go(struct kunit *test)
{
	struct scene *s = scene_on(create_with_64k_heaps(test), "a:f000 b:f000 c:f000");
	struct ptpool *pool = s->rig->pool;

	scene_free_all(s, "b");
	KUNIT_EXPECT_EQ(test, ptpool_trim(pool), SZ_64K);
	EXPECT_BINS(s, "large a+f000:ff0");
	EXPECT_TOP(s, "c+f000:ff0");

	scene_free_all(s, "c");
	KUNIT_EXPECT_EQ(test, ptpool_trim(pool), SZ_64K);
	EXPECT_TOP(s, "none");
	EXPECT_ALLOC(s, 0x800, "a+f000 binmap split");
	KUNIT_EXPECT_TRUE(test, pattern_holds(scene_block(s, 'a'), 0xf000 - PT_HEADER));

	rig_alloc(s->rig, SZ_4K);
	KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->heaps, 2);
}

static void oversized_request_gets_a_heap_of_its_own(struct kunit *test)
{
	struct scene *s = scene_on(create_with_64k_heaps(test), "a:100 b:30000");

	KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->mapped, SZ_64K + 0x30000 + PAGE_SIZE);
	EXPECT_BINS(s, "");
	EXPECT_TOP(s, "a+100:fef0");
	scene_free_all(s, "b");
	KUNIT_EXPECT_EQ(test, ptpool_trim(s->rig->pool), 0x30000 + PAGE_SIZE);
}

static void every_size_around_a_whole_heap_is_served(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .heap_size = SZ_32K);
	struct blocks *blocks = blocks_create(rig, 16);

	for (size_t size = SZ_32K - 104; size <= SZ_32K + 16; size += 8)
		KUNIT_EXPECT_NOT_NULL_MSG(test, blocks_add(blocks, size, GFP_KERNEL), "%zu", size);
	blocks_expect_disjoint(blocks);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static void fixed_pool_is_one_contiguous_heap(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_1M, .limit = SZ_1M);
	struct blocks *blocks = blocks_create(rig, 512);
	const struct block *last;

	/* It would take the heap back if the case stalled while it is empty. */
	inside_stop_worker(rig->pool);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_EQ(test, blocks_add_many(blocks, 10, 4088, GFP_KERNEL), 10);
	}
	blocks_exhaust(blocks, 4088, GFP_KERNEL);
	KUNIT_EXPECT_EQ(test, blocks->count, 255);
	blocks_expect_disjoint(blocks);
	last = &blocks->at[blocks->count - 1];
	KUNIT_EXPECT_LT(test, last->start - blocks->at[0].start, SZ_1M);

	blocks_free(blocks);
	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, SZ_1M - 64, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->maps), 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(fresh_arena_has_no_heap_until_it_is_used, pool_kinds_gen_params),
	KUNIT_CASE(first_block_starts_its_heap),
	KUNIT_CASE(growth_frees_the_old_top_into_the_bins),
	KUNIT_CASE(merging_stops_at_the_ends_of_a_heap),
	KUNIT_CASE(any_empty_heap_of_a_chain_can_go),
	KUNIT_CASE(oversized_request_gets_a_heap_of_its_own),
	KUNIT_CASE_PARAM(every_size_around_a_whole_heap_is_served, pool_kinds_gen_params),
	KUNIT_CASE(fixed_pool_is_one_contiguous_heap),
	{}
};

DEFINE_SUITE("heaps", cases);
