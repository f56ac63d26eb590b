// SPDX-License-Identifier: GPL-2.0
/* The steps of allocation. Each returns a live chunk, or NULL to pass on the request. */
#include "cut.h"
#include "isolate.h"
#include "repair.h"

/* glibc's limit on the unsorted chunks that one pass sorts. */
#define SORT_LIMIT 10000

static __always_inline struct pt_chunk *take_free(struct pt_arena *arena, struct pt_chunk *chunk,
						  enum pt_state state, u32 size, u32 request)
{
	u32 have;
	struct pt_heap *heap = pt_claim_free(arena, chunk, state, size, &have);

	return likely(heap) ? pt_cut(arena, heap, chunk, have, size, request) : NULL;
}

static noinline struct pt_chunk *take_unsorted(struct pt_arena *arena, struct pt_chunk *chunk,
					       u32 size)
{
	return take_free(arena, chunk, PT_UNSORTED, size, 0);
}

static __always_inline struct pt_chunk *take_fast(struct pt_arena *arena, u32 size)
{
	struct pt_chunk *chunk = size <= arena->config.max_fast ? pt_fast_pop(arena, size) : NULL;

	if (!chunk)
		return NULL;
	pt_chunk_change(chunk, PT_FAST, PT_LIVE);
	pt_add_used(arena, pt_heap_at(chunk), size);
	arena->step = PTPOOL_STEP_FASTBIN;
	return chunk;
}

static __always_inline struct pt_chunk *take_small(struct pt_arena *arena, u32 size)
{
	struct pt_chunk *chunk;

	if (!(arena->binmap[0] >> (size / PT_ALIGN) & 1))
		return NULL;
	chunk = pt_list_oldest(pt_small_bin(arena, size / PT_ALIGN));
	if (unlikely(pt_chunk_size(chunk) != size)) {
		pt_note_damage(arena, PT_FAULT_HEADER, chunk);
		return NULL;
	}
	arena->step = PTPOOL_STEP_SMALL_BIN;
	return take_free(arena, chunk, PT_BINNED, size, size);
}

static bool is_last_remainder_for(const struct pt_arena *arena, const struct pt_chunk *chunk,
				  u32 have, u32 size)
{
	return pt_is_small(size) && chunk == arena->last_remainder && arena->unsorted_chunks == 1 &&
	       have > size + PT_MIN_CHUNK;
}

/* Small requests in a row are cut from the same rest, and so lie side by side. */
static struct pt_chunk *take_last_remainder(struct pt_arena *arena, struct pt_chunk *chunk,
					    u32 size)
{
	arena->step = PTPOOL_STEP_LAST_REMAINDER;
	arena->last_remainder = pt_chunk_at(chunk, size);
	return take_unsorted(arena, chunk, size);
}

static noinline struct pt_chunk *sort_unsorted(struct pt_arena *arena, u32 size,
					       enum pt_effort effort)
{
	for (unsigned int sorted = 0; arena->unsorted_chunks;) {
		struct pt_chunk *chunk = pt_list_oldest(&arena->unsorted);
		u32 have = pt_chunk_size(chunk);

		if (is_last_remainder_for(arena, chunk, have, size))
			return take_last_remainder(arena, chunk, size);
		if (have == size) {
			arena->step = PTPOOL_STEP_UNSORTED;
			return take_unsorted(arena, chunk, size);
		}
		if (!pt_sort_oldest(arena) || likely(!arena->unsorted_chunks) ||
		    ++sorted == SORT_LIMIT)
			break;
		if (sorted % PT_BATCH == 0)
			pt_arena_relax(arena, pt_effort_may_sleep(effort));
	}
	return NULL;
}

/* In its own bin a request takes the second of a size, and in a higher bin the last. */
static noinline struct pt_chunk *choose_equal(struct pt_arena *arena, struct pt_chunk *first,
					      bool own_bin)
{
	if (!pt_links_sound(arena, first, &first->link))
		return NULL;
	return pt_link_chunk(own_bin ? first->link.next : first->link.prev);
}

static __always_inline bool in_same_large_bin(u32 size, u32 have)
{
	return !pt_is_small(size) &&
	       have <= pt_large_max_sizes[(size_t)pt_subbin_bins[pt_subbin_of(size)] -
					  PT_FIRST_LARGE_BIN];
}

/* The smallest chunk that fits: in the request's own large bin, or else by the binmap. */
static __always_inline struct pt_chunk *take_best_fit(struct pt_arena *arena, u32 size)
{
	struct pt_chunk *chunk = pt_binned_at_least(arena, size);
	bool own_bin;
	u32 have;

	if (!chunk)
		return NULL;
	have = pt_chunk_size(chunk);
	own_bin = in_same_large_bin(size, have);
	arena->step = own_bin ? PTPOOL_STEP_LARGE_BIN : PTPOOL_STEP_BINMAP;
	if (!pt_is_small(have) && chunk->link.next != &chunk->link) {
		chunk = choose_equal(arena, chunk, own_bin);
		if (unlikely(!chunk))
			return NULL;
	}
	if (pt_is_small(size) && have - size >= PT_MIN_CHUNK)
		arena->last_remainder = pt_chunk_at(chunk, size);
	return take_free(arena, chunk, PT_BINNED, size, size);
}

