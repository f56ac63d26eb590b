/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_AFFINITY_H
#define PTPOOL_POOL_AFFINITY_H

/**
 * DOC: Which CPU uses which arena
 *
 * Each CPU has a home arena, but all CPUs of a node start on its first. A CPU goes
 * home when it keeps taking its arena over from another task on another CPU. Before
 * a CPU adds a heap, it moves to any arena of its node that can serve it and is not
 * contended, or else back to the first. So only as many arenas grow as CPUs are busy
 * at once.
 */

#include <linux/sched.h>

#include "arena.h"

void ptpool_arena_take_over(struct ptpool_arena *arena);

/* Being moved to another CPU after this does no harm. */
static __always_inline struct ptpool_arena *ptpool_local_arena(const struct ptpool *pool)
{
	return this_cpu_read(pool->cpus->arena);
}

/* This CPU has locked its @arena to allocate. */
static __always_inline void ptpool_arena_note_user(struct ptpool_arena *arena)
{
	if (unlikely(arena->user != raw_smp_processor_id()))
		ptpool_arena_take_over(arena);
	WRITE_ONCE(arena->last_used, jiffies);
}

bool ptpool_may_share(const struct ptpool_arena *own, const struct ptpool_arena *other);
void ptpool_move_this_cpu(const struct ptpool_arena *from, struct ptpool_arena *to);
struct ptpool_arena *ptpool_arena_to_grow(struct ptpool_arena *own);
int ptpool_assign_arenas(struct ptpool *pool);

#endif
