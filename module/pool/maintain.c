// SPDX-License-Identifier: GPL-2.0
/*
 * The pool's worker. It runs at once when an atomic caller or a repair needs it, and
 * a tick after the pool was used. It asks for another tick only while something is
 * cached or ageing, so an idle pool has no timer.
 */
#include <linux/sched.h>
#include <linux/sizes.h>

#include "../core/isolate.h"
#include "../core/repair.h"
#include "affinity.h"
#include "cache.h"
#include "drain.h"
#include "grow.h"
#include "heap.h"
#include "limits.h"
#include "maintain.h"
#include "reclaim.h"
#include "report.h"

/* Busy CPUs keep their caches unless half the pool is unused, and at least about a heap. */
#define SURPLUS_BYTES (SZ_128K - PT_FENCE_SIZE)

static void finish_repair(struct ptpool_arena *arena)
{
	ptpool_arena_lock_reading(arena);
	while (pt_is_repairing(&arena->core)) {
		ptpool_arena_begin_change(arena);
		pt_repair_continue(&arena->core, PT_REPAIR_PIECE);
		pt_arena_relax(&arena->core, true);
	}
	ptpool_arena_unlock(arena, _RET_IP_);
}

/* Decide for an arena whose atomic callers need a free chunk of @span. */
static struct ptpool_decision decide(struct ptpool_arena *arena, u32 span)
{
	struct ptpool_decision decision;
	struct ptpool_state state;
	bool recovered = false;

	ptpool_arena_lock_reading(arena);
	for (;;) {
		ptpool_read_state(arena, NULL, &state);
		state.wanted = span;
		decision = ptpool_decide(&state);
		/* A draining heap serves again before another is mapped. */
		if ((!decision.map && !decision.short_of_room) ||
		    !pt_recover(&arena->core, PT_THOROUGH, &recovered))
			break;
		arena->changes++;
	}
	ptpool_arena_unlock(arena, _RET_IP_);
	return decision;
}

static int map(struct ptpool_arena *arena, struct ptpool_decision decision, u32 span)
{
	size_t least = span ? ptpool_heap_to_hold(span) : decision.map;

	return decision.map ? ptpool_grow_by(arena, least, decision.map) : 0;
}

/* Standby heaps and lesser top-ups give way to a heap that serves more of the promise. */
static bool make_room_for_reserve(struct ptpool *pool)
{
	size_t reserve = READ_ONCE(pool->reserve_size);
	u32 half = pt_request_to_size(reserve / 2);

	return ptpool_make_room(pool, ptpool_heap_to_hold(ptpool_reserve_watermark(reserve))) ||
	       (ptpool_arena_largest_free(pool->reserve) < half &&
		ptpool_make_room(pool, ptpool_heap_to_hold(half)));
}

/* Return: whether the limit keeps the reserve from being whole. */
static bool top_up(struct ptpool *pool)
{
	struct ptpool_decision decision = decide(pool->reserve, 0);
	int err;

	if (decision.short_of_room && pool->reserve_size < READ_ONCE(pool->limit)) {
		ptpool_reclaim(pool, 0, _THIS_IP_);
		decision = decide(pool->reserve, 0);
	}
	if (decision.short_of_room && make_room_for_reserve(pool))
		decision = decide(pool->reserve, 0);
	err = map(pool->reserve, decision, 0);
	/* Retry on a timer if memory was short. At the limit, the next free asks for a tick. */
	if (err && err != -EDQUOT)
		ptpool_start_tick(pool);
	return decision.short_of_room;
}

/* Return: another arena that has a free chunk of @span, or NULL. */
static struct ptpool_arena *find_other(struct ptpool_arena *own, u32 span, bool to_share)
{
	for (unsigned int i = 1; i < own->pool->nr_arenas; i++) {
		struct ptpool_arena *other = ptpool_arena_after(own, i);

		if (ptpool_arena_free_hint(other) >= span &&
		    (!to_share || ptpool_may_share(own, other)) &&
		    ptpool_arena_largest_free(other) >= span)
			return other;
	}
	return NULL;
}

/* Return: whether atomic callers of @arena can now have a chunk of @span. */
static bool provide(struct ptpool_arena *arena, u32 span)
{
	struct ptpool_decision decision = decide(arena, span);
	struct ptpool_arena *other;

	if (!decision.map && !decision.short_of_room)
		return true;
	other = find_other(arena, span, true);
	if (other)
		ptpool_move_cpus(arena, other);
	else if (decision.map && !map(arena, decision, span))
		return true;
	other = other ?: find_other(arena, span, false);
	if (other)
		WRITE_ONCE(arena->fallback, other);
	return other;
}

/* As provide(). Only an actual failure is worth taking the other CPUs' caches away for. */
static bool provide_or_reclaim(struct ptpool_arena *arena, u32 span)
{
	if (provide(arena, span))
		return true;
	if (!READ_ONCE(arena->pool->shortage))
		return false;
	ptpool_reclaim(arena->pool, span, _THIS_IP_);
	return provide(arena, span);
}

