// SPDX-License-Identifier: GPL-2.0
/*
 * The pool's worker: repair, reclaim, and look at the watermarks. It runs at once when it is
 * woken, and a tick after the pool was used. It asks for another tick only while something is
 * cached or ageing, so an idle pool has no timer.
 */
#include <linux/sched.h>

#include "../core/isolate.h"
#include "../core/repair.h"
#include "cache.h"
#include "internal.h"
#include "report.h"

static void finish_repair(struct ptpool_arena *arena)
{
	ptpool_arena_lock(arena);
	while (pt_is_repairing(&arena->core)) {
		pt_repair_continue(&arena->core, PT_REPAIR_PIECE);
		pt_arena_relax(&arena->core, true);
		/* The sweep may have found heaps empty. */
		ptpool_need_tick(arena->pool);
	}
	ptpool_arena_unlock(arena, _RET_IP_);
}

static void isolate_sparse_heaps(struct ptpool_arena *arena)
{
	enum pt_walk_result result = PT_WALK_PAUSE;
	struct pt_cursor cursor = {};
	struct pt_heap *heap;

	ptpool_arena_lock(arena);
	while (result != PT_WALK_END && ptpool_is_sparse(arena)) {
		result = pt_walk_heap(&arena->core, &cursor, &heap);
		if (result == PT_WALK_FOUND) {
			pt_walk_skip_heap(&cursor);
			if (ptpool_should_isolate(arena, heap))
				pt_isolate_heap(&arena->core, heap, true);
		}
		pt_arena_relax(&arena->core, true);
	}
	ptpool_arena_unlock(arena, _RET_IP_);
}

/* Start the arena's next second, and forget what held only for the last. */
static void age_arena(struct ptpool_arena *arena)
{
	ptpool_arena_lock(arena);
	arena->core.epoch++;
	ptpool_arena_unlock(arena, _RET_IP_);
	WRITE_ONCE(arena->cut_size, 0);
	ptpool_lower_standby(arena, ptpool_thresholds.max_standby);
}

static void tick(struct ptpool *pool)
{
	struct ptpool_arena *arena;

	ptpool_set_caches_disabled(pool, false);
	WRITE_ONCE(pool->drain_was_futile, false);
	WRITE_ONCE(pool->reclaimed_to_compact, false);
	ptpool_reclaim(pool, PTPOOL_RECLAIM_AGED, _THIS_IP_);
	ptpool_for_each_arena(arena, pool) {
		age_arena(arena);
		isolate_sparse_heaps(arena);
	}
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

	if (due & PTPOOL_WORK_REPORT)
		ptpool_print_deferred_failure(pool);
	ptpool_for_each_arena(arena, pool)
		finish_repair(arena);
	ptpool_unmap_released(pool);
	if (due & PTPOOL_WORK_RECLAIM)
		ptpool_reclaim(pool, PTPOOL_RECLAIM_ALL, _THIS_IP_);
	if (due & PTPOOL_WORK_TICK) {
		tick(pool);
	} else {
		mutex_lock(&pool->mutex);
		ptpool_retry_held_chunks(pool);
		mutex_unlock(&pool->mutex);
	}
	ptpool_check_watermarks(pool);
	ptpool_resume_tick(pool);
}
