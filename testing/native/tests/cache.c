// SPDX-License-Identifier: GPL-2.0
#include "tests.h"

static void newest_comes_back_first(void)
{
	struct pt_chunk *older, *newer;

	begin((struct native_config){});
	older = take(PT_CACHE_MAX_CHUNK);
	newer = take(PT_CACHE_MAX_CHUNK);
	give(older);
	give(newer);
	EXPECT_EQ(state_of(older), PT_CACHED);
	EXPECT(take(PT_CACHE_MAX_CHUNK) == newer);
	EXPECT(take(PT_CACHE_MAX_CHUNK) == older);
}

static void full_bin_flushes_a_batch(void)
{
	for (u32 size = PT_MIN_CHUNK; size <= PT_CACHE_MAX_CHUNK; size += PT_ALIGN) {
		unsigned int depth = pt_cache_depth(size);
		struct pt_chunk *chunks[PT_CACHE_MAX_DEPTH + 1];

		begin((struct native_config){});
		for (unsigned int i = 0; i <= depth; i++)
			chunks[i] = take(size);
		native_drain(&pool);
		for (unsigned int i = 0; i < depth; i++)
			give(chunks[i]);
		EXPECT_EQ(pt_cache_bytes(&pool.cache), depth * size);
		give(chunks[depth]);
		EXPECT_EQ(pt_cache_count(&pool.cache, size), depth + 1 - PT_CACHE_FLUSH);
		expect_sound(&pool);
	}
}

static void only_repeated_misses_fetch_ahead(void)
{
	struct pt_chunk *first;
	unsigned int most = 0;

	begin((struct native_config){});
	first = take(64);
	EXPECT(pt_cache_is_empty(&pool.cache));
	for (unsigned int i = 1; i < 500; i++) {
		EXPECT(take(64) == pt_chunk_at(first, i * 64));
		most = max(most, pt_cache_count(&pool.cache, 64));
	}
	EXPECT_EQ(most, pt_cache_depth(64) / 2);
}

/* Allocate @count chunks of @size, and then free them. */
static void cycle(u32 size, unsigned int count)
{
	static struct pt_chunk *chunks[2 * PT_CACHE_MAX_DEPTH];

	for (unsigned int i = 0; i < count; i++)
		chunks[i] = take(size);
	for (unsigned int i = 0; i < count; i++)
		give(chunks[i]);
}

static void overflow_ends_fetching_ahead(void)
{
	begin((struct native_config){});
	cycle(64, 200);
	for (unsigned int left = pt_cache_count(&pool.cache, 64); left; left--)
		take(64);
	take(64);
	EXPECT(pt_cache_is_empty(&pool.cache));
}

static void repeated_bursts_deepen_a_bin(void)
{
	const struct pt_cache_bin *bin = pt_cache_bin(&pool.cache, 64);
	struct pt_cache detached;
	unsigned int extra;

	begin((struct native_config){});
	cycle(64, 1000);
	EXPECT_EQ(bin->depth, pt_cache_depth(64));
	cycle(64, 1000);
	cycle(64, 1000);
	EXPECT_LE(1000, pt_cache_count(&pool.cache, 64));
	extra = bin->depth - pt_cache_depth(64);
	EXPECT_LE(extra, 1000 + pt_cache_depth(64));
	EXPECT_EQ(pool.cache.extra_bytes, extra * 64);
	expect_sound(&pool);

	pt_cache_detach(&pool.cache, &detached);
	EXPECT(pt_cache_is_empty(&pool.cache));
	EXPECT_LE(1000, pt_cache_count(&detached, 64));
	EXPECT_EQ(bin->depth, pt_cache_depth(64) + extra / 2);
	EXPECT_EQ(pool.cache.extra_bytes, extra / 2 * 64);
}

static void deepening_has_bounds(void)
{
	begin((struct native_config){});
	for (int i = 0; i < 3; i++)
		cycle(1024, 900);
	EXPECT_LE(pool.cache.extra_bytes, pool.arena.capacity / 2);

	begin((struct native_config){ .heap_size = 16 << 20 });
	for (int i = 0; i < 3; i++) {
		cycle(PT_MIN_CHUNK, 2 * PT_CACHE_MAX_DEPTH);
		cycle(1024, 4000);
	}
	EXPECT_EQ(pt_cache_bin(&pool.cache, PT_MIN_CHUNK)->depth, PT_CACHE_MAX_DEPTH);
	EXPECT_LE(pool.cache.extra_bytes, PT_CACHE_MAX_EXTRA);
	expect_sound(&pool);
}

/* An uninitialised block would otherwise give the secret away. */
static void links_are_masked_and_then_wiped(void)
{
	for (int no_cache = 0; no_cache < 2; no_cache++) {
		struct pt_chunk *older, *newer;

		begin((struct native_config){ .no_cache = no_cache });
		older = take(64);
		newer = take(64);
		give(older);
		give(newer);
		EXPECT(older->masked_next && newer->masked_next != (uintptr_t)older);
		EXPECT(take(64) == newer);
		EXPECT(!newer->masked_next && !newer->link_seal);
	}
}

static void begin_with_cached(struct pt_chunk *chunks[3])
{
	begin((struct native_config){});
	for (int i = 0; i < 3; i++)
		chunks[i] = take(256);
	native_drain(&pool);
	for (int i = 0; i < 3; i++)
		give(chunks[i]);
}

static void damaged_header_costs_one_chunk(void)
{
	struct pt_chunk *chunks[3];

	begin_with_cached(chunks);
	chunks[2]->tag++;
	EXPECT(take(256) > chunks[2]);
	expect_finding(PT_FAULT_HEADER, chunks[2]);
	EXPECT_EQ(pool.arena.set_aside, 256);
	EXPECT_EQ(pool.lost, 0);
	EXPECT(take(256) == chunks[1]);
}

static void damaged_link_costs_the_rest_of_the_bin(void)
{
	struct pt_chunk *chunks[3];

	begin_with_cached(chunks);
	chunks[2]->masked_next ^= (uintptr_t)chunks[1] ^ (uintptr_t)chunks[0];
	EXPECT(take(256) > chunks[2]);
	expect_finding(PT_FAULT_LINK, chunks[2]);
	EXPECT_EQ(pool.arena.set_aside, 256);
	EXPECT_EQ(pool.lost, 2 * 256);
	EXPECT_EQ(pt_cache_bytes(&pool.cache), 0);
}

const struct test cache_tests[] = {
	TEST(newest_comes_back_first),
	TEST(full_bin_flushes_a_batch),
	TEST(only_repeated_misses_fetch_ahead),
	TEST(overflow_ends_fetching_ahead),
	TEST(repeated_bursts_deepen_a_bin),
	TEST(deepening_has_bounds),
	TEST(links_are_masked_and_then_wiped),
	TEST(damaged_header_costs_one_chunk),
	TEST(damaged_link_costs_the_rest_of_the_bin),
	{},
};
