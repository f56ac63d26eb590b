// SPDX-License-Identifier: GPL-2.0
/*
 * Freeing. A chunk that has a class goes to the cache of the CPU that frees it. Any
 * other goes straight to its own arena, so no free is ever pending between CPUs.
 */
#include <linux/slab.h>

#include "../compat.h"
#include "cache.h"
#include "debug.h"
#include "free.h"
#include "heap.h"
#include "report.h"

/* How to free a chunk. Being inlined, it costs nothing where it is constant. */
struct freeing {
	unsigned long caller;
	bool wipe;
	bool outgrown; /* by a realloc, which has its own event */
	bool had_sg; /* it was PT_LIVE_SG */
	struct ptpool_request *request; /* NULL, or to be told where the chunk went */
};

/* Return: the heap of a live block that is now ours; or NULL, after a report. */
static __always_inline struct pt_heap *claim_block(struct ptpool *pool, void *block,
						   struct freeing *how)
{
	struct pt_chunk *chunk = pt_block_chunk(block);
	struct pt_heap *heap;

	rcu_read_lock_sched();
	heap = pt_heap_find(&pool->space, chunk);
	if (heap && unlikely(!ptpool_claim(pool, chunk, pt_chunk_size(chunk), PT_LIVE))) {
		how->had_sg = ptpool_claim(pool, chunk, pt_chunk_size(chunk), PT_LIVE_SG);
		heap = how->had_sg ? heap : NULL;
	}
	rcu_read_unlock_sched();
	if (likely(heap))
		ptpool_kmemleak_free(block);
	else
		ptpool_refuse(pool, block, how->caller);
	return heap;
}

static __always_inline bool may_cache(const struct ptpool *pool, const struct pt_heap *heap,
				      u32 size, bool outgrown)
{
	/* A medium chunk that a block has outgrown is merged, so that its neighbours can grow. */
	u32 largest = outgrown ? PTPOOL_MAX_SMALL_CHUNK : PTPOOL_MAX_CACHED_CHUNK;

	return size <= largest && READ_ONCE(heap->cache_space) && !READ_ONCE(pool->caches_disabled);
}

static bool put_in_cache(struct ptpool_arena *arena, struct pt_chunk *chunk, unsigned long caller)
{
	bool cached;

	ptpool_stamp(chunk);
	preempt_disable();
	cached = ptpool_cache_push(arena->pool, chunk, pt_chunk_size(chunk));
	preempt_enable();
	return cached || ptpool_cache_overflow(arena, chunk, caller);
}

static __always_inline void put_in_arena(struct pt_heap *heap, struct pt_chunk *chunk,
					 unsigned long caller, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);

	ptpool_arena_lock(arena);
	pt_free(&arena->core, heap, chunk);
	ptpool_arena_explain(arena, request);
	ptpool_arena_unlock_and_tick(arena, caller);
}

/* See held.c. Return: whether the claimed @chunk has to wait. */
static noinline bool hold_back(struct pt_heap *heap, struct pt_chunk *chunk, struct freeing how)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	struct ptpool *pool = arena->pool;

	if (!ptpool_pages_are_held(pt_chunk_block(chunk), pt_chunk_usable(chunk)))
		return false;
	/* A debugged block's guard is verified only when it is really freed. */
	if (how.wipe)
		ptpool_wipe(pt_chunk_block(chunk), ptpool_block_size(pool, chunk));
	ptpool_arena_lock(arena);
	pt_chunk_change(chunk, PT_CACHED, PT_PAGES_HELD);
	to_ptpool_heap(heap)->has_held_chunks = true;
	WRITE_ONCE(pool->has_held_chunks, true);
	ptpool_arena_unlock_and_tick(arena, how.caller);
	return true;
}

/* Free a claimed chunk. */
static __always_inline void put_chunk(struct ptpool *pool, struct pt_heap *heap,
				      struct pt_chunk *chunk, struct freeing how)
{
	u32 size = pt_chunk_size(chunk);

	if (!how.outgrown)
		trace_ptpool_free(pool, chunk);
	if (unlikely(how.had_sg) && hold_back(heap, chunk, how))
		return;
	if (!ptpool_is_debugged(pool)) {
		if (how.wipe)
			ptpool_wipe(pt_chunk_block(chunk), size - PT_HEADER);
		ptpool_take_back(pt_chunk_block(chunk), size - PT_HEADER);
	} else if (!ptpool_debug_take_back(pool, chunk, how.wipe, how.caller)) {
		return;
	}

	if (!may_cache(pool, heap, size, how.outgrown) ||
	    !put_in_cache(ptpool_arena_of(heap), chunk, how.caller))
		put_in_arena(heap, chunk, how.caller, how.request);
	else if (how.request)
		how.request->step = PTPOOL_STEP_CACHE;
}

