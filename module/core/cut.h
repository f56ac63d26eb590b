/* SPDX-License-Identifier: GPL-2.0 */
/* Cutting a live chunk from the low end of a free one. */
#ifndef PTPOOL_CORE_CUT_H
#define PTPOOL_CORE_CUT_H

#include "bins.h"

/*
 * Verify a chunk that a bin offers for @size, and unlink it.
 * Return: its heap, with its size in @have; or NULL.
 */
static __always_inline struct pt_heap *pt_claim_free(struct pt_arena *arena, struct pt_chunk *chunk,
						     enum pt_state state, u32 size, u32 *have)
{
	struct pt_heap *heap = pt_heap_at(chunk);

	*have = pt_chunk_size(chunk);
	if (unlikely(!heap || *have < size || !pt_chunk_is(arena->tag_key, chunk, *have, state))) {
		pt_note_damage(arena, PT_FAULT_HEADER, chunk);
		return NULL;
	}
	if (!pt_footer_sound(arena, heap, chunk, *have) ||
	    !pt_unlink(arena, heap, chunk, *have, state))
		return NULL;
	return heap;
}

/* Make @size of the @have unlinked bytes at @chunk live. A usable rest stays free. */
static __always_inline struct pt_chunk *pt_cut(struct pt_arena *arena, struct pt_heap *heap,
					       struct pt_chunk *chunk, u32 have, u32 size,
					       u32 request)
{
	if (have - size >= PT_MIN_CHUNK) {
		pt_file(arena, pt_chunk_at(chunk, size), have - size, request);
		arena->effects |= PTPOOL_DID_SPLIT;
	} else {
		pt_mark_prev_in_use(pt_chunk_at(chunk, have));
		arena->effects |= PTPOOL_DID_EXHAUST;
		size = have;
	}
	pt_chunk_init(arena->tag_key, chunk, size, PT_LIVE);
	pt_add_used(arena, heap, size);
	return chunk;
}

/* Top never shrinks below a chunk, so that it always has a header. */
static inline bool pt_top_can_give(u32 top_size, u32 size)
{
	return top_size >= size + PT_MIN_CHUNK;
}

static inline struct pt_chunk *pt_cut_top(struct pt_arena *arena, u32 top_size, u32 size)
{
	struct pt_chunk *chunk = arena->top;

	pt_set_top(arena, pt_chunk_at(chunk, size), top_size - size);
	pt_chunk_init(arena->tag_key, chunk, size, PT_LIVE);
	pt_add_used(arena, arena->top_heap, size);
	arena->effects |= PTPOOL_DID_SPLIT;
	return chunk;
}

#endif
