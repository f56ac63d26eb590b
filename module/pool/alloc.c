// SPDX-License-Identifier: GPL-2.0
/* Allocation, as far as the CPU's own cache and arena. */
#include <linux/slab.h>

#include "affinity.h"
#include "alloc.h"
#include "cache.h"
#include "debug.h"
#include "internal.h"

static noinline bool failure_is_due(struct ptpool *pool)
{
	unsigned long flags;
	bool due;

	spin_lock_irqsave(&pool->lock, flags);
	due = pool->fail_nth == 1;
	if (pool->fail_nth)
		WRITE_ONCE(pool->fail_nth, pool->fail_nth - 1);
	ptpool_update_fast_paths(pool);
	spin_unlock_irqrestore(&pool->lock, flags);
	return due;
}

void ptpool_fail_nth(struct ptpool *pool, unsigned int n)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->fail_nth, n);
	ptpool_update_fast_paths(pool);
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
	if (unlikely(READ_ONCE(pool->fail_nth)) && !ptpool_must_not_fail(request) &&
	    failure_is_due(pool)) {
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

static __always_inline bool goes_through_cache(const struct ptpool *pool,
					       const struct ptpool_request *request)
{
	/* A block that is growing will not stay in a medium class, so it is not rounded to one. */
	size_t largest = request->old_size ? PTPOOL_MAX_SMALL_CHUNK - PT_HEADER :
					     PTPOOL_MAX_CACHED_REQUEST;

	return request->size <= largest && request->align <= PT_ALIGN && pool->caching &&
	       !READ_ONCE(pool->caches_disabled) && !request->arena;
}

static struct pt_chunk *alloc_uncached(struct ptpool_arena *arena, struct ptpool_request *request)
{
	struct pt_chunk *chunk;

	ptpool_arena_lock(arena);
	if (!request->arena)
		ptpool_arena_note_user(arena);
	chunk = ptpool_arena_alloc(arena, request, ptpool_usual_effort(request));
	if (chunk)
		ptpool_arena_unlock_and_tick(arena, request->caller);
	else
		ptpool_arena_unlock(arena, request->caller);
	return chunk;
}

/* Return: a chunk for an admitted request, or NULL after reporting why not. */
struct pt_chunk *ptpool_get_chunk(struct ptpool *pool, struct ptpool_request *request)
{
	struct ptpool_arena *arena = request->arena ?: ptpool_local_arena(pool);
	struct pt_chunk *chunk = goes_through_cache(pool, request) ?
					 ptpool_cache_alloc(arena, request) :
					 alloc_uncached(arena, request);

	return chunk ?: ptpool_alloc_slowpath(arena, request);
}

/* Return: a block with its guard, for an admitted request of a debugged pool; or NULL. */
void *ptpool_get_guarded(struct ptpool *pool, struct ptpool_request *request)
{
	struct pt_chunk *chunk;

	request->chunk_size = ptpool_debug_chunk_size(pool, request->size);
	do
		chunk = ptpool_get_chunk(pool, request);
	while (chunk && !ptpool_debug_hand_out(pool, chunk, request, NULL));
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

noinline void *ptpool_alloc_missed(struct ptpool *pool, size_t size, gfp_t gfp,
				   unsigned long caller)
{
	struct ptpool_request request = { .size = size, .gfp = gfp, .caller = caller };

	return size ? ptpool_serve_alloc(pool, &request) : ZERO_SIZE_PTR;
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

/* A cache holds the chunks of any node, so this goes straight to an arena. */
void *ptpool_alloc_node(struct ptpool *pool, size_t size, gfp_t gfp, int node)
{
	struct ptpool_request request = { .size = size, .gfp = gfp, .caller = _RET_IP_ };
	struct ptpool_arena *local = ptpool_local_arena(pool);

	if (node == NUMA_NO_NODE)
		return ptpool_alloc_fast(pool, size, gfp);
	ptpool_might_alloc(gfp);
	if (node < 0 || node >= nr_node_ids) {
		request.error = -ENODEV;
		ptpool_report_failure(pool, &request);
		return NULL;
	}
	if (nr_node_ids > 1)
		request.arena = local->node == node ? local : pool->node_arenas[node];
	return size ? ptpool_serve_alloc(pool, &request) : ZERO_SIZE_PTR;
}
EXPORT_SYMBOL_GPL(ptpool_alloc_node);
