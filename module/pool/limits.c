// SPDX-License-Identifier: GPL-2.0
/* Setting the reserve and the limit, of a new pool or of one in use. */
#include "../core/empty.h"
#include "internal.h"

/* Return: the bytes that the pinned heap would give back if it were replaced now. */
static size_t pinned_if_empty(const struct ptpool *pool)
{
	const struct pt_heap *heap = pool->pinned;

	return heap && pt_arena_heap_is_empty(&pool->reserve->core, heap) ? pt_heap_bytes(heap) : 0;
}

/* Set the limit, if it leaves room for @added bytes once @freed have gone; and charge those. */
static bool set_limit(struct ptpool *pool, size_t limit, size_t added, size_t freed)
{
	unsigned long flags;
	bool fits;

	spin_lock_irqsave(&pool->lock, flags);
	fits = added <= freed || pool->charged - freed + added <= limit;
	if (fits) {
		WRITE_ONCE(pool->limit, limit);
		WRITE_ONCE(pool->charged, pool->charged + added);
	}
	spin_unlock_irqrestore(&pool->lock, flags);
	return fits;
}

static void set_reserve(struct ptpool *pool, size_t reserve, struct pt_heap *pinned)
{
	if (pinned)
		WRITE_ONCE(pool->nr_all_arenas, pool->nr_arenas + 1);
	WRITE_ONCE(pool->pinned, pinned);
	/* The margin so far says nothing of a reserve of another size. */
	pool->reserve_lowest = pt_arena_free_bytes(&pool->reserve->core);
	WRITE_ONCE(pool->reserve_size, reserve);
}

/* Pin @heap, which is new, in place of the reserve's old heap. Return: whether there was room. */
static bool replace_pinned(struct ptpool *pool, struct pt_heap *heap, size_t limit)
{
	struct ptpool_arena *arena = pool->reserve;
	struct pt_heap *old = pool->pinned;
	size_t freed;
	bool fits;

	ptpool_arena_lock(arena);
	freed = pinned_if_empty(pool);
	fits = set_limit(pool, limit, pt_heap_bytes(heap), freed);
	if (fits && freed && pt_arena_remove_heap(&arena->core, old))
		ptpool_heap_leave(old);
	else
		old = NULL;
	if (fits) {
		ptpool_heap_join(&arena->core, heap);
		pt_use_heap(&arena->core, heap);
		set_reserve(pool, pt_heap_bytes(heap), heap);
	}
	ptpool_arena_unlock(arena, _RET_IP_);
	if (old)
		ptpool_heap_release(old);
	return fits;
}

/* Return: 0; -ENOSPC if @limit has no room for it; or why it could not be mapped. */
static int map_reserve(struct ptpool *pool, size_t reserve, size_t limit, bool charge_nowait)
{
	struct ptpool_mapping mapping = { reserve, reserve, pool->reserve->node, GFP_KERNEL,
					  charge_nowait };
	struct pt_heap *heap;
	int err;

	ptpool_unmap_released(pool);
	ptpool_begin_mapping(pool, 0, 0);
	heap = ptpool_create_heap_for(pool->reserve, &mapping);
	err = PTR_ERR_OR_ZERO(heap);
	if (!err && !replace_pinned(pool, heap, limit)) {
		ptpool_heap_release(heap);
		err = -ENOSPC;
	}
	ptpool_end_mapping(pool, 0);
	ptpool_unmap_released(pool);
	return err;
}

/* Change the numbers and map nothing. The pinned heap is large enough, or is no longer wanted. */
static void keep_heaps(struct ptpool *pool, size_t reserve, size_t limit)
{
	ptpool_arena_lock(pool->reserve);
	set_limit(pool, limit, 0, 0);
	if (reserve != pool->reserve_size)
		set_reserve(pool, reserve, reserve ? pool->pinned : NULL);
	ptpool_arena_unlock(pool->reserve, _RET_IP_);
}

