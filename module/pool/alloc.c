// SPDX-License-Identifier: GPL-2.0
/* Allocation, as far as the CPU's own cache and arena. */
#include <linux/slab.h>

#include "alloc.h"
#include "block.h"
#include "cache.h"
#include "debug.h"
#include "report.h"
#include "search.h"
#include "trace.h"

static noinline bool failure_is_due(struct ptpool *pool)
{
	unsigned long flags;
	bool due;

	spin_lock_irqsave(&pool->lock, flags);
	due = pool->fail_nth == 1;
	if (pool->fail_nth)
		WRITE_ONCE(pool->fail_nth, pool->fail_nth - 1);
	ptpool_cache_update_gate(pool);
	spin_unlock_irqrestore(&pool->lock, flags);
	return due;
}

void ptpool_fail_nth(struct ptpool *pool, unsigned int n)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->fail_nth, n);
	ptpool_cache_update_gate(pool);
	spin_unlock_irqrestore(&pool->lock, flags);
}
EXPORT_SYMBOL_GPL(ptpool_fail_nth);

/* Return: whether a request for more memory may go on. If so, its chunk_size is set. */
bool ptpool_admit(struct ptpool *pool, struct ptpool_request *request)
{
	if (unlikely(request->size > pool->max_request)) {
		request->error = -EFBIG;
		ptpool_report_failure(pool, request);
		return false;
	}
	if (unlikely(READ_ONCE(pool->fail_nth)) && failure_is_due(pool)) {
		request->error = -ENOMEM;
		atomic_long_inc(&pool->failures[PTPOOL_FAILED_INJECTED]);
		return false;
	}
	request->chunk_size = pt_request_to_size(request->size);
	return true;
}

static bool admit_alignment(struct ptpool *pool, struct ptpool_request *request)
{
	if (!is_power_of_2(request->align))
		request->error = -EINVAL;
	else if (request->align > clamp_t(size_t, pool->max_request, PT_ALIGN, PT_MAX_ALIGN))
		request->error = -EFBIG;
	else
		return true;
	ptpool_report_failure(pool, request);
	return false;
}

static __always_inline bool is_cacheable(const struct ptpool *pool,
					 const struct ptpool_request *request)
{
	return request->chunk_size <= PT_CACHE_MAX_CHUNK && pool->caching &&
	       request->align <= PT_ALIGN;
}

/* Return: false if the bin is not empty after all, and so may be stuck. */
static bool refill(struct ptpool *pool, struct ptpool_arena *arena, u32 size)
{
	struct ptpool_cpu *local = ptpool_cache_get(pool);
	bool empty;

	if (!local)
		return true;
	empty = !pt_cache_holds(&local->cache, size);
	if (empty && !READ_ONCE(pool->starved))
		pt_cache_refill(&local->cache, &arena->core, size);
	ptpool_cache_put(local);
	return empty;
}

static __always_inline enum pt_effort effort_for(gfp_t gfp)
{
	return gfpflags_allow_blocking(gfp) ? PT_THOROUGH : PT_BOUNDED;
}

/* Unlock @arena, which has just served a size that the cache had missed, or failed to. */
static noinline void unlock_and_refill(struct ptpool_arena *arena, u32 size, bool served,
				       unsigned long caller) __releases(&arena->lock)
{
	bool stuck = !served || !refill(arena->pool, arena, size);

	ptpool_arena_unlock(arena, caller);
	if (unlikely(stuck))
		ptpool_cache_mend(arena->pool, size, caller);
}

static struct pt_chunk *search_and_report(struct ptpool_arena *failed,
					  struct ptpool_request *request)
{
	struct pt_chunk *chunk = ptpool_search(failed, request);

	if (!chunk)
		ptpool_report_failure(failed->pool, request);
	return chunk;
}

static struct pt_chunk *take_from_arenas(struct ptpool *pool, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_lock_local(pool);
	struct pt_chunk *chunk = ptpool_alloc_locked(arena, request, effort_for(request->gfp));

	if (is_cacheable(pool, request))
		unlock_and_refill(arena, request->chunk_size, chunk, request->caller);
	else
		ptpool_arena_unlock(arena, request->caller);
	return chunk ?: search_and_report(arena, request);
}

/* Return: a live chunk for an admitted request, or NULL after reporting why not. */
struct pt_chunk *ptpool_get_chunk(struct ptpool *pool, struct ptpool_request *request)
{
	struct pt_chunk *chunk;

	chunk = is_cacheable(pool, request) ? ptpool_cache_take(pool, request->chunk_size) : NULL;
	if (!chunk)
		return take_from_arenas(pool, request);
	request->step = PTPOOL_STEP_CACHE;
	return chunk;
}

static __always_inline void *finish(struct ptpool *pool, struct pt_chunk *chunk,
				    const struct ptpool_request *request)
{
	trace_ptpool_alloc(pool, chunk, request);
	return chunk ? ptpool_hand_out(chunk, 0, request->size, request->gfp) : NULL;
}

