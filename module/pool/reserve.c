// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for callers that cannot sleep. The reserve is an arena whose first heap
 * is mapped with the pool and stays. It bridges the time until a worker has grown
 * the caller's own arena; another worker tops it up.
 */
#include "alloc.h"
#include "cache.h"
#include "grow.h"
#include "heaps.h"
#include "reclaim.h"
#include "reserve.h"

/* Unbound, for the CPU that asks may be too busy to run it; on the node, for its pages. */
static void queue_growth(struct ptpool_arena *arena)
{
	if (!work_pending(&arena->grow_work))
		queue_work_node(arena->node, system_unbound_wq, &arena->grow_work);
}

/* Call with the reserve locked, after taking from it. */
void ptpool_reserve_note_use(struct ptpool *pool)
{
	lockdep_assert_held(&pool->reserve->lock);
	pool->reserve_lowest = min(pool->reserve_lowest, pt_arena_free_bytes(&pool->reserve->core));
}

struct pt_chunk *ptpool_reserve_alloc(struct ptpool *pool, struct ptpool_request *request)
{
	struct pt_chunk *chunk;

	ptpool_arena_lock(pool->reserve);
	chunk = ptpool_alloc_locked(pool->reserve, request, PT_BOUNDED);
	if (chunk)
		request->effects |= PTPOOL_DID_USE_RESERVE;
	ptpool_reserve_note_use(pool);
	ptpool_arena_unlock(pool->reserve, request->caller);
	return chunk;
}

/* Have the reserve topped up, and @arena given a free chunk of @span unless that is 0. */
void ptpool_grow_later(struct ptpool_arena *arena, u32 span)
{
	u32 wanted = READ_ONCE(arena->wanted);

	if (arena->pool->reserve)
		queue_growth(arena->pool->reserve);
	if (!span)
		return;
	while (wanted < span && !try_cmpxchg(&arena->wanted, &wanted, span))
		;
	queue_growth(arena);
}

/* Return: the size of the heap that would make the reserve as good as new, or 0. */
static size_t reserve_shortfall(struct ptpool *pool)
{
	u32 half = pt_request_to_size(pool->reserve_size / 2);
	size_t free = ptpool_arena_free_hint(pool->reserve);
	size_t bytes = 0;

	if (free < ptpool_reserve_floor(pool->reserve_size))
		bytes = PAGE_ALIGN(pool->reserve_size - free);
	if (ptpool_arena_largest_free(pool->reserve) < half)
		bytes = max(bytes, ptpool_heap_to_hold(half));
	return bytes;
}

void ptpool_top_up_worker(struct work_struct *work)
{
	struct ptpool *pool = container_of(work, struct ptpool_arena, grow_work)->pool;
	size_t bytes = reserve_shortfall(pool);
	int err = 0;

	if (bytes) {
		if (ptpool_room(pool) < bytes)
			ptpool_release_all_empty(pool, PTPOOL_RELEASE_SPARE);
		/* Crumbs are worth having only when the limit allows no more. */
		err = ptpool_grow_by(pool->reserve,
				     clamp_t(size_t, ptpool_room(pool), PAGE_SIZE, bytes), bytes);
	}
	WRITE_ONCE(pool->top_up_owed, bytes && reserve_shortfall(pool));
	/* Room under the limit comes with a free, which asks for a tidy. Memory comes unannounced. */
	if (err && err != -ENOSPC)
		ptpool_tidy_soon(pool);
}

/* Each tidy tries again what the limit or the kernel has refused. */
void ptpool_reserve_retry(struct ptpool *pool)
{
	if (READ_ONCE(pool->top_up_owed) && !READ_ONCE(pool->dying))
		queue_growth(pool->reserve);
}

void ptpool_grow_worker(struct work_struct *work)
{
	struct ptpool_arena *arena = container_of(work, struct ptpool_arena, grow_work);
	u32 span = xchg(&arena->wanted, 0);
	struct ptpool *pool = arena->pool;

	/* The reserve has first call on the room that is left. */
	if (pool->reserve)
		flush_work(&pool->reserve->grow_work);
	if (ptpool_arena_largest_free(arena) >= span || !ptpool_grow_ahead(arena, span))
		return;

	/* Only an actual failure is worth taking the other CPUs' caches away for. */
	if (!READ_ONCE(pool->starved))
		return;
	ptpool_gather(pool, _THIS_IP_);
	if (ptpool_arena_largest_free(arena) < span &&
	    ptpool_room(pool) < ptpool_heap_to_hold(span))
		ptpool_release_all_empty(pool, PTPOOL_RELEASE_SPARE);
	if (ptpool_arena_largest_free(arena) < span)
		ptpool_grow_ahead(arena, span);
}

int ptpool_reserve_init(struct ptpool *pool)
{
	if (!pool->reserve)
		return 0;
	pool->reserve_lowest = pool->reserve_size - PT_FENCE_SIZE;
	return ptpool_grow_by(pool->reserve, pool->reserve_size, pool->reserve_size);
}

void ptpool_reserve_exit(struct ptpool *pool)
{
	struct ptpool_arena *arena;

	ptpool_for_each_arena(arena, pool)
		cancel_work_sync(&arena->grow_work);
}
