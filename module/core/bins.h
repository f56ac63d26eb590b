/* SPDX-License-Identifier: GPL-2.0 */
/* Putting free chunks into bins and taking them out. */
#ifndef PTPOOL_CORE_BINS_H
#define PTPOOL_CORE_BINS_H

#include "large.h"
#include "stack.h"

static inline bool pt_is_small(u32 size)
{
	return size < PT_MIN_LARGE;
}

static inline unsigned int pt_bin_index(u32 size)
{
	return pt_is_small(size) ? size / PT_ALIGN : pt_large_index(size);
}

static __always_inline void pt_small_insert(struct pt_arena *arena, struct pt_chunk *chunk,
					    u32 size)
{
	pt_list_append(pt_small_bin(arena, size / PT_ALIGN), chunk);
	arena->heads->count[size / PT_ALIGN]++;
	arena->binmap[0] |= 1ULL << (size / PT_ALIGN);
}

static __always_inline bool pt_small_remove(struct pt_arena *arena, struct pt_chunk *chunk,
					    u32 size)
{
	if (!pt_list_remove(arena, chunk, pt_small_bin(arena, size / PT_ALIGN)))
		return false;
	arena->binmap[0] ^= (u64) !--arena->heads->count[size / PT_ALIGN] << (size / PT_ALIGN);
	return true;
}

static __always_inline bool pt_unsorted_remove(struct pt_arena *arena, struct pt_chunk *chunk)
{
	if (!pt_list_remove(arena, chunk, &arena->unsorted))
		return false;
	arena->unsorted_chunks--;
	return true;
}

static inline bool pt_isolated_remove(struct pt_arena *arena, struct pt_heap *heap,
				      struct pt_chunk *chunk, u32 size)
{
	if (!pt_list_unlink(arena, chunk, &heap->isolated))
		return false;
	arena->isolated -= size;
	return true;
}

/* Return: the first chunk of the smallest binned size that is at least @size, or NULL. */
static __always_inline struct pt_chunk *pt_binned_at_least(struct pt_arena *arena, u32 size)
{
	size_t own = pt_is_small(size) ? size / PT_ALIGN : PT_FIRST_LARGE_BIN + pt_subbin_of(size);
	size_t bit = pt_binmap_next(arena, own);

	if (bit < PT_FIRST_LARGE_BIN)
		return pt_list_oldest(pt_small_bin(arena, bit));
	if (bit == own) {
		struct pt_chunk *chunk = pt_subbin_at_least(arena, bit - PT_FIRST_LARGE_BIN, size);

		if (chunk)
			return chunk;
		bit = pt_binmap_next(arena, own + 1);
	}
	return bit < PT_BINMAP_BITS ? pt_subbin_smallest(arena, bit - PT_FIRST_LARGE_BIN) : NULL;
}

/* bins.c */
void pt_clear_bins(struct pt_arena *arena);
void pt_add_empty(struct pt_arena *arena, struct pt_heap *heap);
void pt_heap_emptied(struct pt_arena *arena, struct pt_heap *heap);
bool pt_sort_oldest(struct pt_arena *arena);
void pt_poison_links(struct pt_chunk *chunk, u32 size);
u32 pt_bin_min_size(unsigned int index);

/* Whether a chunk in a bin fits its heap and agrees with the chunk after it. */
static __always_inline bool pt_footer_sound(struct pt_arena *arena, const struct pt_heap *heap,
					    struct pt_chunk *chunk, u32 size)
{
	const struct pt_chunk *next = pt_chunk_at(chunk, size);

	if (likely(pt_heap_holds(heap, chunk, size) && next->prev_size == size &&
		   !pt_prev_in_use(next)))
		return true;
	pt_note_damage(arena, PT_FAULT_HEADER, chunk);
	return false;
}

/* Take a chunk whose header is verified out of the bin that @state names. */
static __always_inline bool pt_unlink(struct pt_arena *arena, struct pt_heap *heap,
				      struct pt_chunk *chunk, u32 size, enum pt_state state)
{
	bool unlinked;

	if (state == PT_BINNED)
		unlinked = pt_is_small(size) ? pt_small_remove(arena, chunk, size) :
					       pt_large_remove(arena, chunk, size);
	else if (state == PT_UNSORTED)
		unlinked = pt_unsorted_remove(arena, chunk);
	else
		unlinked = pt_isolated_remove(arena, heap, chunk, size);
	if (unlikely(!unlinked))
		return false;