void *ptpool_serve_alloc(struct ptpool *pool, struct ptpool_request *request)
{
	void *block;

	if ((request->align && !admit_alignment(pool, request)) || !ptpool_admit(pool, request))
		return finish(pool, NULL, request);
	if (!ptpool_is_debugged(pool))
		return finish(pool, ptpool_get_chunk(pool, request), request);

	block = ptpool_debug_alloc(pool, request);
	trace_ptpool_alloc(pool, block ? pt_block_chunk(block) : NULL, request);
	return block;
}

/*
 * What follows is ptpool_serve_alloc() again for the common cases, without the cost
 * of a request. Each hands on what it cannot do by a tail call.
 */

static noinline void *alloc_unusual(struct ptpool *pool, size_t size, gfp_t gfp,
				    unsigned long caller)
{
	struct ptpool_request request = { .size = size, .gfp = gfp, .caller = caller };

	return size ? ptpool_serve_alloc(pool, &request) : ZERO_SIZE_PTR;
}

static noinline void *alloc_elsewhere(struct ptpool_arena *failed, size_t size, gfp_t gfp,
				      unsigned long caller)
{
	struct ptpool_request request = {
		.size = size,
		.gfp = gfp,
		.caller = caller,
		.chunk_size = pt_request_to_size(size),
	};

	return finish(failed->pool, search_and_report(failed, &request), &request);
}

static noinline void *finish_traced(struct ptpool *pool, size_t size, gfp_t gfp,
				    struct pt_chunk *chunk)
{
	const struct ptpool_request request = { .size = size, .gfp = gfp };

	return finish(pool, chunk, &request);
}

static noinline void *finish_with_hooks(struct pt_chunk *chunk, size_t size, gfp_t gfp)
{
	return ptpool_hand_out(chunk, 0, size, gfp);
}

static __always_inline void *finish_plain(struct ptpool *pool, size_t size, gfp_t gfp,
					  struct pt_chunk *chunk)
{
	if (trace_ptpool_alloc_enabled())
		return finish_traced(pool, size, gfp, chunk);
	if (ptpool_has_hooks(gfp))
		return finish_with_hooks(chunk, size, gfp);
	return pt_chunk_block(chunk);
}

static noinline void *alloc_uncached(struct ptpool *pool, size_t size, gfp_t gfp,
				     unsigned long caller)
{
	u32 chunk_size = pt_request_to_size(size);
	struct ptpool_arena *arena;
	struct pt_chunk *chunk;

	if (unlikely(size - 1 >= READ_ONCE(pool->plain_max_request)))
		return alloc_unusual(pool, size, gfp, caller);

	arena = ptpool_arena_lock_local(pool);
	chunk = pt_alloc(&arena->core, chunk_size, effort_for(gfp));
	if (chunk_size <= PT_CACHE_MAX_CHUNK && pool->caching)
		unlock_and_refill(arena, chunk_size, chunk, caller);
	else
		ptpool_arena_unlock(arena, caller);
	if (unlikely(!chunk))
		return alloc_elsewhere(arena, size, gfp, caller);
	return finish_plain(pool, size, gfp, chunk);
}

static __always_inline void *alloc(struct ptpool *pool, size_t size, gfp_t gfp)
{
	ptpool_might_alloc(gfp);
	/* A stale value is harmless, and READ_ONCE() would cost an instruction. */
	if (likely(size - 1 < data_race(pool->cache_max_request))) {
		struct pt_chunk *chunk = ptpool_cache_take(pool, pt_request_to_size(size));

		if (likely(chunk))
			return finish_plain(pool, size, gfp, chunk);
	}
	return alloc_uncached(pool, size, gfp, _RET_IP_);
}

void *ptpool_alloc(struct ptpool *pool, size_t size, gfp_t gfp)
{
	return alloc(pool, size, gfp);
}
EXPORT_SYMBOL_GPL(ptpool_alloc);

void *ptpool_zalloc(struct ptpool *pool, size_t size, gfp_t gfp)
{
	return alloc(pool, size, gfp | __GFP_ZERO);
}
EXPORT_SYMBOL_GPL(ptpool_zalloc);

void *ptpool_calloc(struct ptpool *pool, size_t n, size_t size, gfp_t gfp)
{
	return alloc(pool, size_mul(n, size), gfp | __GFP_ZERO);
}
EXPORT_SYMBOL_GPL(ptpool_calloc);

void *ptpool_alloc_aligned(struct ptpool *pool, size_t size, size_t align, gfp_t gfp)
{
	struct ptpool_request request = {
		.size = size,
		.align = align,
		.gfp = gfp,
		.caller = _RET_IP_,
	};

	ptpool_might_alloc(gfp);
	if (!admit_alignment(pool, &request))
		return NULL;
	return size ? ptpool_serve_alloc(pool, &request) : ZERO_SIZE_PTR;
}
EXPORT_SYMBOL_GPL(ptpool_alloc_aligned);
