// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Compaction
 *
 * The first block that ptpool_relocate() meets in a heap decides for all of it: if the other
 * heaps have room for everything, the heap is isolated. A block in an isolated heap moves to the
 * best fit among the active ones. If no hole is large enough, its heap becomes active again,
 * and takes the blocks that follow. A block may have moved into a heap that is isolated later
 * in the same pass, so a second pass is needed.
 */
#include <linux/slab.h>

#include "../core/isolate.h"
#include "cache.h"
#include "debug.h"
#include "drain.h"
#include "free.h"
#include "internal.h"

/* Return: a chunk for @request in an active heap, if @heap is to fall empty; or NULL. */
static struct pt_chunk *find_new_place(struct pt_heap *heap, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	struct pt_arena *core = &arena->core;
	struct pt_chunk *chunk = NULL;

	ptpool_arena_lock(arena);
	if (ptpool_should_evacuate(arena, heap))
		pt_isolate_heap(core, heap, false);
	if (heap->state == PT_HEAP_ISOLATED) {
		/* A fast chunk may lie in an isolated heap. */
		pt_consolidate(core, false);
		chunk = ptpool_arena_alloc(arena, request, PT_QUICK);
		if (!chunk) {
			arena->packed_at = core->used;
			pt_activate_heap(core, heap);
		}
	}
	ptpool_arena_unlock(arena, request->caller);
	return chunk;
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
	/* Cached chunks count as used, and would leave their holes behind. */
	if (ptpool_cached_on(pool, raw_smp_processor_id()))
		ptpool_cache_flush_some(ptpool_arena_of(heap), request.caller);

	request.size = record.size ?: pt_chunk_usable(old);
	request.chunk_size = pt_chunk_size(old);
	new = find_new_place(heap, &request);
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
