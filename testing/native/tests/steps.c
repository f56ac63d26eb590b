// SPDX-License-Identifier: GPL-2.0
/* The margins at which one step gives way to another, which random calls seldom hit. */
#include "core/cut.h"
#include "tests.h"

#define HEAP (64U << 10)
#define CAPACITY (HEAP - PT_FENCE_SIZE)

/* One classic heap, whose only chunk leaves a top of @size. Return: that chunk. */
static struct pt_chunk *begin_with_top(u32 size)
{
	struct pt_chunk *chunk;

	begin((struct native_config){ .classic = true, .heap_size = HEAP, .limit = HEAP });
	chunk = take(CAPACITY - size);
	EXPECT_EQ(pt_chunk_size(pool.arena.top), size);
	return chunk;
}

static void top_keeps_a_smallest_chunk(void)
{
	begin_with_top(512);
	EXPECT_EQ(pt_arena_largest_free(&pool.arena), 480);
	EXPECT(!pt_alloc(&pool.arena, 496, PT_THOROUGH));
	EXPECT(pt_alloc(&pool.arena, 480, PT_THOROUGH));
	EXPECT_EQ(pt_chunk_size(pool.arena.top), PT_MIN_CHUNK);
	EXPECT_EQ(pt_arena_largest_free(&pool.arena), 0);
	expect_sound(&pool);
}

static void realloc_leaves_top_a_smallest_chunk(void)
{
	void *block = pt_chunk_block(begin_with_top(512));

	EXPECT(!native_realloc(&pool, block, CAPACITY - 16 - PT_HEADER));
	EXPECT(native_realloc(&pool, block, CAPACITY - 32 - PT_HEADER) == block);
	EXPECT_EQ(pool.arena.step, PTPOOL_STEP_INTO_TOP);
	EXPECT_EQ(pt_chunk_size(pool.arena.top), PT_MIN_CHUNK);
	expect_sound(&pool);
}

static void aligned_block_leaves_top_a_smallest_chunk(void)
{
	/* The one aligned block that top can hold is in the chunk that starts 1024 from its end. */
	for (u32 lead = 0; lead < 128; lead += PT_ALIGN) {
		begin_with_top(1024 + lead);
		EXPECT(!pt_alloc_aligned(&pool.arena, 1008, 1024, PT_THOROUGH));
		EXPECT_EQ(!pt_alloc_aligned(&pool.arena, 992, 1024, PT_THOROUGH), lead == PT_ALIGN);
		expect_sound(&pool);
	}
}

static void run_leaves_top_a_smallest_chunk(void)
{
	for (u32 spare = 16; spare <= 32; spare += 16) {
		unsigned int count = 10;

		begin_with_top(4 * 64 + spare);
		take(64);
		EXPECT(pt_alloc_run(&pool.arena, 64, &count));
		EXPECT_EQ(count, spare == 32 ? 3 : 2);
		expect_sound(&pool);
	}
}

static void fast_chunks_merge_before_top_fails(void)
{
	struct pt_chunk *chunk;

	begin_with_top(256);
	chunk = take(128);
	give(chunk);
	EXPECT(!pt_alloc(&pool.arena, 224, PT_QUICK));
	EXPECT(pt_alloc(&pool.arena, 224, PT_BOUNDED) == chunk);
	EXPECT(pool.arena.effects & PTPOOL_DID_CONSOLIDATE);
}

static void old_top_goes_to_the_bins(void)
{
	struct pt_chunk *old_top;

	begin_with_top(512);
	old_top = pool.arena.top;
	pool.config.limit = 2 * HEAP;
	take(496);
	EXPECT_EQ(pool.arena.nr_heaps, 2);
	EXPECT(pool.arena.effects & PTPOOL_DID_GROW);
	EXPECT_EQ(pool.arena.effects & (PTPOOL_DID_SPLIT | PTPOOL_DID_EXHAUST), PTPOOL_DID_EXHAUST);
	EXPECT_EQ(state_of(old_top), PT_LIVE);
	EXPECT_EQ(pt_chunk_size(old_top), 512);
	expect_sound(&pool);
}

static void heap_that_falls_empty_again_starts_ageing_again(void)
{
	struct pt_chunk *chunk = begin_with_top(512);
	struct pt_heap *heap = pt_arena_heap(&pool.arena, chunk);

	heap->age = 1;
	give(chunk);
	EXPECT_EQ(heap->age, 0);
}

static void merge_of_64k_consolidates(void)
{
	for (u32 size = 65536 - PT_ALIGN; size <= 65536; size += PT_ALIGN) {
		struct pt_chunk *fast, *large;

		begin((struct native_config){ .classic = true });
		fast = take_pinned(64);
		large = take_pinned(size);
		give(fast);
		give(large);
		EXPECT_EQ(state_of(fast), size < 65536 ? PT_FAST : PT_UNSORTED);
	}
}

