/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_HEAP_H
#define PTPOOL_POOL_HEAP_H

#include "pool.h"

struct ptpool_heap {
	struct pt_heap core;
	struct ptpool *pool;
	struct rcu_work unmap_work;
};

static inline size_t ptpool_heap_to_hold(u32 span)
{
	return pt_heap_to_hold(span, PAGE_SIZE);
}

/* The bytes that may still be mapped; below 0 once the limit has been lowered. Only a hint. */
static inline s64 ptpool_room(const struct ptpool *pool)
{
	return (s64)min_t(u64, READ_ONCE(pool->limit), S64_MAX / 2) - READ_ONCE(pool->charged);
}

static inline bool ptpool_is_fixed(const struct ptpool *pool)
{
	return pool->heap_size == READ_ONCE(pool->limit);
}

/* A chunk that the caller owns keeps its heap in the map and in its arena. */
static inline struct pt_heap *ptpool_heap_of(const struct ptpool *pool,
					     const struct pt_chunk *chunk)
{
	struct pt_heap *heap;

	rcu_read_lock_sched();
	heap = pt_heap_find(&pool->space, chunk);
	rcu_read_unlock_sched();
	return heap;
}

/* A caller that is about to fail waits between these two, since a new heap may serve it too. */
size_t ptpool_begin_mapping(struct ptpool *pool, size_t least, size_t wanted);
void ptpool_end_mapping(struct ptpool *pool, size_t unused);
bool ptpool_wait_for_mappings(struct ptpool *pool, unsigned long heap_events, gfp_t gfp);

struct pt_heap *ptpool_heap_create(struct ptpool *pool, const struct ptpool_mapping *mapping);
int ptpool_heap_lock_and_insert(struct ptpool *pool, struct pt_heap *heap, gfp_t gfp);
void ptpool_heap_account(struct ptpool *pool, struct pt_heap *heap, size_t reused);
void ptpool_heap_destroy(struct ptpool *pool, struct pt_heap *heap, size_t reused);
void ptpool_heap_release(struct ptpool *pool, struct pt_heap *heap, size_t reused);
struct ptpool_heap *ptpool_heap_lookup(const void *address);

static inline struct pt_map *ptpool_locked_map(struct ptpool *pool)
{
	return rcu_dereference_protected(pool->space.map, lockdep_is_held(&pool->mutex));
}

int ptpool_resize_map(struct ptpool *pool, const struct pt_heap *extra, gfp_t gfp);
void ptpool_shrink_map(struct ptpool *pool);

#endif
