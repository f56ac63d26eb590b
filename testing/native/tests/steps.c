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

	begin((struct rig_config){ .classic = true, .heap_size = HEAP, .limit = HEAP });
	chunk = take(CAPACITY - size);
	EXPECT_EQ(pt_chunk_size(arena->top), size);
	return chunk;
}

TEST(top_keeps_a_smallest_chunk)
{
	begin_with_top(512);
	EXPECT_EQ(pt_arena_largest_free(arena, NULL), 480);
	EXPECT(!rig_core_alloc(496, 0, PT_THOROUGH));
	EXPECT(rig_core_alloc(480, 0, PT_THOROUGH));
	EXPECT_EQ(pt_chunk_size(arena->top), PT_MIN_CHUNK);
	EXPECT_EQ(pt_arena_largest_free(arena, NULL), 0);
	expect_sound();
}

TEST(realloc_leaves_top_a_smallest_chunk)
{
	void *block = pt_chunk_block(begin_with_top(512));

	EXPECT(!ptpool_realloc(pool, block, CAPACITY - 16 - PT_HEADER, GFP_KERNEL));
	EXPECT(ptpool_realloc(pool, block, CAPACITY - 32 - PT_HEADER, GFP_KERNEL) == block);
	EXPECT_EQ(arena->step, PTPOOL_STEP_INTO_TOP);
	EXPECT_EQ(pt_chunk_size(arena->top), PT_MIN_CHUNK);
	expect_sound();
}

TEST(aligned_block_leaves_top_a_smallest_chunk)
{
	/* The one aligned block that top can hold is in the chunk that starts 1024 from its end. */
	for (u32 lead = 0; lead < 128; lead += PT_ALIGN) {
		begin_with_top(1024 + lead);
		EXPECT(!rig_core_alloc(1008, 1024, PT_THOROUGH));
		EXPECT_EQ(!rig_core_alloc(992, 1024, PT_THOROUGH), lead == PT_ALIGN);
		expect_sound();
	}
}

TEST(run_leaves_top_a_smallest_chunk)
{
	for (u32 spare = 16; spare <= 32; spare += 16) {
		unsigned int count = 10;

		begin_with_top(4 * 64 + spare);
		take(64);
		EXPECT(pt_alloc_run(arena, 64, true, &count));
		EXPECT_EQ(count, spare == 32 ? 3 : 2);
		expect_sound();
	}
}

TEST(fast_chunks_merge_before_top_fails)
{
	struct pt_chunk *chunk;

	begin_with_top(256);
	chunk = take(128);
	give(chunk);
	EXPECT(!rig_core_alloc(224, 0, PT_QUICK));
	EXPECT(rig_core_alloc(224, 0, PT_BOUNDED) == chunk);
	EXPECT(arena->effects & PTPOOL_DID_CONSOLIDATE);
}

TEST(old_top_goes_to_the_bins)
{
	struct pt_chunk *old_top;

	begin_with_top(512);
	old_top = arena->top;
	EXPECT(!ptpool_set_limits(pool, 0, 2 * HEAP));
	EXPECT(take(496) == old_top);
	EXPECT_EQ(arena->nr_heaps, 2);
	EXPECT_EQ(arena->effects & (PTPOOL_DID_SPLIT | PTPOOL_DID_EXHAUST), PTPOOL_DID_EXHAUST);
	EXPECT_EQ(state_of(old_top), PT_LIVE);
	EXPECT_EQ(pt_chunk_size(old_top), 512);
	expect_sound();
}

TEST(merge_of_64k_consolidates)
{
	for (u32 size = 65536 - PT_ALIGN; size <= 65536; size += PT_ALIGN) {
		struct pt_chunk *fast, *large;

		begin((struct rig_config){ .classic = true });
		fast = take_pinned(64);
		large = take_pinned(size);
		give(fast);
		give(large);
		EXPECT_EQ(state_of(fast), size < 65536 ? PT_FAST : PT_UNSORTED);
	}
}

