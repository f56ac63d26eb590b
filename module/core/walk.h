/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_WALK_H
#define PTPOOL_CORE_WALK_H

/**
 * DOC: Walks
 *
 * Walkers drop the arena's lock between batches. The arena does not know their
 * cursors, which would cost every merge a test and make its time depend on the
 * number of readers. A cursor is a heap and an offset instead; if the chunk there
 * has been merged away meanwhile, the walk finds the next one by its tag.
 *
 * Walks change nothing: they show damage, and leave it for an allocation to meet.
 */

#include "arena.h"

/* Zeroed, it stands before the first chunk. */
struct pt_cursor {
	const struct pt_chunk *heap_base; /* a hint, never followed */
	u64 heap;
	u32 offset;
	u32 damage_start;
	bool in_damage; /* looking for the end of the damage that began at damage_start */
};

struct pt_visit {
	struct pt_heap *heap;
	struct pt_chunk *chunk;
	u32 size;
	enum pt_state state; /* PT_INVALID for the bytes from a bad header to the next chunk */
};

enum pt_walk_result {
	PT_WALK_FOUND,
	PT_WALK_PAUSE, /* a batch of work has found nothing yet */
	PT_WALK_END,
};

enum pt_walk_result pt_walk_next(const struct pt_arena *arena, struct pt_cursor *cursor,
				 struct pt_visit *visit);
enum pt_walk_result pt_walk_heap(const struct pt_arena *arena, struct pt_cursor *cursor,
				 struct pt_heap **found);
void pt_walk_skip_heap(struct pt_cursor *cursor);

enum pt_bin_kind {
	PT_BIN_FAST, /* index: size / PT_ALIGN */
	PT_BIN_REGULAR, /* index: the number of the unsorted, a small or a large bin */
};

/* A place in one bin. It is valid only for as long as the arena does not change. */
struct pt_bin_cursor {
	enum pt_bin_kind kind;
	unsigned int index;
	struct pt_chunk *chunk; /* the latest one returned; NULL at first */
	u32 size; /* of that chunk */
	u32 seen;
	struct pt_damage damage; /* why the bin ended early */
};

struct pt_chunk *pt_bin_next(struct pt_arena *arena, struct pt_bin_cursor *cursor);
u32 pt_walk_size(const struct pt_arena *arena, const struct pt_chunk *chunk, enum pt_state state);

static inline u32 pt_bin_count(const struct pt_arena *arena, enum pt_bin_kind kind,
			       unsigned int index)
{
	if (kind == PT_BIN_FAST)
		return arena->fast_count[index];
	if (index == PT_UNSORTED_BIN)
		return arena->unsorted_chunks;
	return arena->heads ? arena->heads->count[index] : 0;
}

/* Take over what a step of a walk has noted, so that the arena stays as it was. */
static inline struct pt_damage pt_take_damage(struct pt_arena *arena)
{
	struct pt_damage damage = arena->damage;

	arena->damage = (struct pt_damage){};
	return damage;
}

#endif
