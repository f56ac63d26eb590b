// SPDX-License-Identifier: GPL-2.0
/*
 * Freeing. A chunk that has a class goes to the cache of the CPU that frees it. Any
 * other goes straight to its own arena, so no free is ever pending between CPUs.
 */
#include <linux/slab.h>

#include "alloc.h"
#include "debug.h"
#include "heap.h"
#include "report.h"

/* Return: the heap of a live block that is now ours; or NULL, after a report. */
static __always_inline struct pt_heap *claim(struct ptpool *pool, void *block, unsigned long caller)
{
	struct pt_chunk *chunk = pt_block_chunk(block);
	struct pt_heap *heap;

	rcu_read_lock_sched();
	heap = pt_chunk_heap(&pool->space, chunk);
	if (heap && !ptpool_claim(pool, chunk, pt_chunk_size(chunk)))
		heap = NULL;
	rcu_read_unlock_sched();
	if (unlikely(!heap))
		ptpool_refuse(pool, block, caller);
	return heap;
}

static __always_inline bool may_cache(const struct ptpool *pool, const struct pt_heap *heap,
				      u32 size, const struct ptpool_request *request)
{
	/* A medium chunk that a block has outgrown is merged, so that its neighbours can grow. */
	u32 largest = request->old_size ? PT_MAX_SMALL_CLASS_SIZE : PT_MAX_CACHED_CHUNK;

	return size <= largest && ptpool_arena_of(heap)->caching &&
	       READ_ONCE(heap->state) == PT_HEAP_ACTIVE && !READ_ONCE(pool->shortage);
}

/* Free a claimed chunk. */
static __always_inline void put_chunk(struct ptpool *pool, struct pt_heap *heap,
				      struct pt_chunk *chunk, bool wipe,
				      struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	u32 size = pt_chunk_size(chunk);
	bool cached;

	if (!ptpool_is_debugged(pool)) {
		if (wipe)
			ptpool_wipe(chunk);
		ptpool_take_back(pt_chunk_block(chunk), size - PT_HEADER);
	} else if (!ptpool_debug_take_back(pool, chunk, wipe, request->caller)) {
		return;
	}

	if (!may_cache(pool, heap, size, request)) {
		ptpool_arena_lock(arena);
		pt_free(&arena->core, heap, chunk);
		ptpool_arena_explain(arena, request);
		ptpool_arena_unlock_freed(arena, request->caller);
		return;
	}

	preempt_disable();
	pt_map_add_page(&pool->space, chunk);
	cached = ptpool_cache_push(pool, chunk, size);
	preempt_enable();
	if (cached)
		request->step = PTPOOL_STEP_CACHE;
	else
		ptpool_cache_overflow(heap, chunk, request);
}

static __always_inline void serve(struct ptpool *pool, void *block, bool wipe,
				  struct ptpool_request *request)
{
	struct pt_heap *heap = claim(pool, block, request->caller);

	if (unlikely(!heap))
		return;
	trace_ptpool_free(pool, pt_block_chunk(block));
	put_chunk(pool, heap, pt_block_chunk(block), wipe, request);
}

void ptpool_serve_free(struct ptpool *pool, void *block, struct ptpool_request *request)
{
	serve(pool, block, false, request);
}

/* Free the old block of a realloc, which has its own event. */
void ptpool_put_block(struct ptpool *pool, void *block, struct ptpool_request *request)
{
	struct pt_heap *heap = claim(pool, block, request->caller);

	if (heap)
		put_chunk(pool, heap, pt_block_chunk(block), false, request);
}

static __always_inline bool has_work(const struct ptpool *pool, const void *ptr,
				     unsigned long caller)
{
	if (unlikely(ZERO_OR_NULL_PTR(ptr)))
		return false;
	if (unlikely(!pool))
		ptpool_report_no_pool(caller);
	return pool;
}

static noinline void free_missed(struct ptpool *pool, struct pt_chunk *chunk, unsigned long caller)
{
	struct ptpool_request request = { .caller = caller };

	if (has_work(pool, pt_chunk_block(chunk), caller))
		serve(pool, pt_chunk_block(chunk), false, &request);
}

