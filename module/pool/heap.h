/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_HEAP_H
#define PTPOOL_POOL_HEAP_H

#include "pool.h"

struct ptpool_heap {
	struct pt_heap core;
	struct ptpool_area area;
	u32 zeroed_from; /* if not 0: the block of a PT_HEAP_SINGLE holds only zeroes from here on */
	bool joined; /* it has been in an arena, and so counts against the limit */
	bool had_sg; /* ptpool_to_sg() has handed out pages of it */
	bool has_held_chunks; /* under the arena's lock: see held.c */
	struct rcu_head rcu;
};

static inline struct ptpool_heap *to_ptpool_heap(const struct pt_heap *heap)
{
	return container_of(heap, struct ptpool_heap, core);
}

static inline struct ptpool *ptpool_of_heap(const struct pt_heap *heap)
{
	return container_of(heap->space, struct ptpool, space);
}

/* A chunk that the caller owns keeps its heap in the page map and in its arena. */
static inline struct pt_heap *ptpool_heap_of(const struct pt_chunk *chunk)
{
	struct pt_heap *heap;

	rcu_read_lock_sched();
	heap = pt_heap_at(chunk);
	rcu_read_unlock_sched();
	return heap;
}

/* A caller that is about to fail waits between these two, since a new heap may serve it too. */
size_t ptpool_begin_mapping(struct ptpool *pool, size_t least, size_t wanted);
void ptpool_end_mapping(struct ptpool *pool, size_t unused);
bool ptpool_wait_for_mappings(struct ptpool *pool, unsigned long heap_events, gfp_t gfp);

/* The life of a heap, in order. Joining and leaving happen under the arena's lock. */
struct pt_heap *ptpool_heap_create(struct ptpool *pool, const struct ptpool_mapping *mapping);
void ptpool_heap_join(struct pt_arena *arena, struct pt_heap *heap);
struct pt_chunk *ptpool_heap_replace(struct pt_arena *arena, struct pt_heap *old,
				     struct pt_heap *heap);
void ptpool_heap_rejoin(struct pt_arena *arena, struct pt_heap *heap);
void ptpool_heap_leave(struct pt_heap *heap);
void ptpool_heap_release(struct pt_heap *heap);
size_t ptpool_unmap_released(struct ptpool *pool);

void ptpool_heap_destroy(struct pt_heap *heap);

#endif
