// SPDX-License-Identifier: GPL-2.0
/* Where a request goes once the CPU's own cache, and the heaps in use in its arena, have failed. */
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "affinity.h"
#include "cache.h"
#include "drain.h"
#include "internal.h"
#include "report.h"

static struct pt_chunk *try_arena(struct ptpool_arena *arena, struct ptpool_request *request,
				  enum pt_effort effort)
{
	struct pt_chunk *chunk;

	if (ptpool_arena_free_hint(arena) < request->chunk_size)
		return NULL;
	ptpool_arena_lock(arena);
	chunk = ptpool_arena_alloc_or_reuse(arena, request, effort);
	if (chunk)
		ptpool_arena_unlock_and_tick(arena, request->caller);
	else
		ptpool_arena_unlock(arena, request->caller);
	return chunk;
}

/* Whether any amount of freeing could make room for a heap of @bytes outside the reserve. */
static bool can_ever_fit(const struct ptpool *pool, size_t bytes)
{
	return (u64)bytes + READ_ONCE(pool->reserve_size) <=
	       max(READ_ONCE(pool->limit), READ_ONCE(pool->mapped));
}

static bool chunk_can_ever_fit(const struct ptpool *pool, const struct ptpool_request *request)
{
	return can_ever_fit(pool, (size_t)request->chunk_size + PT_FENCE_SIZE);
}

/*
 * An atomic caller has time for only a few arenas. So it starts with the one that last served its
 * CPU, or after the last that did not, and calls that fail come to all of them in turn.
 */
static struct pt_chunk *try_next_arenas(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool *pool = own->pool;
	unsigned int index = this_cpu_read(pool->cpus->next_arena), locks = 0;
	unsigned int left = min(pool->nr_arenas, PTPOOL_ATOMIC_ARENAS);
	struct pt_chunk *chunk = NULL;

	while (left-- && locks < PTPOOL_ATOMIC_ARENA_LOCKS) {
		struct ptpool_arena *other = pool->arenas[index];

		if (ptpool_arena_free_hint(other) >= request->chunk_size && other != own &&
		    other != own->first) {
			chunk = try_arena(other, request, PT_QUICK);
			if (chunk)
				break;
			locks++;
		}
		if (++index == pool->nr_arenas)
			index = 0;
	}
	this_cpu_write(pool->cpus->next_arena, index);
	return chunk;
}

/* The page allocator has failed an atomic caller, or the limit has. */
static struct pt_chunk *alloc_atomic_without_growth(struct ptpool_arena *own,
						    struct ptpool_request *request)
{
	struct pt_chunk *chunk;

	request->any_heap = true;
	chunk = try_arena(own, request, PT_QUICK);
	/* The node's first arena has the standby chunk. */
	if (!chunk && own->first != own)
		chunk = try_arena(own->first, request, PT_QUICK);
	if (!chunk)
		chunk = try_next_arenas(own, request);
	request->any_heap = false;
	return chunk ?: ptpool_alloc_reserve(own->pool, request);
}

static struct pt_chunk *alloc_atomic(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_to_grow(own);
	struct ptpool *pool = own->pool;
	struct ptpool_heap_plan plan;
	struct pt_chunk *chunk;

	chunk = try_arena(arena, request, PT_QUICK);
	if (chunk)
		return chunk;
	plan = ptpool_plan_heap(arena, request);
	request->error = -ENOSPC;
	if (!plan.exact || plan.wanted <= ptpool_thresholds.max_heap)
		chunk = ptpool_grow_for(arena, request, plan);
	else if (ptpool_room(pool) >= (s64)plan.least)
		request->error = -ENOMEM;
	if (!chunk)
		chunk = alloc_atomic_without_growth(own, request);
	if (chunk)
		return chunk;

	/* The worker may sleep for pages, so a larger reserve would have served this. */
	if (request->error == -ENOMEM)
		request->error = -EAGAIN;
	if (chunk_can_ever_fit(pool, request)) {
		ptpool_raise_standby(own, ptpool_span(request));
		ptpool_wake_refill(pool);
	}
	return NULL;
}

