// SPDX-License-Identifier: GPL-2.0
/* The steps of allocation in a classic pool, each with its split and its exhaust. */
#include "support/scene.h"

static void fastbin_serves_newest_first(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:20 b:20 c:80 .");

	EXPECT_FREE(s, 'a', "fastbin");
	scene_free_all(s, "bc");
	EXPECT_BINS(s, "fast b:20 a:20; fast c:80");
	EXPECT_ALLOC(s, 0x20, "b fastbin");
	EXPECT_ALLOC(s, 0x20, "a fastbin");
	EXPECT_ALLOC(s, 0x80, "c fastbin");
	EXPECT_BINS(s, "");
}

static void fastbin_serves_only_its_size(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:80 z:20");

	scene_free_all(s, "a");
	EXPECT_ALLOC(s, 0x70, "z+20 top split");
	EXPECT_BINS(s, "fast a:80");
}

static void small_bin_serves_oldest_first(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:90 . b:90 . c:90 .");

	scene_free_all(s, "bac");
	EXPECT_BINS(s, "unsorted b:90 a:90 c:90");
	scene_sort(s);
	EXPECT_BINS(s, "small b:90 a:90 c:90");
	EXPECT_ALLOC(s, 0x90, "b small-bin exhaust");
	EXPECT_ALLOC(s, 0x90, "a small-bin exhaust");
	EXPECT_BINS(s, "small c:90");
}

static void small_bin_comes_before_unsorted(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:3f0 . b:3f0 .");

	scene_free_all(s, "a");
	scene_sort(s);
	scene_free_all(s, "b");
	EXPECT_ALLOC(s, 0x3f0, "a small-bin exhaust");
	EXPECT_BINS(s, "unsorted b:3f0");
}

static void unsorted_exact_fit_ends_the_sorting(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:a0 . b:500 . c:90 . d:b0 .");

	scene_free_all(s, "abcd");
	EXPECT_ALLOC(s, 0x90, "c unsorted exhaust");
	EXPECT_BINS(s, "unsorted d:b0; small a:a0; large b:500");
}

static void last_remainder_beats_a_better_fit(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:100 . b:400 .");

	scene_free_all(s, "ab");
	EXPECT_ALLOC(s, 0x110, "b binmap split");
	EXPECT_ALLOC(s, 0x90, "b+110 last-remainder split");
	EXPECT_ALLOC(s, 0x90, "b+1a0 last-remainder split");
	EXPECT_BINS(s, "unsorted b+230:1d0; small a:100");
}

static void last_remainder_needs_more_than_a_chunk_to_spare(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:300 .");

	scene_free_all(s, "a");
	EXPECT_ALLOC(s, 0x100, "a binmap split");
	EXPECT_ALLOC(s, 0x1e0, "a+100 binmap split");
	EXPECT_BINS(s, "unsorted a+2e0:20");

	s = scene_create(test, "a:300 .");
	scene_free_all(s, "a");
	EXPECT_ALLOC(s, 0x100, "a binmap split");
	EXPECT_ALLOC(s, 0x1d0, "a+100 last-remainder split");
	EXPECT_BINS(s, "unsorted a+2d0:30");
}

static void last_remainder_must_be_alone(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:400 . b:100 .");

	scene_free_all(s, "a");
	EXPECT_ALLOC(s, 0x90, "a binmap split");
	scene_free_all(s, "b");
	EXPECT_ALLOC(s, 0x90, "b binmap split");
	EXPECT_BINS(s, "unsorted b+90:70; small a+90:370");
}

static void last_remainder_is_for_small_requests(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:2000 .");

	scene_free_all(s, "a");
	EXPECT_ALLOC(s, 0x400, "a binmap split");
	EXPECT_ALLOC(s, 0x90, "a+400 binmap split");
	EXPECT_ALLOC(s, 0x3f0, "a+490 last-remainder split");
	EXPECT_ALLOC(s, 0x400, "a+880 binmap split");
	EXPECT_BINS(s, "unsorted a+c80:1380");
}

