// SPDX-License-Identifier: GPL-2.0
/* The six steps of allocation. Each returns a live chunk, or NULL to pass on the request. */
#include "cut.h"

/* glibc's limit on the unsorted chunks that one pass sorts. */
#define SORT_LIMIT 10000

static struct pt_chunk *take(struct pt_arena *arena, struct pt_chunk *chunk, enum pt_state state,
			     u32 size, enum ptpool_step step)
{
	u32 have = pt_claim_free(arena, chunk, state, size);

	if (unlikely(!have))
		return NULL;
	arena->step = step;
	return pt_cut(arena, chunk, have, size);
}

/* Small requests that follow are cut from the same rest, and so lie side by side. */
static struct pt_chunk *remember_rest(struct pt_arena *arena, struct pt_chunk *chunk, u32 have,
				      u32 size)
{
	if (chunk && pt_is_small(size) && have - size >= PT_MIN_CHUNK)
		arena->last_remainder = pt_chunk_at(chunk, size);
	return chunk;
}

static __always_inline struct pt_chunk *take_fast(struct pt_arena *arena, u32 size)
{
	struct pt_chunk *chunk = size <= arena->config.max_fast ? pt_fast_pop(arena, size) : NULL;

	if (!chunk)
		return NULL;
	pt_chunk_change(chunk, PT_FAST, PT_LIVE);
	arena->used += size;
	arena->step = PTPOOL_STEP_FASTBIN;
	return chunk;
}

static __always_inline struct pt_chunk *take_small(struct pt_arena *arena, u32 size)
{
	unsigned int index = size / PT_ALIGN;

	if (!arena->count[index])
		return NULL;
	return take(arena, pt_list_oldest(arena, index), PT_BINNED, size, PTPOOL_STEP_SMALL_BIN);
}

static bool is_last_remainder_for(const struct pt_arena *arena, const struct pt_chunk *chunk,
				  u32 have, u32 size)
{
	return pt_is_small(size) && chunk == arena->last_remainder &&
	       arena->count[PT_UNSORTED_BIN] == 1 && have > size + PT_MIN_CHUNK;
}

static struct pt_chunk *sort_unsorted(struct pt_arena *arena, u32 size, enum pt_effort effort)
{
	for (unsigned int sorted = 0; arena->count[PT_UNSORTED_BIN];) {
		struct pt_chunk *chunk = pt_list_oldest(arena, PT_UNSORTED_BIN);
		u32 have = pt_chunk_size(chunk);

		if (is_last_remainder_for(arena, chunk, have, size)) {
			chunk = take(arena, chunk, PT_UNSORTED, size, PTPOOL_STEP_LAST_REMAINDER);
			return remember_rest(arena, chunk, have, size);
		}
		if (have == size)
			return take(arena, chunk, PT_UNSORTED, size, PTPOOL_STEP_UNSORTED);
		if (!pt_sort_oldest(arena) || !arena->count[PT_UNSORTED_BIN] ||
		    ++sorted == SORT_LIMIT)
			break;
		if (sorted % PT_BATCH == 0)
			pt_arena_relax(arena, effort == PT_THOROUGH);
	}
	return NULL;
}

/* Return: a neighbour in the ring of equal sizes (@first itself if it is alone), or NULL. */
static struct pt_chunk *equal_of(struct pt_arena *arena, struct pt_chunk *first,
				 const struct list_head *link)
{
	if (link != &first->link && !pt_links_sound(arena, first, &first->link))
		return NULL;
	return pt_link_chunk(link);
}

static struct pt_chunk *take_best_fit(struct pt_arena *arena, u32 size, unsigned int index)
{
	struct pt_chunk *chunk;

	if (pt_is_small(size) || !arena->count[index])
		return NULL;
	chunk = pt_large_at_least(arena, index, size);
	/* The second of a size goes first, which leaves the trie alone. */
	if (chunk)
		chunk = equal_of(arena, chunk, chunk->link.next);
	return chunk ? take(arena, chunk, PT_BINNED, size, PTPOOL_STEP_LARGE_BIN) : NULL;
}

static struct pt_chunk *take_from_binmap(struct pt_arena *arena, u32 size, unsigned int index)
{
	struct pt_chunk *chunk;
	u32 have;