/* Use the free space of an arena that no other CPU is busy in, and stay there. */
static struct pt_chunk *try_shared_arenas(struct ptpool_arena *own, struct ptpool_request *request)
{
	for (unsigned int i = 1; i < own->pool->nr_arenas; i++) {
		struct ptpool_arena *other = ptpool_arena_after(own, i);
		struct pt_chunk *chunk = NULL;
		bool may_share;

		if (!ptpool_arena_capacity_hint(other))
			continue;
		may_share = ptpool_may_share(own, other);
		if (may_share || !cpu_online(other->cpu))
			chunk = try_arena(other, request, PT_THOROUGH);
		if (chunk && may_share)
			ptpool_move_this_cpu(own, other);
		if (chunk)
			return chunk;
	}
	return NULL;
}

/* Skip CPUs that are busy in another arena: their cached chunks are unlikely to belong to @own. */
static bool may_drain_cpu(const struct ptpool_arena *own, unsigned int cpu)
{
	return !ptpool_cpu_is_isolated(cpu) &&
	       ptpool_may_share(own, READ_ONCE(per_cpu_ptr(own->pool->cpus, cpu)->arena));
}

static size_t cached_elsewhere(const struct ptpool_arena *own, unsigned int this)
{
	size_t cached = 0;
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (cpu != this && READ_ONCE(per_cpu_ptr(own->pool->cpus, cpu)->own_cache) &&
		    may_drain_cpu(own, cpu))
			cached += ptpool_cached_on(own->pool, cpu);
	return cached;
}

/*
 * Cached chunks keep their neighbours from merging, and their heaps from falling empty. This CPU
 * may keep its growth budget, but the depot and the CPUs that took their turn before have not
 * come back for theirs. A heap for one block is worth all of this CPU's cache, since one cached
 * chunk may be all that keeps as much mapped. Return: whether anything was drained.
 */
static bool drain_before_growth(struct ptpool_arena *own, const struct ptpool_heap_plan *plan,
				unsigned long caller)
{
	long most = PTPOOL_DRAIN_CHUNKS + (plan->wanted >> PAGE_SHIFT), work = most;
	size_t kept = plan->single ? 0 : ptpool_cache_growth_budget(own->pool), elsewhere;
	unsigned int this = raw_smp_processor_id(), cpu;
	struct ptpool *pool = own->pool;
	struct ptpool_arena *arena;
	bool others;

	/* Down to half, or the next free would put it over again. */
	if (ptpool_cached_on(pool, this) > kept)
		while (work > most / 2 && ptpool_cached_on(pool, this) > kept / 2 &&
		       ptpool_cache_flush_some(pool, caller))
			work -= PTPOOL_FLUSH_CHUNKS;

	elsewhere = cached_elsewhere(own, this);
	others = elsewhere && elsewhere + plan->wanted > ptpool_cache_allowance(pool);
	if (!others && !READ_ONCE(own->depot.nr_batches))
		return work != most;
	mutex_lock(&pool->mutex);
	ptpool_for_each_arena(arena, pool)
		if (READ_ONCE(arena->depot.nr_batches) && ptpool_may_share(own, arena))
			ptpool_drain_depot(arena, &work, caller);
	for_each_online_cpu(cpu)
		if (others && work > 0 && cpu != this && may_drain_cpu(own, cpu))
			ptpool_drain_cpu(pool, cpu, &work, caller);
	mutex_unlock(&pool->mutex);
	return work != most;
}

/* The empty heaps that are left have just proved too small or too large. */
static void release_before_growth(struct ptpool_arena *own, size_t bytes)
{
	size_t enough = size_mul(bytes, ptpool_thresholds.release_factor);

	for (unsigned int i = 0; enough && i < own->pool->nr_arenas; i++) {
		struct ptpool_arena *arena = ptpool_arena_after(own, i);

		if (ptpool_arena_capacity_hint(arena) && ptpool_may_share(own, arena))
			enough -= min(enough,
				      ptpool_release_empty(arena, PTPOOL_RECLAIM_EMPTY, enough));
	}
}

static struct pt_chunk *try_growing(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_to_grow(own);

	/* Blocks that a socket has let go of are found only by looking. */
	if (READ_ONCE(own->pool->has_held_chunks))
		ptpool_wake_worker(own->pool, 0);
	return ptpool_grow_for(arena, request, ptpool_plan_heap(arena, request));
}

static struct pt_chunk *try_free_space(struct ptpool_arena *own, struct ptpool_request *request,
				       enum pt_effort effort)
{
	return try_arena(own, request, effort) ?: try_shared_arenas(own, request);
}

