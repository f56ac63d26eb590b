/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pool for one thread in userspace: one arena, and optionally one cache. It calls
 * the core as module/pool/ does, without locks and with a plain store for the claim.
 */
#ifndef PTPOOL_NATIVE_POOL_H
#define PTPOOL_NATIVE_POOL_H

#include "core/cache.h"

#define NATIVE_PAGE 4096UL

/* Where heaps come from. map() returns whole pages, or NULL. */
struct native_backing {
	void *(*map)(size_t bytes);
	void (*unmap)(void *memory, size_t bytes);
};

/* Zeroed, it describes a default pool. */
struct native_config {
	size_t heap_size; /* whole pages; 0 for heaps that grow with the pool */
	size_t limit;
	u32 max_fast;
	bool classic; /* this and poison imply no_cache */
	bool poison;
	bool no_cache;
	bool no_fastbins;
	u64 seed; /* of the secrets */
	const struct native_backing *backing; /* by default, mmap() between guard pages */
	/* Stands for the others who get the arena while a long call pauses. */
	void (*relax)(struct pt_arena *arena, bool may_sleep);
};

struct native_pool {
	struct pt_space space;
	u32 cache_max_request; /* both 0 without a cache */
	u32 cache_max_chunk;
	struct pt_cache cache;
	struct pt_arena arena;
	struct pt_shelves shelves;

	struct native_config config;
	enum pt_effort effort; /* of every allocation; PT_THOROUGH at first */
	size_t mapped;
	size_t peak_mapped;
	u64 heap_maps;
	size_t lost; /* cached bytes that a damaged link has cut off */
	unsigned long findings;
	struct pt_finding finding; /* the latest */
};

/* heaps.c */
void native_init(struct native_pool *pool, const struct native_config *config);
void native_destroy(struct native_pool *pool);
struct pt_chunk *native_grow_for(struct native_pool *pool, u32 size, u32 align, u32 headroom);
size_t native_release_empty(struct native_pool *pool);

/* pool.c. Sizes are not 0, and an alignment is a power of two. */
void *native_alloc_aligned(struct native_pool *pool, size_t size, size_t align);
void *native_realloc(struct native_pool *pool, void *block, size_t size);
bool native_drain(struct native_pool *pool);
size_t native_trim(struct native_pool *pool);
void *native_alloc_uncached(struct native_pool *pool, size_t size);
void native_free_uncached(struct native_pool *pool, struct pt_chunk *chunk, struct pt_heap *heap);

static inline void native_report(struct native_pool *pool, struct pt_finding finding)
{
	pool->findings++;
	pool->finding = finding;
}

/* These two stand where the module locks and unlocks the arena. */
static __always_inline struct pt_arena *native_enter(struct native_pool *pool)
{
	pool->arena.effects = 0;
	return &pool->arena;
}

static __always_inline void native_leave(struct native_pool *pool)
{
	if (unlikely(pool->arena.finding.fault)) {
		native_report(pool, pool->arena.finding);
		pool->arena.finding.fault = PT_FAULT_NONE;
	}
}

static __always_inline void *native_alloc(struct native_pool *pool, size_t size)
{
	struct pt_chunk *chunk = NULL;

	if (likely(size - 1 < pool->cache_max_request))
		chunk = pt_cache_take(&pool->space, &pool->cache, pt_request_to_size(size));
	return likely(chunk) ? pt_chunk_block(chunk) : native_alloc_uncached(pool, size);
}

/* Return: the heap of a live chunk that is now PT_CACHED, or NULL. */
static __always_inline struct pt_heap *native_claim(struct native_pool *pool,
						    struct pt_chunk *chunk, u32 *size)
{
	struct pt_heap *heap = pt_chunk_heap(&pool->space, chunk);
	u32 tag;

	if (unlikely(!heap))
		return NULL;
	*size = pt_chunk_size(chunk);
	tag = pt_tag(pool->space.tag_key, chunk, *size, PT_LIVE);
	if (unlikely(chunk->tag != tag))
		return NULL;
	chunk->tag = pt_retag(tag, PT_LIVE, PT_CACHED);
	return heap;
}

static __always_inline void native_free(struct native_pool *pool, void *block)
{
	struct pt_chunk *chunk = pt_block_chunk(block);
	u32 size = 0;
	struct pt_heap *heap = native_claim(pool, chunk, &size);

	if (likely(heap && size <= pool->cache_max_chunk && heap->cacheable &&
		   pt_cache_has_room(&pool->cache, size)))
		pt_cache_push(&pool->space, &pool->cache, chunk, size);
	else
		native_free_uncached(pool, chunk, heap);
}

#endif