static noinline void free_overflowed(struct ptpool *pool, struct pt_chunk *chunk,
				     unsigned long caller)
{
	struct ptpool_request request = { .caller = caller };

	ptpool_cache_overflow(ptpool_heap_of(pool, chunk), chunk, &request);
}

/* All that is not a plain push to the cache is a tail call. */
void ptpool_free(struct ptpool *pool, void *ptr)
{
	struct pt_chunk *chunk = pt_block_chunk(ptr);
	u32 size;

	if (unlikely(!pool) || trace_ptpool_free_enabled() || want_init_on_free())
		return free_missed(pool, chunk, _RET_IP_);

	preempt_disable();
	if (unlikely(!pt_map_has_page(&pool->space, chunk)))
		goto missed;
	size = pt_chunk_size(chunk);
	/* A stale gate is harmless. */
	if (unlikely(size > data_race(pool->cache_gate) || !ptpool_claim(pool, chunk, size)))
		goto missed;

	ptpool_kmsan_uninit(ptr, size - PT_HEADER);
	ptpool_kasan_freed(ptr, size - PT_HEADER);
	if (likely(ptpool_cache_push(pool, chunk, size))) {
		preempt_enable();
		return;
	}
	preempt_enable();
	return free_overflowed(pool, chunk, _RET_IP_);

missed:
	preempt_enable();
	free_missed(pool, chunk, _RET_IP_);
}
EXPORT_SYMBOL_GPL(ptpool_free);

void ptpool_free_sensitive(struct ptpool *pool, void *ptr)
{
	struct ptpool_request request = { .caller = _RET_IP_ };

	if (has_work(pool, ptr, request.caller))
		serve(pool, ptr, true, &request);
}
EXPORT_SYMBOL_GPL(ptpool_free_sensitive);

/* Return: the claimed chunk around @inside, or NULL if its header has been overwritten. */
static struct pt_chunk *find_claimed(u64 key, const struct pt_heap *heap, struct pt_chunk *inside)
{
	struct pt_chunk *chunk = inside;

	/* It has the nearest header below, unless the block's data looks like one by chance. */
	for (unsigned int tries = 0; tries < 2; tries++) {
		u32 offset = pt_heap_offset(heap, chunk);

		chunk = pt_chunk_below(key, heap, offset, offset);
		if (!chunk)
			break;
		if (pt_chunk_is(key, chunk, pt_chunk_size(chunk), PT_CACHED) &&
		    inside <= pt_chunk_at(chunk, pt_chunk_size(chunk)))
			return chunk;
	}
	return NULL;
}

static void free_after_grace_period(struct rcu_head *head)
{
	struct ptpool_request request = { .caller = _THIS_IP_ };
	struct pt_chunk *chunk, *inside = PTR_ALIGN_DOWN((void *)head, PT_ALIGN);
	struct ptpool_heap *heap;
	struct ptpool *pool;

	rcu_read_lock();
	heap = ptpool_heap_lookup(head);
	rcu_read_unlock();
	pool = heap->pool;
	chunk = find_claimed(pool->space.tag_key, &heap->core, inside);
	if (chunk) {
		trace_ptpool_free(pool, chunk);
		put_chunk(pool, &heap->core, chunk, false, &request);
	} else {
		ptpool_report_fault(pool,
				    (struct pt_finding){ PT_FAULT_HEADER,
							 pt_place_in(&heap->core, inside) },
				    request.caller);
	}
	atomic_long_dec_return_release(&pool->rcu_frees);
}

/* The claim comes first, so that a second free is refused and @head is queued only once. */
void ptpool_free_after_rcu(struct ptpool *pool, void *ptr, struct rcu_head *head)
{
	if (!has_work(pool, ptr, _RET_IP_) || !claim(pool, ptr, _RET_IP_))
		return;
	atomic_long_inc(&pool->rcu_frees);
	call_rcu(head, free_after_grace_period);
}
EXPORT_SYMBOL_GPL(ptpool_free_after_rcu);
