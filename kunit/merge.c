// SPDX-License-Identifier: GPL-2.0
/* Where a freed chunk goes in a classic pool: each way to merge, fastbins and consolidation. */
#include "support/scene.h"

static void between_live_chunks_nothing_merges(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:90 b:90 c:90 .");

	EXPECT_FREE(s, 'b', "unsorted");
	EXPECT_BINS(s, "unsorted b:90");
}

static void merges_with_the_chunk_before(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:90 b:a0 . c:b0 .");

	scene_free_all(s, "ac");
	EXPECT_FREE(s, 'b', "unsorted merge-prev");
	EXPECT_BINS(s, "unsorted c:b0 a:130");
}

static void merges_with_the_chunk_after(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:90 b:a0 . c:b0 .");

	scene_free_all(s, "bc");
	EXPECT_FREE(s, 'a', "unsorted merge-next");
	EXPECT_BINS(s, "unsorted c:b0 a:130");
}

static void merges_with_both(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:90 b:a0 c:b0 .");

	scene_free_all(s, "ac");
	EXPECT_FREE(s, 'b', "unsorted merge-prev merge-next");
	EXPECT_BINS(s, "unsorted a:1e0");
}

static void merges_with_top(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:100 b:200");

	EXPECT_FREE(s, 'b', "top");
	EXPECT_TOP(s, "b:fef0");
	EXPECT_BINS(s, "");
}

static void merges_with_the_chunk_before_and_top(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:100 b:200 c:300");

	scene_free_all(s, "b");
	EXPECT_FREE(s, 'c', "top merge-prev");
	EXPECT_TOP(s, "b:fef0");
	EXPECT_BINS(s, "");
}

static void takes_neighbours_from_the_middle_of_their_bins(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:90 . b:90 c:100 d:1080 . e:90 . f:1100 . g:1040 .");

	scene_free_all(s, "abedfg");
	scene_sort(s);
	EXPECT_BINS(s, "small a:90 b:90 e:90; large f:1100 d:1080 g:1040");
	EXPECT_FREE(s, 'c', "unsorted merge-prev merge-next");
	EXPECT_BINS(s, "unsorted b:1210; small a:90 e:90; large f:1100 g:1040");
}

static void first_of_a_large_size_hands_on_its_place(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:1000 z:90 . b:1000 . c:1000 . d:1100 .");

	scene_free_all(s, "abcd");
	scene_sort(s);
	EXPECT_FREE(s, 'z', "unsorted merge-prev");
	EXPECT_BINS(s, "unsorted a:1090; large d:1100 c:1000 b:1000");
}

static void fast_chunks_count_as_in_use(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:80 b:90 c:80");

	EXPECT_FREE(s, 'a', "fastbin");
	EXPECT_FREE(s, 'c', "fastbin");
	EXPECT_FREE(s, 'b', "unsorted");
	EXPECT_BINS(s, "fast c:80 a:80; unsorted b:90");
	EXPECT_TOP(s, "c+80:fe60");
}

static void large_request_consolidates(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:20 b:30 c:90 d:40 z:20");

	scene_free_all(s, "abcd");
	EXPECT_ALLOC(s, 0x3f0, "z+20 top split");
	EXPECT_BINS(s, "fast a:20; fast b:30; fast d:40; small c:90");
	EXPECT_ALLOC(s, 0x400, "z+410 top split consolidate");
	EXPECT_BINS(s, "small a:120");
}

static void consolidation_merges_into_top(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:20 b:20 c:30");

	scene_free_all(s, "bc");
	EXPECT_ALLOC(s, 0x400, "b top split consolidate");
	EXPECT_BINS(s, "");
}

static void consolidation_goes_from_small_to_large_and_new_to_old(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:30 . b:20 . c:20 . d:30 . e:10000 .");

	scene_free_all(s, "abcd");
	EXPECT_FREE(s, 'e', "unsorted consolidate");
	EXPECT_BINS(s, "unsorted e:10000 c:20 b:20 d:30 a:30");
}

static void free_consolidates_from_a_merged_64k(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:20 . b:fff0 . c:8000 d:8000 .");

	scene_free_all(s, "ac");
	EXPECT_FREE(s, 'b', "unsorted");
	EXPECT_BINS(s, "fast a:20; unsorted c:8000 b:fff0");
	EXPECT_FREE(s, 'd', "unsorted merge-prev consolidate");
	EXPECT_BINS(s, "unsorted b:fff0 c:10000 a:20");
}

static void top_counts_towards_the_64k(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:20 . b:90");

	scene_free_all(s, "a");
	EXPECT_FREE(s, 'b', "top consolidate");
	EXPECT_BINS(s, "unsorted a:20");
}

static const struct fast_limit {
	size_t configured;
	u32 largest;
} fast_limits[] = { { 0, 0x80 }, { 32, 0x20 }, { 100, 0x60 }, { 256, 0x100 } };

DEFINE_PARAMS(fast_limits, "max_fast %zu", p->configured);

static void max_fast_is_the_largest_fast_chunk(struct kunit *test)
{
	const struct fast_limit *limit = test->param_value;
	struct rig *rig = rig_create(test, .flags = PTPOOL_CLASSIC, .max_fast = limit->configured);
	u32 fast = limit->largest, slow = fast + PT_ALIGN;
	struct scene *s;
	char text[64];

	snprintf(text, sizeof(text), "a:%x b:%x .", fast, slow);
	s = scene_on(rig, text);
	scene_free_all(s, "ab");
	snprintf(text, sizeof(text), "fast a:%x; unsorted b:%x", fast, slow);
	EXPECT_BINS(s, &text[0]);
	EXPECT_ALLOC(s, fast, "a fastbin");
	scene_free_all(s, "a");
	scene_sort(s);
	snprintf(text, sizeof(text), "small a:%x", fast + slow);
	EXPECT_BINS(s, &text[0]);
}

static void without_fastbins_small_chunks_merge_at_once(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_CLASSIC | PTPOOL_NO_FASTBINS);
	struct scene *s = scene_on(rig, "a:20 b:20 . c:20");

	EXPECT_FREE(s, 'a', "unsorted");
	EXPECT_FREE(s, 'b', "unsorted merge-prev");
	EXPECT_FREE(s, 'c', "top");
	EXPECT_BINS(s, "unsorted a:40");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(between_live_chunks_nothing_merges),
	KUNIT_CASE(merges_with_the_chunk_before),
	KUNIT_CASE(merges_with_the_chunk_after),
	KUNIT_CASE(merges_with_both),
	KUNIT_CASE(merges_with_top),
	KUNIT_CASE(merges_with_the_chunk_before_and_top),
	KUNIT_CASE(takes_neighbours_from_the_middle_of_their_bins),
	KUNIT_CASE(first_of_a_large_size_hands_on_its_place),
	KUNIT_CASE(fast_chunks_count_as_in_use),
	KUNIT_CASE(large_request_consolidates),
	KUNIT_CASE(consolidation_merges_into_top),
	KUNIT_CASE(consolidation_goes_from_small_to_large_and_new_to_old),
	KUNIT_CASE(free_consolidates_from_a_merged_64k),
	KUNIT_CASE(top_counts_towards_the_64k),
	KUNIT_CASE_PARAM(max_fast_is_the_largest_fast_chunk, fast_limits_gen_params),
	KUNIT_CASE(without_fastbins_small_chunks_merge_at_once),
	{}
};

DEFINE_SUITE("merge", cases);
