// SPDX-License-Identifier: GPL-2.0
/* Size classes, and one CPU's magazines. */
#include "tests.h"

#define LARGEST_SERVED (PT_MAX_CACHED_CHUNK - PT_ALIGN)

static struct pt_cache *cache(void)
{
	return &this_cpu_ptr(pool->cpus)->cache;
}

static unsigned int cached_count(u32 size)
{
	struct pt_magazine_view view = {};

	pt_magazine_view(&pool->space, &cache()->magazines[pt_free_class(size)], &view);
	EXPECT_EQ(view.finding.fault, PT_FAULT_NONE);
	return view.count;
}

static void leave_depot_no_room(u32 size)
{
	pool->arenas[0]->depot->classes[pt_free_class(size)].room = 0;
}

TEST(each_size_has_the_smallest_class_that_serves_it)
{
	EXPECT_EQ(pt_request_to_size(PT_MAX_CACHED_REQUEST), LARGEST_SERVED);
	EXPECT_EQ(pt_alloc_class(LARGEST_SERVED), PT_NR_CLASSES - 1);
	/* The fast path does not round a tiny request up to the smallest chunk. */
	EXPECT_EQ(pt_alloc_class(PT_ALIGN), PT_FIRST_CLASS);
	for (u32 size = PT_MIN_CHUNK; size <= LARGEST_SERVED; size += PT_ALIGN) {
		size_t index = pt_alloc_class(size);

		EXPECT_LE(size, pt_class_size(index));
		EXPECT(pt_class_size(index - 1) < size);
		EXPECT_LE(pt_class_size(index) - size, pt_class_is_small(index) ? 0 : size / 8);
	}
}

TEST(each_chunk_joins_a_class_that_can_hand_it_out)
{
	for (u32 size = PT_MIN_CHUNK; size <= PT_MAX_CACHED_CHUNK; size += PT_ALIGN) {
		size_t index = pt_free_class(size);

		/* It serves the smallest request of the class, and wastes little on the largest. */
		EXPECT(index >= PT_FIRST_CLASS && index < PT_NR_CLASSES);
		EXPECT(size > pt_class_size(index - 1));
		EXPECT_LE(size, pt_class_size(index) + (pt_class_is_small(index) ? 0 : PT_ALIGN));
	}
}

TEST(freed_block_serves_the_same_request_again)
{
	begin((struct rig_config){ .heap_size = 4 << 20 });
	for (size_t size = 1; size <= PT_MAX_CACHED_REQUEST; size += 8 - (size == 1)) {
		void *block = ptpool_alloc(pool, size, GFP_KERNEL);
		unsigned long locks;

		ptpool_free(pool, block);
		locks = pool->arenas[0]->changes;
		EXPECT(ptpool_alloc(pool, size, GFP_KERNEL) == block);
		EXPECT_EQ(pool->arenas[0]->changes, locks);
		EXPECT_LE(size, ptpool_usable_size(pool, block));
		ptpool_free(pool, block);
		rig_drain();
	}
}

TEST(newest_comes_back_first)
{
	for (u32 size = PT_MAX_SMALL_CLASS_SIZE; size < 32 << 10; size *= 3) {
		struct pt_chunk *older, *newer;

		begin((struct rig_config){});
		older = take(size);
		newer = take(size);
		give(older);
		give(newer);
		EXPECT_EQ(state_of(older), PT_CACHED);
		EXPECT(take(size) == newer);
		EXPECT(take(size) == older);
	}
}

TEST(full_magazine_flushes_a_batch)
{
	for (u32 size = PT_MIN_CHUNK; size <= PT_MAX_SMALL_CLASS_SIZE; size += PT_ALIGN) {
		struct pt_chunk *chunks[PT_MAGAZINE_MAX_CHUNKS + 1];
		unsigned int depth = 0;

		begin((struct rig_config){});
		for (unsigned int i = 0; i < ARRAY_SIZE(chunks); i++)
			chunks[i] = take(size);
		rig_drain();
		leave_depot_no_room(size);
		for (; cached_count(size) == depth; depth++) {
			EXPECT(depth < ARRAY_SIZE(chunks));
			EXPECT_EQ(rig_stats().cached, depth * size);
			give(chunks[depth]);
		}
		EXPECT_LE(8, depth - 1);
		EXPECT_EQ(cached_count(size), depth - PT_FLUSH_CHUNKS);
		expect_sound();
	}
}

TEST(only_repeated_misses_fetch_ahead)
{
	struct pt_chunk *first;
	unsigned int most = 0;

	begin((struct rig_config){});
	first = take(256);
	EXPECT_EQ(pt_cache_bytes(cache()), 0);
	for (unsigned int i = 1; i < 500; i++) {
		EXPECT(take(256) == pt_chunk_at(first, i * 256));
		most = max(most, cached_count(256));
	}
	EXPECT_EQ(most, cache()->magazines[pt_free_class(256)].limit / 256 / 2);
}

TEST(every_small_class_fetches_ahead_from_a_hole)
{
	for (u32 size = PT_MIN_CHUNK; size <= PT_MAX_SMALL_CLASS_SIZE; size += PT_ALIGN) {
		struct pt_chunk *hole;
		unsigned int most = 0;

		begin((struct rig_config){});
		hole = take(80 << 10);
		take(PT_MAX_SMALL_CLASS_SIZE * 2);
		give(hole);
		for (unsigned int i = 0; i < 40; i++) {
			EXPECT(take(size) == pt_chunk_at(hole, i * size));
			most = max(most, cached_count(size));
		}
		EXPECT_LE(4, most);
		expect_sound();
	}
}

