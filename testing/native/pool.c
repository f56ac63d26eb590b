// SPDX-License-Identifier: GPL-2.0
/* The slow paths, after alloc.c, free.c, realloc.c and cache.c in module/pool/. */
#include "pool.h"

#define HEADROOM_DIVISOR 8

static void set_aside(struct native_pool *pool, struct pt_damage damage)
{
	pt_set_aside(native_enter(pool), damage);
	native_leave(pool);
}

static void mend_cache(struct native_pool *pool, struct pt_cache *cache, u32 size)
{
	struct pt_cache_loss loss;

	if (!pt_cache_holds(cache, size))
		return;
	loss = pt_cache_unstick(&pool->space, cache, size);
	pool->lost += loss.bytes;
	if (loss.damage.fault)
		set_aside(pool, loss.damage);
}

static void return_chunks(struct native_pool *pool, struct pt_chunk *const *chunks,
			  unsigned int count)
{
	struct pt_arena *arena = native_enter(pool);

	for (unsigned int i = 0; i < count; i++)
		pt_free(arena, pt_arena_heap(arena, chunks[i]), chunks[i]);
	native_leave(pool);
}

/* Empty the cache. Return: whether it held anything. */
bool native_drain(struct native_pool *pool)
{
	struct pt_cache detached;

	if (pt_cache_is_empty(&pool->cache))
		return false;
	pt_cache_detach(&pool->cache, &detached);
	for (u32 size = PT_MIN_CHUNK; size <= PT_CACHE_MAX_CHUNK; size += PT_ALIGN) {
		while (pt_cache_holds(&detached, size)) {
			struct pt_chunk *chunks[PT_CACHE_FLUSH];
			unsigned int count = pt_cache_evict(&pool->space, &detached, size, chunks);

			if (count)
				return_chunks(pool, chunks, count);
			else
				mend_cache(pool, &detached, size);
		}
	}
	return true;
}

size_t native_trim(struct native_pool *pool)
{
	native_drain(pool);
	pt_consolidate(native_enter(pool), true);
	native_leave(pool);
	return native_release_empty(pool);
}

static __always_inline struct pt_chunk *take(struct native_pool *pool, u32 size, u32 align)
{
	if (align > PT_ALIGN)
		return pt_alloc_aligned(native_enter(pool), size, align, pool->effort);
	return pt_alloc(native_enter(pool), size, pool->effort);
}

static noinline struct pt_chunk *search(struct native_pool *pool, u32 size, u32 align, u32 headroom)
{
	struct pt_chunk *chunk = native_drain(pool) ? take(pool, size, align) : NULL;

	native_leave(pool);
	return chunk ?: native_grow_for(pool, size, align, headroom);
}

static __always_inline struct pt_chunk *take_from_arena(struct native_pool *pool, u32 size,
							u32 align, u32 headroom)
{
	struct pt_chunk *chunk = take(pool, size, align);
	bool cacheable = size <= pool->cache_max_chunk && align <= PT_ALIGN;
	bool stuck = cacheable && (!chunk || pt_cache_holds(&pool->cache, size));

	if (cacheable && !stuck)
		pt_cache_refill(&pool->cache, &pool->arena, size);
	native_leave(pool);
	if (unlikely(stuck))
		mend_cache(pool, &pool->cache, size);
	return likely(chunk) ? chunk : search(pool, size, align, headroom);
}

/* The last word is the next chunk's prev_size, which a free chunk may have used. */
static bool poison_intact(struct pt_chunk *chunk)
{
	const u8 *block = pt_chunk_block(chunk);

	return *block == POISON_FREE &&
	       !memcmp(block, block + 1, pt_chunk_usable(chunk) - sizeof(u64) - 1);
}

static struct pt_chunk *get_chunk(struct native_pool *pool, u32 size, u32 align, u32 headroom)
{
	struct pt_chunk *chunk = NULL;

	if (size <= pool->cache_max_chunk && align <= PT_ALIGN)
		chunk = pt_cache_take(&pool->space, &pool->cache, size);
	while (!chunk) {
		chunk = take_from_arena(pool, size, align, headroom);
		if (!chunk || !pool->config.poison || poison_intact(chunk))
			break;
		set_aside(pool, (struct pt_damage){ PT_FAULT_POISON, chunk });
		chunk = NULL;
	}
	return chunk;
}

void *native_alloc_aligned(struct native_pool *pool, size_t size, size_t align)
{
	struct pt_chunk *chunk;

	if (size > PT_MAX_REQUEST || align > PT_MAX_ALIGN)
		return NULL;
	chunk = get_chunk(pool, pt_request_to_size(size), align, 0);
	return chunk ? pt_chunk_block(chunk) : NULL;
}

void *native_alloc_uncached(struct native_pool *pool, size_t size)
{
	struct pt_chunk *chunk;

	if (unlikely(size > PT_MAX_REQUEST || pool->config.poison))
		return native_alloc_aligned(pool, size, PT_ALIGN);
	chunk = take_from_arena(pool, pt_request_to_size(size), PT_ALIGN, 0);
	return likely(chunk) ? pt_chunk_block(chunk) : NULL;
}

