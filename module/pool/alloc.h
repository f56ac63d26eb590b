/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_ALLOC_H
#define PTPOOL_POOL_ALLOC_H

#include <linux/sched/mm.h>

#include "block.h"
#include "magazine.h"
#include "trace.h"

bool ptpool_admit(struct ptpool *pool, struct ptpool_request *request);
struct pt_chunk *ptpool_get_chunk(struct ptpool *pool, struct ptpool_request *request);
void *ptpool_get_guarded(struct ptpool *pool, struct ptpool_request *request);

/*
 * The front end, for the driver API once a fast path has missed and for the device.
 * Sizes are not 0. The request tells what happened.
 */
void *ptpool_serve_alloc(struct ptpool *pool, struct ptpool_request *request);
void *ptpool_serve_realloc(struct ptpool *pool, void *block, struct ptpool_request *request);

void *ptpool_alloc_missed(struct ptpool *pool, size_t size, gfp_t gfp, unsigned long caller);
void *ptpool_alloc_hooks(struct pt_chunk *chunk, size_t size, gfp_t gfp);

/* For its checks only: where it has none, might_alloc() is still a call into the scheduler. */
static __always_inline void ptpool_might_alloc(gfp_t gfp)
{
	if (IS_ENABLED(CONFIG_LOCKDEP) || IS_ENABLED(CONFIG_DEBUG_ATOMIC_SLEEP))
		might_alloc(gfp);
}

static __always_inline bool ptpool_may_alloc_fast(const struct ptpool *pool, size_t size)
{
	/* A stale maximum is harmless, and READ_ONCE() would cost an instruction. */
	return likely(size - 1 < data_race(pool->fast_path_max)) && !trace_ptpool_alloc_enabled();
}

/* The body of an exported call. All that is not a plain pop from the cache is a tail call. */
static __always_inline void *ptpool_alloc_fast(struct ptpool *pool, size_t size, gfp_t gfp)
{
	ptpool_might_alloc(gfp);
	if (ptpool_may_alloc_fast(pool, size)) {
		struct pt_chunk *chunk = ptpool_cache_pop(pool, size);

		if (likely(chunk))
			return ptpool_has_hooks(gfp) ? ptpool_alloc_hooks(chunk, size, gfp) :
						       pt_chunk_block(chunk);
	}
	return ptpool_alloc_missed(pool, size, gfp, _RET_IP_);
}

#endif
