/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_HEAPS_H
#define PTPOOL_POOL_HEAPS_H

#include "arena.h"

static inline bool ptpool_is_fixed(const struct ptpool *pool)
{
	return pool->heap_size == pool->limit;
}

/* The bytes that may still be mapped. Without pool->lock it is only a hint. */
static inline size_t ptpool_room(const struct ptpool *pool)
{
	return pool->limit - READ_ONCE(pool->charged);
}

/*
 * A heap is in transit from the moment it is charged until it is in an arena, and
 * from when it leaves one until it is unmapped or in another. A caller that is
 * about to fail waits for transits, since each ends in free space or in room.
 */
void ptpool_transit_begin(struct ptpool *pool);
void ptpool_transit_end(struct ptpool *pool, bool fruitful);
bool ptpool_await_transits(struct ptpool *pool, unsigned long arrivals, gfp_t gfp);

gfp_t ptpool_backing_gfp(const struct ptpool *pool, gfp_t gfp);
struct pt_heap *ptpool_map_heap(struct ptpool *pool, size_t least, size_t wanted, gfp_t gfp);
void ptpool_enrol_heap(struct ptpool_arena *arena, struct pt_heap *heap);
size_t ptpool_unmap_heaps(struct ptpool *pool, struct list_head *heaps);
void ptpool_unmap_all(struct ptpool_arena *arena);

int ptpool_heaps_init(struct ptpool *pool);
void ptpool_heaps_exit(struct ptpool *pool);

#endif
