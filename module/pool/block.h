/* SPDX-License-Identifier: GPL-2.0 */
/* Blocks at the border: validating the pointers that come in, and preparing those that go out. */
#ifndef PTPOOL_POOL_BLOCK_H
#define PTPOOL_POOL_BLOCK_H

#include "fill.h"
#include "pool.h"
#include "sanitizer.h"

/*
 * Take a chunk in the @live state from its owner. It must be atomic: of two frees that race,
 * only one may succeed.
 */
static __always_inline bool ptpool_claim(const struct ptpool *pool, struct pt_chunk *chunk,
					 u32 size, enum pt_state live)
{
	u32 tag = pt_tag(pool->space.tag_key, chunk, size, live);

	return try_cmpxchg(&chunk->tag, &tag, pt_retag(tag, live, PT_CACHED));
}

/* Under RCU: whether the header of @chunk may be read, and a live chunk there may be cached. */
static __always_inline bool ptpool_in_cached_heap(const struct ptpool *pool,
						  const struct pt_chunk *chunk)
{
	const struct pt_heap *heap = pt_heap_at(chunk);

	/* A stale value is harmless, and READ_ONCE() would cost an instruction. */
	return likely(heap && data_race(heap->cache_space) == &pool->space &&
		      IS_ALIGNED((unsigned long)chunk, PT_ALIGN));
}

static __always_inline enum pt_state ptpool_chunk_state(const struct ptpool *pool,
							const struct pt_chunk *chunk)
{
	return pt_chunk_state(pool->space.tag_key, chunk, pt_chunk_size(chunk));
}

/* Return: the heap of a live block, or NULL. Its memory is read only if it is ours. */
static __always_inline struct pt_heap *ptpool_live_heap(const struct ptpool *pool,
							const void *block)
{
	const struct pt_chunk *chunk = pt_block_chunk(block);
	struct pt_heap *heap;

	rcu_read_lock_sched();
	heap = pt_heap_find(&pool->space, chunk);
	if (heap && !pt_state_is_live(ptpool_chunk_state(pool, chunk)))
		heap = NULL;
	rcu_read_unlock_sched();
	return heap;
}

/* Whether ptpool_hand_out() has anything to do. */
static __always_inline bool ptpool_has_hooks(gfp_t gfp)
{
	return IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_KMSAN) ||
	       IS_ENABLED(CONFIG_DEBUG_KMEMLEAK) || unlikely(want_init_on_alloc(gfp));
}

/* As krealloc() does, zero up to the usable size: a block may later grow into it unasked. */
static __always_inline void *ptpool_hand_out(struct pt_chunk *chunk, size_t kept, size_t size,
					     gfp_t gfp)
{
	void *block = pt_chunk_block(chunk);
	size_t usable = pt_chunk_usable(chunk);

	if (want_init_on_alloc(gfp)) {
		ptpool_kasan_allow(block, usable);
		ptpool_fill(block + kept, 0, usable - kept, gfpflags_allow_blocking(gfp));
	} else {
		ptpool_kmsan_uninit(block + kept, usable - kept);
	}
	ptpool_kasan_live(block, size, usable);
	ptpool_kmemleak_alloc(block, usable, gfp);
	return block;
}

/* Bytes that a caller has given up, before the allocator writes links into them. */
static __always_inline void ptpool_take_back(void *start, size_t bytes)
{
	if (want_init_on_free()) {
		ptpool_kasan_allow(start, bytes);
		memset(start, 0, bytes);
	}
	ptpool_kmsan_uninit(start, bytes);
	ptpool_kasan_freed(start, bytes);
}

static inline void ptpool_wipe(void *block, size_t bytes)
{
	ptpool_kasan_allow(block, round_up(bytes, PTPOOL_SHADOW_GRANULE));
	memzero_explicit(block, bytes);
}

void ptpool_mark_sg(struct ptpool *pool, const void *block);
bool ptpool_sg_is_held(struct ptpool *pool, struct pt_chunk *chunk);
void ptpool_refuse(struct ptpool *pool, const void *block, unsigned long caller);

/* Where a live block lies. */
struct ptpool_location {
	struct pt_place place;
	u32 chunk_size;
};

struct ptpool_location ptpool_locate(const void *block);

#endif
