// SPDX-License-Identifier: GPL-2.0
/* Resizing a chunk in place. Moving one is the caller's business. */
#include "cut.h"
#include "repair.h"

/* Make @size of the @have used bytes at @chunk live, and free a usable tail. */
static void trim_chunk(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk,
		       u32 have, u32 size, enum ptpool_step step)
{
	struct pt_chunk *tail = pt_chunk_at(chunk, size);

	if (have - size < PT_MIN_CHUNK) {
		pt_chunk_resize(arena->tag_key, chunk, have, PT_LIVE);
	} else {
		pt_chunk_resize(arena->tag_key, chunk, size, PT_LIVE);
		pt_chunk_init(arena->tag_key, tail, have - size, PT_CACHED);
		pt_free(arena, heap, tail);
		arena->effects |= PTPOOL_DID_SPLIT;
	}
	arena->step = step;
}

static bool grow_into_top(struct pt_arena *arena, struct pt_chunk *chunk, u32 have, u32 size)
{
	u32 top_size = pt_top_size(arena);

	if (!pt_top_can_give(top_size, size - have))
		return false;
	pt_retire_header(arena, arena->top, PT_TOP);
	pt_set_top(arena, pt_chunk_at(chunk, size), have + top_size - size);
	pt_chunk_resize(arena->tag_key, chunk, size, PT_LIVE);
	pt_add_used(arena, arena->top_heap, size - have);
	arena->step = PTPOOL_STEP_INTO_TOP;
	arena->effects |= PTPOOL_DID_SPLIT;
	return true;
}

static bool grow_into_next(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk,
			   u32 have, u32 size)
{
	struct pt_chunk *next = pt_chunk_at(chunk, have);
	u32 next_size = pt_chunk_size(next);
	enum pt_state state = pt_chunk_state(arena->tag_key, next, next_size);

	if (!pt_state_in_bin(state) || next_size < size - have ||
	    !pt_footer_sound(arena, heap, next, next_size) ||
	    !pt_unlink(arena, heap, next, next_size, state))
		return false;
	pt_retire_header(arena, next, state);
	pt_mark_prev_in_use(pt_chunk_at(next, next_size));
	pt_add_used(arena, heap, next_size);
	if (have + next_size - size < PT_MIN_CHUNK)
		arena->effects |= PTPOOL_DID_EXHAUST;
	trim_chunk(arena, heap, chunk, have + next_size, size, PTPOOL_STEP_INTO_NEXT);
	return true;
}

/* Return: whether @chunk now has at least @size. Either way it is PT_LIVE again. */
bool pt_resize(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk, u32 size)
{
	u32 have = pt_chunk_size(chunk);
	bool resized = true;

	if (have >= size)
		trim_chunk(arena, heap, chunk, have, size, PTPOOL_STEP_KEPT);
	else if (pt_awaits_repair(arena, heap, chunk))
		resized = false;
	else if (pt_chunk_at(chunk, have) == arena->top)
		resized = grow_into_top(arena, chunk, have, size);
	else
		resized = grow_into_next(arena, heap, chunk, have, size);

	if (!resized)
		pt_chunk_change(chunk, PT_CACHED, PT_LIVE);
	pt_repair_if_damaged(arena);
	return resized;
}

/*
 * The chunk that pt_alloc() gave to replace @chunk lies right after it: join the two.
 * Return: whether that was done. Either way @chunk is PT_LIVE again.
 */
bool pt_join(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk, u32 size)
{
	u32 have = pt_chunk_size(chunk);
	struct pt_chunk *next = pt_chunk_at(chunk, have);

	if (pt_awaits_repair(arena, heap, chunk) || pt_awaits_repair(arena, heap, next)) {
		pt_chunk_change(chunk, PT_CACHED, PT_LIVE);
		return false;
	}
	have += pt_chunk_size(next);
	pt_retire_header(arena, next, PT_LIVE);
	trim_chunk(arena, heap, chunk, have, size, PTPOOL_STEP_INTO_NEXT);
	return true;
}
