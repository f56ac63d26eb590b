// SPDX-License-Identifier: GPL-2.0
/* Sizes, bin indices, the binmap, and the tries of the large bins. */
#include "core/bins.h"
#include "tests.h"

#define MOST_SIZES 3000

TEST(requests_round_up_to_chunks)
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
TEST(indices_are_those_of_glibc)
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

TEST(subbins_divide_the_bins)
{
	size_t subbin = 0;

	pt_large_init();
	for (u32 first = PT_MIN_LARGE, last; first; first = last + 1, subbin++) {
		unsigned int bin = pt_bin_index(first);

		last = first + (1U << pt_subbin_width(first)) - 1;
		EXPECT_EQ(pt_subbin_of(first), subbin);
		EXPECT_EQ(pt_subbin_of(last), subbin);
		EXPECT_EQ(pt_bin_index(last), bin);
		EXPECT_EQ(pt_subbin_bins[subbin], bin);
		EXPECT_EQ(pt_large_max_sizes[bin - PT_FIRST_LARGE_BIN],
			  bin < PT_LAST_BIN ? pt_bin_min_size(bin + 1) - 1 : U32_MAX);
	}
	EXPECT_EQ(subbin, PT_NR_SUBBINS);
}

TEST(binmap_finds_the_next_bit)
{
	static struct pt_arena bare;

	arena = &bare;

	arena->binmap_words = PT_BINMAP_WORDS;
	for (size_t low = 0; low < PT_BINMAP_BITS; low++) {
		for (size_t high = low + 1; high < PT_BINMAP_BITS; high++) {
			pt_binmap_flip(arena, low);
			pt_binmap_flip(arena, high);
			EXPECT_EQ(pt_binmap_next(arena, 0), low);
			EXPECT_EQ(pt_binmap_next(arena, low + 1), high);
			EXPECT_EQ(pt_binmap_next(arena, high), high);
			EXPECT_EQ(pt_binmap_next(arena, high + 1), PT_BINMAP_BITS);
			pt_binmap_flip(arena, low);
			pt_binmap_flip(arena, high);
		}
	}
}

static struct pt_chunk *nodes[MOST_SIZES];
static u32 sizes[MOST_SIZES]; /* 0 for a node that is in no bin */

/* A trie reads only a chunk's first bytes, so a small chunk can pose as one of any size. */
static struct pt_chunk *posing_as(u32 size)
{
	struct pt_chunk *chunk = take(128);

	chunk->head = size;
	arena->binmap_words = PT_BINMAP_WORDS;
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

static void expect_searches(unsigned int count, u32 size)
{
	u32 above = 0, below = 0;

	for (unsigned int i = 0; i < count; i++) {
		u32 have = sizes[i];

		above = have >= size && (!above || have < above) ? have : above;
		below = have <= size ? max(below, have) : below;
	}
	EXPECT_EQ(size_of(pt_binned_at_least(arena, size)), above);
	EXPECT_EQ(size_of(pt_large_at_most(arena, size)), below);
	EXPECT(!pt_arena_damaged(arena));
}

/* Insert and remove @count chunks whose sizes lie in the @range from @first. */
static void churn(u32 first, u32 range, unsigned int count)
{
	struct dice dice = next_dice();

	begin((struct rig_config){ .classic = true });
	memset(sizes, 0, sizeof(sizes));
	for (unsigned int i = 0; i < count; i++)
		nodes[i] = posing_as(first + (dice_below(&dice, range) & -PT_ALIGN));
	for (unsigned int step = 0; step < 2 * count; step++) {
		unsigned int i = step < count ? step : dice_below(&dice, count);
		u32 size = nodes[i]->head;

		if (sizes[i]) {
			EXPECT(pt_large_sound(arena, nodes[i], size));
			EXPECT(pt_large_remove(arena, nodes[i], size));
		} else {
			pt_large_insert(arena, nodes[i], size);
		}
		sizes[i] ^= size;
		expect_searches(count,
				step % 2 ? first + (dice_below(&dice, range) & -PT_ALIGN) : size);
	}
}

TEST(searches_find_the_nearest_size)
{
	for (u32 power = PT_MIN_LARGE; power; power *= 2) {
		churn(power, power / 32, 150);
		churn(power, power, 150);
	}
	churn(PT_MIN_LARGE, -PT_MIN_LARGE, 150);
}

TEST(subbin_holds_thousands_of_sizes)
{
	churn(4U << 20, 128U << 10, MOST_SIZES);
	churn(1U << 31, 1U << 31, MOST_SIZES);
}

/* Sizes in order would make a list of a plain search tree. */
TEST(tries_stay_shallow)
{
	for (u32 power = PT_MIN_LARGE; power; power *= 2) {
		size_t subbin = pt_subbin_of(power);
		u32 size = power;

		begin((struct rig_config){ .classic = true });
		for (int i = 0; i < MOST_SIZES && pt_subbin_of(size) == subbin;
		     i++, size += PT_ALIGN)
			pt_large_insert(arena, posing_as(size), size);
		/* A level for each bit in which the sizes differ, and the root. */
		EXPECT_LE(depth_of(arena->heads->subbins[subbin]), pt_subbin_width(power) - 4 + 1);
	}
}

/* A newcomer goes in second, so the first stays and the rest are newest first. */
TEST(equal_sizes_keep_the_order_of_glibc)
{
	static const unsigned int listed[] = { 0, 3, 2, 1 }, taken[] = { 3, 2, 1, 0 };
	struct pt_bin_cursor bin = { .kind = PT_BIN_REGULAR, .index = pt_bin_index(2048) };
	struct pt_chunk *chunks[4];

	begin((struct rig_config){ .classic = true });
	for (int i = 0; i < 4; i++)
		chunks[i] = take_pinned(2048);
	for (int i = 0; i < 4; i++)
		give(chunks[i]);
	sort_unsorted();
	for (int i = 0; i < 4; i++)
		EXPECT(pt_bin_next(arena, &bin) == chunks[listed[i]]);
	for (int i = 0; i < 4; i++)
		EXPECT(take(2048) == chunks[taken[i]]);
}