static void large_bin_splits_its_best_fit(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:1040 . b:1100 . c:1080 .");

	scene_free_all(s, "abc");
	scene_sort(s);
	EXPECT_BINS(s, "large b:1100 c:1080 a:1040");
	EXPECT_ALLOC(s, 0x1060, "c large-bin split");
	EXPECT_BINS(s, "unsorted c+1060:20; large b:1100 a:1040");
}

static void large_bin_exhausts_a_near_fit(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:1040 . b:1100 .");

	scene_free_all(s, "ab");
	EXPECT_ALLOC(s, 0x10f0, "b large-bin exhaust");
	EXPECT_BINS(s, "large a:1040");
	KUNIT_EXPECT_EQ(test, ptpool_usable_size(s->rig->pool, scene_block(s, 'b')), 0x10f8);
}

static void large_bin_serves_the_second_of_a_size(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:1000 . b:1000 . c:1000 .");

	scene_free_all(s, "abc");
	scene_sort(s);
	EXPECT_BINS(s, "large a:1000 c:1000 b:1000");
	EXPECT_ALLOC(s, 0x1000, "c large-bin exhaust");
	EXPECT_ALLOC(s, 0x1000, "b large-bin exhaust");
	EXPECT_ALLOC(s, 0x1000, "a large-bin exhaust");
	EXPECT_BINS(s, "");
}

static void large_bin_without_a_fit_passes_on(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:1000 . b:2000 .");

	scene_free_all(s, "ab");
	EXPECT_ALLOC(s, 0x1100, "b binmap split");
	EXPECT_BINS(s, "unsorted b+1100:f00; large a:1000");
}

static void binmap_splits_the_oldest_of_the_next_bin(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:90 . b:300 . c:c0 . d:c0 .");

	scene_free_all(s, "abcd");
	EXPECT_ALLOC(s, 0xa0, "c binmap split");
	EXPECT_BINS(s, "unsorted c+a0:20; small a:90; small d:c0; small b:300");
}

static void binmap_exhausts_a_near_fit(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:a0 .");

	scene_free_all(s, "a");
	EXPECT_ALLOC(s, 0x90, "a binmap exhaust");
	EXPECT_BINS(s, "");
	KUNIT_EXPECT_EQ(test, ptpool_usable_size(s->rig->pool, scene_block(s, 'a')), 0x98);
}

static void binmap_cuts_the_end_of_a_large_bin(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:1100 . b:1040 . c:1040 . d:1040 .");

	scene_free_all(s, "abcd");
	scene_sort(s);
	EXPECT_BINS(s, "large a:1100 b:1040 d:1040 c:1040");
	EXPECT_ALLOC(s, 0x90, "c binmap split");
	EXPECT_BINS(s, "unsorted c+90:fb0; large a:1100 b:1040 d:1040");
}

static void top_gives_its_low_end(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:100");

	EXPECT_TOP(s, "a+100:fef0");
	EXPECT_ALLOC(s, 0x1000, "a+100 top split");
	EXPECT_TOP(s, "a+1100:eef0");
	EXPECT_BINS(s, "");
}

static void top_keeps_a_minimal_chunk(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:f000");

	EXPECT_ALLOC(s, 0xff0, "failed");
	EXPECT_ALLOC(s, 0xfe0, "failed");
	EXPECT_ALLOC(s, 0xfd0, "a+f000 top split");
	EXPECT_TOP(s, "a+ffd0:20");
	EXPECT_ALLOC(s, 0x20, "failed");
}

static void short_top_consolidates_before_growing(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_CLASSIC, .heap_size = SZ_64K);
	struct scene *s = scene_on(rig, "a:80 b:80 c:fed0");

	scene_free_all(s, "ab");
	EXPECT_ALLOC(s, 0x100, "a unsorted exhaust consolidate");
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->heaps, 1);
}

