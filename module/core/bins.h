/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting free chunks into bins and taking them out. The lists are list_heads,
 * but list_add() and list_del() would follow a damaged link, or BUG() on one.
 */
#ifndef PTPOOL_CORE_BINS_H
#define PTPOOL_CORE_BINS_H

#include "arena.h"
#include "stack.h"

static inline bool pt_is_small(u32 size)
{
	return size < PT_MIN_LARGE;
}

static inline unsigned int pt_large_index(u32 size)
{
	if (size >> 6 <= 48)
		return 48 + (size >> 6);
	if (size >> 9 <= 20)
		return 91 + (size >> 9);
	if (size >> 12 <= 10)
		return 110 + (size >> 12);
	if (size >> 15 <= 4)
		return 119 + (size >> 15);
	return min(124 + (size >> 18), PT_LAST_BIN);
}

static inline unsigned int pt_bin_index(u32 size)
{
	return pt_is_small(size) ? size / PT_ALIGN : pt_large_index(size);
}

/* Return: the first bin from @index up that holds a chunk, or PT_NR_BINS. */
static inline unsigned int pt_binmap_next(const struct pt_arena *arena, unsigned int index)
{
	u64 bits = arena->binmap[index / 64] >> (index % 64);

	if (bits)
		return index + __ffs64(bits);
	if (index < 64 && arena->binmap[1])
		return 64 + __ffs64(arena->binmap[1]);
	return PT_NR_BINS;
}

static inline void pt_bin_gained(struct pt_arena *arena, unsigned int index)
{
	arena->count[index]++;
	arena->binmap[index / 64] |= 1ULL << (index % 64);
}

static inline void pt_bin_lost(struct pt_arena *arena, unsigned int index)
{
	u64 emptied = !--arena->count[index];

	arena->binmap[index / 64] ^= emptied << (index % 64);
}

static inline struct pt_chunk *pt_link_chunk(const struct list_head *link)
{
	return pt_block_chunk(link);
}

/* The oldest chunk of the unsorted bin or of a small bin, which must have one. */
static inline struct pt_chunk *pt_list_oldest(const struct pt_arena *arena, unsigned int index)
{
	return pt_link_chunk(arena->lists[index].next);
}

void pt_blame_link(struct pt_arena *arena, struct pt_chunk *chunk, struct pt_chunk *target);

/* Whether @link, read from @chunk, is @home or lies in the arena. */
static __always_inline bool pt_link_readable(struct pt_arena *arena, struct pt_chunk *chunk,
					     const struct list_head *link,
					     const struct list_head *home)
{
	if (link == home || likely(pt_arena_heap(arena, pt_link_chunk(link))))
		return true;
	pt_blame(arena, PT_FAULT_LINK, chunk);
	return false;
}

/* Whether both neighbours of @chunk link back to it. @home is the list's head. */
static __always_inline bool pt_links_sound(struct pt_arena *arena, struct pt_chunk *chunk,
					   const struct list_head *home)
{
	const struct list_head *next = chunk->link.next, *prev = chunk->link.prev;

	if (!pt_link_readable(arena, chunk, next, home) ||
	    !pt_link_readable(arena, chunk, prev, home))
		return false;
	if (likely(next->prev == &chunk->link && prev->next == &chunk->link))
		return true;
	pt_blame_link(arena, chunk, pt_link_chunk(next->prev != &chunk->link ? next : prev));
	return false;
}

static inline void pt_list_insert(struct pt_chunk *chunk, struct list_head *prev,
				  struct list_head *next)
{
	chunk->link.next = next;
	chunk->link.prev = prev;
	prev->next = &chunk->link;
	next->prev = &chunk->link;
}

static __always_inline bool pt_list_remove(struct pt_arena *arena, struct pt_chunk *chunk,
					   const struct list_head *home)
{
	struct list_head *next = chunk->link.next, *prev = chunk->link.prev;

	if (!pt_links_sound(arena, chunk, home))
		return false;
	next->prev = prev;
	prev->next = next;
	return true;
}

static inline void pt_list_append(struct pt_arena *arena, unsigned int index,
				  struct pt_chunk *chunk)
{
	struct list_head *home = &arena->lists[index];

	pt_list_insert(chunk, home->prev, home);
}

/* large.c */
void pt_large_insert(struct pt_arena *arena, struct pt_chunk *chunk, u32 size);
bool pt_large_remove(struct pt_arena *arena, struct pt_chunk *chunk, u32 size);
struct pt_chunk *pt_large_at_least(struct pt_arena *arena, unsigned int index, u32 size);
struct pt_chunk *pt_large_at_most(struct pt_arena *arena, unsigned int index, u32 size);
struct pt_chunk *pt_large_smallest(struct pt_arena *arena, unsigned int index);
struct pt_chunk *pt_large_largest(struct pt_arena *arena, unsigned int index);
bool pt_large_sound(struct pt_arena *arena, struct pt_chunk *chunk, u32 size);

/* Whether @chunk is the first of its size in a large bin. */
static inline bool pt_large_is_first(const struct pt_chunk *chunk)
{
	return chunk->slot != (struct pt_chunk **)&chunk->slot;
}

/* bins.c */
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
	pt_blame(arena, PT_FAULT_HEADER, chunk);
	return false;
}

/* Take a chunk whose header is verified out of the bin that @state names. */
static __always_inline bool pt_unlink(struct pt_arena *arena, struct pt_chunk *chunk, u32 size,
				      enum pt_state state)
{
	if (state == PT_UNSORTED) {
		if (!pt_list_remove(arena, chunk, &arena->lists[PT_UNSORTED_BIN]))
			return false;
		arena->count[PT_UNSORTED_BIN]--;
	} else if (pt_is_small(size)) {
		if (!pt_list_remove(arena, chunk, &arena->lists[size / PT_ALIGN]))
			return false;
		pt_bin_lost(arena, size / PT_ALIGN);
	} else if (!pt_large_remove(arena, chunk, size)) {
		return false;
	}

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
	if (arena->count[PT_UNSORTED_BIN] >= arena->unsorted_cap)
		pt_sort_oldest(arena);
	pt_chunk_init(arena->tag_key, chunk, size, PT_UNSORTED);
	pt_mark_prev_free(pt_chunk_at(chunk, size), size);
	pt_list_append(arena, PT_UNSORTED_BIN, chunk);
	arena->count[PT_UNSORTED_BIN]++;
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
	pt_blame(arena, PT_FAULT_HEADER, top);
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
	pt_stack_push(arena->space, &arena->fastbins[size / PT_ALIGN], chunk, chunk->tag);
	arena->fast_count[size / PT_ALIGN]++;
	arena->fast_chunks++;
	arena->have_fast = true;
}

/* Return: the newest chunk of a fastbin, still PT_FAST, or NULL. */
static __always_inline struct pt_chunk *pt_fast_pop(struct pt_arena *arena, u32 size)
{
	struct pt_chunk **bin = &arena->fastbins[size / PT_ALIGN];
	struct pt_chunk *chunk = *bin, *next;

	if (!chunk)
		return NULL;
	if (unlikely(!pt_stack_pop(arena->space, bin, size))) {
		pt_blame(arena, pt_stack_inspect(arena->space, chunk, size, PT_FAST, &next), chunk);
		return NULL;
	}
	arena->fast_count[size / PT_ALIGN]--;
	arena->fast_chunks--;
	return chunk;
}

#endif