	/* Stale links must not vouch for a damaged one. */
	chunk->link.next = NULL;
	chunk->link.prev = NULL;
	if (unlikely(arena->config.poison))
		pt_poison_links(chunk, state == PT_BINNED ? size : 0);
	return true;
}

/* Make @size bytes at @chunk, which follow a chunk in use, the newest unsorted chunk. */
static __always_inline void pt_unsorted_add(struct pt_arena *arena, struct pt_chunk *chunk,
					    u32 size)
{
	if (arena->unsorted_chunks >= arena->unsorted_cap)
		pt_sort_oldest(arena);
	pt_chunk_init(arena->tag_key, chunk, size, PT_UNSORTED);
	pt_mark_prev_free(pt_chunk_at(chunk, size), size);
	pt_list_append(&arena->unsorted, chunk);
	arena->unsorted_chunks++;
}

/* The same, for the list of a heap that is not active. */
static inline void pt_isolated_add(struct pt_arena *arena, struct pt_heap *heap,
				   struct pt_chunk *chunk, u32 size)
{
	pt_chunk_init(arena->tag_key, chunk, size, PT_ISOLATED);
	pt_mark_prev_free(pt_chunk_at(chunk, size), size);
	pt_list_append(&heap->isolated, chunk);
	arena->isolated += size;
}

static __always_inline void pt_bin_insert(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	if (pt_is_small(size))
		pt_small_insert(arena, chunk, size);
	else
		pt_large_insert(arena, chunk, size);
}

/*
 * File the free chunk that a call for @request bytes has left. Waiting in the unsorted
 * bin pays where the chunk is about to be cut or merged again, as in a run of small
 * calls. After a large call it does not, so only a classic arena makes that detour.
 */
static __always_inline enum ptpool_step pt_file(struct pt_arena *arena, struct pt_chunk *chunk,
						u32 size, u32 request)
{
	if (request < arena->unsorted_below) {
		pt_unsorted_add(arena, chunk, size);
		return PTPOOL_STEP_UNSORTED;
	}
	pt_chunk_init(arena->tag_key, chunk, size, PT_BINNED);
	pt_mark_prev_free(pt_chunk_at(chunk, size), size);
	pt_bin_insert(arena, chunk, size);
	return pt_is_small(size) ? PTPOOL_STEP_SMALL_BIN : PTPOOL_STEP_LARGE_BIN;
}

/* The header of @chunk has become the inside of a larger chunk. */
static inline void pt_retire_header(const struct pt_arena *arena, struct pt_chunk *chunk,
				    enum pt_state state)
{
	if (unlikely(arena->config.poison))
		memset(chunk, POISON_FREE, PT_BLOCK_OFFSET);
	else
		pt_chunk_change(chunk, state, PT_MERGED);
}

/* Return: the size of top, or 0 if there is none or it is damaged. */
static inline u32 pt_top_size(struct pt_arena *arena)
{
	struct pt_chunk *top = arena->top;
	u32 size;

	if (unlikely(!top))
		return 0;
	size = pt_chunk_size(top);
	if (likely(pt_chunk_is(arena->tag_key, top, size, PT_TOP)))
		return size;
	pt_note_damage(arena, PT_FAULT_HEADER, top);
	return 0;
}

static inline void pt_set_top(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	pt_chunk_init(arena->tag_key, chunk, size, PT_TOP);
	arena->top = chunk;
}

static inline void pt_fast_push(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	pt_chunk_change(chunk, PT_CACHED, PT_FAST);
	pt_stack_push(arena->space, &arena->fastbins[size / PT_ALIGN], chunk, size);
	arena->fast_count[size / PT_ALIGN]++;
	arena->fast_chunks++;
}

/* Return: the newest chunk of a fastbin, still PT_FAST, or NULL. */
static __always_inline struct pt_chunk *pt_fast_pop(struct pt_arena *arena, u32 size)
{
	struct pt_chunk **bin = &arena->fastbins[size / PT_ALIGN];
	struct pt_chunk *chunk = *bin, *next;

	if (!chunk)
		return NULL;
	if (unlikely(!pt_stack_pop(arena->space, bin, pt_chunk_size(chunk)))) {
		pt_note_damage(arena, pt_stack_inspect(arena->space, chunk, PT_FAST, &next), chunk);
		return NULL;
	}
	arena->fast_count[size / PT_ALIGN]--;
	arena->fast_chunks--;
	return chunk;
}

#endif
