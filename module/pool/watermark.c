// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Watermarks
 *
 * A watermark is the size of a free chunk that the pool keeps ready for atomic callers
 * when the page allocator has nothing for them. The reserve has one, of three quarters of
 * its size. A node has one, its standby, once an atomic request has failed there.
 *
 * Refilling is a work item of its own, so that it never waits behind a repair or reclaim.
 */
#include "../core/isolate.h"
#include "internal.h"

static bool is_below_watermark(struct ptpool_arena *arena)
{
	u32 watermark = ptpool_watermark(arena);

	return watermark && pt_arena_largest_free(&arena->core, NULL) < watermark;
}

/* Call with the reserve locked, after taking from it. The refill is woken once for each dip. */
void ptpool_note_reserve_use(struct ptpool *pool)
{
	pool->reserve_lowest = min(pool->reserve_lowest, pt_arena_free_bytes(&pool->reserve->core));
	if (!pool->reserve_low && is_below_watermark(pool->reserve)) {
		pool->reserve_low = true;
		ptpool_wake_refill(pool);
	}
}

struct pt_chunk *ptpool_alloc_reserve(struct ptpool *pool, struct ptpool_request *request)
{
	struct ptpool_arena *reserve = pool->reserve;
	struct pt_chunk *chunk;

	if (ptpool_arena_free_hint(reserve) < request->chunk_size)
		return NULL;
	ptpool_arena_lock(reserve);
	chunk = ptpool_arena_alloc_or_reuse(reserve, request, ptpool_usual_effort(request));
	if (chunk) {
		request->effects |= PTPOOL_DID_USE_RESERVE;
		ptpool_note_reserve_use(pool);
	}
	ptpool_arena_unlock(reserve, request->caller);
	return chunk;
}

static bool has_surplus(const struct ptpool *pool, size_t free, u32 taken)
{
	return free + PT_FENCE_SIZE >= READ_ONCE(pool->reserve_size) + taken;
}

/*
 * A few survivors can keep many of the reserve's refills mapped. A sleeping caller may have the
 * holes in those, so long as the reserve keeps its full size free, and its largest chunk. An
 * empty refill cannot stand for those, as the next sleeping caller may release it to make room.
 */
struct pt_chunk *ptpool_alloc_reserve_surplus(struct ptpool *pool, struct ptpool_request *request)
{
	struct ptpool_arena *reserve = pool->reserve;
	struct pt_arena *core = &reserve->core;
	struct pt_chunk *chunk;
	u32 kept;

	if (!has_surplus(pool, ptpool_arena_free_hint(reserve), request->chunk_size) ||
	    ptpool_unpinned_empty_bytes(reserve))
		return NULL;
	ptpool_arena_lock(reserve);
	kept = min(pt_arena_largest_free(core, NULL), ptpool_watermark(reserve));
	chunk = ptpool_arena_alloc(reserve, request, PT_BOUNDED);
	if (chunk && (!has_surplus(pool, pt_arena_free_bytes(core), 0) ||
		      pt_arena_largest_free(core, NULL) < kept)) {
		if (!ptpool_is_debugged(pool))
			pt_hold(chunk);
		pt_free(core, pt_heap_at(chunk), chunk);
		chunk = NULL;
	}
	ptpool_arena_unlock_and_tick(reserve, request->caller);
	return chunk;
}

/* An atomic request for a chunk of @span has failed in @arena. */
void ptpool_raise_standby(struct ptpool_arena *arena, u32 span)
{
	struct ptpool_arena *first = arena->first;

	ptpool_arena_lock(first);
	first->failed_orders |= BIT_ULL(order_base_2(span));
	WRITE_ONCE(first->standby, max(first->standby, span));
	ptpool_arena_unlock(first, _RET_IP_);
}

