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

static __always_inline bool admit(struct ptpool *pool, struct ptpool_request *request)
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

/* Return: whether a request for more memory may go on. If so, its chunk_size is set. */
bool ptpool_admit(struct ptpool *pool, struct ptpool_request *request)
{
	return admit(pool, request);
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

static __always_inline struct pt_chunk *get_chunk(struct ptpool *pool,
						  struct ptpool_request *request)
{
	enum pt_effort effort = ptpool_may_sleep(request) ? PT_THOROUGH : PT_BOUNDED;
	/* A block that is growing will not stay in a medium class, so it is not rounded to one. */
	size_t cached = request->old_size ? PT_MAX_SMALL_CLASS_SIZE - PT_HEADER :
					    PT_MAX_CACHED_REQUEST;
	struct ptpool_arena *arena = ptpool_arena_lock_local(pool);
	struct pt_chunk *chunk;

	if (request->size <= cached && pool->caching && request->align <= PT_ALIGN) {
		chunk = ptpool_cache_miss(arena, request, effort);
	} else {
		chunk = ptpool_arena_alloc(arena, request, request->chunk_size, effort);
		/* This may have used up the chunk that is kept for atomic callers. */
		if (unlikely(READ_ONCE(arena->standby)))
			ptpool_need_tick(pool);
		ptpool_arena_unlock(arena, request->caller);
	}
	return likely(chunk) ? chunk : ptpool_alloc_slowpath(arena, request);
}

/* Return: a chunk for an admitted request, or NULL after reporting why not. */
struct pt_chunk *ptpool_get_chunk(struct ptpool *pool, struct ptpool_request *request)
{
	return get_chunk(pool, request);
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

static __always_inline void *serve(struct ptpool *pool, struct ptpool_request *request)
{
	struct pt_chunk *chunk;
	void *block = NULL;

	if (unlikely(!admit(pool, request))) {
		chunk = NULL;
	} else if (ptpool_is_debugged(pool)) {
		block = ptpool_get_guarded(pool, request);
		chunk = block ? pt_block_chunk(block) : NULL;
	} else {
		chunk = get_chunk(pool, request);
		if (likely(chunk))
			block = ptpool_hand_out(chunk, 0, request->size, request->gfp);
	}
	trace_ptpool_alloc(pool, chunk, request);
	return block;
}

void *ptpool_serve_alloc(struct ptpool *pool, struct ptpool_request *request)
{
	if (!request->align || admit_alignment(pool, request))
		return serve(pool, request);
	trace_ptpool_alloc(pool, NULL, request);
	return NULL;
}

noinline void *ptpool_alloc_missed(struct ptpool *pool, size_t size, gfp_t gfp,
				   unsigned long caller)
{
	struct ptpool_request request = { .size = size, .gfp = gfp, .caller = caller };

	return likely(size) ? serve(pool, &request) : ZERO_SIZE_PTR;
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
