/* SPDX-License-Identifier: GPL-2.0 */
/* Merging a free chunk with its neighbours. A damaged one is left unmerged. */
#ifndef PTPOOL_CORE_MERGE_H
#define PTPOOL_CORE_MERGE_H

#include "bins.h"

/* Unlink the free chunk that ends at @chunk. Return: its size, or 0. */
static __always_inline u32 pt_unlink_prev(struct pt_arena *arena, struct pt_heap *heap,
					  struct pt_chunk *chunk)
{
	u64 size = chunk->prev_size;
	struct pt_chunk *prev;
	enum pt_state state;

	if (unlikely(size > pt_heap_offset(heap, chunk) || !IS_ALIGNED(size, PT_ALIGN))) {
		pt_note_damage(arena, PT_FAULT_HEADER, chunk);
		return 0;
	}
	prev = (struct pt_chunk *)((char *)chunk - size);
	state = pt_chunk_state(arena->tag_key, prev, size);
	if (unlikely(!pt_state_in_bin(state) || pt_chunk_size(prev) != size)) {
		pt_note_damage(arena, PT_FAULT_HEADER, size ? prev : chunk);
		return 0;
	}
	return pt_unlink(arena, heap, prev, size, state) ? size : 0;
}

/* Merge a chunk with its free neighbours or top. Return: the merged size. */
static __always_inline u32 pt_merge(struct pt_arena *arena, struct pt_heap *heap,
				    struct pt_chunk *chunk, u32 size, enum pt_state state)
{
	struct pt_chunk *next = pt_chunk_at(chunk, size);
	u32 freed = size;
	u32 prev_size = pt_prev_in_use(chunk) ? 0 : pt_unlink_prev(arena, heap, chunk);
	u32 next_size = pt_chunk_size(next);
	enum pt_state next_state = pt_chunk_state(arena->tag_key, next, next_size);

	if (prev_size) {
		pt_retire_header(arena, chunk, state);
		chunk = (struct pt_chunk *)((char *)chunk - prev_size);
		size += prev_size;
		arena->effects |= PTPOOL_DID_MERGE_PREV;
	}

	if (next_state == PT_TOP) {
		pt_retire_header(arena, next, PT_TOP);
		size += next_size;
		pt_set_top(arena, chunk, size);
		arena->step = PTPOOL_STEP_TOP;
	} else {
		if (unlikely(!pt_state_is_chunk(next_state))) {
			pt_note_damage(arena, PT_FAULT_HEADER, next);
		} else if (pt_state_in_bin(next_state) &&
			   pt_footer_sound(arena, heap, next, next_size) &&
			   pt_unlink(arena, heap, next, next_size, next_state)) {
			pt_retire_header(arena, next, next_state);
			size += next_size;
			arena->effects |= PTPOOL_DID_MERGE_NEXT;
		}
	}

	if (unlikely(size == heap->capacity)) {
		pt_heap_emptied(arena, heap);
	} else if (next_state == PT_TOP) {
		return size;
	} else if (unlikely(heap->state != PT_HEAP_ACTIVE)) {
		pt_isolated_add(arena, heap, chunk, size);
		arena->step = PTPOOL_STEP_ISOLATED;
	} else {
		arena->step = pt_file(arena, chunk, size, freed);
	}
	return size;
}

#endif
