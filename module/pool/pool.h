/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_POOL_H
#define PTPOOL_POOL_POOL_H

/**
 * DOC: Pools
 *
 * A pool puts locks, CPUs and memory around the core's arenas. A request goes to
 * the CPU's cache, then to the CPU's arena, and then to the slow path. There a
 * caller that may sleep maps a heap, and one that may not turns to the reserve
 * and leaves the mapping to the pool's worker. What is mapped ahead or given back
 * is decided in policy.c alone.
 *
 * Lock order:
 *
 *   1. pool->limits_mutex  one ptpool_set_limits() at a time
 *   2. registry_mutex      the list of pools
 *   3. pool->mutex         heaps joining and leaving, and caches being drained
 *   4. arena->lock         an arena and its depot; never two at once
 *   5. pool->lock          the accounts of mapped memory, and the cache's gate
 *   6. local->busy         a CPU's cache; other CPUs reach it only by IPI
 *
 * Nothing allocates memory under 3 to 6, so reclaim may take them. Nothing takes
 * the CPU hotplug lock, so a hotplug callback may create and destroy pools.
 */

#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/ptpool.h>
#include <linux/ratelimit.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "../core/cache.h"
#include "backing.h"

#define PTPOOL_DEBUG_FLAGS (PTPOOL_RED_ZONE | PTPOOL_POISON | PTPOOL_TRACK)
#define PTPOOL_ALL_FLAGS (PTPOOL_CLASSIC | PTPOOL_NO_FASTBINS | PTPOOL_DEBUG_FLAGS | PTPOOL_ACCOUNT)

#define PTPOOL_MAX_HEAP ((size_t)U32_MAX & PAGE_MASK)

enum ptpool_failure {
	PTPOOL_FAILED_LIMIT,
	PTPOOL_FAILED_RESERVE,
	PTPOOL_FAILED_BACKING,
	PTPOOL_FAILED_TOO_LARGE,
	PTPOOL_FAILED_INJECTED,
	PTPOOL_NR_FAILURES
};

/* One call, and what became of it. */
struct ptpool_request {
	size_t size;
	size_t align; /* 0, or as the caller gave it */
	unsigned long caller;
	gfp_t gfp;

	u32 chunk_size; /* what @size needs */
	u32 old_size; /* of the chunk that a realloc replaces */
	enum ptpool_step step;
	u32 effects;
	int error; /* after a failure: as docs/device.md lists them */
};

struct ptpool_cpu {
	bool busy;
	bool caching; /* its cache has been used since it was last drained */
	bool active; /* it has missed or overflowed since the last tick */
	u8 takeovers; /* of its arena from another CPU, until takeovers_expire */
	unsigned long takeovers_expire;
	size_t cached_at_tick;
	struct ptpool_arena *arena; /* the one that it allocates from */
	struct ptpool_arena *home;
	struct pt_cache cache;
};

struct ptpool {
	/* The fast paths read only these. */
	struct pt_space space;
	struct ptpool_cpu __percpu *cpus;
	/* The largest size that they take to the cache, and to the arena; 0 while they are shut. */
	size_t cache_gate;
	size_t arena_gate;

	bool caching;
	bool arenas_shared; /* there are several, but fewer than CPUs */
	bool shortage; /* a request has failed since the last tick, so frees bypass the caches */
	bool stalled; /* the limit left the worker no room to top the reserve up */
	unsigned int flags;
	unsigned int fail_nth;
	atomic_t pending; /* what the worker has been asked for: see work.h */
	unsigned long tick_due;
	size_t max_request;
	size_t reserve_size;
	size_t limit; /* SIZE_MAX for none */
	size_t heap_size; /* 0 for automatic */
	u32 max_fast;
	unsigned int nr_arenas; /* without the reserve */
	unsigned int nr_all_arenas; /* with it, if there has ever been one */
	struct ptpool_arena **arenas; /* the reserve comes last */
	struct ptpool_arena *reserve;
	struct ptpool_backing backing;
	bool (*oom)(struct ptpool *pool, size_t size, gfp_t gfp, void *data);
	void *oom_data;

	spinlock_t lock ____cacheline_aligned; /* from here to failed_request */
	size_t charged; /* against the limit: mapped, and being mapped */
	size_t mapped;
	size_t peak_mapped;
	u64 heap_maps;
	unsigned int mapping; /* tasks that are mapping a heap */
	unsigned long heap_events; /* heaps that have come or gone */
	struct list_head oom_callers;
	struct ptpool_request failed_request; /* for the worker to report */

	struct mutex mutex; /* from here to detached */
	u64 next_heap_id;
	struct pt_heap *pinned; /* the heap that the reserve always has */
	size_t draining; /* bytes that have left a cache or a depot, and are not yet freed */
	struct pt_detached detached;

	struct mutex limits_mutex; /* see above */
	wait_queue_head_t mapping_wait;
	struct delayed_work work;
	size_t reserve_lowest; /* under the reserve's lock */
	atomic_long_t lost; /* cached bytes that a damaged link has cut off */
	atomic_long_t rcu_frees; /* blocks that wait for a grace period */
	atomic_long_t failures[PTPOOL_NR_FAILURES];
	atomic_long_t faults[PT_NR_FAULTS];
	struct ratelimit_state failure_limit;
	struct ratelimit_state fault_limit;
	struct shrinker *shrinker;
	struct list_head registry_link;
	void *observer_data;
	struct rcu_head rcu;
	u64 id;
	char name[PTPOOL_NAME_MAX];
};

static inline bool ptpool_is_classic(const struct ptpool *pool)
{
	return pool->flags & PTPOOL_CLASSIC;
}

static inline bool ptpool_is_debugged(const struct ptpool *pool)
{
	return unlikely(pool->flags & PTPOOL_DEBUG_FLAGS);
}

static inline unsigned int ptpool_all_arenas(const struct ptpool *pool)
{
	return READ_ONCE(pool->nr_all_arenas);
}

static inline bool ptpool_may_sleep(const struct ptpool_request *request)
{
	return gfpflags_allow_blocking(request->gfp);
}

/* The free chunk that is sure to serve @request. */
static inline u32 ptpool_span(const struct ptpool_request *request)
{
	return pt_aligned_span(request->chunk_size, request->align);
}

/* As ptpool_get_stats(), but never halfway through a step of the worker. Sleeps. */
static inline void ptpool_get_settled_stats(struct ptpool *pool, struct ptpool_stats *stats)
{
	mutex_lock(&pool->mutex);
	ptpool_get_stats(pool, stats);
	mutex_unlock(&pool->mutex);
}

struct ptpool *ptpool_create_backed(const struct ptpool_config *config,
				    const struct ptpool_backing *backing);
void ptpool_discard(struct ptpool *pool);

int ptpool_pools_init(void);
void ptpool_pools_exit(void);

#endif
