// SPDX-License-Identifier: GPL-2.0
/* Freeing and consolidation. */
#include "merge.h"
#include "repair.h"

/*
 * A merged chunk of this size suggests that the fastbins are what fragments the heap.
 * That cannot be so where they are capped, and there a free stays a single merge.
 */
#define CONSOLIDATE_SIZE 65536U

/* Merge every fast chunk: from the smallest fastbin up, each newest first. */
void pt_consolidate(struct pt_arena *arena, bool may_sleep)
{
	enum ptpool_step step = arena->step;
	u32 effects = arena->effects;
	/* Chunks that others free while the lock is dropped must not keep us here. */
	u32 left = arena->fast_chunks;

	if (left)
		effects |= PTPOOL_DID_CONSOLIDATE;
	for (u32 size = PT_MIN_CHUNK; left && size <= arena->config.max_fast;) {
		struct pt_chunk *chunk = pt_fast_pop(arena, size);

		if (!chunk) {
			size += PT_ALIGN;
			continue;
		}
		pt_merge(arena, pt_heap_at(chunk), chunk, size, PT_FAST);
		if (--left && left % PT_BATCH == 0)
			pt_arena_relax(arena, may_sleep);
	}
	arena->step = step;
	arena->effects = effects;
	pt_repair_if_damaged(arena);
}

void pt_free(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk)
{
	u32 size = pt_chunk_size(chunk);

	if (unlikely(!pt_heap_holds(heap, chunk, size))) {
		pt_note_damage(arena, PT_FAULT_HEADER, chunk);
		pt_repair_begin(arena);
		return;
	}

	pt_sub_used(arena, heap, size);
	if (pt_awaits_repair(arena, heap, chunk)) {
		pt_repair_defer_free(arena, heap, chunk, size);
		return;
	}
	if (size <= arena->config.max_fast && arena->fast_chunks < arena->fast_cap &&
	    heap->state == PT_HEAP_ACTIVE) {
		pt_fast_push(arena, chunk, size);
		arena->step = PTPOOL_STEP_FASTBIN;
		return;
	}
	size = pt_merge(arena, heap, chunk, size, PT_CACHED);
	if (unlikely(arena->config.classic) && size >= CONSOLIDATE_SIZE && arena->fast_chunks)
		pt_consolidate(arena, false);
	pt_repair_if_damaged(arena);
}
