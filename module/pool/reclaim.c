// SPDX-License-Identifier: GPL-2.0
/* Giving memory back. The worker, the shrinker, a trim and a failing caller all come here. */
#include <linux/sched.h>

#include "../core/empty.h"
#include "drain.h"
#include "internal.h"

struct scan {
	struct ptpool_arena *arena;
	enum ptpool_urgency urgency;
};

static bool policy_releases(struct pt_heap *heap, void *data)
{
	const struct scan *scan = data;

	return ptpool_may_release(scan->arena, heap, scan->urgency);
}

static bool is_not_pinned(struct pt_heap *heap, void *data)
{
	return heap != READ_ONCE(ptpool_of_heap(heap)->pinned);
}

/* Release the empty heaps that @filter accepts, until @enough bytes have gone. Return: those. */
static size_t release_heaps(struct ptpool_arena *arena, pt_heap_filter *filter, void *data,
			    size_t enough)
{
	size_t bytes = 0;

	while (bytes < enough) {
		struct pt_heap *heap;

		ptpool_arena_lock(arena);
		heap = pt_empty_to_release(&arena->core, filter, data);
		if (heap && pt_arena_remove_heap(&arena->core, heap))
			ptpool_heap_leave(heap);
		else
			heap = NULL;
		ptpool_arena_unlock(arena, _RET_IP_);
		if (!heap)
			break;
		bytes += pt_heap_bytes(heap);
		ptpool_heap_release(heap);
		cond_resched();
	}
	return bytes;
}

size_t ptpool_release_empty(struct ptpool_arena *arena, enum ptpool_urgency urgency, size_t enough)
{
	/* Only a hint, which spares a pool that is growing a lock for each of its arenas. */
	if (!ptpool_arena_free_hint(arena))
		return 0;
	return release_heaps(arena, policy_releases, &(struct scan){ arena, urgency }, enough);
}

/* Merging a classic pool's fast chunks unasked would change its placement. */
static void consolidate(struct ptpool_arena *arena, bool even_if_classic, unsigned long caller)
{
	ptpool_arena_lock(arena);
	if (arena->core.fast_chunks && (even_if_classic || !arena->core.config.classic))
		pt_consolidate(&arena->core, true);
	ptpool_arena_unlock(arena, caller);
}

static size_t reclaim_arena(struct ptpool_arena *arena, enum ptpool_urgency urgency,
			    unsigned long caller)
{
	size_t bytes;

	consolidate(arena, false, caller);
	bytes = ptpool_release_empty(arena, urgency, SIZE_MAX);
	ptpool_arena_free_heads(arena);

	/* What is left may be too young, or in the way of a repair. */
	ptpool_arena_lock(arena);
	if (pt_empty_to_release(&arena->core, policy_releases,
				&(struct scan){ arena, PTPOOL_RECLAIM_EMPTY }))
		ptpool_need_tick(arena->pool);
	ptpool_arena_unlock(arena, caller);
	return bytes;
}

/*
 * Release what @urgency asks for, but keep the watermarks. The heaps have been unmapped on return,
 * unless they have only aged: those wait for the worker's next run, so that all pools whose ticks
 * are due share one grace period.
 * Return: the bytes released.
 */
size_t ptpool_reclaim(struct ptpool *pool, enum ptpool_urgency urgency, unsigned long caller)
{
	struct ptpool_arena *arena;
	size_t bytes = 0;

	mutex_lock(&pool->mutex);
	ptpool_retry_held_chunks(pool);
	if (urgency != PTPOOL_RECLAIM_EMPTY)
		ptpool_drain_all(pool, urgency == PTPOOL_RECLAIM_AGED, caller);
	ptpool_for_each_arena(arena, pool)
		bytes += reclaim_arena(arena, urgency, caller);
	mutex_unlock(&pool->mutex);
	if (urgency != PTPOOL_RECLAIM_AGED)
		ptpool_unmap_released(pool);
	return bytes;
}

/* The bytes of the empty heaps that are not pinned. */
size_t ptpool_unpinned_empty_bytes(struct ptpool_arena *arena)
{
	const struct pt_heap *pinned;
	size_t bytes;

	ptpool_arena_lock(arena);
	bytes = pt_empty_bytes(&arena->core);
	pinned = ptpool_is_reserve(arena) ? arena->pool->pinned : NULL;
	if (pinned && pt_arena_heap_is_empty(&arena->core, pinned))
		bytes -= min(bytes, pt_heap_bytes(pinned));
	ptpool_arena_unlock(arena, _RET_IP_);
	return bytes;
}

/*
 * After ptpool_reclaim(): release the heaps that keep the watermarks too, but only if that leaves
 * room for @bytes. Return: whether there is that room.
 */
bool ptpool_make_room(struct ptpool *pool, size_t bytes)
{
	s64 lacking = (s64)bytes - ptpool_room(pool), empty = 0;
	struct ptpool_arena *arena;

	if (lacking <= 0)
		return true;
	ptpool_for_each_arena(arena, pool)
		empty += ptpool_unpinned_empty_bytes(arena);
	if (empty < lacking)
		return false;
	/* The reserve comes last, and so is spared if the others are enough. */
	ptpool_for_each_arena(arena, pool)
		if (lacking > 0)
			lacking -= release_heaps(arena, is_not_pinned, NULL, lacking);
	ptpool_unmap_released(pool);
	return true;
}

void ptpool_drop_standby(struct ptpool *pool)
{
	struct ptpool_arena *arena;

	ptpool_for_each_arena(arena, pool)
		ptpool_lower_standby(arena, 0);
}

size_t ptpool_trim(struct ptpool *pool)
{
	might_sleep();
	ptpool_drop_standby(pool);
	if (ptpool_is_classic(pool))
		consolidate(pool->arenas[0], true, _RET_IP_);
	return ptpool_reclaim(pool, PTPOOL_RECLAIM_ALL, _RET_IP_);
}
EXPORT_SYMBOL_GPL(ptpool_trim);