static noinline void refuse(struct native_pool *pool, void *block)
{
	struct pt_finding finding = pt_diagnose(&pool->space, block);
	struct pt_chunk *chunk = pt_block_chunk(block);
	struct pt_arena *arena = native_enter(pool);

	native_report(pool, finding);
	if (finding.fault != PT_FAULT_HEADER || !pt_heap_find(&pool->space, chunk) ||
	    pt_chunk_state(arena->tag_key, chunk, pt_chunk_size(chunk)) < PT_INVALID)
		return;
	pt_blame(arena, PT_FAULT_HEADER, chunk);
	pt_salvage(arena);
	arena->finding.fault = PT_FAULT_NONE;
}

static noinline void cache_with_flush(struct native_pool *pool, struct pt_chunk *chunk, u32 size)
{
	struct pt_chunk *evicted[PT_CACHE_FLUSH];
	unsigned int count = pt_cache_evict(&pool->space, &pool->cache, size, evicted);

	if (pt_cache_has_room(&pool->cache, size)) {
		pt_cache_push(&pool->space, &pool->cache, chunk, size);
	} else {
		evicted[count++] = chunk;
		mend_cache(pool, &pool->cache, size);
	}
	return_chunks(pool, evicted, count);
}

/* @heap is NULL unless @chunk has been claimed. */
void native_free_uncached(struct native_pool *pool, struct pt_chunk *chunk, struct pt_heap *heap)
{
	u32 size;

	if (unlikely(!heap)) {
		if (pt_chunk_block(chunk))
			refuse(pool, pt_chunk_block(chunk));
		return;
	}
	size = pt_chunk_size(chunk);
	if (size <= pool->cache_max_chunk) {
		cache_with_flush(pool, chunk, size);
		return;
	}
	if (unlikely(pool->config.poison))
		memset(pt_chunk_block(chunk), POISON_FREE, size - PT_HEADER);
	pt_free(native_enter(pool), heap, chunk);
	native_leave(pool);
}

static bool fits_as_is(const struct native_pool *pool, const struct pt_heap *heap, u32 have,
		       u32 size)
{
	if (have == heap->capacity && !pool->config.classic)
		return have - size < size / HEADROOM_DIVISOR + NATIVE_PAGE;
	return have - size < PT_MIN_CHUNK;
}

static bool may_grow_in_place(const struct native_pool *pool, struct pt_chunk *chunk)
{
	const struct pt_chunk *next = pt_chunk_at(chunk, pt_chunk_size(chunk));

	return !pool->config.poison &&
	       (pool->config.classic ||
		pt_chunk_state(pool->space.tag_key, next, pt_chunk_size(next)) > PT_FENCE);
}

static bool resize(struct native_pool *pool, struct pt_heap *heap, struct pt_chunk *chunk, u32 size)
{
	bool resized;

	pt_chunk_change(chunk, PT_LIVE, PT_CACHED);
	resized = pt_resize(native_enter(pool), heap, chunk, size);
	native_leave(pool);
	return resized;
}

static void *grow(struct native_pool *pool, struct pt_heap *heap, struct pt_chunk *chunk, u32 size)
{
	u32 have = pt_chunk_size(chunk), headroom = have / HEADROOM_DIVISOR;
	void *block = pt_chunk_block(chunk);
	struct pt_chunk *new;

	if (may_grow_in_place(pool, chunk) && resize(pool, heap, chunk, size))
		return block;
	new = get_chunk(pool, size, PT_ALIGN, size - have < headroom ? headroom : 0);
	if (!new)
		return NULL;
	if (new == pt_chunk_at(chunk, have) && pool->config.classic && !pool->config.poison) {
		pt_chunk_change(chunk, PT_LIVE, PT_CACHED);
		pt_join(native_enter(pool), heap, chunk, size);
		native_leave(pool);
		return block;
	}
	memcpy(pt_chunk_block(new), block, have - PT_HEADER);
	native_free(pool, block);
	return pt_chunk_block(new);
}

/* In a pool that poisons, a block keeps its chunk or moves. */
void *native_realloc(struct native_pool *pool, void *block, size_t size)
{
	struct pt_chunk *chunk = pt_block_chunk(block);
	struct pt_heap *heap;
	u32 have, wanted;

	if (!block)
		return native_alloc(pool, size);
	heap = pt_chunk_heap(&pool->space, chunk);
	have = heap ? pt_chunk_size(chunk) : 0;
	if (unlikely(!heap || !pt_chunk_is(pool->space.tag_key, chunk, have, PT_LIVE))) {
		refuse(pool, block);
		return NULL;
	}
	if (size > PT_MAX_REQUEST)
		return NULL;

	wanted = pt_request_to_size(size);
	if (wanted > have)
		return grow(pool, heap, chunk, wanted);
	if (!fits_as_is(pool, heap, have, wanted) && !pool->config.poison)
		resize(pool, heap, chunk, wanted);
	return block;
}
