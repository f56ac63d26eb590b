/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_FREE_H
#define PTPOOL_POOL_FREE_H

#include "block.h"
#include "magazine.h"
#include "trace.h"

void ptpool_serve_free(struct ptpool *pool, void *block, struct ptpool_request *request);
void ptpool_put_block(struct ptpool *pool, void *block, unsigned long caller);
void ptpool_put_held_chunk(struct ptpool *pool, struct pt_chunk *chunk);

/* Where the fast path of a free goes on: with a pointer that it does not take, or with no room. */
void ptpool_free_missed(struct ptpool *pool, struct pt_chunk *chunk, unsigned long caller);
void ptpool_free_overflowed(struct pt_chunk *chunk, unsigned long caller);

static __always_inline bool ptpool_may_free_fast(const struct ptpool *pool)
{
	return likely(pool) && !trace_ptpool_free_enabled() && !want_init_on_free();
}

/*
 * Preemption is off. Return: the size of @chunk if it was a live one that may be cached, and is
 * now claimed and stamped; or else 0, with nothing done.
 */
static __always_inline size_t ptpool_claim_for_cache(const struct ptpool *pool,
						     struct pt_chunk *chunk)
{
	size_t size;

	if (unlikely(!ptpool_in_cached_heap(pool, chunk)))
		return 0;
	/* Another CPU may have the line. A read would fetch it once, and the claim again. */
	prefetchw(&chunk->tag);
	size = pt_chunk_size(chunk);
	OPTIMIZER_HIDE_VAR(size);
	/* A stale maximum is harmless, and READ_ONCE() would cost an instruction. */
	if (unlikely(size > data_race(pool->fast_path_max) ||
		     !ptpool_claim(pool, chunk, size, PT_LIVE)))
		return 0;
	if (!size)
		__builtin_unreachable();
	ptpool_kmemleak_free(pt_chunk_block(chunk));
	ptpool_kmsan_uninit(pt_chunk_block(chunk), size - PT_HEADER);
	ptpool_kasan_freed(pt_chunk_block(chunk), size - PT_HEADER);
	ptpool_stamp(chunk);
	return size;
}

#endif
