// SPDX-License-Identifier: GPL-2.0
/* Finding an empty heap, and putting it to use. */
#include "cut.h"
#include "empty.h"
#include "repair.h"

/* Return: the newest empty heap of @least to @most bytes, from the smallest list up; or NULL. */
struct pt_heap *pt_empty_to_use(struct pt_arena *arena, size_t least, size_t most)
{
	if (!arena->heap_bytes[PT_HEAP_EMPTY])
		return NULL;
	for (size_t i = pt_empty_list(least); i <= pt_empty_list(most); i++) {
		unsigned int tries = PT_EMPTY_TRIES;
		struct pt_heap *heap;

		list_for_each_entry(heap, &arena->heads->empty[i], idle_link) {
			if (pt_heap_bytes(heap) >= least && pt_heap_bytes(heap) <= most)
				return heap;
			if (!--tries)
				break;
		}
	}
	return NULL;
}

/* Return: the oldest empty heap that @may_release accepts, from the largest list down; or NULL. */
struct pt_heap *pt_empty_to_release(struct pt_arena *arena, pt_heap_filter *may_release, void *data)
{
	for (size_t i = arena->heap_bytes[PT_HEAP_EMPTY] ? PT_NR_EMPTY_LISTS : 0; i--;) {
		unsigned int tries = PT_EMPTY_TRIES;
		struct pt_heap *heap;

		list_for_each_entry_reverse(heap, &arena->heads->empty[i], idle_link) {
			if (may_release(heap, data))
				return heap;
			if (!--tries)
				break;
		}
	}
	if (pt_top_is_empty_heap(arena) && may_release(arena->top_heap, data))
		return arena->top_heap;
	return NULL;
}

/* The largest chunk that a heap from pt_empty_to_use() could give, other than @except. */
u32 pt_empty_largest_free(struct pt_arena *arena, const struct pt_heap *except)
{
	u32 largest = 0;

	for (size_t i = arena->heap_bytes[PT_HEAP_EMPTY] ? PT_NR_EMPTY_LISTS : 0;
	     i-- && !largest;) {
		unsigned int tries = PT_EMPTY_TRIES;
		const struct pt_heap *heap;

		list_for_each_entry(heap, &arena->heads->empty[i], idle_link) {
			if (heap != except)
				largest = max(largest, heap->capacity - PT_MIN_CHUNK);
			if (!--tries)
				break;
		}
	}
	return largest;
}

/* Take the one chunk of an empty heap. Return: false if it is damaged. */
static bool claim_heap(struct pt_arena *arena, struct pt_heap *heap, enum pt_heap_state state)
{
	u32 size;

	if (!pt_claim_free(arena, heap->base, PT_ISOLATED, heap->capacity, &size))
		return false;
	list_del_init(&heap->idle_link);
	pt_mark_prev_in_use(pt_heap_fence(heap));
	pt_heap_set_state(arena, heap, state);
	return true;
}

/* Make the empty @heap the new top, and free the old one. Damage in either leaves all as it was. */
void pt_use_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	u32 old_size = pt_top_size(arena);

	if (!pt_arena_damaged(arena) && claim_heap(arena, heap, PT_HEAP_ACTIVE)) {
		if (pt_top_is_empty_heap(arena))
			pt_add_empty(arena, arena->top_heap);
		else if (old_size)
			pt_unsorted_add(arena, arena->top, old_size);
		arena->top_heap = heap;
		pt_set_top(arena, heap->base, heap->capacity);
	}
	pt_repair_if_damaged(arena);
}

/*
 * Give the empty @heap to one block, in a chunk of @size or of all that there is. No small block
 * can then lodge in the rest and keep it mapped. Return: the live chunk, or NULL for damage.
 */
struct pt_chunk *pt_use_heap_for_block(struct pt_arena *arena, struct pt_heap *heap, u32 size,
				       u32 align)
{
	u32 lead = align > PT_ALIGN ? pt_aligned_lead(heap->base, align) : 0;
	struct pt_chunk *chunk = pt_chunk_at(heap->base, lead);
	u32 have = heap->capacity - lead;

	if (!claim_heap(arena, heap, PT_HEAP_SINGLE)) {
		pt_repair_if_damaged(arena);
		return NULL;
	}
	if (size > have - PT_MIN_CHUNK)
		size = have;
	pt_chunk_init(arena->tag_key, chunk, size, PT_LIVE);
	pt_add_used(arena, heap, size);
	if (lead)
		pt_isolated_add(arena, heap, heap->base, lead);
	if (size < have)
		pt_isolated_add(arena, heap, pt_chunk_at(chunk, size), have - size);
	arena->step = PTPOOL_STEP_OWN_HEAP;
	return chunk;
}