	index = pt_binmap_next(arena, index + 1);
	if (index == PT_NR_BINS)
		return NULL;
	if (index < PT_FIRST_LARGE_BIN) {
		chunk = pt_list_oldest(arena, index);
	} else {
		chunk = pt_large_smallest(arena, index);
		if (chunk)
			chunk = equal_of(arena, chunk, chunk->link.prev);
		if (unlikely(!chunk))
			return NULL;
	}
	have = pt_chunk_size(chunk);
	chunk = take(arena, chunk, PT_BINNED, size, PTPOOL_STEP_BINMAP);
	return remember_rest(arena, chunk, have, size);
}

static struct pt_chunk *take_top(struct pt_arena *arena, u32 size)
{
	u32 top_size = pt_top_size(arena);

	if (!pt_top_can_give(top_size, size))
		return NULL;
	arena->step = PTPOOL_STEP_TOP;
	return pt_cut_top(arena, top_size, size);
}

static bool consolidate_if_any(struct pt_arena *arena, enum pt_effort effort)
{
	if (!arena->have_fast || effort == PT_QUICK)
		return false;
	pt_consolidate(arena, effort == PT_THOROUGH);
	return true;
}

/* Return: whether anything has changed, or is still unsorted, that could serve a request. */
static bool worth_another_pass(struct pt_arena *arena, enum pt_effort effort)
{
	return pt_arena_mend(arena) || consolidate_if_any(arena, effort) ||
	       arena->count[PT_UNSORTED_BIN];
}

static __always_inline struct pt_chunk *take_exact(struct pt_arena *arena, u32 size)
{
	return take_fast(arena, size) ?: pt_is_small(size) ? take_small(arena, size) : NULL;
}

/* Return: a chunk of at least @size, or NULL if the arena needs another heap. */
struct pt_chunk *pt_alloc(struct pt_arena *arena, u32 size, enum pt_effort effort)
{
	unsigned int index = pt_bin_index(size);
	struct pt_chunk *chunk;

	if (!pt_is_small(size))
		consolidate_if_any(arena, effort);
	do {
		chunk = take_exact(arena, size);
		if (!chunk)
			chunk = sort_unsorted(arena, size, effort);
		if (!chunk)
			chunk = take_best_fit(arena, size, index);
		if (!chunk)
			chunk = take_from_binmap(arena, size, index);
		if (!chunk)
			chunk = take_top(arena, size);
	} while (!chunk && worth_another_pass(arena, effort));

	pt_arena_mend(arena);
	return chunk;
}

static struct pt_chunk *take_run(struct pt_arena *arena, u32 size, unsigned int *count)
{
	struct pt_chunk *chunk = take_exact(arena, size);
	u32 have;

	if (chunk) {
		*count = 1;
		return chunk;
	}

	/* A run ends short of its source, so that no chunk of it has an odd size. */
	if (arena->step == PTPOOL_STEP_TOP) {
		have = pt_top_size(arena);
		if (!pt_top_can_give(have, size))
			return NULL;
		*count = min(*count, (have - PT_MIN_CHUNK) / size);
		return pt_cut_top(arena, have, *count * size);
	}

	if (!arena->count[PT_UNSORTED_BIN])
		return NULL;
	chunk = pt_list_oldest(arena, PT_UNSORTED_BIN);
	have = pt_chunk_size(chunk);
	if (!is_last_remainder_for(arena, chunk, have, size))
		return NULL;
	*count = min(*count, (have - PT_MIN_CHUNK) / size);
	chunk = take(arena, chunk, PT_UNSORTED, *count * size, PTPOOL_STEP_LAST_REMAINDER);
	if (chunk)
		arena->last_remainder = pt_chunk_at(chunk, *count * size);
	return chunk;
}

/*
 * Right after pt_alloc(@size), take what further calls would get without a search.
 * Return: the first of @count adjacent live chunks of just @size, or NULL. @count
 * is lowered to the number that there are.
 */
struct pt_chunk *pt_alloc_run(struct pt_arena *arena, u32 size, unsigned int *count)
{
	struct pt_chunk *run = take_run(arena, size, count);

	if (run && *count > 1)
		for (unsigned int i = 0; i < *count; i++)
			pt_chunk_init(arena->tag_key, pt_chunk_at(run, i * size), size, PT_LIVE);
	pt_arena_mend(arena);
	return run;
}
