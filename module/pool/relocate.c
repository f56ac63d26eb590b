// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Compaction
 *
 * The first block that ptpool_relocate() meets in a heap decides for all of it: if the other
 * heaps of its node have room for everything, the heap is isolated. A block in an isolated heap
 * moves to the best fit among the active ones, in its own arena if possible. If no hole is large
 * enough, its heap becomes active again, and takes the blocks that follow. A block may have moved
 * into a heap that is isolated later in the same pass, so a second pass is needed.
 */
#include <linux/slab.h>

#include "../core/isolate.h"
#include "cache.h"
#include "debug.h"
#include "drain.h"
#include "free.h"
#include "internal.h"

/* Return: whether @heap, which has a live block, is to fall empty. */
static bool evacuate(struct pt_heap *heap, unsigned long caller)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	bool isolated;

	ptpool_arena_lock(arena);
	if (ptpool_should_share(heap))
		pt_share_heap(&arena->core, heap);
	if (ptpool_should_evacuate(arena, heap))
		pt_isolate_heap(&arena->core, heap, false);
	isolated = heap->state == PT_HEAP_ISOLATED;
	ptpool_arena_unlock(arena, caller);
	return isolated;
}

static struct pt_chunk *take_hole(struct ptpool_arena *arena, struct ptpool_request *request)
{
	struct pt_chunk *chunk;

	ptpool_arena_lock(arena);
	/* A fast chunk may lie in an isolated heap. */
	pt_consolidate(&arena->core, false);
	chunk = ptpool_arena_alloc(arena, request, PT_QUICK);
	ptpool_arena_unlock_and_tick(arena, request->caller);
	return chunk;
}

/* Return: a chunk for @request in an active heap of the node; or NULL, and @heap is active again. */
static struct pt_chunk *find_new_place(struct pt_heap *heap, struct ptpool_request *request)
{
	struct ptpool_arena *own = ptpool_arena_of(heap);
	struct pt_chunk *chunk = NULL;

	for (unsigned int i = 0; !chunk && i < own->pool->nr_arenas; i++) {
		struct ptpool_arena *arena = ptpool_arena_after(own, i);

		if (arena->first == own->first &&
		    ptpool_arena_holes_hint(arena) >= request->chunk_size)
			chunk = take_hole(arena, request);
	}
	if (chunk)
		return chunk;
	WRITE_ONCE(own->first->packed_at, ptpool_node_occupancy(own).used);
	ptpool_arena_lock(own);
	pt_activate_heap(&own->core, heap);
	ptpool_arena_unlock(own, request->caller);
	return NULL;
}

/*
 * Cached chunks count as used, and would leave their holes behind. An arena's empty top would draw
 * blocks into a heap that could go. Other CPUs' caches and heaps are for a task that may sleep, so
 * the worker deals with them, at most once in a tick.
 */
static void drain_and_reclaim(struct ptpool *pool, unsigned long caller)
{
	if (!READ_ONCE(pool->reclaimed_to_compact)) {
		WRITE_ONCE(pool->reclaimed_to_compact, true);
		ptpool_start_tick(pool);
		ptpool_wake_worker(pool, PTPOOL_WORK_RECLAIM);
	}
	if (ptpool_cached_on(pool, raw_smp_processor_id()))
		ptpool_cache_flush_some(pool, caller);
}

/* Return: false if damage is in the way. The guard and the stack follow the block. */
static bool copy_debugged(struct ptpool *pool, struct pt_chunk *to, struct pt_chunk *from,
			  const struct ptpool_record *record, const struct ptpool_request *request)
{
	if (!ptpool_debug_hand_out(pool, to, request, &record->stack))
		return false;
	memcpy(pt_chunk_block(to), pt_chunk_block(from), record->size);
	return true;
}

static void copy_plain(struct pt_chunk *to, struct pt_chunk *from)
{
	void *old = pt_chunk_block(from), *new = pt_chunk_block(to);
	size_t bytes = pt_chunk_usable(from), usable = pt_chunk_usable(to);
	size_t size = ptpool_kasan_size(old, bytes);

	ptpool_kasan_allow(old, bytes);
	ptpool_kasan_allow(new, usable);
	memcpy(new, old, bytes);
	/* A later realloc with __GFP_ZERO relies on all of the chunk having been zeroed. */
	memset(new + bytes, 0, usable - bytes);
	ptpool_kasan_live(new, size, usable);
	ptpool_kmemleak_alloc(new, usable, GFP_NOWAIT);
}

void *ptpool_relocate(struct ptpool *pool, void *block)
{
	struct ptpool_request request = { .gfp = GFP_NOWAIT, .caller = _RET_IP_ };
	struct pt_chunk *old = pt_block_chunk(block), *new;
	struct ptpool_record record = {};
	struct pt_heap *heap;

	if (ZERO_OR_NULL_PTR(block))
		return block;
	heap = ptpool_live_heap(pool, block);
	if (!heap) {
		ptpool_refuse(pool, block, request.caller);
		return block;
	}
	/* Without its record a block has overflowed, which its free will report. */
	if (ptpool_is_reserve(ptpool_arena_of(heap)) || ptpool_sg_is_held(pool, old) ||
	    (ptpool_is_debugged(pool) && !ptpool_debug_record(pool, old, &record)))
		return block;
	drain_and_reclaim(pool, request.caller);
	request.size = record.size ?: pt_chunk_usable(old);
	request.chunk_size = pt_chunk_size(old);
	new = evacuate(heap, request.caller) ? find_new_place(heap, &request) : NULL;
	if (!new)
		return block;
	if (!ptpool_is_debugged(pool))
		copy_plain(new, old);
	else if (!copy_debugged(pool, new, old, &record, &request))
		return block;
	/* To a recording this is a realloc that moves, and no demand on the reserve. */
	request.gfp = GFP_KERNEL;
	trace_ptpool_realloc(pool, old, new, &request);
	ptpool_put_block(pool, block, request.caller);
	return pt_chunk_block(new);
}
EXPORT_SYMBOL_GPL(ptpool_relocate);