static void last_remainder_needs_more_than_a_smallest_rest(void)
{
	for (u32 size = 208; size <= 224; size += PT_ALIGN) {
		begin((struct native_config){ .classic = true });
		give(take_pinned(512));
		take(256);
		take(size);
		EXPECT_EQ(pool.arena.step,
			  size < 224 ? PTPOOL_STEP_LAST_REMAINDER : PTPOOL_STEP_BINMAP);
	}
}

static void only_a_classic_arena_prefers_an_empty_heap_to_top(void)
{
	for (int classic = 0; classic < 2; classic++) {
		struct pt_chunk *first, *top;

		begin((struct native_config){ .classic = classic, .heap_size = HEAP });
		first = take(40000);
		top = pt_chunk_at(take(40000), 40000);
		give(first);
		EXPECT(take(8192) == (classic ? first : top));
	}
}

static void large_calls_pass_by_the_unsorted_bin(void)
{
	for (u32 size = PT_DIRECT_SIZE - PT_ALIGN; size <= PT_DIRECT_SIZE; size += PT_ALIGN) {
		struct pt_chunk *chunk;

		begin((struct native_config){ .no_cache = true });
		chunk = take_pinned(size);
		give(chunk);
		EXPECT_EQ(state_of(chunk), size < PT_DIRECT_SIZE ? PT_UNSORTED : PT_BINNED);
	}
}

/* The fast chunk is not free enough to grow into, but is what the move allocates. */
static void joined_chunk_cannot_be_freed(void)
{
	struct pt_chunk *chunk, *next;

	begin((struct native_config){ .classic = true });
	chunk = take(64);
	next = take_pinned(128);
	give(next);
	EXPECT(native_realloc(&pool, pt_chunk_block(chunk), 120) == pt_chunk_block(chunk));
	EXPECT_EQ(pool.arena.step, PTPOOL_STEP_INTO_NEXT);
	give(next);
	expect_finding(PT_FAULT_DOUBLE_FREE, next);
	expect_sound(&pool);
}

static void merges_are_reported(void)
{
	struct pt_chunk *chunks[4];

	begin((struct native_config){ .classic = true });
	for (int i = 0; i < 4; i++)
		chunks[i] = take(256);
	give(chunks[1]);
	EXPECT_EQ(pool.arena.effects, 0);
	give(chunks[0]);
	EXPECT_EQ(pool.arena.effects, PTPOOL_DID_MERGE_NEXT);
	give(chunks[2]);
	EXPECT_EQ(pool.arena.effects, PTPOOL_DID_MERGE_PREV);
	EXPECT_EQ(pool.arena.step, PTPOOL_STEP_UNSORTED);
	give(chunks[3]);
	EXPECT_EQ(pool.arena.step, PTPOOL_STEP_TOP);
}

static void freed_aligned_block_is_used_again(void)
{
	for (size_t align = 32; align <= 64 << 10; align *= 2) {
		void *block;

		begin((struct native_config){ .no_cache = true });
		block = native_alloc_aligned(&pool, 3 * align + 2000, align);
		take(4 * align + 4096);
		native_free(&pool, block);
		pool.effort = PT_BOUNDED;
		EXPECT(native_alloc_aligned(&pool, 3 * align + 2000, align) == block);
	}
}

static unsigned int pauses;

static void count_pause(struct pt_arena *arena, bool may_sleep)
{
	pauses++;
}

/* Free @count chunks of @size that cannot merge, none of them with a block at a page's start. */
static void begin_with_backlog(u32 size, unsigned int count, struct native_config config)
{
	struct pt_chunk *first;

	config.relax = count_pause;
	begin(config);
	first = pt_chunk_at(take(PT_MIN_CHUNK), PT_MIN_CHUNK);
	for (unsigned int i = 0; i < count; i++)
		take_pinned(size);
	for (unsigned int i = 0; i < count; i++)
		give(pt_chunk_at(first, i * (size + PT_MIN_CHUNK)));
	pauses = 0;
}

static void long_calls_pause_between_batches(void)
{
	const struct native_config classic = { .classic = true };

	begin_with_backlog(256, 10 * PT_BATCH + 1, classic);
	take(512);
	EXPECT_EQ(pauses, 10);

	begin_with_backlog(256, 10 * PT_BATCH + 1, classic);
	EXPECT(native_alloc_aligned(&pool, 512, 64));
	EXPECT_EQ(pauses, 10);

	begin_with_backlog(64, 10 * PT_BATCH + 1, classic);
	pt_consolidate(&pool.arena, true);
	EXPECT_EQ(pauses, 10);
}

