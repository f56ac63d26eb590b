/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_AFFINITY_H
#define PTPOOL_POOL_AFFINITY_H

/**
 * DOC: Which CPU uses which arena
 *
 * Each CPU has a home arena, but all CPUs of a node start on its first. A CPU goes
 * home when it keeps taking its arena over from another task on another CPU. Before
 * a CPU adds a heap, it moves to any arena of its node that can serve it and is not
 * contended. So only as many arenas grow as CPUs are busy at once.
 */

#include <linux/sched.h>

#include "arena.h"

struct ptpool_arena *ptpool_arena_lock_shared(struct ptpool *pool, struct ptpool_arena *arena);
void ptpool_arena_take_over(struct ptpool_arena *arena);

/* Lock the arena of this CPU, to allocate. Being moved to another CPU on the way does no harm. */
static __always_inline struct ptpool_arena *ptpool_arena_lock_local(struct ptpool *pool)
{
	struct ptpool_arena *arena = this_cpu_read(pool->cpus->arena);

	if (unlikely(pool->arenas_shared)) {
		arena = ptpool_arena_lock_shared(pool, arena);
		__acquire(&arena->lock);
	} else {
		ptpool_arena_lock(arena);
		if (unlikely(arena->user != raw_smp_processor_id()))
			ptpool_arena_take_over(arena);
	}
	WRITE_ONCE(arena->last_used, jiffies);
	return arena;
}

bool ptpool_arena_is_idle(const struct ptpool_arena *arena);
bool ptpool_may_share(const struct ptpool_arena *own, const struct ptpool_arena *other);
void ptpool_move_this_cpu(const struct ptpool_arena *from, struct ptpool_arena *to);
void ptpool_move_cpus(struct ptpool_arena *from, struct ptpool_arena *to);
struct ptpool_arena *ptpool_arena_to_grow(struct ptpool *pool);
int ptpool_assign_arenas(struct ptpool *pool);

#endif