/* Failures under the old settings say nothing of the new ones. The limit includes the reserve. */
static void age_failures(struct ptpool *pool, size_t old_reserve, size_t old_limit)
{
	if (pool->reserve_size != old_reserve)
		WRITE_ONCE(pool->old_failed_reserve,
			   atomic_long_read(&pool->failures[PTPOOL_FAILED_RESERVE]));
	if (pool->reserve_size != old_reserve || pool->limit != old_limit)
		WRITE_ONCE(pool->old_failed_limit,
			   atomic_long_read(&pool->failures[PTPOOL_FAILED_LIMIT]));
}

static int change_limits(struct ptpool *pool, size_t reserve, size_t limit)
{
	size_t old_reserve = pool->reserve_size, old_limit = pool->limit;
	size_t bytes = min_t(size_t, PAGE_ALIGN(reserve), ptpool_round_limit(limit));
	int err = 0;

	lockdep_assert_held(&pool->limits_mutex);
	if ((limit && (limit < PAGE_SIZE || reserve > limit)) || reserve > PTPOOL_MAX_HEAP)
		return -EINVAL;
	/* A limit of a page or two, rounded down, may leave too little to keep the promise. */
	if (reserve && bytes < ptpool_heap_to_hold(ptpool_reserve_watermark(reserve)))
		return -EINVAL;
	limit = ptpool_round_limit(limit);

	if (bytes && bytes != pool->reserve_size) {
		if (READ_ONCE(pool->charged) > limit - bytes)
			ptpool_reclaim(pool, PTPOOL_RECLAIM_ALL, _RET_IP_);
		err = map_reserve(pool, bytes, limit, false);
		if (err && pool->pinned && bytes <= pt_heap_bytes(pool->pinned))
			err = 0;
	}
	if (!err)
		keep_heaps(pool, bytes, limit);
	age_failures(pool, old_reserve, old_limit);
	return err == -ENOSPC ? -ENOMEM : err;
}

int ptpool_set_reserve_and_limit(struct ptpool *pool, size_t reserve, size_t limit)
{
	int err;

	mutex_lock(&pool->limits_mutex);
	err = change_limits(pool, reserve, limit);
	mutex_unlock(&pool->limits_mutex);
	return err;
}

/*
 * A pinned heap stays when the limit has no room for a smaller one, and is stale once it is empty.
 * A reset gives it up if others hold its pages.
 */
bool ptpool_pinned_is_stale(const struct ptpool *pool)
{
	bool stale;

	ptpool_arena_lock(pool->reserve);
	stale = pool->pinned ? pinned_if_empty(pool) > pool->reserve_size : pool->reserve_size;
	ptpool_arena_unlock(pool->reserve, _RET_IP_);
	return stale;
}

int ptpool_renew_pinned(struct ptpool *pool, bool charge_nowait)
{
	lockdep_assert_held(&pool->limits_mutex);
	if (!ptpool_pinned_is_stale(pool))
		return 0;
	/* With no old heap to take the place of, the new one needs room of its own. */
	ptpool_unmap_released(pool);
	if (!pool->pinned && !ptpool_make_room(pool, pool->reserve_size))
		return -ENOSPC;
	return map_reserve(pool, pool->reserve_size, pool->limit, charge_nowait);
}

/* There may be room for a refill now, or heaps to give back. */
static void act_on_limits(struct ptpool *pool)
{
	ptpool_start_tick(pool);
	ptpool_wake_worker(pool, 0);
}

int ptpool_set_limits(struct ptpool *pool, size_t reserve, size_t limit)
{
	int err;

	might_sleep();
	err = ptpool_set_reserve_and_limit(pool, reserve, limit);
	act_on_limits(pool);
	return err;
}
EXPORT_SYMBOL_GPL(ptpool_set_limits);

/*
 * ptpool_set_limits() for somebody who does not own the pool. NULL keeps a setting as it is.
 * Return: also -EPERM, if that would lower the reserve and @may_lower is false.
 */
int ptpool_adjust_limits(struct ptpool *pool, const size_t *reserve, const size_t *limit,
			 bool may_lower)
{
	int err = -EPERM;

	mutex_lock(&pool->limits_mutex);
	if (!reserve || may_lower || *reserve >= pool->reserve_size)
		err = change_limits(pool, reserve ? *reserve : pool->reserve_size,
				    limit ? *limit : ptpool_limit_setting(pool));
	mutex_unlock(&pool->limits_mutex);
	act_on_limits(pool);
	return err;
}
