// SPDX-License-Identifier: GPL-2.0
/* Freeing, merging and consolidation. A damaged neighbour is left unmerged. */
#include "bins.h"

/*
 * A merged chunk of this size suggests that the fastbins are what fragments the heap.
 * That cannot be so where they are capped, and there a free stays a single merge.
 */
#define CONSOLIDATE_SIZE 65536U

/* Unlink the free chunk that ends at @chunk. Return: its size, or 0. */
static __always_inline u32 unlink_prev(struct pt_arena *arena, const struct pt_heap *heap,
				       struct pt_chunk *chunk)
{
	u64 size = chunk->prev_size;
	struct pt_chunk *prev;
	enum pt_state state;

	if (unlikely(size > pt_heap_offset(heap, chunk) || !IS_ALIGNED(size, PT_ALIGN))) {
		pt_blame(arena, PT_FAULT_HEADER, chunk);
		return 0;
	}
	prev = (struct pt_chunk *)((char *)chunk - size);
	state = pt_chunk_state(arena->tag_key, prev, size);
	if (unlikely(!pt_state_in_bin(state) || pt_chunk_size(prev) != size)) {
		pt_blame(arena, PT_FAULT_HEADER, size ? prev : chunk);
		return 0;
	}
	return pt_unlink(arena, prev, size, state) ? size : 0;
}

/* Merge a chunk with its free neighbours or top. Return: the merged size. */
static __always_inline u32 merge(struct pt_arena *arena, struct pt_heap *heap,
				 struct pt_chunk *chunk, u32 size, enum pt_state state)
{
	struct pt_chunk *next = pt_chunk_at(chunk, size);
	u32 freed = size;
	u32 prev_size = pt_prev_in_use(chunk) ? 0 : unlink_prev(arena, heap, chunk);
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
			pt_blame(arena, PT_FAULT_HEADER, next);
		} else if (pt_state_in_bin(next_state) &&
			   pt_footer_sound(arena, heap, next, next_size) &&
			   pt_unlink(arena, next, next_size, next_state)) {
			pt_retire_header(arena, next, next_state);
			size += next_size;
			arena->effects |= PTPOOL_DID_MERGE_NEXT;
		}
		arena->step = pt_file(arena, chunk, size, freed);
	}

	if (unlikely(size == heap->capacity))
		pt_arena_heap_emptied(arena, heap);
	return size;
}

/* Merge every fast chunk: from the smallest fastbin up, each newest first. */
void pt_consolidate(struct pt_arena *arena, bool may_sleep)
{
	enum ptpool_step step = arena->step;
	u32 effects = arena->effects;
	/* Chunks that others free while the lock is dropped must not keep us here. */
	u32 left = arena->fast_chunks;

	if (left)
		effects |= PTPOOL_DID_CONSOLIDATE;
	arena->have_fast = false;
	for (u32 size = PT_MIN_CHUNK; left && size <= arena->config.max_fast;) {
		struct pt_chunk *chunk = pt_fast_pop(arena, size);

		if (!chunk) {
			size += PT_ALIGN;
			continue;
		}
		merge(arena, pt_heap_find(arena->space, chunk), chunk, size, PT_FAST);
		if (--left && left % PT_BATCH == 0)
			pt_arena_relax(arena, may_sleep);
	}
	arena->step = step;
	arena->effects = effects;
	pt_arena_mend(arena);
}

void pt_free(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk)
{
	u32 size = pt_chunk_size(chunk);

	if (unlikely(!pt_heap_holds(heap, chunk, size))) {
		pt_blame(arena, PT_FAULT_HEADER, chunk);
		pt_salvage(arena);
		return;
	}

	arena->used -= size;
	if (size <= arena->config.max_fast && arena->fast_chunks < arena->fast_cap) {
		pt_fast_push(arena, chunk, size);
		arena->step = PTPOOL_STEP_FASTBIN;
		return;
	}
	size = merge(arena, heap, chunk, size, PT_CACHED);
	if (unlikely(arena->config.classic) && size >= CONSOLIDATE_SIZE && arena->have_fast)
		pt_consolidate(arena, false);
	pt_arena_mend(arena);
}
