/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_ARENA_H
#define PTPOOL_POOL_ARENA_H

#include "../core/walk.h"
#include "work.h"

struct ptpool_arena {
	/* Other CPUs read these without the lock, and they rarely change. */
	struct ptpool *pool;
	struct ptpool_arena *first; /* of its node */
	unsigned int index; /* in pool->arenas */
	int node;
	unsigned int cpu; /* the first whose home it is */
	unsigned int user; /* the CPU that last allocated here */
	unsigned long contended_until;
	u32 standby; /* in a node's first arena: the watermark for atomic callers, or 0 */
	size_t packed_at; /* the node's bytes in use when ptpool_relocate() last found no hole */
	u32 cut_size; /* of a chunk that realloc has cut down since the last tick, or 0 */

	spinlock_t lock ____cacheline_aligned; /* all from here on */
	unsigned long irq_flags;
	unsigned long nr_locks; /* times that it has been locked */
	const struct task_struct *user_task; /* only ever compared */
	unsigned long last_used; /* when a CPU last allocated here */
	u64 failed_orders; /* a bit for each power of two that the standby has been raised towards */
	struct ptpool_depot {
		struct list_head batches; /* newest first: see depot.h */
		unsigned int nr_batches;
		size_t bytes;
		size_t earned; /* the budget, beyond the least */
	} depot;
	struct pt_arena core;
};

/* The reserve included. */
#define ptpool_for_each_arena(arena, pool)                       \
	for (struct ptpool_arena *const *slot_ = (pool)->arenas; \
	     slot_ < (pool)->arenas + ptpool_all_arenas(pool) && ((arena) = *slot_); slot_++)

static inline struct ptpool_arena *ptpool_arena_of(const struct pt_heap *heap)
{
	return container_of(heap->arena, struct ptpool_arena, core);
}

static inline bool ptpool_is_reserve(const struct ptpool_arena *arena)
{
	return arena == arena->pool->reserve;
}

/* The arena @distance places after @arena, leaving out the reserve. */
static inline struct ptpool_arena *ptpool_arena_after(const struct ptpool_arena *arena,
						      unsigned int distance)
{
	return arena->pool->arenas[(arena->index + distance) % arena->pool->nr_arenas];
}

/* These need no lock, and are good enough to decide whether to take it. */
static inline size_t ptpool_arena_free_hint(const struct ptpool_arena *arena)
{
	return data_race(pt_arena_free_bytes(&arena->core)); /* only a hint */
}

/* The free bytes of the active heaps. */
static inline size_t ptpool_arena_holes_hint(const struct ptpool_arena *arena)
{
	return ptpool_arena_free_hint(arena) - data_race(arena->core.isolated); /* only a hint */
}

static inline size_t ptpool_arena_capacity_hint(const struct ptpool_arena *arena)
{
	return data_race(arena->core.capacity); /* only a hint */
}

static inline void ptpool_arena_lock(struct ptpool_arena *arena) __acquires(&arena->lock)
{
	unsigned long flags;

	spin_lock_irqsave(&arena->lock, flags);
	arena->irq_flags = flags;
	arena->nr_locks++;
	arena->core.effects = 0;
}

void ptpool_arena_unlock_and_report(struct ptpool_arena *arena, unsigned long caller)
	__releases(&arena->lock);

/* @caller is named if the core has met damage. */
static __always_inline void ptpool_arena_unlock(struct ptpool_arena *arena, unsigned long caller)
	__releases(&arena->lock)
{
	if (unlikely(arena->core.finding.fault))
		ptpool_arena_unlock_and_report(arena, caller);
	else
		spin_unlock_irqrestore(&arena->lock, arena->irq_flags);
}

void ptpool_arena_check_standby(struct ptpool_arena *arena);

/* Unlock after a caller's work, which may have emptied a heap or used up the standby chunk. */
static __always_inline void ptpool_arena_unlock_and_tick(struct ptpool_arena *arena,
							 unsigned long caller)
	__releases(&arena->lock)
{
	if (unlikely(arena->standby))
		ptpool_arena_check_standby(arena);
	ptpool_need_tick(arena->pool);
	ptpool_arena_unlock(arena, caller);
}

/* Tell @request, which may be NULL, what the core has done for it. */
static __always_inline void ptpool_arena_explain(const struct ptpool_arena *arena,
						 struct ptpool_request *request)
{
	if (!request)
		return;
	request->step = arena->core.step;
	request->effects |= arena->core.effects;
}

/* These need the lock. In a debugged pool the chunk is PT_CACHED until it has its guard. */
struct pt_chunk *ptpool_arena_alloc(struct ptpool_arena *arena, struct ptpool_request *request,
				    enum pt_effort effort);
struct pt_chunk *ptpool_arena_alloc_in(struct ptpool_arena *arena, struct pt_heap *heap,
				       bool single, struct ptpool_request *request);
struct pt_chunk *ptpool_arena_alloc_or_reuse(struct ptpool_arena *arena,
					     struct ptpool_request *request, enum pt_effort effort);

void ptpool_lower_standby(struct ptpool_arena *arena, u32 most);
void ptpool_set_aside(struct pt_damage damage, unsigned long caller);
int ptpool_arena_alloc_heads(struct ptpool_arena *arena, gfp_t gfp);
void ptpool_arena_free_heads(struct ptpool_arena *arena);
bool ptpool_arena_walk(struct ptpool_arena *arena, struct pt_cursor *cursor,
		       void (*visit)(const struct pt_visit *visit, void *data), void *data);
void ptpool_walk(struct ptpool *pool, void (*visit)(const struct pt_visit *visit, void *data),
		 void *data);
u32 ptpool_arena_largest_free(struct ptpool_arena *arena);
u32 ptpool_largest_free(struct ptpool *pool, const struct ptpool_request *request);

struct ptpool_arena *ptpool_arena_create(struct ptpool *pool, unsigned int index, unsigned int cpu);
void ptpool_arena_destroy(struct ptpool_arena *arena);
int ptpool_arena_slab_init(void);
void ptpool_arena_slab_exit(void);

#endif