TEST(overflow_ends_fetching_ahead)
{
	struct pt_chunk *chunks[200];

	begin((struct rig_config){});
	for (unsigned int i = 0; i < ARRAY_SIZE(chunks); i++)
		chunks[i] = take(64);
	leave_depot_no_room(64);
	for (unsigned int i = 0; i < ARRAY_SIZE(chunks); i++)
		give(chunks[i]);
	for (unsigned int left = cached_count(64); left; left--)
		take(64);
	take(64);
	EXPECT_EQ(pt_cache_bytes(cache()), 0);
}

TEST(medium_class_rounds_only_once_it_has_met_two_sizes)
{
	struct pt_chunk *chunk;

	begin((struct rig_config){});
	chunk = take(4160);
	EXPECT_EQ(pt_chunk_size(chunk), 4160);
	give(chunk);
	chunk = take(4208);
	EXPECT_EQ(pt_chunk_size(chunk), pt_class_size(pt_alloc_class(4208)));
	/* The chunk that was in the way has gone back. */
	EXPECT_EQ(pt_cache_bytes(cache()), 0);
	EXPECT_EQ(ptpool_usable_size(pool, pt_chunk_block(chunk)), pt_chunk_usable(chunk));
}

TEST(rounding_never_costs_a_heap)
{
	begin((struct rig_config){ .heap_size = 128 << 10 });
	give(take(4160));
	take(4208);
	EXPECT(rig_core_alloc(pt_chunk_size(arena->top) - 4208 - PT_MIN_CHUNK, 0, PT_THOROUGH));
	EXPECT_EQ(pt_chunk_size(take(4208)), 4208);
	EXPECT_EQ(pool->heap_maps, 1);
}

TEST(medium_magazines_hold_a_sixteenth_of_the_arena)
{
	begin((struct rig_config){});
	for (size_t index = PT_FIRST_MEDIUM_CLASS; index < PT_NR_CLASSES; index++) {
		cycle(pt_class_size(index), 8);
		EXPECT_LE(pt_cache_bytes(cache()), arena->capacity / 16);
	}
	EXPECT_LE(arena->capacity / 32, pt_cache_bytes(cache()));
	expect_sound();
}

/* An uninitialised block would otherwise give the secret away. */
TEST(links_are_masked_and_then_wiped)
{
	for (int no_cache = 0; no_cache < 2; no_cache++) {
		struct pt_chunk *older, *newer;

		begin((struct rig_config){ .no_cache = no_cache });
		older = take(64);
		newer = take(64);
		give(older);
		give(newer);
		EXPECT(older->masked_next && newer->masked_next != (uintptr_t)older);
		EXPECT(take(64) == newer);
		EXPECT(!newer->masked_next && !newer->link_seal);
	}
}

static const u32 damaged_sizes[] = { 256, 1056, 4608, 12304 };

static void begin_with_cached(struct pt_chunk *chunks[3], u32 size)
{
	begin((struct rig_config){});
	for (int i = 0; i < 3; i++)
		chunks[i] = take(size);
	rig_drain();
	for (int i = 0; i < 3; i++)
		give(chunks[i]);
	EXPECT_EQ(cached_count(size), 3);
}

TEST(cached_block_cannot_be_freed_again)
{
	for (size_t i = 0; i < ARRAY_SIZE(damaged_sizes); i++) {
		struct pt_chunk *chunks[3];

		begin_with_cached(chunks, damaged_sizes[i]);
		give(chunks[1]);
		expect_finding(PT_FAULT_DOUBLE_FREE, chunks[1]);
		EXPECT_EQ(cached_count(damaged_sizes[i]), 3);
	}
}

TEST(damaged_header_costs_one_chunk)
{
	for (size_t i = 0; i < ARRAY_SIZE(damaged_sizes); i++) {
		u32 size = damaged_sizes[i];
		struct pt_chunk *chunks[3];

		begin_with_cached(chunks, size);
		chunks[2]->tag++;
		EXPECT(take(size) > chunks[2]);
		expect_finding(PT_FAULT_HEADER, chunks[2]);
		sim_advance(0);
		EXPECT_EQ(arena->set_aside, size);
		EXPECT_EQ(rig_stats().set_aside, size);
		EXPECT(take(size) == chunks[1]);
	}
}

TEST(damaged_link_costs_the_rest_of_the_magazine)
{
	for (size_t i = 0; i < ARRAY_SIZE(damaged_sizes); i++) {
		u32 size = damaged_sizes[i];
		struct pt_chunk *chunks[3];

		begin_with_cached(chunks, size);
		chunks[2]->masked_next ^= (uintptr_t)chunks[1] ^ (uintptr_t)chunks[0];
		EXPECT(take(size) > chunks[2]);
		expect_finding(PT_FAULT_LINK, chunks[2]);
		EXPECT_EQ(arena->set_aside, size);
		EXPECT_EQ(rig_stats().set_aside, 3 * size);
		EXPECT_EQ(rig_stats().cached, 0);
	}
}