static struct pt_chunk *try_all_arenas(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct pt_chunk *chunk = NULL;

	for (unsigned int i = 0; !chunk && i < own->pool->nr_arenas; i++)
		chunk = try_arena(ptpool_arena_after(own, i), request, PT_EXHAUSTIVE);
	return chunk ?: ptpool_alloc_reserve_surplus(own->pool, request);
}

/* Use all that the pool has free or is about to free, wherever it is. */
static struct pt_chunk *try_reclaim(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool *pool = own->pool;
	struct pt_chunk *chunk = NULL;

	for (unsigned int round = 0; !chunk && round < PTPOOL_RECLAIM_ROUNDS; round++) {
		unsigned long heap_events = READ_ONCE(pool->heap_events);

		if (atomic_long_read(&pool->rcu_frees))
			rcu_barrier();
		ptpool_reclaim(pool, PTPOOL_RECLAIM_ALL, request->caller);
		chunk = try_all_arenas(own, request);
		request->error = -ENOSPC;
		if (!chunk && ptpool_make_room(pool, ptpool_least_heap(request)))
			chunk = try_growing(own, request);
		if (!chunk && !ptpool_wait_for_mappings(pool, heap_events, request->gfp))
			break;
	}
	return chunk;
}

/* The stages, from the cheapest up. */
static struct pt_chunk *try_stages(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool_heap_plan plan;
	struct pt_chunk *chunk;

	request->error = -ENOSPC;
	if (!chunk_can_ever_fit(own->pool, request))
		return NULL;
	chunk = try_free_space(own, request, PT_QUICK);
	if (chunk)
		return chunk;
	plan = ptpool_plan_heap(own, request);
	if (own->pool->caching && drain_before_growth(own, &plan, request->caller))
		chunk = try_free_space(own, request, PT_THOROUGH);
	if (chunk)
		return chunk;
	release_before_growth(own, plan.wanted);
	chunk = try_growing(own, request);
	if (!chunk)
		chunk = try_all_arenas(own, request);
	return chunk ?: try_reclaim(own, request);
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

/* Whether a caller that must not fail could be served once every block had been freed. */
static bool is_worth_waiting(const struct ptpool *pool, const struct ptpool_request *request)
{
	size_t least = ptpool_least_heap(request);

	return (can_ever_fit(pool, least) && least >> PAGE_SHIFT < totalram_pages()) ||
	       ptpool_heap_to_hold(ptpool_span(request)) <= READ_ONCE(pool->reserve_size);
}

static struct pt_chunk *alloc_sleeping(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool *pool = own->pool;

	for (;;) {
		struct pt_chunk *chunk = try_stages(own, request);

		if (chunk)
			return chunk;
		/* The callback hears of a request that can never fit too, as it may raise the limit. */
		if (oom_made_progress(pool, request))
			continue;
		if (!ptpool_must_not_fail(request))
			return NULL;
		chunk = ptpool_alloc_reserve(pool, request);
		if (chunk || !is_worth_waiting(pool, request))
			return chunk;
		memalloc_retry_wait(request->gfp);
	}
}

void ptpool_report_failure(struct ptpool *pool, const struct ptpool_request *request)
{
	unsigned long flags;

	if (!ptpool_count_failure(pool, request))
		return;
	if (ptpool_may_sleep(request)) {
		ptpool_print_failure(pool, request, ptpool_largest_free(pool, request));
		return;
	}

	/* Neither the console nor a look at every arena fits in an atomic call's bound. */
	spin_lock_irqsave(&pool->lock, flags);
	pool->failed_request = *request;
	spin_unlock_irqrestore(&pool->lock, flags);
	ptpool_wake_worker(pool, PTPOOL_WORK_REPORT);
}

/* Return: a chunk, or NULL after reporting why not. */
struct pt_chunk *ptpool_alloc_slowpath(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct pt_chunk *chunk = ptpool_may_sleep(request) ? alloc_sleeping(own, request) :
							     alloc_atomic(own, request);

	if (chunk) {
		ptpool_cache_note_slow_alloc(own->pool, request, chunk);
		return chunk;
	}
	if (chunk_can_ever_fit(own->pool, request))
		ptpool_set_caches_disabled(own->pool, true);
	ptpool_report_failure(own->pool, request);
	return NULL;
}