static noinline struct pt_chunk *take_top(struct pt_arena *arena, u32 size)
{
	u32 top_size = pt_top_size(arena);

	if (!pt_top_can_give(top_size, size))
		return NULL;
	arena->step = PTPOOL_STEP_TOP;
	return pt_cut_top(arena, top_size, size);
}

static bool consolidate_if_any(struct pt_arena *arena, enum pt_effort effort)
{
	if (!arena->fast_chunks || effort == PT_QUICK)
		return false;
	pt_consolidate(arena, pt_effort_may_sleep(effort));
	return true;
}

static noinline struct pt_chunk *take_exact(struct pt_arena *arena, u32 size)
{
	return take_fast(arena, size) ?: take_small(arena, size);
}

static __always_inline struct pt_chunk *take_any(struct pt_arena *arena, u32 size,
						 enum pt_effort effort)
{
	struct pt_chunk *chunk = NULL;

	if (pt_is_small(size))
		chunk = take_exact(arena, size);
	else
		consolidate_if_any(arena, effort);
	if (!chunk && arena->unsorted_chunks)
		chunk = sort_unsorted(arena, size, effort);
	if (!chunk)
		chunk = take_best_fit(arena, size);
	if (!chunk)
		chunk = take_top(arena, size);
	return chunk;
}

/* The retry loop is out of line, to keep the first attempt fast. */
static noinline struct pt_chunk *try_again(struct pt_arena *arena, u32 size, enum pt_effort effort)
{
	struct pt_chunk *chunk = NULL;
	unsigned int batches = 0;

	while (!chunk && (pt_repair_if_damaged(arena) || consolidate_if_any(arena, effort) ||
			  arena->unsorted_chunks || pt_recover(arena, effort, &batches)))
		chunk = take_any(arena, size, effort);
	return chunk;
}

/* Return: a chunk of at least @size, or NULL if the arena needs another heap. */
struct pt_chunk *pt_alloc(struct pt_arena *arena, u32 size, enum pt_effort effort)
{
	struct pt_chunk *chunk = take_any(arena, size, effort) ?: try_again(arena, size, effort);

	pt_repair_if_damaged(arena);
	return chunk;
}

/* Keep a chunk that was just allocated from counting as live, until the caller makes it so. */
void pt_hold(struct pt_chunk *chunk)
{
	pt_chunk_change(chunk, PT_LIVE, PT_CACHED);
}

static struct pt_chunk *take_run(struct pt_arena *arena, u32 size, bool from_top,
				 unsigned int *count)
{
	struct pt_chunk *chunk = pt_is_small(size) ? take_exact(arena, size) : NULL;
	u32 have;

	if (chunk) {
		*count = 1;
		return chunk;
	}

	/* A run ends short of its source, so that no chunk of it has an odd size. */
	if (from_top) {
		have = pt_top_size(arena);
		if (!pt_top_can_give(have, size))
			return NULL;
		*count = min(*count, (have - PT_MIN_CHUNK) / size);
		return pt_cut_top(arena, have, *count * size);
	}

	if (!arena->unsorted_chunks)
		return NULL;
	chunk = pt_list_oldest(&arena->unsorted);
	have = pt_chunk_size(chunk);
	/* A large request has sorted all others, so this is its rest and again the best fit. */
	if (pt_is_small(size) ? !is_last_remainder_for(arena, chunk, have, size) :
				have < size + PT_MIN_CHUNK)
		return NULL;
	*count = min(*count, (have - PT_MIN_CHUNK) / size);
	return pt_is_small(size) ? take_last_remainder(arena, chunk, *count * size) :
				   take_unsorted(arena, chunk, *count * size);
}

/*
 * Right after pt_alloc(@size), take what further calls would get without a search.
 * @from_top tells whether that chunk was cut from top.
 * Return: the first of @count adjacent live chunks of just @size, or NULL. @count
 * is lowered to the number that there are.
 */
struct pt_chunk *pt_alloc_run(struct pt_arena *arena, u32 size, bool from_top, unsigned int *count)
{
	struct pt_chunk *run = take_run(arena, size, from_top, count);

	if (run && *count > 1)
		for (unsigned int i = 0; i < *count; i++)
			pt_chunk_init(arena->tag_key, pt_chunk_at(run, i * size), size, PT_LIVE);
	pt_repair_if_damaged(arena);
	return run;
}