static void requests_round_up_to_chunks(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_CLASSIC);
	u8 *expected = NULL;

	for (size_t size = 1; size <= 130; size++) {
		size_t chunk = max_t(size_t, 32, (size + 23) & ~15);
		u8 *block = rig_alloc(rig, size);

		KUNIT_EXPECT_PTR_EQ(test, block, expected ?: block);
		KUNIT_EXPECT_EQ(test, ptpool_usable_size(rig->pool, block), chunk - 8);
		expected = block + chunk;
	}
}

static void sizes_at_the_edges_find_their_bins(struct kunit *test)
{
	static const struct {
		u32 size;
		unsigned int bin;
	} edges[] = {
		{ 0x90, 9 },	  { 0x3f0, 63 },    { 0x400, 64 },    { 0x430, 64 },
		{ 0x440, 65 },	  { 0xc30, 96 },    { 0xc40, 97 },    { 0x29f0, 111 },
		{ 0x2a00, 112 },  { 0x9ff0, 119 },  { 0xa000, 120 },  { 0xb000, 120 },
		{ 0x10000, 121 }, { 0x27ff0, 123 }, { 0x28000, 124 }, { 0x40000, 125 },
		{ 0x7fff0, 125 }, { 0x80000, 126 }, { 0xc0000, 126 },
	};
	struct rig *rig = rig_create(test, .flags = PTPOOL_CLASSIC, .heap_size = SZ_2M);

	for (unsigned int i = 0; i < ARRAY_SIZE(edges); i++) {
		void *block = rig_alloc(rig, edges[i].size - PT_HEADER);
		void *guard = rig_alloc(rig, 0x100), *sorter;
		struct pt_arena *arena;
		u32 count;

		ptpool_free(rig->pool, block);
		sorter = rig_alloc(rig, edges[i].size);
		arena = inside_lock_arena(rig->pool);
		count = pt_bin_count(arena, PT_BIN_REGULAR, edges[i].bin);
		inside_unlock_arena(arena);
		KUNIT_EXPECT_EQ_MSG(test, count, 1, "size %#x", edges[i].size);
		ptpool_free(rig->pool, sorter);
		ptpool_free(rig->pool, guard);
	}
}

static struct kunit_case cases[] = { KUNIT_CASE(fastbin_serves_newest_first),
				     KUNIT_CASE(fastbin_serves_only_its_size),
				     KUNIT_CASE(small_bin_serves_oldest_first),
				     KUNIT_CASE(small_bin_comes_before_unsorted),
				     KUNIT_CASE(unsorted_exact_fit_ends_the_sorting),
				     KUNIT_CASE(last_remainder_beats_a_better_fit),
				     KUNIT_CASE(last_remainder_needs_more_than_a_chunk_to_spare),
				     KUNIT_CASE(last_remainder_must_be_alone),
				     KUNIT_CASE(last_remainder_is_for_small_requests),
				     KUNIT_CASE(large_bin_splits_its_best_fit),
				     KUNIT_CASE(large_bin_exhausts_a_near_fit),
				     KUNIT_CASE(large_bin_serves_the_second_of_a_size),
				     KUNIT_CASE(large_bin_without_a_fit_passes_on),
				     KUNIT_CASE(binmap_splits_the_oldest_of_the_next_bin),
				     KUNIT_CASE(binmap_exhausts_a_near_fit),
				     KUNIT_CASE(binmap_cuts_the_end_of_a_large_bin),
				     KUNIT_CASE(top_gives_its_low_end),
				     KUNIT_CASE(top_keeps_a_minimal_chunk),
				     KUNIT_CASE(short_top_consolidates_before_growing),
				     KUNIT_CASE(requests_round_up_to_chunks),
				     KUNIT_CASE(sizes_at_the_edges_find_their_bins),
				     {} };

DEFINE_SUITE("steps", cases);
