/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_CACHE_H
#define PTPOOL_CORE_CACHE_H

/**
 * DOC: The cache
 *
 * One stack of chunks for each small size, in front of the arenas. Its chunks
 * count as used, and may belong to any arena of the pool. The owner keeps other
 * users of the same cache away; no arena lock is needed to push or pop.
 */

#include "arena.h"
#include "stack.h"

#define PT_CACHE_MAX_CHUNK 1040U
#define PT_CACHE_MAX_REQUEST (PT_CACHE_MAX_CHUNK - PT_HEADER)
#define PT_CACHE_BINS (PT_CACHE_MAX_CHUNK / PT_ALIGN + 1)
#define PT_CACHE_FIRST_DEPTH 64U
#define PT_CACHE_MAX_DEPTH 8192U
#define PT_CACHE_MAX_EXTRA (1U << 20)
/* Chunks that go back when a bin overflows. Their merges are what bounds the time of a free. */
#define PT_CACHE_FLUSH 6U

struct pt_cache_bin {
	struct pt_chunk *top;
	u16 room;
	u16 depth;
	u16 spilled; /* chunks evicted since the bin last missed */
	u8 misses; /* since it last overflowed */
} __aligned(PT_ALIGN);

static_assert(sizeof(struct pt_cache_bin) == PT_ALIGN);

struct pt_cache {
	struct pt_cache_bin bins[PT_CACHE_BINS];
	u32 extra_bytes; /* what the bins may hold beyond their first depth */
};

/* A chunk size is the offset of its bin. */
static __always_inline struct pt_cache_bin *pt_cache_bin(const struct pt_cache *cache, size_t size)
{
	return (struct pt_cache_bin *)((char *)cache->bins + size);
}

/* Damage that a cache has met. The chunks that it cut off are never seen again. */
struct pt_cache_loss {
	struct pt_damage damage;
	u32 bytes;
};

/* At first a bin holds about a page, which bounds what an idle cache keeps from the arenas. */
static inline unsigned int pt_cache_depth(u32 size)
{
	return clamp(4096 / size, 8U, PT_CACHE_FIRST_DEPTH);
}

static inline unsigned int pt_cache_count(const struct pt_cache *cache, u32 size)
{
	const struct pt_cache_bin *bin = pt_cache_bin(cache, size);

	/* Other CPUs ask too, for an estimate. */
	return data_race(max(bin->depth - bin->room, 0));
}

static inline bool pt_cache_has_room(const struct pt_cache *cache, u32 size)
{
	return pt_cache_bin(cache, size)->room;
}

/* @chunk is PT_CACHED, and its bin has room. */
static __always_inline void pt_cache_push(const struct pt_space *space, struct pt_cache *cache,
					  struct pt_chunk *chunk, u32 size)
{
	struct pt_cache_bin *bin = pt_cache_bin(cache, size);

	pt_stack_push(space, &bin->top, chunk, chunk->tag);
	bin->room--;
}

/* Return: a chunk, still PT_CACHED, or NULL if the bin is empty or damaged. */
static __always_inline struct pt_chunk *pt_cache_pop(const struct pt_space *space,
						     struct pt_cache *cache, u32 size)
{
	struct pt_cache_bin *bin = pt_cache_bin(cache, size);
	struct pt_chunk *chunk = bin->top;

	if (unlikely(!chunk || !pt_stack_pop(space, &bin->top, size)))
		return NULL;
	bin->room++;
	return chunk;
}

/* As pt_cache_pop(), but the chunk comes back PT_LIVE. */
static __always_inline struct pt_chunk *pt_cache_take(const struct pt_space *space,
						      struct pt_cache *cache, u32 size)
{
	struct pt_chunk *chunk = pt_cache_pop(space, cache, size);

	if (likely(chunk))
		pt_chunk_change(chunk, PT_CACHED, PT_LIVE);
	return chunk;
}

/* If this is true after pt_cache_pop() has failed, the bin is stuck on a damaged chunk. */
static inline bool pt_cache_holds(const struct pt_cache *cache, u32 size)
{
	return pt_cache_bin(cache, size)->top;
}

void pt_cache_init(struct pt_cache *cache);
void pt_cache_detach(struct pt_cache *cache, struct pt_cache *detached);
bool pt_cache_is_empty(const struct pt_cache *cache);
size_t pt_cache_bytes(const struct pt_cache *cache);
struct pt_cache_loss pt_cache_unstick(const struct pt_space *space, struct pt_cache *cache,
				      u32 size);
unsigned int pt_cache_evict(const struct pt_space *space, struct pt_cache *cache, u32 size,
			    struct pt_chunk *chunks[PT_CACHE_FLUSH]);
void pt_cache_refill(struct pt_cache *cache, struct pt_arena *arena, u32 size);

#endif
