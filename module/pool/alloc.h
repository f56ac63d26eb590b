/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_ALLOC_H
#define PTPOOL_POOL_ALLOC_H

#include <linux/sched/mm.h>

#include "arena.h"

/* For its checks only: where it has none, might_alloc() is still a call into the scheduler. */
static __always_inline void ptpool_might_alloc(gfp_t gfp)
{
	if (IS_ENABLED(CONFIG_LOCKDEP) || IS_ENABLED(CONFIG_DEBUG_ATOMIC_SLEEP))
		might_alloc(gfp);
}

static __always_inline struct pt_chunk *ptpool_alloc_locked(struct ptpool_arena *arena,
							    struct ptpool_request *request,
							    enum pt_effort effort)
{
	struct pt_chunk *chunk;

	lockdep_assert_held(&arena->lock);
	if (unlikely(request->align > PT_ALIGN))
		chunk = pt_alloc_aligned(&arena->core, request->chunk_size, request->align, effort);
	else
		chunk = pt_alloc(&arena->core, request->chunk_size, effort);
	ptpool_arena_explain(arena, request);
	return chunk;
}

bool ptpool_admit(struct ptpool *pool, struct ptpool_request *request);
struct pt_chunk *ptpool_get_chunk(struct ptpool *pool, struct ptpool_request *request);

/* The calls of the driver API, for callers that want to know what happened. Sizes are not 0. */
void *ptpool_serve_alloc(struct ptpool *pool, struct ptpool_request *request);
void *ptpool_serve_realloc(struct ptpool *pool, void *block, struct ptpool_request *request);
void ptpool_serve_free(struct ptpool *pool, void *block, struct ptpool_request *request);

#endif
