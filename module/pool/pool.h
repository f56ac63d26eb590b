/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_POOL_H
#define PTPOOL_POOL_POOL_H

/**
 * DOC: Pools
 *
 * A pool puts locks, CPUs and memory around the core's arenas. A request goes
 * to the CPU's cache, then to the CPU's arena, and then down one of two roads
 * (search.c): a caller that may sleep maps a heap, and one that may not turns
 * to the reserve and leaves the mapping to a worker.
 *
 * Locking:
 *
 *   local->busy     the CPU's cache. Others reach it only by IPI.
 *   arena->lock     an arena. Never held with another arena's.
 *   pool->lock      the accounts of mapped memory, and rarely changed state.
 *   drain_mutex     chunks on their way from a cache to the arenas.
 *   map_mutex       changes to the heap map.
 *
 * Nothing allocates memory under any of them, so reclaim may take them all.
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

#define PTPOOL_DEBUG_FLAGS (PTPOOL_RED_ZONE | PTPOOL_POISON | PTPOOL_TRACK)
#define PTPOOL_ALL_FLAGS (PTPOOL_CLASSIC | PTPOOL_NO_FASTBINS | PTPOOL_DEBUG_FLAGS)

#define PTPOOL_MAX_HEAP ((size_t)U32_MAX & PAGE_MASK)

/* Where heaps come from. The device and the tests have their own. */
struct ptpool_backing {
	/* Return: page-aligned memory, or an ERR_PTR(). May sleep. */
	void *(*map)(struct ptpool_backing *backing, size_t bytes, gfp_t gfp);
	void (*unmap)(struct ptpool_backing *backing, void *memory, size_t bytes);
	gfp_t gfp; /* added to the flags of all that the pool allocates */
};

extern struct ptpool_backing ptpool_vmalloc_backing;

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
	gfp_t gfp;
	unsigned long caller;

	u32 chunk_size; /* what @size needs */
	u32 headroom; /* for a block that keeps growing, should it get a heap of its own */
	enum ptpool_step step;
	u32 effects;
	int error; /* after a failure: as docs/device.md lists them */
};

struct ptpool_cpu {
	struct pt_cache cache;
	bool busy;
	struct ptpool_arena *arena; /* the one it used last */
	struct ptpool_arena *home;
};

struct ptpool {
	/* All that the cached paths read. */
	struct pt_space space;
	struct ptpool_cpu __percpu *cpus;
	size_t plain_max_request; /* 0 while every allocation needs a closer look */
	size_t cache_max_request; /* 0 then too, and without caches */
	size_t cache_max_chunk; /* 0 while frees must not be cached: see ptpool_cache_open() */

	bool caching;
	bool arenas_shared;
	bool starved; /* a request has just failed, so freed chunks are not hoarded */
	bool top_up_owed;
	bool dying;
	unsigned int flags;
	unsigned int fail_nth;
	size_t max_request;
	size_t reserve_size;
	size_t limit; /* SIZE_MAX for none */
	size_t heap_size; /* 0 for automatic */
	u32 max_fast;
	unsigned int nr_arenas; /* without the reserve */
	struct ptpool_arena **arenas; /* the reserve, if there is one, comes last */
	struct ptpool_arena *reserve;
	struct ptpool_backing *backing;
	bool (*oom)(struct ptpool *pool, size_t size, gfp_t gfp, void *data);
	void *oom_data;
	struct delayed_work tidy_work;

	spinlock_t lock ____cacheline_aligned; /* from here to failed_request */
	size_t charged; /* against the limit: mapped, and being mapped or unmapped */
	size_t mapped;
	size_t peak_mapped;
	u64 heap_maps;
	unsigned int in_transit; /* heaps that are charged but in no arena */
	unsigned int mapping; /* those of them that may be waiting for memory */
	unsigned long arrivals; /* transits that have given others something to try */
	struct list_head oom_callers;
	struct ptpool_request failed_request; /* for report_work */

	wait_queue_head_t transit_wait;
	struct mutex map_mutex; /* see above */
	struct mutex drain_mutex; /* see above */
	struct pt_cache detached; /* under it */
	atomic64_t next_heap_id;
	size_t reserve_lowest; /* under the reserve's lock */
	atomic_long_t lost; /* cached bytes that a damaged link has cut off */
	atomic_t debug_in_flight; /* blocks whose trailers are not written yet */
	atomic_long_t failures[PTPOOL_NR_FAILURES];
	atomic_long_t faults[PT_NR_FAULTS];
	struct ratelimit_state failure_limit;
	struct ratelimit_state fault_limit;
	struct work_struct report_work;
	struct shrinker *shrinker;
	struct hlist_node hotplug_node;
	struct list_head registry_link;
	void *observer_data;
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
	return pool->nr_arenas + !!pool->reserve;
}

struct ptpool *ptpool_create_backed(const struct ptpool_config *config,
				    struct ptpool_backing *backing);
void ptpool_discard(struct ptpool *pool);

int ptpool_pools_init(void);
void ptpool_pools_exit(void);

#endif
