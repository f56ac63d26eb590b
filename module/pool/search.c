// SPDX-License-Identifier: GPL-2.0
/* Where a request goes once the CPU's own arena has failed it. */
#include <linux/sched/signal.h>

#include "alloc.h"
#include "cache.h"
#include "grow.h"
#include "heaps.h"
#include "reclaim.h"
#include "reserve.h"
#include "search.h"

/* An atomic caller glances at this many other arenas, and locks this many of them. */
#define ATOMIC_GLANCES 16U
#define ATOMIC_TRIES 3U

/* Heaps that others may snatch from under a caller before it gives up. */
#define LAST_RESORT_ROUNDS 16

static struct pt_chunk *try_arena(struct ptpool_arena *arena, struct ptpool_request *request,
				  enum pt_effort effort)
{
	struct pt_chunk *chunk;

	ptpool_arena_lock(arena);
	chunk = ptpool_alloc_locked(arena, request, effort);
	ptpool_arena_unlock(arena, request->caller);
	return chunk;
}

static bool may_serve(const struct ptpool_arena *arena, const struct ptpool_request *request)
{
	return ptpool_arena_free_hint(arena) >= request->chunk_size;
}

static struct pt_chunk *try_few_others(struct ptpool_arena *own, struct ptpool_request *request)
{
	unsigned int last = min(own->pool->nr_arenas - 1, ATOMIC_GLANCES), tries = 0;
	struct pt_chunk *chunk = NULL;

	for (unsigned int i = 1; !chunk && i <= last && tries < ATOMIC_TRIES; i++) {
		/* Nearest first, on both sides: arenas further off may be of absent CPUs. */
		unsigned int distance = i % 2 ? (i + 1) / 2 : own->pool->nr_arenas - i / 2;
		struct ptpool_arena *other = ptpool_arena_after(own, distance);

		if (may_serve(other, request)) {
			chunk = try_arena(other, request, PT_QUICK);
			tries++;
		}
	}
	return chunk;
}

static struct pt_chunk *search_atomic(struct ptpool_arena *own, struct ptpool_request *request)
{
	u32 span = pt_aligned_span(request->chunk_size, request->align);
	struct ptpool *pool = own->pool;
	bool at_limit = ptpool_room(pool) < ptpool_heap_to_hold(span);
	struct pt_chunk *chunk = NULL;

	if (pool->reserve)
		chunk = ptpool_reserve_alloc(pool, request);
	if (!chunk)
		chunk = try_few_others(own, request);
	if (!chunk) {
		request->error = at_limit && !pool->reserve ? -ENOSPC : -EAGAIN;
		ptpool_starve(pool);
	}

	/* At the limit a worker could only move heaps that others are about to use. */
	if (!chunk || !at_limit)
		ptpool_grow_later(own, span);
	else if (request->effects & PTPOOL_DID_USE_RESERVE && pool->reserve_size < pool->limit &&
		 (ptpool_room(pool) || !READ_ONCE(pool->top_up_owed)))
		ptpool_grow_later(own, 0);
	return chunk;
}

enum whose {
	OF_OFFLINE_CPUS,
	OF_ANY_CPU
};

static struct pt_chunk *try_arenas(struct ptpool_arena *own, struct ptpool_request *request,
				   enum whose whose)
{
	struct pt_chunk *chunk = NULL;

	for (unsigned int i = 0; !chunk && i < own->pool->nr_arenas; i++) {
		struct ptpool_arena *arena = ptpool_arena_after(own, i);

		if (whose == OF_ANY_CPU || (!cpu_online(arena->cpu) && may_serve(arena, request)))
			chunk = try_arena(arena, request, PT_THOROUGH);
	}
	return chunk;
}

/* Gather all that the pool has free, wherever it is. */
static struct pt_chunk *last_resort(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool *pool = own->pool;

	for (unsigned int round = 0; round < LAST_RESORT_ROUNDS; round++) {
		unsigned long arrivals = READ_ONCE(pool->arrivals);
		struct pt_chunk *chunk;

		ptpool_caches_drain(pool, request->caller);
		chunk = try_arenas(own, request, OF_ANY_CPU);
		if (chunk)
			return chunk;
		ptpool_release_all_empty(pool, PTPOOL_RELEASE_ALL);
		chunk = ptpool_grow_for(pool, request);
		if (chunk || !ptpool_await_transits(pool, arrivals, request->gfp))
			return chunk;
	}
	return NULL;
}

struct oom_caller {
	struct list_head link;
	const struct task_struct *task;
};

/* Return: false if this task is in the callback already. */
static bool enter_oom(struct ptpool *pool, struct oom_caller *self)
{
	const struct oom_caller *caller;
	bool nested = false;

	spin_lock_irq(&pool->lock);
	list_for_each_entry(caller, &pool->oom_callers, link)
		nested |= caller->task == self->task;
	if (!nested)
		list_add(&self->link, &pool->oom_callers);
	spin_unlock_irq(&pool->lock);
	return !nested;
}

static bool oom_made_progress(struct ptpool *pool, const struct ptpool_request *request)
{
	struct oom_caller self = { .task = current };
	bool progress;

	if (!pool->oom || fatal_signal_pending(current) || !enter_oom(pool, &self))
		return false;
	progress = pool->oom(pool, request->size, request->gfp, pool->oom_data);
	spin_lock_irq(&pool->lock);
	list_del(&self.link);
	spin_unlock_irq(&pool->lock);
	cond_resched();
	return progress;
}

static struct pt_chunk *search_sleeping(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool *pool = own->pool;
	struct pt_chunk *chunk = NULL;

	request->error = -ENOMEM;

	/* Cached chunks keep their neighbours from merging; do not grow on their account. */
	if (ptpool_cache_drain(pool, raw_smp_processor_id(), request->caller))
		chunk = try_arena(own, request, PT_THOROUGH);
	if (!chunk)
		chunk = try_arenas(own, request, OF_OFFLINE_CPUS);
	if (!chunk)
		chunk = ptpool_grow_for(pool, request);
	if (!chunk)
		chunk = try_arenas(own, request, OF_ANY_CPU);
	if (chunk)
		return chunk;

	do
		chunk = last_resort(own, request);
	while (!chunk && oom_made_progress(pool, request));
	if (!chunk)
		ptpool_starve(pool);
	return chunk;
}

struct pt_chunk *ptpool_search(struct ptpool_arena *failed, struct ptpool_request *request)
{
	if (gfpflags_allow_blocking(request->gfp))
		return search_sleeping(failed, request);
	return search_atomic(failed, request);
}