TEST(last_remainder_needs_more_than_a_smallest_rest)
{
	for (u32 size = 208; size <= 224; size += PT_ALIGN) {
		begin((struct rig_config){ .classic = true });
		give(take_pinned(512));
		take(256);
		take(size);
		EXPECT_EQ(arena->step,
			  size < 224 ? PTPOOL_STEP_LAST_REMAINDER : PTPOOL_STEP_BINMAP);
	}
}

TEST(top_comes_before_an_empty_heap)
{
	for (int classic = 0; classic < 2; classic++) {
		struct pt_chunk *first, *top;

		begin((struct rig_config){
			.classic = classic, .no_cache = true, .heap_size = HEAP });
		first = take(40000);
		top = pt_chunk_at(take(40000), 40000);
		give(first);
		EXPECT(take(8192) == top);
	}
}

TEST(large_calls_pass_by_the_unsorted_bin)
{
	for (u32 size = PT_DIRECT_SIZE - PT_ALIGN; size <= PT_DIRECT_SIZE; size += PT_ALIGN) {
		struct pt_chunk *chunk;

		begin((struct rig_config){ .no_cache = true });
		chunk = take_pinned(size);
		give(chunk);
		EXPECT_EQ(state_of(chunk), size < PT_DIRECT_SIZE ? PT_UNSORTED : PT_BINNED);
	}
}

/* The fast chunk is not free enough to grow into, but is what the move allocates. */
TEST(joined_chunk_cannot_be_freed)
{
	struct pt_chunk *chunk, *next;

	begin((struct rig_config){ .classic = true });
	chunk = take(64);
	next = take_pinned(128);
	give(next);
	EXPECT(ptpool_realloc(pool, pt_chunk_block(chunk), 120, GFP_KERNEL) ==
	       pt_chunk_block(chunk));
	EXPECT_EQ(arena->step, PTPOOL_STEP_INTO_NEXT);
	give(next);
	expect_finding(PT_FAULT_DOUBLE_FREE, next);
	expect_sound();
}

TEST(merges_are_reported)
{
	struct pt_chunk *chunks[4];

	begin((struct rig_config){ .classic = true });
	for (int i = 0; i < 4; i++)
		chunks[i] = take(256);
	give(chunks[1]);
	EXPECT_EQ(arena->effects, 0);
	give(chunks[0]);
	EXPECT_EQ(arena->effects, PTPOOL_DID_MERGE_NEXT);
	give(chunks[2]);
	EXPECT_EQ(arena->effects, PTPOOL_DID_MERGE_PREV);
	EXPECT_EQ(arena->step, PTPOOL_STEP_UNSORTED);
	give(chunks[3]);
	EXPECT_EQ(arena->step, PTPOOL_STEP_TOP);
}

TEST(freed_aligned_block_is_used_again)
{
	for (size_t align = 32; align <= 64 << 10; align *= 2) {
		void *block;

		begin((struct rig_config){ .no_cache = true });
		block = rig_alloc(3 * align + 2000, align, GFP_KERNEL);
		take(4 * align + 4096);
		ptpool_free(pool, block);
		EXPECT(rig_alloc(3 * align + 2000, align, GFP_ATOMIC) == block);
	}
}

static unsigned int pauses;

static void count_pause(void)
{
	pauses++;
}

/* Free @count chunks of @size that cannot merge, none of them with a block at a page's start. */
static void begin_with_backlog(u32 size, unsigned int count, struct rig_config config)
{
	struct pt_chunk *first;

	begin(config);
	rig.in_pause = count_pause;
	first = pt_chunk_at(take(PT_MIN_CHUNK), PT_MIN_CHUNK);
	for (unsigned int i = 0; i < count; i++)
		take_pinned(size);
	for (unsigned int i = 0; i < count; i++)
		give(pt_chunk_at(first, i * (size + PT_MIN_CHUNK)));
	pauses = 0;
}

TEST(long_calls_pause_between_batches)
{
	const struct rig_config classic = { .classic = true };

	begin_with_backlog(256, 10 * PT_BATCH + 1, classic);
	take(512);
	EXPECT_EQ(pauses, 10);

	begin_with_backlog(256, 10 * PT_BATCH + 1, classic);
	EXPECT(rig_alloc(512, 64, GFP_KERNEL));
	EXPECT_EQ(pauses, 10);

	begin_with_backlog(64, 10 * PT_BATCH + 1, classic);
	consolidate();
	EXPECT_EQ(pauses, 10);
}

