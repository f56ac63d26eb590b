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

/* How to free a chunk. Being inlined, it costs nothing where it is constant. */
struct freeing {
	unsigned long caller;
	bool wipe;
	bool outgrown; /* by a realloc, which has its own event */
	struct ptpool_request *request; /* NULL, or to be told where the chunk went */
};

static __always_inline bool may_cache(const struct ptpool *pool, const struct pt_heap *heap,
				      u32 size, bool outgrown)
{
	/* A medium chunk that a block has outgrown is merged, so that its neighbours can grow. */
	u32 largest = outgrown ? PT_MAX_SMALL_CLASS_SIZE : PT_MAX_CACHED_CHUNK;

	return size <= largest && ptpool_arena_of(heap)->caching &&
	       READ_ONCE(heap->state) == PT_HEAP_ACTIVE && !READ_ONCE(pool->shortage);
}

static noinline void put_in_cache(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
				  unsigned long caller, struct ptpool_request *request)
{
	bool cached;

	preempt_disable();
	pt_map_add_page(&pool->space, chunk);
	cached = ptpool_cache_push(pool, chunk, pt_chunk_size(chunk));
	preempt_enable();
	if (request)
		request->step = PTPOOL_STEP_CACHE;
	if (!cached)
		ptpool_cache_overflow(heap, chunk, caller, request);
}

/* Free a claimed chunk. */
static __always_inline void put_chunk(struct ptpool *pool, struct pt_heap *heap,
				      struct pt_chunk *chunk, struct freeing how)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	u32 size = pt_chunk_size(chunk);

	if (!how.outgrown)
		trace_ptpool_free(pool, chunk);
	if (!ptpool_is_debugged(pool)) {
		if (how.wipe)
			ptpool_wipe(chunk);
		ptpool_take_back(pt_chunk_block(chunk), size - PT_HEADER);
	} else if (!ptpool_debug_take_back(pool, chunk, how.wipe, how.caller)) {
		return;
	}

	if (may_cache(pool, heap, size, how.outgrown))
		return put_in_cache(pool, heap, chunk, how.caller, how.request);
	ptpool_arena_lock(arena);
	pt_free(&arena->core, heap, chunk);
	ptpool_arena_explain(arena, how.request);
	ptpool_arena_unlock_freed(arena, how.caller);
}

static __always_inline void serve(struct ptpool *pool, void *block, struct freeing how)
{
	struct pt_heap *heap = claim(pool, block, how.caller);

	if (likely(heap))
		put_chunk(pool, heap, pt_block_chunk(block), how);
}

void ptpool_serve_free(struct ptpool *pool, void *block, struct ptpool_request *request)
{
	serve(pool, block, (struct freeing){ request->caller, .request = request });
}

/* Free the old block of a realloc. */
void ptpool_put_block(struct ptpool *pool, void *block, unsigned long caller)
{
	serve(pool, block, (struct freeing){ caller, .outgrown = true });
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
	if (has_work(pool, pt_chunk_block(chunk), caller))
		serve(pool, pt_chunk_block(chunk), (struct freeing){ caller });
}

static noinline void free_overflowed(struct ptpool *pool, struct pt_chunk *chunk,
				     unsigned long caller)
{
	ptpool_cache_overflow(ptpool_heap_of(pool, chunk), chunk, caller, NULL);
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
	if (has_work(pool, ptr, _RET_IP_))
		serve(pool, ptr, (struct freeing){ _RET_IP_, .wipe = true });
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
	struct pt_chunk *chunk, *inside = PTR_ALIGN_DOWN((void *)head, PT_ALIGN);
	struct ptpool_heap *heap;
	struct ptpool *pool;

	rcu_read_lock();
	heap = ptpool_heap_lookup(head);
	rcu_read_unlock();
	pool = heap->pool;
	chunk = find_claimed(pool->space.tag_key, &heap->core, inside);
	if (chunk)
		put_chunk(pool, &heap->core, chunk, (struct freeing){ _THIS_IP_ });
	else
		ptpool_report_fault(pool,
				    (struct pt_finding){ PT_FAULT_HEADER,
							 pt_place_in(&heap->core, inside) },
				    _THIS_IP_);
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
