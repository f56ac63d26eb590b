/* SPDX-License-Identifier: GPL-2.0 */
/* Emptying and reading other CPUs' caches, and the depots. All of it sleeps. */
#ifndef PTPOOL_POOL_DRAIN_H
#define PTPOOL_POOL_DRAIN_H

#include "arena.h"

/* These need pool->mutex, and return whether there was anything to drain. */
bool ptpool_drain_cpu(struct ptpool *pool, unsigned int cpu, unsigned long caller);
bool ptpool_drain_magazine(struct ptpool_arena *arena, unsigned long caller);
bool ptpool_drain_depot(struct ptpool_arena *arena, unsigned long caller);
void ptpool_drain_all(struct ptpool *pool, unsigned long caller);

void ptpool_drain_dead_cpu(struct ptpool *pool, unsigned int cpu);

/* Any context; an estimate while the CPU is using its cache. */
static inline size_t ptpool_cached_on(const struct ptpool *pool, unsigned int cpu)
{
	const struct ptpool_cpu *local = per_cpu_ptr(pool->cpus, cpu);

	return READ_ONCE(local->caching) ? pt_cache_bytes(&local->cache) : 0;
}

/* These return whether the magazine holds anything. Depot slots are numbered from 1. */
bool ptpool_view_cache(struct ptpool *pool, unsigned int cpu, size_t class,
		       struct pt_magazine_view *view);
bool ptpool_view_depot(struct ptpool_arena *arena, unsigned int slot,
		       struct pt_magazine_view *view);

#endif
