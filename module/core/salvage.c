// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Salvage
 *
 * Once one link or header is known to be bad, no list can be trusted, but the
 * tags still can. So the bins are emptied and filled again from a walk over the
 * heaps. What lies between a bad header and the next good one is set aside for
 * good, as is the start of a free chunk that was written to.
 *
 * This is the one operation whose time under the lock grows with the arena. It
 * runs once for each piece of damage.
 */
#include "bins.h"

/* Of a large free chunk, only this much is given up. */
#define SUSPECT_BYTES 4096U

struct sweep {
	struct pt_arena *arena;
	struct pt_heap *heap;
	struct pt_chunk *culprit;
	struct pt_chunk *old_top;
	struct pt_chunk *run; /* the free bytes that end where the sweep is, or NULL */
};

static u32 distance(const struct pt_chunk *from, const struct pt_chunk *to)
{
	return (const char *)to - (const char *)from;
}

/* File the run of free bytes that ends at @chunk, and tell @chunk about it. */
static void end_run(struct sweep *sweep, struct pt_chunk *chunk)
{
	struct pt_arena *arena = sweep->arena;
	struct pt_chunk *run = sweep->run;
	bool has_top = pt_heap_offset(sweep->heap, sweep->old_top) < sweep->heap->capacity;
	u32 size;

	pt_mark_prev_in_use(chunk);
	if (!run)
		return;
	size = distance(run, chunk);
	if (has_top && chunk == pt_heap_fence(sweep->heap))
		pt_set_top(arena, run, size);
	else
		pt_unsorted_add(arena, run, size);
	if (size == sweep->heap->capacity)
		pt_arena_heap_emptied(arena, sweep->heap);
	sweep->run = NULL;
}

static void add_to_run(struct sweep *sweep, struct pt_chunk *chunk, u32 size, enum pt_state state)
{
	const struct pt_arena *arena = sweep->arena;

	if (arena->config.poison && pt_state_in_bin(state))
		pt_poison_links(chunk, state == PT_BINNED ? size : 0);
	if (sweep->run)
		pt_retire_header(arena, chunk, state);
	else
		sweep->run = chunk;
}

static void set_aside(struct sweep *sweep, struct pt_chunk *chunk, u32 size, bool was_free)
{
	struct pt_arena *arena = sweep->arena;
	u32 lost = was_free && size >= 2 * SUSPECT_BYTES ? SUSPECT_BYTES : size;

	pt_chunk_init(arena->tag_key, chunk, lost, PT_SET_ASIDE);
	end_run(sweep, chunk);
	arena->set_aside += lost;
	if (lost < size)
		sweep->run = pt_chunk_at(chunk, lost);
}

/* Return: the state of @chunk, which is PT_INVALID if it is no chunk of the heap. */
static enum pt_state state_of(const struct sweep *sweep, const struct pt_chunk *chunk)
{
	u32 size = pt_chunk_size(chunk);
	enum pt_state state = pt_chunk_state(sweep->arena->tag_key, chunk, size);

	if (!pt_state_is_chunk(state) || size < PT_MIN_CHUNK || !IS_ALIGNED(size, PT_ALIGN) ||
	    !pt_heap_holds(sweep->heap, chunk, size))
		return PT_INVALID;
	return state;
}

/* Set aside all from the bad header at @chunk to the next chunk. Return: the bytes passed. */
static u32 bridge(struct sweep *sweep, struct pt_chunk *chunk)
{
	struct pt_chunk *fence = pt_heap_fence(sweep->heap);
	struct pt_chunk *end = pt_chunk_at(chunk, PT_MIN_CHUNK);
	u32 size;

	/* Top may be huge, and holds no header to look for. */
	if (chunk == sweep->old_top)
		end = fence;
	while (end != fence && end != sweep->old_top && state_of(sweep, end) == PT_INVALID)
		end = pt_chunk_at(end, PT_ALIGN);

	size = distance(chunk, end);
	set_aside(sweep, chunk, size,
		  chunk == sweep->old_top || (!pt_prev_in_use(end) && end->prev_size == size));
	return size;
}

/* Return: the bytes passed. */
static u32 sweep_chunk(struct sweep *sweep, struct pt_chunk *chunk)
{
	enum pt_state state = state_of(sweep, chunk);
	u32 size = pt_chunk_size(chunk);

	switch (state) {
	case PT_INVALID:
		return bridge(sweep, chunk);
	case PT_LIVE:
	case PT_CACHED:
		end_run(sweep, chunk);
		sweep->arena->used += size;
		break;
	case PT_SET_ASIDE:
		set_aside(sweep, chunk, size, false);
		break;
	default:
		if (chunk == sweep->culprit)
			set_aside(sweep, chunk, size, true);
		else
			add_to_run(sweep, chunk, size, state);
	}
	return size;
}

/* Rebuild the arena around arena->damage, and leave a finding for the caller to report. */
void pt_salvage(struct pt_arena *arena)
{
	struct sweep sweep = {
		.arena = arena,
		.culprit = arena->damage.chunk,
		.old_top = arena->top,
	};

	if (!arena->finding.fault)
		arena->finding = pt_finding_of(arena->space, arena->damage);
	arena->damage = (struct pt_damage){};
	pt_arena_clear_bins(arena);
	arena->top = NULL;
	arena->used = 0;
	arena->set_aside = 0;

	list_for_each_entry(sweep.heap, &arena->heaps, link) {
		struct pt_chunk *chunk = sweep.heap->base, *fence = pt_heap_fence(sweep.heap);

		while (chunk != fence)
			chunk = pt_chunk_at(chunk, sweep_chunk(&sweep, chunk));
		pt_chunk_init(arena->tag_key, fence, PT_FENCE_SIZE, PT_FENCE);
		end_run(&sweep, fence);
	}
	/* Only a write that races with the sweep can leave any; the next call will meet it. */
	arena->damage = (struct pt_damage){};
}

/*
 * Give up a damaged chunk that is in no bin: a live one, or one that has left a
 * cache. This leaves a finding, unless a salvage has reported the chunk before.
 */
void pt_set_aside(struct pt_arena *arena, struct pt_damage damage)
{
	u32 size = pt_chunk_size(damage.chunk);
	enum pt_state state = pt_chunk_state(arena->tag_key, damage.chunk, size);

	if (state == PT_LIVE || state == PT_CACHED) {
		pt_chunk_change(damage.chunk, state, PT_SET_ASIDE);
		arena->used -= size;
		arena->set_aside += size;
		arena->finding = pt_finding_of(arena->space, damage);
	} else if (state != PT_SET_ASIDE) {
		pt_blame(arena, PT_FAULT_HEADER, damage.chunk);
		pt_salvage(arena);
	}
}
