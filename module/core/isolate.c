// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Draining heaps
 *
 * Best fit scatters small blocks over every heap that has a hole, and so keeps all
 * of them mapped. A heap drains if it stops serving: its free chunks are isolated
 * on a list of its own, where they still merge. They return to the bins as soon
 * as an allocation finds nothing else, so isolation never makes an arena grow.
 */
#include "cut.h"
#include "isolate.h"
#include "repair.h"

/* The chunks that move in one hold of the lock, and those that an atomic caller moves. */
#define BATCH 16U
#define BOUNDED_BATCH 3U
#define BOUNDED_REPAIR 48U

/* Make an active heap drain. Then call pt_isolate_batch() with @cursor until it returns false. */
void pt_isolate_begin(struct pt_arena *arena, struct pt_heap *heap, struct pt_cursor *cursor)
{
	u32 top_size = heap == arena->top_heap ? pt_top_size(arena) : 0;

	*cursor = (struct pt_cursor){ .heap_base = heap->base, .heap = heap->id };
	if (pt_repair_if_damaged(arena) || pt_is_repairing(arena))
		return;
	WRITE_ONCE(heap->state, PT_HEAP_DRAINING);
	list_move(&heap->draining_link, &arena->draining);
	if (top_size) {
		pt_isolated_add(arena, heap, arena->top, top_size);
		arena->top = NULL;
	}
}

/* The lock may be dropped between calls. Return: whether there is more to do. */
bool pt_isolate_batch(struct pt_arena *arena, struct pt_cursor *cursor)
{
	u64 id = cursor->heap;

	for (unsigned int i = 0; i < BATCH && !pt_arena_damaged(arena); i++) {
		const struct pt_heap *heap = pt_walk_heap(arena, cursor);
		struct pt_visit visit;
		u32 size;

		if (!heap || heap->id != id || heap->state != PT_HEAP_DRAINING ||
		    pt_is_repairing(arena))
			return false;
		if (pt_walk_next(arena, cursor, &visit) != PT_WALK_CHUNK)
			return cursor->heap == id;
		if ((visit.state == PT_UNSORTED || visit.state == PT_BINNED) &&
		    pt_claim_free(arena, visit.chunk, visit.state, 0, &size))
			pt_isolated_add(arena, visit.heap, visit.chunk, size);
	}
	return !pt_repair_if_damaged(arena);
}

/* Return up to @count isolated chunks to the bins. Their heap stops draining. */
static void put_back(struct pt_arena *arena, unsigned int count)
{
	while (count-- && !list_empty(&arena->draining) && !pt_arena_damaged(arena)) {
		struct pt_heap *heap = list_first_entry(&arena->draining, struct pt_heap,
							draining_link);
		struct pt_chunk *chunk = pt_link_chunk(heap->isolated.next);
		u32 size;

		WRITE_ONCE(heap->state, PT_HEAP_ACTIVE);
		if (list_empty(&heap->isolated)) {
			list_del_init(&heap->draining_link);
			break;
		}
		if (pt_claim_free(arena, chunk, PT_ISOLATED, 0, &size))
			pt_file(arena, chunk, size, U32_MAX);
	}
	pt_repair_if_damaged(arena);
}

/*
 * Bring some free chunks into the bins that a repair or isolation keeps out of them.
 * A caller that cannot sleep gets one small piece, which @recovered records.
 * Return: whether an allocation that has failed should try again.
 */
bool pt_recover(struct pt_arena *arena, enum pt_effort effort, bool *recovered)
{
	bool may_sleep = pt_effort_may_sleep(effort);

	if (!pt_is_repairing(arena) && list_empty(&arena->draining))
		return false;
	if (effort == PT_QUICK || (*recovered && !may_sleep))
		return false;
	if (*recovered)
		pt_arena_relax(arena, true);
	*recovered = true;

	if (pt_is_repairing(arena))
		pt_repair_continue(arena, may_sleep ? PT_REPAIR_PIECE : BOUNDED_REPAIR);
	else
		put_back(arena, may_sleep ? BATCH : BOUNDED_BATCH);
	return true;
}