/* Each size is tried apart, so that none holds up another. Return: whether one cannot be had. */
static bool serve_atomic_callers(struct ptpool_arena *arena)
{
	bool unserved = false;
	u32 standby;

	for (int order = ARRAY_SIZE(arena->wanted) - 1; order >= 0; order--) {
		u32 span = READ_ONCE(arena->wanted[order]) ? xchg(&arena->wanted[order], 0) : 0;

		if (!span)
			continue;
		standby = READ_ONCE(arena->standby);
		if (test_and_clear_bit(order, &arena->failed))
			WRITE_ONCE(arena->standby, max(standby, span));
		if (provide_or_reclaim(arena, span))
			continue;
		/* As the standby it would keep no heap, and hide the sizes that can be had. */
		WRITE_ONCE(arena->standby, standby < span ? standby : 0);
		unserved = true;
	}
	standby = READ_ONCE(arena->standby);
	if (standby && !provide(arena, standby))
		WRITE_ONCE(arena->standby, 0);
	return unserved;
}

static bool has_surplus(struct ptpool *pool)
{
	struct ptpool_stats stats;

	ptpool_get_stats(pool, &stats);
	return stats.free + stats.cached - stats.reserve_free >=
	       max_t(u64, stats.mapped / 2 - min(stats.mapped, stats.reserve_free) / 2,
		     SURPLUS_BYTES);
}

/* A CPU that has neither missed nor changed what it holds since the last tick counts as idle. */
static void drain_idle_caches(struct ptpool *pool)
{
	bool surplus = has_surplus(pool);
	struct ptpool_arena *arena;
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		struct ptpool_cpu *local = per_cpu_ptr(pool->cpus, cpu);
		size_t cached = ptpool_cached_on(pool, cpu);

		if (surplus || (!READ_ONCE(local->active) && cached == local->cached_at_tick))
			ptpool_drain_cpu(pool, cpu, _THIS_IP_);
		WRITE_ONCE(local->active, false);
		local->cached_at_tick = cached;
		if (READ_ONCE(local->caching))
			ptpool_need_tick(pool);
	}
	ptpool_for_each_arena(arena, pool) {
		bool idle = jiffies - READ_ONCE(arena->last_used) >= PTPOOL_TICK_PERIOD;

		if (surplus || idle)
			ptpool_drain_depot(arena, _THIS_IP_);
		ptpool_arena_lock_reading(arena);
		if (arena->depot && arena->depot->bytes)
			ptpool_need_tick(pool);
		else if (arena->depot && idle)
			memset(arena->depot, 0, sizeof(*arena->depot));
		ptpool_arena_unlock(arena, _THIS_IP_);
		if (!arena->core.config.classic)
			ptpool_consolidate(arena, _THIS_IP_);
		WRITE_ONCE(arena->drains, 0);
	}
}

static void give_back(struct ptpool *pool, enum ptpool_occasion occasion)
{
	struct ptpool_arena *arena;

	mutex_lock(&pool->mutex);
	if (occasion == PTPOOL_ON_TICK)
		drain_idle_caches(pool);
	ptpool_for_each_arena(arena, pool)
		ptpool_release_empty(arena, occasion, 0);
	mutex_unlock(&pool->mutex);
	ptpool_shrink_map(pool);
}

static void drain_sparse_heaps(struct ptpool *pool)
{
	struct ptpool_arena *arena;
	bool draining = false;

	mutex_lock(&pool->mutex);
	ptpool_for_each_arena(arena, pool)
		draining |= ptpool_drain_sparse(arena);
	/* Chunks at the bottom of a magazine would keep a draining heap for good. */
	if (draining)
		ptpool_drain_all(pool, _THIS_IP_);
	mutex_unlock(&pool->mutex);
}

void ptpool_print_deferred_failure(struct ptpool *pool)
{
	struct ptpool_request request;

	spin_lock_irq(&pool->lock);
	request = pool->failed_request;
	spin_unlock_irq(&pool->lock);
	ptpool_print_failure(pool, &request, ptpool_largest_free(pool, &request));
}

void ptpool_worker(struct work_struct *work)
{
	struct ptpool *pool = container_of(to_delayed_work(work), struct ptpool, work);
	int due = ptpool_take_work(pool);
	struct ptpool_arena *arena;
	bool unserved;

	if (due & PTPOOL_WORK_REPORT)
		ptpool_print_deferred_failure(pool);
	/* The reserve comes first in time, and has first call on the room. */
	top_up(pool);
	ptpool_for_each_arena(arena, pool)
		finish_repair(arena);
	give_back(pool, due & PTPOOL_WORK_TICK ? PTPOOL_ON_TICK : PTPOOL_ON_WAKE);
	ptpool_shrink_pinned(pool);
	unserved = top_up(pool);
	/* A size that an arena cannot have must not put off the reserve's next top-up. */
	WRITE_ONCE(pool->stalled,
		   unserved || READ_ONCE(pool->reserve_size) >= READ_ONCE(pool->limit));
	for (unsigned int i = 0; i < pool->nr_arenas; i++)
		unserved |= serve_atomic_callers(pool->arenas[i]);
	/* This comes last, since no heap drains while its arena lacks the standby chunk. */
	drain_sparse_heaps(pool);

	/* At the limit, a free chunk that happens to be there now does not end a shortage. */
	if (due & PTPOOL_WORK_TICK || (!unserved && ptpool_room(pool) > 0))
		ptpool_set_shortage(pool, false);
	ptpool_resume_tick(pool);
}
