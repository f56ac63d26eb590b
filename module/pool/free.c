// SPDX-License-Identifier: GPL-2.0
/*
 * Freeing. A small chunk goes to the cache of the CPU that frees it. Any other
 * goes straight to its own arena, so no free is ever pending between CPUs.
 */
#include <linux/slab.h>

#include "alloc.h"
#include "block.h"
#include "cache.h"
#include "debug.h"
#include "reclaim.h"
#include "trace.h"

/* Cache a claimed chunk, making room in its bin first if need be. */
static noinline void cache_with_flush(struct ptpool *pool, struct pt_chunk *chunk, u32 size,
				      unsigned long caller)
{
	struct ptpool_cpu *local = ptpool_cache_get(pool);
	struct pt_chunk *evicted[PT_CACHE_FLUSH];
	unsigned int count = 0;
	bool stuck;

	if (local && !pt_cache_has_room(&local->cache, size))
		count = pt_cache_evict(&pool->space, &local->cache, size, evicted);
	stuck = !local || !pt_cache_has_room(&local->cache, size);
	if (stuck)
		evicted[count++] = chunk;
	else
		pt_cache_push(&pool->space, &local->cache, chunk, size);
	if (local)
		ptpool_cache_put(local);

	if (stuck)
		ptpool_cache_mend(pool, size, caller);
	ptpool_cache_return(pool, evicted, count, caller);
	ptpool_tidy_after_free(pool);
}

/* @request, which may be NULL, is told where the chunk went. */
static __always_inline void free_to_arena(struct pt_heap *heap, struct pt_chunk *chunk,
					  unsigned long caller, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);

	ptpool_arena_lock(arena);
	pt_free(&arena->core, heap, chunk);
	if (request)
		ptpool_arena_explain(arena, request);
	ptpool_arena_unlock(arena, caller);
	ptpool_tidy_after_free(arena->pool);
}

/* Return: the heap of a live block that is now ours, or NULL. Needs RCU. */
static __always_inline struct pt_heap *claim(struct ptpool *pool, struct pt_chunk *chunk, u32 *size)
{
	struct pt_heap *heap = pt_chunk_heap(&pool->space, chunk);

	if (unlikely(!heap))
		return NULL;
	*size = pt_chunk_size(chunk);
	return likely(ptpool_claim(pool, chunk, *size)) ? heap : NULL;
}

static __always_inline void release(struct ptpool *pool, struct pt_heap *heap,
				    struct pt_chunk *chunk, unsigned long caller,
				    struct ptpool_request *request)
{
	u32 size = pt_chunk_size(chunk);

	if (!ptpool_is_debugged(pool))
		ptpool_take_back(pt_chunk_block(chunk), size - PT_HEADER);
	else if (!ptpool_debug_take_back(pool, heap, chunk, caller))
		return;

	if (size > PT_CACHE_MAX_CHUNK || !heap->cacheable || !ptpool_cache_open(pool)) {
		free_to_arena(heap, chunk, caller, request);
		return;
	}
	cache_with_flush(pool, chunk, size, caller);
	if (request)
		request->step = PTPOOL_STEP_CACHE;
}

static __always_inline bool has_hooks(void)
{
	return trace_ptpool_free_enabled() || want_init_on_free();
}

static __always_inline bool try_to_cache(struct ptpool *pool, const struct pt_heap *heap,
					 struct pt_chunk *chunk, u32 size)
{
	struct ptpool_cpu *local;

	/* Preemption is off, so ptpool_cache_close() waits for whoever sees the old value. */
	if (unlikely(size > data_race(pool->cache_max_chunk) || !heap->cacheable) || has_hooks())
		return false;
	local = this_cpu_ptr(pool->cpus);
	if (!ptpool_cache_trylock(local))
		return false;
	if (unlikely(!pt_cache_has_room(&local->cache, size))) {
		ptpool_cache_unlock(local);
		return false;
	}
	ptpool_kasan_freed(pt_chunk_block(chunk), size - PT_HEADER);
	pt_cache_push(&pool->space, &local->cache, chunk, size);
	ptpool_cache_unlock(local);
	return true;
}

static void claim_and_release(struct ptpool *pool, void *block, struct ptpool_request *request,
			      bool traced)
{
	struct pt_chunk *chunk = pt_block_chunk(block);
	struct pt_heap *heap;
	bool cached;
	u32 size;

	preempt_disable();
	heap = claim(pool, chunk, &size);
	cached = heap && try_to_cache(pool, heap, chunk, size);
	preempt_enable();
	if (cached) {
		request->step = PTPOOL_STEP_CACHE;
		return;
	}
	if (!heap) {
		ptpool_refuse(pool, block, request->caller);
		return;
	}
	if (traced)
		trace_ptpool_free(pool, chunk);
	release(pool, heap, chunk, request->caller, request);
}

void ptpool_serve_free(struct ptpool *pool, void *block, struct ptpool_request *request)
{
	claim_and_release(pool, block, request, true);
}

/* Free the old block of a realloc, which has its own event. */
void ptpool_release_block(struct ptpool *pool, void *block, struct ptpool_request *request)
{
	claim_and_release(pool, block, request, false);
}

static noinline void free_uncached(struct ptpool *pool, struct pt_chunk *chunk,
				   struct pt_heap *heap, unsigned long caller)
{
	if (unlikely(!heap)) {
		if (!ZERO_OR_NULL_PTR(pt_chunk_block(chunk)))
			ptpool_refuse(pool, pt_chunk_block(chunk), caller);
		return;
	}
	trace_ptpool_free(pool, chunk);
	release(pool, heap, chunk, caller, NULL);
}

static noinline void free_large(struct pt_heap *heap, struct pt_chunk *chunk, unsigned long caller)
{
	ptpool_kasan_freed(pt_chunk_block(chunk), pt_chunk_usable(chunk));
	free_to_arena(heap, chunk, caller, NULL);
}

/* Whatever is not needed for a plain push to the cache is a tail call. */
void ptpool_free(struct ptpool *pool, void *ptr)
{
	struct pt_chunk *chunk = pt_block_chunk(ptr);
	struct pt_heap *heap;
	u32 size = 0;

	preempt_disable();
	heap = claim(pool, chunk, &size);
	if (likely(heap) && try_to_cache(pool, heap, chunk, size)) {
		preempt_enable();
		return;
	}
	preempt_enable();
	if (likely(heap) && size > PT_CACHE_MAX_CHUNK && heap->cacheable && !has_hooks())
		free_large(heap, chunk, _RET_IP_);
	else
		free_uncached(pool, chunk, heap, _RET_IP_);
}
EXPORT_SYMBOL_GPL(ptpool_free);