static void only_a_thorough_search_tries_every_chunk(void)
{
	begin_with_backlog(224, 10 * PT_BATCH, (struct native_config){ .no_cache = true });
	take(pt_chunk_size(pool.arena.top) - PT_MIN_CHUNK);
	EXPECT(!pt_alloc_aligned(&pool.arena, 224, NATIVE_PAGE, PT_BOUNDED));
	EXPECT_EQ(pauses, 0);
	EXPECT(!pt_alloc_aligned(&pool.arena, 224, NATIVE_PAGE, PT_THOROUGH));
	EXPECT_EQ(pauses, 10);
}

static void take_all_in_pause(struct pt_arena *arena, bool may_sleep)
{
	struct pt_chunk *chunk;

	pauses++;
	while ((chunk = pt_alloc(arena, 224, PT_QUICK)))
		memset(pt_chunk_block(chunk), 0xff, pt_chunk_usable(chunk));
}

static void search_survives_losing_its_place(void)
{
	begin_with_backlog(224, 2 * PT_BATCH, (struct native_config){ .no_cache = true });
	take(pt_chunk_size(pool.arena.top) - PT_MIN_CHUNK);
	pool.arena.config.relax = take_all_in_pause;
	EXPECT(!pt_alloc_aligned(native_enter(&pool), 224, NATIVE_PAGE, PT_THOROUGH));
	EXPECT_EQ(pauses, 1);
	EXPECT_EQ(pool.arena.finding.fault, PT_FAULT_NONE);
	/* What others did in the pause is not put down to this call. */
	EXPECT_EQ(pool.arena.effects, 0);
	expect_sound(&pool);
}

static void bounded_search_tries_four_chunks(void)
{
	for (unsigned int misfits = 3; misfits <= 4; misfits++) {
		struct pt_chunk *fit;

		begin_with_backlog(224, misfits, (struct native_config){ .classic = true });
		pt_cut_top(&pool.arena, pt_top_size(&pool.arena), 208);
		fit = pt_cut_top(&pool.arena, pt_top_size(&pool.arena), 224);
		take(pt_chunk_size(pool.arena.top) - PT_MIN_CHUNK);
		give(fit);
		EXPECT(pt_alloc_aligned(&pool.arena, 224, 256, PT_BOUNDED) ==
		       (misfits < 4 ? fit : NULL));
	}
}

/* A pass sorts 10,000 chunks, and the one that fits comes later. */
static void backlog_is_sorted_before_failing(void)
{
	struct pt_chunk *last;

	begin_with_backlog(144, 10010,
			   (struct native_config){ .classic = true, .heap_size = 2 << 20 });
	last = pt_cut_top(&pool.arena, pt_top_size(&pool.arena), 512);
	pt_cut_top(&pool.arena, pt_top_size(&pool.arena), pt_top_size(&pool.arena) - PT_MIN_CHUNK);
	give(last);
	EXPECT(pt_alloc(&pool.arena, 512, PT_THOROUGH) == last);
}

static void largest_request_and_alignment(void)
{
	/* A 32-bit process has no room for the real ones. */
	unsigned int shift = sizeof(long) == 8 ? 0 : 4;
	void *block;

	begin((struct native_config){});
	block = native_alloc_aligned(&pool, PT_MAX_REQUEST >> shift, PT_MAX_ALIGN >> shift);
	EXPECT(block && IS_ALIGNED((uintptr_t)block, PT_MAX_ALIGN >> shift));
	expect_sound(&pool);
	native_free(&pool, block);
	native_trim(&pool);
	EXPECT_EQ(pool.mapped, 0);
}

const struct test steps_tests[] = {
	TEST(top_keeps_a_smallest_chunk),
	TEST(realloc_leaves_top_a_smallest_chunk),
	TEST(aligned_block_leaves_top_a_smallest_chunk),
	TEST(run_leaves_top_a_smallest_chunk),
	TEST(fast_chunks_merge_before_top_fails),
	TEST(old_top_goes_to_the_bins),
	TEST(heap_that_falls_empty_again_starts_ageing_again),
	TEST(merge_of_64k_consolidates),
	TEST(last_remainder_needs_more_than_a_smallest_rest),
	TEST(only_a_classic_arena_prefers_an_empty_heap_to_top),
	TEST(large_calls_pass_by_the_unsorted_bin),
	TEST(joined_chunk_cannot_be_freed),
	TEST(merges_are_reported),
	TEST(freed_aligned_block_is_used_again),
	TEST(long_calls_pause_between_batches),
	TEST(only_a_thorough_search_tries_every_chunk),
	TEST(search_survives_losing_its_place),
	TEST(bounded_search_tries_four_chunks),
	TEST(backlog_is_sorted_before_failing),
	TEST(largest_request_and_alignment),
	{},
};
