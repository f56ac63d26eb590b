/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_ARENA_H
#define PTPOOL_POOL_ARENA_H

#include <linux/sizes.h>

#include "../core/walk.h"
#include "work.h"

/* An arena has these for as long as it has a heap, so that one without is small. */
struct ptpool_tables {
	struct pt_bin_heads heads;
	struct pt_depot depot;
};

static_assert(sizeof(struct ptpool_tables) <= SZ_16K);

struct ptpool_arena {
	spinlock_t lock; /* all that changes, down to core */
	unsigned long irq_flags;
	unsigned long changes; /* times that it was locked for a change */
	unsigned int user; /* the CPU that last allocated here */
	const struct task_struct *user_task; /* only ever compared */
	unsigned long last_used; /* when that was */
	size_t sparse_below; /* the worker looks at the heaps once less than this is used */
	struct pt_depot *depot;
	struct ptpool *pool;
	struct pt_arena core;

	bool caching;
	unsigned int index; /* in pool->arenas */
	int node;
	unsigned int cpu; /* the first whose home it is */

	/* These are hints, and need no lock. */
	unsigned long contended_until;
	struct ptpool_arena *fallback; /* where atomic callers go when this one is full */
	unsigned int drains; /* that have put off growth, in a row and since the last tick */
	bool handover; /* other CPUs have freed its blocks since it was last full */
	bool shrunk; /* a large block has been cut down since the last heap */
	u32 standby; /* the free chunk that is kept for atomic callers, after one has failed */
	unsigned long failed; /* a bit for each entry of wanted that is to become the standby */
	u32 wanted[32]; /* for each power of two, the largest chunk that they have missed */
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

static inline size_t ptpool_arena_capacity_hint(const struct ptpool_arena *arena)
{
	return data_race(arena->core.capacity); /* only a hint */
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

void ptpool_arena_note_sparse(struct ptpool_arena *arena);

/* Unlock after freeing, which may have left the worker a heap to drain or to release. */
static __always_inline void ptpool_arena_unlock_freed(struct ptpool_arena *arena,
						      unsigned long caller) __releases(&arena->lock)
{
	if (unlikely(arena->core.used < arena->sparse_below))
		ptpool_arena_note_sparse(arena);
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

/* In a debugged pool the chunk is PT_CACHED until it has its guard. */
static inline struct pt_chunk *ptpool_arena_alloc(struct ptpool_arena *arena,
						  struct ptpool_request *request,
						  enum pt_effort effort)
{
	struct pt_chunk *chunk;

	lockdep_assert_held(&arena->lock);
	if (unlikely(request->align > PT_ALIGN))
		chunk = pt_alloc_aligned(&arena->core, request->chunk_size, request->align, effort);
	else
		chunk = pt_alloc(&arena->core, request->chunk_size, effort);
	if (ptpool_is_debugged(arena->pool) && chunk)
		pt_hold(chunk);
	ptpool_arena_explain(arena, request);
	return chunk;
}

/* Call with the reserve locked, after taking from it. */
static inline void ptpool_note_reserve_use(struct ptpool *pool)
{
	pool->reserve_lowest = min(pool->reserve_lowest, pt_arena_free_bytes(&pool->reserve->core));
}

void ptpool_arena_watch_use(struct ptpool_arena *arena);
void ptpool_set_aside(struct ptpool *pool, struct pt_damage damage, unsigned long caller);
int ptpool_arena_alloc_tables(struct ptpool_arena *arena, gfp_t gfp);
void ptpool_arena_free_tables(struct ptpool_arena *arena);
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
