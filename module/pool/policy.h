/* SPDX-License-Identifier: GPL-2.0 */
/* What a pool maps, keeps, caches and gives back. These functions only decide. */
#ifndef PTPOOL_POOL_POLICY_H
#define PTPOOL_POOL_POLICY_H

#include "pool.h"

/* policy.c has the value of each, and its reason. */
struct ptpool_thresholds {
	u32 min_heap, min_classic_heap, max_heap, max_atomic_heap, max_killed_heap;
	u32 requests_per_heap, min_requests_per_heap, arena_divisor, reuse_factor;
	u32 few_singles, room_divisor, single_slack_divisor, headroom_divisor, min_cut;
	u32 restricted_wait;

	u32 reserve_slack_divisor, max_standby;

	u32 min_budget, earn_divisor, growth_divisor;
	u32 base_budget, budget_divisor, free_budget_divisor, budget_limit_divisor;
	u32 min_slots, max_slots, slots_factor, refill_bytes, max_refill_chunks;
	u32 busy_class_misses;
	u32 batch_bytes, allowance, allowance_divisor;

	u32 tick, empty_ticks, release_factor, cached_factor, sparse_bytes, sparse_divisor;
	u32 full_divisor, tight_divisor, loose_divisor;

	u32 takeovers, takeover_window, contended_time;
};

extern const struct ptpool_thresholds ptpool_thresholds;

/* The heap for a request. */
struct ptpool_heap_plan {
	size_t least; /* what the request needs */
	size_t wanted; /* what to map, if that much can be had cheaply */
	size_t most; /* the largest empty heap that may be used in place of a new one */
	bool single; /* the request gets all of it */
	bool exact; /* only the limit may make it smaller than wanted */
};

/* How much ptpool_reclaim() gives back. */
enum ptpool_urgency {
	PTPOOL_RECLAIM_AGED, /* a tick: the heaps that have been empty for a while */
	PTPOOL_RECLAIM_EMPTY, /* every empty heap */
	PTPOOL_RECLAIM_ALL, /* every heap that draining the caches can empty */
};

/* The smallest heap whose top can give a chunk of @span. */
static inline size_t ptpool_heap_to_hold(u32 span)
{
	return PAGE_ALIGN((size_t)span + PT_MIN_CHUNK + PT_FENCE_SIZE);
}

size_t ptpool_least_heap(const struct ptpool_request *request);
struct ptpool_heap_plan ptpool_plan_single_heap(const struct ptpool_arena *arena,
						const struct ptpool_request *request);
struct ptpool_heap_plan ptpool_plan_heap(const struct ptpool_arena *arena,
					 const struct ptpool_request *request);
struct ptpool_heap_plan ptpool_plan_refill(const struct ptpool_arena *arena, u32 watermark);
bool ptpool_single_keeps_heap(u32 have, u32 size);
bool ptpool_is_large_cut(u32 have, u32 size);

u32 ptpool_reserve_watermark(size_t reserve);
u32 ptpool_watermark(const struct ptpool_arena *arena);

size_t ptpool_max_budget(const struct ptpool_arena *arena);
size_t ptpool_max_growth_budget(const struct ptpool_arena *arena);
size_t ptpool_cache_allowance(const struct ptpool *pool);

/* The blocks that share heaps, and the heaps that are open to them. */
struct ptpool_occupancy {
	size_t used;
	size_t active;
};

struct ptpool_occupancy ptpool_node_occupancy(const struct ptpool_arena *arena);

/* These need the arena's lock. */
bool ptpool_may_release(struct ptpool_arena *arena, const struct pt_heap *heap,
			enum ptpool_urgency urgency);
bool ptpool_is_sparse(const struct ptpool_arena *arena);
bool ptpool_should_isolate(const struct ptpool_arena *arena, const struct pt_heap *heap);
bool ptpool_should_share(const struct pt_heap *heap);
bool ptpool_should_evacuate(const struct ptpool_arena *arena, const struct pt_heap *heap);

#endif
