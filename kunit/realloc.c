// SPDX-License-Identifier: GPL-2.0
/* Each way in which a block is resized. scene_realloc() verifies the contents. */
#include "support/blocks.h"
#include "support/scene.h"

static void chunk_that_is_big_enough_is_kept(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:100 .");

	EXPECT_REALLOC(s, 'a', 0xf0, "a kept");
	EXPECT_REALLOC(s, 'a', 0x100, "a kept");
	EXPECT_BINS(s, "");
}

static void small_tail_goes_to_a_fastbin(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:100 .");

	EXPECT_REALLOC(s, 'a', 0xe0, "a kept split");
	EXPECT_BINS(s, "fast a+e0:20");
}

static void tail_merges_with_the_chunk_after(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:200 b:100 .");

	scene_free_all(s, "b");
	EXPECT_REALLOC(s, 'a', 0x100, "a kept split merge-next");
	EXPECT_BINS(s, "unsorted a+100:200");
}

static void tail_merges_with_top(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:1000");

	EXPECT_REALLOC(s, 'a', 0x100, "a kept split");
	EXPECT_TOP(s, "a+100:fef0");
}

static void grows_into_top_but_for_a_minimal_chunk(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:100");

	EXPECT_REALLOC(s, 'a', 0x1000, "a into-top split");
	EXPECT_TOP(s, "a+1000:eff0");
	EXPECT_REALLOC(s, 'a', 0xffe0, "failed");
	EXPECT_REALLOC(s, 'a', 0xffd0, "a into-top split");
	EXPECT_TOP(s, "a+ffd0:20");
}

static void grows_into_the_chunk_after_and_splits_it(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:100 b:1000 .");

	scene_free_all(s, "b");
	scene_sort(s);
	EXPECT_REALLOC(s, 'a', 0x180, "a into-next split");
	EXPECT_BINS(s, "unsorted b+80:f80");
}

static void grows_into_the_chunk_after_and_exhausts_it(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:100 b:200 . c:100 d:200 .");

	scene_free_all(s, "bd");
	EXPECT_REALLOC(s, 'a', 0x2f0, "a into-next exhaust");
	EXPECT_REALLOC(s, 'c', 0x300, "c into-next exhaust");
	EXPECT_BINS(s, "");
}

static void moves_when_the_chunk_after_is_too_small(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:100 b:200 z:20");

	scene_free_all(s, "b");
	EXPECT_REALLOC(s, 'a', 0x310, "z+20 top split move");
	EXPECT_BINS(s, "unsorted a:300");
}

static void never_grows_backwards(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:100 b:100 z:20");

	scene_free_all(s, "a");
	EXPECT_REALLOC(s, 'b', 0x200, "z+20 top split move");
	EXPECT_BINS(s, "unsorted a:200");
}

static void joins_a_new_chunk_that_lies_right_after(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:400 b:80");

	EXPECT_FREE(s, 'b', "fastbin");
	EXPECT_REALLOC(s, 'a', 0x500, "a into-next split consolidate");
	EXPECT_TOP(s, "b+100:faf0");
	EXPECT_BINS(s, "");
}

static void default_pool_resizes_in_place_too(struct kunit *test)
{
	struct scene *s = scene_create_uncached(test, "a:1000 b:1000 c:1000");

	scene_free_all(s, "b");
	EXPECT_REALLOC(s, 'a', 0x1800, "a into-next split");
	EXPECT_REALLOC(s, 'c', 0x2000, "c into-top split");
	EXPECT_REALLOC(s, 'a', 0x800, "a kept split merge-next");
	EXPECT_BINS(s, "large a+800:1800");
}

static void contents_survive_from_one_byte_to_many_heaps_and_back(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	size_t size = 0, next;
	u8 *block = NULL;

	for (next = 1; next < SZ_512K; size = next, next += 1 + rig_random(rig, 2 * next)) {
		block = ptpool_realloc(rig->pool, block, next, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, block);
		KUNIT_EXPECT_TRUE(test, pattern_holds(block, size));
		pattern_write(block, size, next);
		if (rig_random(rig, 2))
			rig_alloc(rig, next);
	}
	while (size /= 3) {
		KUNIT_ASSERT_PTR_EQ(test, ptpool_realloc(rig->pool, block, size, GFP_ATOMIC),
				    block);
		KUNIT_EXPECT_TRUE(test, pattern_holds(block, size));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(chunk_that_is_big_enough_is_kept),
	KUNIT_CASE(small_tail_goes_to_a_fastbin),
	KUNIT_CASE(tail_merges_with_the_chunk_after),
	KUNIT_CASE(tail_merges_with_top),
	KUNIT_CASE(grows_into_top_but_for_a_minimal_chunk),
	KUNIT_CASE(grows_into_the_chunk_after_and_splits_it),
	KUNIT_CASE(grows_into_the_chunk_after_and_exhausts_it),
	KUNIT_CASE(moves_when_the_chunk_after_is_too_small),
	KUNIT_CASE(never_grows_backwards),
	KUNIT_CASE(joins_a_new_chunk_that_lies_right_after),
	KUNIT_CASE(default_pool_resizes_in_place_too),
	KUNIT_CASE_PARAM(contents_survive_from_one_byte_to_many_heaps_and_back,
			 pool_kinds_gen_params),
	{}
};

DEFINE_SUITE("realloc", cases);
