/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_REPAIR_H
#define PTPOOL_CORE_REPAIR_H

#include "arena.h"

void pt_repair_begin(struct pt_arena *arena);
void pt_repair_continue(struct pt_arena *arena, unsigned int work);
void pt_repair_defer_free(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk,
			  u32 size);
void pt_set_aside(struct pt_arena *arena, struct pt_heap *heap, struct pt_damage damage);

/* Every call ends with this. Return: whether it had met damage. */
static inline bool pt_repair_if_damaged(struct pt_arena *arena)
{
	if (!pt_arena_damaged(arena))
		return false;
	pt_repair_begin(arena);
	return true;
}

/* The caller of the core sees to it that pt_repair_continue() is called until this is false. */
static inline bool pt_is_repairing(const struct pt_arena *arena)
{
	return unlikely(arena->repair.heaps_left);
}

static inline bool pt_heap_awaits_repair(const struct pt_arena *arena, const struct pt_heap *heap)
{
	return pt_is_repairing(arena) && heap->repairs != arena->repair.count;
}

/* Whether @chunk lies where the sweep has yet to pass, so that its neighbours are in no bin. */
static inline bool pt_awaits_repair(const struct pt_arena *arena, const struct pt_heap *heap,
				    const struct pt_chunk *chunk)
{
	const struct pt_repair *repair = &arena->repair;

	return pt_heap_awaits_repair(arena, heap) &&
	       (heap != repair->heap || (pt_heap_offset(heap, chunk) >= repair->offset &&
					 pt_heap_offset(heap, chunk) < repair->end));
}

#endif
