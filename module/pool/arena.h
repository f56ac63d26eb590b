/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_ARENA_H
#define PTPOOL_POOL_ARENA_H

#include "../core/walk.h"
#include "pool.h"

struct ptpool_arena {
	spinlock_t lock; /* all that changes below */
	unsigned long irq_flags;
	unsigned long changes; /* times that it was locked for a change */
	struct pt_arena core;

	struct ptpool *pool;
	unsigned int joining; /* heaps on their way in, for which it keeps its shelves */
	unsigned int index; /* in pool->arenas */
	int node;
	unsigned int cpu; /* the first whose home it is */
	u32 wanted; /* the largest free chunk that an atomic caller has missed */
	struct work_struct grow_work;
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

/* Without the lock: good enough to decide whether to take it. */
static inline size_t ptpool_arena_free_hint(const struct ptpool_arena *arena)
{
	return data_race(pt_arena_free_bytes(&arena->core)); /* only a hint */
}

static inline size_t ptpool_arena_emptied_hint(const struct ptpool_arena *arena)
{
	return data_race(arena->core.emptied_bytes); /* only a hint */
}

/* Lock an arena only to look at it. */
static inline void ptpool_arena_lock_reading(struct ptpool_arena *arena) __acquires(&arena->lock)
{
	unsigned long flags;

	spin_lock_irqsave(&arena->lock, flags);
	arena->irq_flags = flags;
}

static inline void ptpool_arena_begin_change(struct ptpool_arena *arena)
{
	arena->changes++;
	arena->core.effects = 0;
}

static inline void ptpool_arena_lock(struct ptpool_arena *arena) __acquires(&arena->lock)
{
	ptpool_arena_lock_reading(arena);
	ptpool_arena_begin_change(arena);
}

void ptpool_arena_report(struct ptpool_arena *arena, unsigned long caller);

/* @caller is named if the core has met damage. */
static __always_inline void ptpool_arena_unlock(struct ptpool_arena *arena, unsigned long caller)
	__releases(&arena->lock)
{
	if (unlikely(arena->core.finding.fault))
		ptpool_arena_report(arena, caller);
	spin_unlock_irqrestore(&arena->lock, arena->irq_flags);
}

/* Tell a request what the core has done for it. */
static inline void ptpool_arena_explain(const struct ptpool_arena *arena,
					struct ptpool_request *request)
{
	request->step = arena->core.step;
	request->effects |= arena->core.effects;
}

struct ptpool_arena *ptpool_arena_lock_shared(struct ptpool *pool, struct ptpool_arena *arena);

/* Lock the arena of this CPU. Being moved to another on the way does no harm. */
static __always_inline struct ptpool_arena *ptpool_arena_lock_local(struct ptpool *pool)
{
	struct ptpool_arena *arena = this_cpu_read(pool->cpus->arena);

	if (unlikely(pool->arenas_shared)) {
		arena = ptpool_arena_lock_shared(pool, arena);
		__acquire(&arena->lock);
	} else {
		ptpool_arena_lock(arena);
	}
	return arena;
}

int ptpool_arena_furnish(struct ptpool_arena *arena, gfp_t gfp);
void ptpool_arena_unfurnish(struct ptpool_arena *arena);
void ptpool_arena_shed(struct ptpool_arena *arena);
bool ptpool_arena_walk(struct ptpool_arena *arena, struct pt_cursor *cursor,
		       void (*visit)(const struct pt_visit *visit, void *data), void *data);
void ptpool_walk(struct ptpool *pool, void (*visit)(const struct pt_visit *visit, void *data),
		 void *data);
u32 ptpool_arena_largest_free(struct ptpool_arena *arena);

int ptpool_arenas_init(struct ptpool *pool);
void ptpool_arenas_exit(struct ptpool *pool);
int ptpool_arena_slab_init(void);
void ptpool_arena_slab_exit(void);

#endif