/* With @recover, isolated heaps serve again. Return: whether the arena is below its watermark. */
static bool needs_refill(struct ptpool_arena *arena, bool recover)
{
	unsigned int batches = 0;
	bool below;

	ptpool_arena_lock(arena);
	do
		below = is_below_watermark(arena);
	while (below && recover && pt_recover(&arena->core, PT_EXHAUSTIVE, &batches));
	if (ptpool_is_reserve(arena))
		arena->pool->reserve_low = below;
	ptpool_arena_unlock(arena, _RET_IP_);
	return below;
}

/* For the worker, after it may have made room, and at each tick. */
void ptpool_check_watermarks(struct ptpool *pool)
{
	struct ptpool_arena *arena;
	bool any = ptpool_pinned_is_stale(pool);

	ptpool_for_each_arena(arena, pool)
		any |= ptpool_watermark(arena) && needs_refill(arena, false);
	if (any)
		ptpool_wake_refill(pool);
}

/* Other empty heaps give way if that makes room for the watermark, or else for a block of half. */
static void make_room_for_reserve(struct ptpool *pool)
{
	u32 half = pt_request_to_size(READ_ONCE(pool->reserve_size) / 2);

	if (!ptpool_make_room(pool, ptpool_heap_to_hold(ptpool_watermark(pool->reserve))) &&
	    ptpool_arena_largest_free(pool->reserve) < half)
		ptpool_make_room(pool, ptpool_heap_to_hold(half));
}

static int refill_arena(struct ptpool_arena *arena, bool charge_nowait)
{
	u32 watermark = ptpool_watermark(arena);
	struct ptpool *pool = arena->pool;
	int err;

	if (!needs_refill(arena, false))
		return 0;
	if (ptpool_room(pool) < (s64)ptpool_heap_to_hold(watermark)) {
		ptpool_reclaim(pool, PTPOOL_RECLAIM_ALL, _THIS_IP_);
		if (!needs_refill(arena, true))
			return 0;
		if (ptpool_is_reserve(arena))
			make_room_for_reserve(pool);
	}
	err = ptpool_grow_by(arena, ptpool_plan_refill(arena, watermark), charge_nowait);
	if (!err && needs_refill(arena, false) && ptpool_room(pool) > 0)
		ptpool_wake_refill(pool);
	if (err && !ptpool_is_reserve(arena) && !(charge_nowait && err == -ENOMEM))
		ptpool_lower_standby(arena, watermark - 1);
	return err;
}

/* The reserve comes first, before anything else uses room. Return: whether memory was short. */
static bool refill_all(struct ptpool *pool, bool charge_nowait)
{
	bool short_of_memory = false;

	/* Its holder may be waiting for reclaim, and sees to a tick when it is done. */
	if (mutex_trylock(&pool->limits_mutex)) {
		short_of_memory = ptpool_renew_pinned(pool, charge_nowait) == -ENOMEM;
		mutex_unlock(&pool->limits_mutex);
	} else if (READ_ONCE(pool->reserve_size) && !READ_ONCE(pool->pinned)) {
		/* It is mapping the pinned heap, whose room a refill would take. */
		return false;
	}
	short_of_memory |= refill_arena(pool->reserve, charge_nowait) == -ENOMEM;
	for (unsigned int i = 0; i < pool->nr_arenas; i++)
		if (ptpool_watermark(pool->arenas[i]))
			short_of_memory |= refill_arena(pool->arenas[i], charge_nowait) == -ENOMEM;
	/* At the limit there is no timer: the next free asks for a tick. */
	if (short_of_memory && !charge_nowait)
		ptpool_start_tick(pool);
	return short_of_memory;
}

/*
 * A charge that may sleep is throttled, for seconds, while the cgroup is over memory.high. Other
 * pools wait for this queue, so only a charge that needs reclaim sleeps, on a queue of its own.
 */
void ptpool_refill_worker(struct work_struct *work)
{
	struct ptpool *pool = container_of(work, struct ptpool, refill_work);
	bool accounted = pool->backing.gfp;

	if (refill_all(pool, accounted) && accounted)
		ptpool_wake_memcg_refill(pool);
}

void ptpool_memcg_refill_worker(struct work_struct *work)
{
	refill_all(container_of(work, struct ptpool, memcg_refill_work), false);
}
