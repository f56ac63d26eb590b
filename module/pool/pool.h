/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_POOL_H
#define PTPOOL_POOL_POOL_H

/**
 * DOC: Pools
 *
 * A pool puts locks, CPUs and memory around the core's arenas. A request goes to
 * the CPU's cache, then to the CPU's arena, and then to the slow path, which adds
 * a heap. docs/design.md has the rules, and policy.c their numbers.
 *
 * Lock order:
 *
 *   1. pool->limits_mutex   one change of the reserve or the limit at a time
 *   2. registry_mutex       the list of pools
 *   3. pool->mutex          borrowing other CPUs' caches, and reclaim
 *   4. pool->release_mutex  unmapping the heaps that have been released
 *   5. arena->lock          an arena and its depot; never two at once
 *   6. pool->lock           the accounts of mapped memory, and the fast paths' limits
 *   7. local->busy          a CPU's cache
 *
 * Nothing allocates memory under 3 to 7, so reclaim may take them. Nothing takes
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

#include "../core/arena.h"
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
	struct ptpool_arena *arena; /* NULL, or one on the node that the caller has named */
	gfp_t gfp;

	u32 chunk_size; /* what @size needs */
	u32 old_size; /* of the chunk that a realloc replaces */
	bool any_heap; /* no heap can be added, so an empty one of any size will do */
	enum ptpool_step step;
	u32 effects;
	int error; /* after a failure: as docs/device.md lists them */
};

struct ptpool_cpu {
	bool busy; /* see magazine.h */
	bool borrowed; /* under pool->mutex: see drain.c */
	u8 takeovers; /* of its arena from another CPU, until takeovers_expire */
	unsigned int next_arena; /* where an atomic caller looks first when it cannot add a heap */
	struct ptpool_cache *cache; /* own_cache, or ptpool_no_cache while it cannot use that */
	struct ptpool_cache *own_cache; /* NULL while the CPU is not using the pool */
	struct ptpool_arena *arena; /* the one that it allocates from */
	struct ptpool_arena *home;
	unsigned long takeovers_expire;
};

struct ptpool {
	/* The fast paths read only this cache line, and no ordinary call writes it. */
	struct pt_space space;
	struct ptpool_cpu __percpu *cpus;
	size_t fast_path_max; /* the largest size that they serve; 0 while they are off */

	bool caching ____cacheline_aligned;
	bool caches_disabled; /* a request has failed since the last tick */
	unsigned int flags;
	unsigned int fail_nth;
	u32 max_fast;
	size_t max_request;
	size_t reserve_size;
	size_t limit; /* SIZE_MAX for none */
	size_t heap_size; /* 0 for automatic */
	atomic_t pending; /* what the worker has been asked for: see work.h */
	unsigned int nr_arenas; /* without the reserve */
	unsigned int nr_all_arenas; /* with it, if there has ever been one */
	struct ptpool_arena **arenas; /* the reserve comes last */
	struct ptpool_arena **node_arenas; /* each node's first arena, or NULL */
	struct ptpool_arena *reserve;
	struct ptpool_backing backing;
	bool (*oom)(struct ptpool *pool, size_t size, gfp_t gfp, void *data);
	void *oom_data;

	spinlock_t lock ____cacheline_aligned; /* from here to failed_request */
	size_t charged; /* against the limit: being mapped, mapped, and being unmapped */
	size_t mapped; /* in the arenas */
	size_t unmapping; /* released, and not yet unmapped */
	size_t peak_mapped;
	u64 heap_maps;
	u64 next_heap_id;
	unsigned int nr_mapping; /* callers that are mapping a heap */
	unsigned long heap_events; /* heaps that have come or gone */
	bool refills_cancelled; /* the pool is being destroyed */
	struct list_head released; /* heaps, oldest first */
	unsigned long released_at; /* RCU's state at the newest of them */
	struct list_head oom_callers;
	struct ptpool_request failed_request; /* for the worker to report */

	/* Under the reserve's lock. */
	struct pt_heap *pinned; /* the heap that the reserve always has */
	size_t reserve_lowest;
	bool reserve_low; /* below its watermark, and the worker has been told */

	bool has_held_chunks; /* see held.c */
	bool reclaimed_to_compact; /* since the last tick: see relocate.c */
	bool drain_was_futile; /* see shrinker.c */
	struct mutex limits_mutex; /* see above */
	struct mutex mutex; /* see above */
	struct mutex release_mutex; /* see above */
	wait_queue_head_t mapping_wait;
	unsigned long tick_due;
	struct delayed_work work;
	struct work_struct refill_work;
	struct work_struct memcg_refill_work;
	atomic_long_t rcu_frees; /* blocks that wait for a grace period */
	atomic_long_t failures[PTPOOL_NR_FAILURES];
	atomic_long_t faults[PT_NR_FAULTS];
	unsigned long old_failed_limit; /* the count when the limit or the reserve last changed */
	unsigned long old_failed_reserve; /* the count when the reserve last changed */
	unsigned int check_problems; /* what the latest check found */
	struct ratelimit_state failure_limit;
	struct ratelimit_state fault_limit;
	struct shrinker *shrinker;
	struct list_head registry_link;
	struct hlist_node name_link;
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

static inline bool ptpool_is_fixed(const struct ptpool *pool)
{
	return pool->heap_size == READ_ONCE(pool->limit);
}

static inline unsigned int ptpool_all_arenas(const struct ptpool *pool)
{
	return READ_ONCE(pool->nr_all_arenas);
}

static inline size_t ptpool_round_limit(size_t limit)
{
	return round_down(limit, PAGE_SIZE) ?: SIZE_MAX;
}

/* The limit as users give it: 0 for none. */
static inline size_t ptpool_limit_setting(const struct ptpool *pool)
{
	size_t limit = READ_ONCE(pool->limit);

	return limit == SIZE_MAX ? 0 : limit;
}

/* The bytes that may still be mapped; below 0 once the limit has been lowered. Only a hint. */
static inline s64 ptpool_room(const struct ptpool *pool)
{
	return (s64)min_t(u64, READ_ONCE(pool->limit), S64_MAX / 2) - READ_ONCE(pool->charged);
}

static inline bool ptpool_may_sleep(const struct ptpool_request *request)
{
	return gfpflags_allow_blocking(request->gfp);
}

/* As with kmalloc, only a caller that may sleep can insist. */
static inline bool ptpool_must_not_fail(const struct ptpool_request *request)
{
	return request->gfp & __GFP_NOFAIL && ptpool_may_sleep(request);
}

static inline enum pt_effort ptpool_usual_effort(const struct ptpool_request *request)
{
	return ptpool_may_sleep(request) ? PT_THOROUGH : PT_BOUNDED;
}

/* The free chunk that is sure to serve @request. */
static inline u32 ptpool_span(const struct ptpool_request *request)
{
	return pt_aligned_span(request->chunk_size, request->align);
}

#endif