static __always_inline void free_block(struct ptpool *pool, void *block, struct freeing how)
{
	struct pt_heap *heap = claim_block(pool, block, &how);

	if (likely(heap))
		put_chunk(pool, heap, pt_block_chunk(block), how);
}

void ptpool_serve_free(struct ptpool *pool, void *block, struct ptpool_request *request)
{
	free_block(pool, block, (struct freeing){ request->caller, .request = request });
}

/* Free the old block of a realloc. */
void ptpool_put_block(struct ptpool *pool, void *block, unsigned long caller)
{
	free_block(pool, block, (struct freeing){ caller, .outgrown = true });
}

/* Its free has been traced already. */
void ptpool_put_held_chunk(struct ptpool *pool, struct pt_chunk *chunk)
{
	put_chunk(pool, ptpool_heap_of(chunk), chunk,
		  (struct freeing){ _RET_IP_, .outgrown = true, .had_sg = true });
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

noinline void ptpool_free_missed(struct ptpool *pool, struct pt_chunk *chunk, unsigned long caller)
{
	if (has_work(pool, pt_chunk_block(chunk), caller))
		free_block(pool, pt_chunk_block(chunk), (struct freeing){ caller });
}

noinline void ptpool_free_overflowed(struct pt_chunk *chunk, unsigned long caller)
{
	struct pt_heap *heap = ptpool_heap_of(chunk);

	if (!ptpool_cache_overflow(ptpool_arena_of(heap), chunk, caller))
		put_in_arena(heap, chunk, caller, NULL);
}

/* All that is not a plain push to the cache is a tail call. */
void ptpool_free(struct ptpool *pool, void *ptr)
{
	struct pt_chunk *chunk = pt_block_chunk(ptr);
	size_t size;

	if (!ptpool_may_free_fast(pool))
		return ptpool_free_missed(pool, chunk, _RET_IP_);

	preempt_disable();
	size = ptpool_claim_for_cache(pool, chunk);
	if (unlikely(!size)) {
		preempt_enable();
		return ptpool_free_missed(pool, chunk, _RET_IP_);
	}
	if (likely(ptpool_cache_push(pool, chunk, size))) {
		preempt_enable();
		return;
	}
	preempt_enable();
	ptpool_free_overflowed(chunk, _RET_IP_);
}
EXPORT_SYMBOL_GPL(ptpool_free);

void ptpool_kvfree(const void *ptr)
{
	struct ptpool *pool = ptpool_of(ptr);

	if (pool)
		ptpool_free(pool, (void *)ptr);
	else
		kvfree(ptr);
}
EXPORT_SYMBOL_GPL(ptpool_kvfree);

void ptpool_free_sensitive(struct ptpool *pool, void *ptr)
{
	if (has_work(pool, ptr, _RET_IP_))
		free_block(pool, ptr, (struct freeing){ _RET_IP_, .wipe = true });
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

static void finish_rcu_free(struct rcu_head *head, bool had_sg)
{
	struct pt_chunk *chunk, *inside = PTR_ALIGN_DOWN((void *)head, PT_ALIGN);
	struct pt_heap *heap = ptpool_heap_of(inside);
	struct ptpool *pool = ptpool_of_heap(heap);

	chunk = find_claimed(pool->space.tag_key, heap, inside);
	if (chunk)
		put_chunk(pool, heap, chunk, (struct freeing){ _THIS_IP_, .had_sg = had_sg });
	else
		ptpool_report_fault(pool,
				    (struct pt_finding){ PT_FAULT_HEADER,
							 pt_place_in(heap, inside) },
				    _THIS_IP_);
	atomic_long_dec_return_release(&pool->rcu_frees);
}

static void rcu_free(struct rcu_head *head)
{
	finish_rcu_free(head, false);
}

static void rcu_free_sg(struct rcu_head *head)
{
	finish_rcu_free(head, true);
}

/*
 * The claim comes first, so that a second free is refused and @head is queued only once. A lazy
 * callback may wait ten seconds, and an atomic caller that needs the block could not hurry it.
 */
void ptpool_free_after_rcu(struct ptpool *pool, void *ptr, struct rcu_head *head)
{
	struct freeing how = { _RET_IP_ };

	if (!has_work(pool, ptr, _RET_IP_) || !claim_block(pool, ptr, &how))
		return;
	atomic_long_inc(&pool->rcu_frees);
	call_rcu_hurry(head, how.had_sg ? rcu_free_sg : rcu_free);
}
EXPORT_SYMBOL_GPL(ptpool_free_after_rcu);