TEST(only_an_exhaustive_search_tries_every_chunk)
{
	begin_with_backlog(224, 10 * PT_BATCH, (struct rig_config){ .no_cache = true });
	take(pt_chunk_size(arena->top) - PT_MIN_CHUNK);
	EXPECT(!rig_core_alloc(224, PAGE_SIZE, PT_BOUNDED));
	EXPECT(!rig_core_alloc(224, PAGE_SIZE, PT_THOROUGH));
	EXPECT_EQ(pauses, 0);
	EXPECT(!rig_core_alloc(224, PAGE_SIZE, PT_EXHAUSTIVE));
	EXPECT_EQ(pauses, 10);
}

/* A search pauses after each batch of holes, so one that never pauses has met no more than that. */
TEST(aligned_call_grows_rather_than_search_the_holes)
{
	for (unsigned int holes = 1000; holes <= 16000; holes *= 4) {
		begin_with_backlog(224, holes,
				   (struct rig_config){ .no_cache = true, .heap_size = 4 << 20 });
		take(pt_chunk_size(arena->top) - PT_MIN_CHUNK);
		pauses = 0;
		EXPECT(rig_alloc(200, PAGE_SIZE, SLEEPING));
		EXPECT_EQ(pauses, 0);
		EXPECT_EQ(rig_stats().heap_maps, 2);
	}
}

static void take_all_in_pause(void)
{
	struct pt_chunk *chunk;

	pauses++;
	while ((chunk = rig_core_alloc(224, 0, PT_QUICK)))
		memset(pt_chunk_block(chunk), 0xff, pt_chunk_usable(chunk));
}

TEST(search_survives_losing_its_place)
{
	begin_with_backlog(224, 2 * PT_BATCH, (struct rig_config){ .no_cache = true });
	take(pt_chunk_size(arena->top) - PT_MIN_CHUNK);
	rig.in_pause = take_all_in_pause;
	EXPECT(!rig_core_alloc(224, PAGE_SIZE, PT_EXHAUSTIVE));
	EXPECT_EQ(pauses, 1);
	EXPECT_EQ(rig.findings, 0);
	/* What others did in the pause is not put down to this call. */
	EXPECT_EQ(arena->effects, 0);
	expect_sound();
}

TEST(bounded_search_tries_only_a_few_chunks)
{
	for (unsigned int misfits = 2; misfits <= 8; misfits *= 4) {
		struct pt_chunk *fit;

		begin_with_backlog(224, misfits, (struct rig_config){ .classic = true });
		pt_cut_top(arena, pt_top_size(arena), 208);
		fit = pt_cut_top(arena, pt_top_size(arena), 224);
		take(pt_chunk_size(arena->top) - PT_MIN_CHUNK);
		give(fit);
		EXPECT(rig_core_alloc(224, 256, PT_BOUNDED) == (misfits < 8 ? fit : NULL));
	}
}

/* A pass sorts 10,000 chunks, and the one that fits comes later. */
TEST(backlog_is_sorted_before_failing)
{
	struct pt_chunk *last;

	begin_with_backlog(144, 10010,
			   (struct rig_config){ .classic = true, .heap_size = 2 << 20 });
	last = pt_cut_top(arena, pt_top_size(arena), 512);
	pt_cut_top(arena, pt_top_size(arena), pt_top_size(arena) - PT_MIN_CHUNK);
	give(last);
	EXPECT(rig_core_alloc(512, 0, PT_THOROUGH) == last);
}

TEST(largest_request_and_alignment)
{
	/* A 32-bit process has no room for the real ones. */
	unsigned int shift = sizeof(long) == 8 ? 0 : 4;
	void *block;

	begin((struct rig_config){});
	block = rig_alloc(PT_MAX_REQUEST >> shift, PT_MAX_ALIGN >> shift, GFP_KERNEL);
	EXPECT(block && IS_ALIGNED((uintptr_t)block, PT_MAX_ALIGN >> shift));
	expect_sound();
	ptpool_free(pool, block);
	ptpool_trim(pool);
	EXPECT_EQ(rig_stats().mapped, 0);
}
