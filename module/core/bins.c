// SPDX-License-Identifier: GPL-2.0
#include "bins.h"

void pt_bin_heads_init(struct pt_bin_heads *heads)
{
	memset(heads->subbins, 0, sizeof(heads->subbins));
	memset(heads->count, 0, sizeof(heads->count));
	for (unsigned int i = 0; i < PT_FIRST_LARGE_BIN; i++)
		INIT_LIST_HEAD(&heads->small[i]);
	for (unsigned int i = 0; i < PT_NR_EMPTY_LISTS; i++)
		INIT_LIST_HEAD(&heads->empty[i]);
}

void pt_clear_bins(struct pt_arena *arena)
{
	if (arena->heads)
		pt_bin_heads_init(arena->heads);
	INIT_LIST_HEAD(&arena->unsorted);
	arena->unsorted_chunks = 0;
	memset(arena->binmap, 0, sizeof(arena->binmap));
	memset(arena->fastbins, 0, sizeof(arena->fastbins));
	memset(arena->fast_count, 0, sizeof(arena->fast_count));
	arena->fast_chunks = 0;
	arena->isolated = 0;
	INIT_LIST_HEAD(&arena->isolated_heaps);
}

/* All of @heap is free, and on no list. A list's oldest heaps are at its tail. */
void pt_add_empty(struct pt_arena *arena, struct pt_heap *heap)
{
	struct list_head *list = &arena->heads->empty[pt_empty_list(pt_heap_bytes(heap))];

	pt_heap_set_state(arena, heap, PT_HEAP_EMPTY);
	pt_isolated_add(arena, heap, heap->base, heap->capacity);
	if (heap->emptied_at == arena->epoch)
		list_move(&heap->idle_link, list);
	else
		list_move_tail(&heap->idle_link, list);
}

/* A merge has left one chunk of all of @heap, which is either top or on no list. */
void pt_heap_emptied(struct pt_arena *arena, struct pt_heap *heap)
{
	heap->emptied_at = arena->epoch;
	if (heap->base == arena->top) {
		if (pt_heap_bytes(heap) <= arena->config.largest_empty_top)
			return;
		arena->top = NULL;
	}
	pt_add_empty(arena, heap);
	arena->step = PTPOOL_STEP_ISOLATED;
}

/* Move the oldest unsorted chunk, which must exist, to its small or large bin. */
bool pt_sort_oldest(struct pt_arena *arena)
{
	struct pt_chunk *chunk = pt_list_oldest(&arena->unsorted);
	u32 size = pt_chunk_size(chunk);

	if (unlikely(!pt_chunk_is(arena->tag_key, chunk, size, PT_UNSORTED))) {
		pt_note_damage(arena, PT_FAULT_HEADER, chunk);
		return false;
	}
	if (!pt_unsorted_remove(arena, chunk))
		return false;

	pt_chunk_change(chunk, PT_UNSORTED, PT_BINNED);
	pt_bin_insert(arena, chunk, size);
	return true;
}

/* Poison the links of a chunk that has left the bin for @size. */
void pt_poison_links(struct pt_chunk *chunk, u32 size)
{
	size_t end = pt_is_small(size) ? offsetof(struct pt_chunk, slot) : sizeof(*chunk);

	memset(pt_chunk_block(chunk), POISON_FREE, end - PT_BLOCK_OFFSET);
}

/* The smallest size of a small or large bin, by bisection of pt_bin_index(). */
u32 pt_bin_min_size(unsigned int index)
{
	u32 below = 0;

	for (u32 bit = 1U << 31; bit >= PT_ALIGN; bit >>= 1)
		if (pt_bin_index(below | bit) < index)
			below |= bit;
	return below + PT_ALIGN;
}
