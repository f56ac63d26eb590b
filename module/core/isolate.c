// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Isolated heaps
 *
 * Best fit scatters small blocks over every heap that has a hole, and so keeps all
 * of them mapped. A heap can fall empty if it stops serving: its free chunks move to
 * a list of its own, where they still merge. An allocation that finds nothing else
 * returns them to the bins, a batch at a time.
 */
#include "cut.h"
#include "isolate.h"
#include "repair.h"

/* Return: whether there is more to do. */
static bool isolate_batch(struct pt_arena *arena, struct pt_cursor *cursor)
{
	u64 id = cursor->heap;

	for (unsigned int i = 0; i < PT_ISOLATE_BATCH && !pt_arena_damaged(arena); i++) {
		const struct pt_heap *heap = pt_arena_heap(arena, cursor->heap_base);
		struct pt_visit visit;
		u32 size;

		if (!heap || heap->id != id || heap->state != PT_HEAP_ISOLATED ||
		    pt_is_repairing(arena))
			return false;
		if (pt_walk_next(arena, cursor, &visit) != PT_WALK_FOUND)
			return cursor->heap == id;
		if ((visit.state == PT_UNSORTED || visit.state == PT_BINNED) &&
		    pt_claim_free(arena, visit.chunk, visit.state, 0, &size))
			pt_isolated_add(arena, visit.heap, visit.chunk, size);
	}
	return !pt_repair_if_damaged(arena);
}

/* Take the free chunks of an active heap out of the bins. The heap may have gone on return. */
void pt_isolate_heap(struct pt_arena *arena, struct pt_heap *heap, bool may_sleep)
{
	struct pt_cursor cursor = { .heap_base = heap->base, .heap = heap->id };
	u32 top_size = heap == arena->top_heap ? pt_top_size(arena) : 0;

	if (pt_repair_if_damaged(arena) || pt_is_repairing(arena) || top_size == heap->capacity)
		return;
	pt_heap_set_state(arena, heap, PT_HEAP_ISOLATED);
	list_move(&heap->idle_link, &arena->isolated_heaps);
	if (top_size) {
		pt_isolated_add(arena, heap, arena->top, top_size);
		arena->top = NULL;
	}
	while (isolate_batch(arena, &cursor))
		pt_arena_relax(arena, may_sleep);
}

/* Make @heap active, and return up to @count of its chunks to the bins. Return: how many. */
static unsigned int put_back(struct pt_arena *arena, struct pt_heap *heap, unsigned int count)
{
	unsigned int done = 0;

	pt_heap_set_state(arena, heap, PT_HEAP_ACTIVE);
	for (; done < count && !list_empty(&heap->isolated); done++) {
		struct pt_chunk *chunk = pt_link_chunk(heap->isolated.next);
		u32 size;

		if (!pt_claim_free(arena, chunk, PT_ISOLATED, 0, &size))
			break;
		pt_file(arena, chunk, size, U32_MAX);
	}
	if (list_empty(&heap->isolated))
		list_del_init(&heap->idle_link);
	pt_repair_if_damaged(arena);
	return done;
}

/* Undo pt_isolate_heap(). The caller has a block in @heap, which therefore stays. */
void pt_activate_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	while (!pt_is_repairing(arena) &&
	       put_back(arena, heap, PT_ISOLATE_BATCH) == PT_ISOLATE_BATCH)
		pt_arena_relax(arena, false);
}

/* The block of a PT_HEAP_SINGLE is about to be cut down, so others may have the rest. */
void pt_share_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	if (pt_heap_awaits_repair(arena, heap))
		pt_heap_set_state(arena, heap, PT_HEAP_ACTIVE);
	else
		put_back(arena, heap, 2);
}

/*
 * Bring a batch of the free chunks into the bins that a repair or isolation keeps out of them.
 * @batches counts them for one allocation, whose @effort bounds their number.
 * Return: whether an allocation that has failed should try again.
 */
bool pt_recover(struct pt_arena *arena, enum pt_effort effort, unsigned int *batches)
{
	static const unsigned int most_batches[] = {
		[PT_QUICK] = 0,
		[PT_BOUNDED] = 1,
		[PT_THOROUGH] = PT_RECOVER_BATCHES,
		[PT_EXHAUSTIVE] = UINT_MAX,
	};
	bool may_sleep = pt_effort_may_sleep(effort);

	if ((!pt_is_repairing(arena) && list_empty(&arena->isolated_heaps)) ||
	    *batches >= most_batches[effort])
		return false;
	if ((*batches)++)
		pt_arena_relax(arena, true);

	if (pt_is_repairing(arena))
		pt_repair_continue(arena, may_sleep ? PT_REPAIR_PIECE : PT_ATOMIC_REPAIR_PIECE);
	else if (!list_empty(&arena->isolated_heaps))
		put_back(arena, list_first_entry(&arena->isolated_heaps, struct pt_heap, idle_link),
			 may_sleep ? PT_ISOLATE_BATCH : PT_ATOMIC_ISOLATE_BATCH);
	return true;
}
