// SPDX-License-Identifier: GPL-2.0
/* Allocation, as far as the CPU's own cache and arena. */
#include <linux/slab.h>

#include "affinity.h"
#include "alloc.h"
#include "debug.h"
#include "slowpath.h"

static noinline bool failure_is_due(struct ptpool *pool)
{
	unsigned long flags;
	bool due;

	spin_lock_irqsave(&pool->lock, flags);
	due = pool->fail_nth == 1;
	if (pool->fail_nth)
		WRITE_ONCE(pool->fail_nth, pool->fail_nth - 1);
	ptpool_update_gate(pool);
	spin_unlock_irqrestore(&pool->lock, flags);
	return due;
}

void ptpool_fail_nth(struct ptpool *pool, unsigned int n)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->fail_nth, n);
	ptpool_update_gate(pool);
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

/* The largest size that @request, which may be NULL for a plain one, takes through the cache. */
static __always_inline size_t largest_cached(const struct ptpool_request *request)
{
	if (request && request->align > PT_ALIGN)
		return 0;
	/* A block that is growing will not stay in a medium class, so it is not rounded to one. */
	return request && request->old_size ? PT_MAX_SMALL_CLASS_SIZE - PT_HEADER :
					      PT_MAX_CACHED_REQUEST;
}

/* Serve a miss from this CPU's @arena, and unlock that. The fast path has no @request. */
static __always_inline struct pt_chunk *alloc_local(struct ptpool_arena *arena, size_t size,
						    gfp_t gfp, unsigned long caller,
						    struct ptpool_request *request)
	__releases(&arena->lock)
{
	enum pt_effort effort = gfpflags_allow_blocking(gfp) ? PT_THOROUGH : PT_BOUNDED;
	struct pt_chunk *chunk;

	if (size <= largest_cached(request) && arena->caching)
		return ptpool_cache_miss(arena, pt_request_to_size(size), effort, caller, request);
	chunk = request ? ptpool_arena_alloc(arena, request, effort) :
			  pt_alloc(&arena->core, pt_request_to_size(size), effort);
	/* The call may have used up the chunk that is kept for atomic callers. */
	if (unlikely(READ_ONCE(arena->standby)))
		ptpool_need_tick(arena->pool);
	ptpool_arena_unlock(arena, caller);
	return chunk;
}

/* Return: a chunk for an admitted request, or NULL after reporting why not. */
struct pt_chunk *ptpool_get_chunk(struct ptpool *pool, struct ptpool_request *request)
{
	struct pt_chunk *chunk = NULL;
	struct ptpool_arena *arena;

	request->step = PTPOOL_STEP_CACHE;
	if (request->align <= PT_ALIGN && request->size <= READ_ONCE(pool->cache_gate))
		chunk = ptpool_cache_pop(pool, request->size);
	if (chunk)
		return chunk;

	arena = ptpool_arena_lock_local(pool);
	chunk = alloc_local(arena, request->size, request->gfp, request->caller, request);
	return chunk ?: ptpool_alloc_slowpath(arena, request);
}

/* Return: a block with its guard, for an admitted request of a debugged pool; or NULL. */
void *ptpool_get_guarded(struct ptpool *pool, struct ptpool_request *request)
{
	struct pt_chunk *chunk;

	request->chunk_size = ptpool_debug_chunk_size(pool, request->size);
	do
		chunk = ptpool_get_chunk(pool, request);
	while (chunk && !ptpool_debug_hand_out(pool, chunk, request));
	return chunk ? pt_chunk_block(chunk) : NULL;
}

static __always_inline void *hand_out(struct pt_chunk *chunk, const struct ptpool_request *request)
{
	return chunk ? ptpool_hand_out(chunk, 0, request->size, request->gfp) : NULL;
}

void *ptpool_serve_alloc(struct ptpool *pool, struct ptpool_request *request)
{
	void *block = NULL;

	if ((!request->align || admit_alignment(pool, request)) && ptpool_admit(pool, request))
		block = ptpool_is_debugged(pool) ?
				ptpool_get_guarded(pool, request) :
				hand_out(ptpool_get_chunk(pool, request), request);
	trace_ptpool_alloc(pool, block ? pt_block_chunk(block) : NULL, request);
	return block;
}

/* @failed is NULL, or the arena that the fast path has tried. */
static noinline void *alloc_with_request(struct ptpool *pool, size_t size, gfp_t gfp,
					 unsigned long caller, struct ptpool_arena *failed)
{
	struct ptpool_request request = { .size = size, .gfp = gfp, .caller = caller };

	if (!failed)
		return size ? ptpool_serve_alloc(pool, &request) : ZERO_SIZE_PTR;
	request.chunk_size = pt_request_to_size(size);
	return hand_out(ptpool_alloc_slowpath(failed, &request), &request);
}

/* The fast path goes on to the CPU's arena. A request would cost it a tenth more. */
noinline void *ptpool_alloc_missed(struct ptpool *pool, size_t size, gfp_t gfp,
				   unsigned long caller)
{
	struct ptpool_arena *arena;
	struct pt_chunk *chunk;

	if (unlikely(size - 1 >= READ_ONCE(pool->arena_gate)) || trace_ptpool_alloc_enabled())
		return alloc_with_request(pool, size, gfp, caller, NULL);

	arena = ptpool_arena_lock_local(pool);
	chunk = alloc_local(arena, size, gfp, caller, NULL);
	if (unlikely(!chunk))
		return alloc_with_request(arena->pool, size, gfp, caller, arena);
	return ptpool_has_hooks(gfp) ? ptpool_alloc_hooks(chunk, size, gfp) : pt_chunk_block(chunk);
}

noinline void *ptpool_alloc_hooks(struct pt_chunk *chunk, size_t size, gfp_t gfp)
{
	return ptpool_hand_out(chunk, 0, size, gfp);
}

void *ptpool_alloc(struct ptpool *pool, size_t size, gfp_t gfp)
{
	return ptpool_alloc_fast(pool, size, gfp);
}
EXPORT_SYMBOL_GPL(ptpool_alloc);

void *ptpool_zalloc(struct ptpool *pool, size_t size, gfp_t gfp)
{
	return ptpool_alloc_fast(pool, size, gfp | __GFP_ZERO);
}
EXPORT_SYMBOL_GPL(ptpool_zalloc);

void *ptpool_calloc(struct ptpool *pool, size_t n, size_t size, gfp_t gfp)
{
	return ptpool_alloc_fast(pool, size_mul(n, size), gfp | __GFP_ZERO);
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
