// SPDX-License-Identifier: GPL-2.0
/* Sizes, bin indices, the binmap, and the tries of the large bins. */
#include "core/bins.h"
#include "tests.h"

#define MOST_SIZES 3000

static void requests_round_up_to_chunks(void)
{
	for (size_t request = 1; request < 5000; request++) {
		u32 size = PT_MIN_CHUNK;

		while (size - PT_HEADER < request)
			size += PT_ALIGN;
		EXPECT_EQ(pt_request_to_size(request), size);
	}
	EXPECT_EQ(pt_request_to_size(PT_MAX_REQUEST), PT_MAX_REQUEST + PT_ALIGN);
}

/* The smallest size of each bin at which glibc's spacing changes. */
static void indices_are_those_of_glibc(void)
{
	static const u32 starts[][2] = {
		{ 2, 32 },	 { 63, 1008 },	  { 64, 1024 },	  { 65, 1088 },	   { 96, 3072 },
		{ 97, 3136 },	 { 98, 3584 },	  { 111, 10240 }, { 112, 10752 },  { 113, 12288 },
		{ 119, 36864 },	 { 120, 40960 },  { 121, 65536 }, { 123, 131072 }, { 124, 163840 },
		{ 125, 262144 }, { 126, 524288 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		EXPECT_EQ(pt_bin_index(starts[i][1]), starts[i][0]);
		EXPECT_EQ(pt_bin_index(starts[i][1] - PT_ALIGN), starts[i][0] - 1);
		EXPECT_EQ(pt_bin_min_size(starts[i][0]), starts[i][1]);
	}
	for (u32 size = PT_MIN_CHUNK; size < 2 << 20; size += PT_ALIGN)
		EXPECT_LE(pt_bin_index(size + PT_ALIGN) - pt_bin_index(size), 1);
	EXPECT_EQ(pt_bin_index(-PT_ALIGN), PT_LAST_BIN);
}

static void binmap_finds_the_next_bin(void)
{
	struct pt_arena *arena = &pool.arena;

	begin((struct native_config){});
	for (unsigned int low = 2; low < PT_NR_BINS; low++) {
		for (unsigned int high = low; high < PT_NR_BINS; high++) {
			pt_bin_gained(arena, low);
			pt_bin_gained(arena, high);
			EXPECT_EQ(pt_binmap_next(arena, 0), low);
			EXPECT_EQ(pt_binmap_next(arena, high), high);
			EXPECT_EQ(pt_binmap_next(arena, low + 1), high > low ? high : PT_NR_BINS);
			pt_bin_lost(arena, low);
			EXPECT_EQ(pt_binmap_next(arena, 0), high);
			pt_bin_lost(arena, high);
		}
	}
	EXPECT_EQ(pt_binmap_next(arena, 0), PT_NR_BINS);
}

static struct pt_chunk *nodes[MOST_SIZES];
static bool present[MOST_SIZES];

/* A trie reads only a chunk's first bytes, so a small chunk can pose as one of any size. */
static struct pt_chunk *posing_as(u32 size)
{
	struct pt_chunk *chunk = take(128);

	chunk->head = size;
	return chunk;
}

static unsigned int depth_of(const struct pt_chunk *node)
{
	return node ? 1 + max(depth_of(node->child[0]), depth_of(node->child[1])) : 0;
}

static u32 size_of(const struct pt_chunk *chunk)
{
	return chunk ? pt_chunk_size(chunk) : 0;
}

static void expect_searches(unsigned int index, unsigned int count, u32 size)
{
	u32 above = 0, below = 0, smallest = 0, largest = 0;
	struct pt_arena *arena = &pool.arena;

	for (unsigned int i = 0; i < count; i++) {
		u32 have = nodes[i]->head;

		if (!present[i])
			continue;
		above = have >= size && (!above || have < above) ? have : above;
		below = have <= size ? max(below, have) : below;
		smallest = smallest ? min(smallest, have) : have;
		largest = max(largest, have);
	}
	EXPECT_EQ(size_of(pt_large_at_least(arena, index, size)), above);
	EXPECT_EQ(size_of(pt_large_at_most(arena, index, size)), below);
	if (largest) {
		EXPECT_EQ(size_of(pt_large_smallest(arena, index)), smallest);
		EXPECT_EQ(size_of(pt_large_largest(arena, index)), largest);
	}
	EXPECT(!pt_arena_damaged(arena));
}

static u32 size_in(unsigned int index, struct dice *dice)
{
	u32 first = pt_bin_min_size(index);
	u32 range = index < PT_LAST_BIN ? pt_bin_min_size(index + 1) - first :
					  -first >> dice_below(dice, 16);

	return first + dice_below(dice, range / PT_ALIGN) * PT_ALIGN;
}

static void churn_trie(unsigned int index, unsigned int count)
{
	struct dice dice = next_dice();

	begin((struct native_config){ .classic = true });
	for (unsigned int i = 0; i < count; i++) {
		nodes[i] = posing_as(size_in(index, &dice));
		present[i] = false;
	}
	for (unsigned int step = 0; step < 3 * count; step++) {
		unsigned int i = step < count ? step : dice_below(&dice, count);

		if (present[i]) {
			EXPECT(pt_large_sound(&pool.arena, nodes[i], nodes[i]->head));
			EXPECT(pt_large_remove(&pool.arena, nodes[i], nodes[i]->head));
		} else {
			pt_large_insert(&pool.arena, nodes[i], nodes[i]->head);
		}
		present[i] = !present[i];
		expect_searches(index, count, step % 2 ? size_in(index, &dice) : nodes[i]->head);
	}
}

static void every_trie_finds_the_nearest_size(void)
{
	for (unsigned int index = PT_FIRST_LARGE_BIN; index < PT_NR_BINS; index++)
		churn_trie(index, 150);
}

static void tries_hold_thousands_of_sizes(void)
{
	churn_trie(PT_LAST_BIN - 1, MOST_SIZES);
	churn_trie(PT_LAST_BIN, MOST_SIZES);
}

/* Sizes in order would make a list of a plain search tree. */
static void tries_stay_shallow(void)
{
	static const u32 deepest[][2] = {
		{ 64, 3 }, { 98, 6 }, { 113, 9 }, { 121, 12 }, { 125, 15 }, { 126, 20 },
	};

	for (size_t row = 0; row < ARRAY_SIZE(deepest); row++) {
		unsigned int index = deepest[row][0];
		u32 size = pt_bin_min_size(index);

		begin((struct native_config){ .classic = true });
		for (int i = 0; i < MOST_SIZES && pt_bin_index(size) == index;
		     i++, size += PT_ALIGN)
			pt_large_insert(&pool.arena, posing_as(size), size);
		EXPECT_LE(depth_of(pool.arena.tries[index - PT_FIRST_LARGE_BIN]), deepest[row][1]);
	}
}

/* A newcomer goes in second, so the first stays and the rest are newest first. */
static void equal_sizes_keep_the_order_of_glibc(void)
{
	static const unsigned int listed[] = { 0, 3, 2, 1 }, taken[] = { 3, 2, 1, 0 };
	struct pt_bin_cursor bin = { .kind = PT_BIN_REGULAR, .index = pt_bin_index(2048) };
	struct pt_chunk *chunks[4];

	begin((struct native_config){ .classic = true });
	for (int i = 0; i < 4; i++)
		chunks[i] = take_pinned(2048);
	for (int i = 0; i < 4; i++)
		give(chunks[i]);
	sort_unsorted();
	for (int i = 0; i < 4; i++)
		EXPECT(pt_bin_next(&pool.arena, &bin) == chunks[listed[i]]);
	for (int i = 0; i < 4; i++)
		EXPECT(take(2048) == chunks[taken[i]]);
}

const struct test bins_tests[] = {
	TEST(requests_round_up_to_chunks),	   TEST(indices_are_those_of_glibc),
	TEST(binmap_finds_the_next_bin),	   TEST(every_trie_finds_the_nearest_size),
	TEST(tries_hold_thousands_of_sizes),	   TEST(tries_stay_shallow),
	TEST(equal_sizes_keep_the_order_of_glibc), {},
};
