// SPDX-License-Identifier: GPL-2.0
/* Where a request goes once the CPU's own cache and arena have failed it. */
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "affinity.h"
#include "cache.h"
#include "drain.h"
#include "grow.h"
#include "heap.h"
#include "reclaim.h"
#include "report.h"
#include "slowpath.h"

/* An atomic caller glances at this many other arenas, and locks this many of them. */
#define ATOMIC_GLANCES 16U
#define ATOMIC_TRIES 2U
/* No larger chunk is kept on standby. */
#define STANDBY_MOST SZ_1M

/* An arena that a drain has saved from growing this often in a tick is too small for its caches. */
#define DRAINS_BEFORE_GROWTH 4

/* Heaps that others may snatch from under a caller before it gives up. */
#define LAST_RESORT_ROUNDS 16

/* @arena may be NULL. */
static struct pt_chunk *try_arena(struct ptpool_arena *arena, struct ptpool_request *request,
				  enum pt_effort effort)
{
	struct pt_chunk *chunk;

	if (!arena || ptpool_arena_free_hint(arena) < request->chunk_size)
		return NULL;
	ptpool_arena_lock(arena);
	chunk = ptpool_arena_alloc(arena, request, effort);
	if (chunk && ptpool_is_reserve(arena)) {
		request->effects |= PTPOOL_DID_USE_RESERVE;
		ptpool_note_reserve_use(arena->pool);
	}
	ptpool_arena_unlock(arena, request->caller);
	return chunk;
}

/* Whether any amount of freeing could make room for @request outside the reserve. */
static bool can_ever_fit(const struct ptpool *pool, const struct ptpool_request *request)
{
	return (u64)request->chunk_size + PT_FENCE_SIZE + READ_ONCE(pool->reserve_size) <=
	       max(READ_ONCE(pool->limit), READ_ONCE(pool->mapped));
}

static struct pt_chunk *try_few_others(struct ptpool_arena *own, struct ptpool_request *request)
{
	unsigned int last = min(own->pool->nr_arenas - 1, ATOMIC_GLANCES), tries = 0;
	struct pt_chunk *chunk = NULL;

	for (unsigned int i = 1; !chunk && i <= last && tries < ATOMIC_TRIES; i++) {
		/* Nearest first, on both sides: arenas further off may be of absent CPUs. */
		unsigned int distance = i % 2 ? (i + 1) / 2 : own->pool->nr_arenas - i / 2;
		struct ptpool_arena *other = ptpool_arena_after(own, distance);

		tries += ptpool_arena_free_hint(other) >= request->chunk_size;
		chunk = try_arena(other, request, PT_QUICK);
	}
	return chunk;
}

static struct pt_chunk *try_cached(struct ptpool_arena *own, struct ptpool_request *request)
{
	return try_arena(ptpool_cache_flush_larger(own, request->chunk_size, request->caller),
			 request, PT_BOUNDED);
}

static void raise_to(u32 *value, u32 least)
{
	u32 old = READ_ONCE(*value);

	while (old < least && !try_cmpxchg(value, &old, least))
		;
}

/* An atomic caller was served, but not by its own arena. Where the limit is in the way, a tick will do. */
void ptpool_request_refill(struct ptpool *pool)
{
	if (READ_ONCE(pool->stalled))
		ptpool_start_tick(pool);
	else
		ptpool_wake_worker(pool, 0);
}

static struct pt_chunk *alloc_atomic(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool *pool = own->pool;
	size_t reserve = READ_ONCE(pool->reserve_size);
	bool fits = can_ever_fit(pool, request);
	u32 span = ptpool_span(request);
	struct pt_chunk *chunk;

	chunk = try_arena(READ_ONCE(own->fallback), request, PT_QUICK);
	if (!chunk)
		chunk = try_arena(pool->reserve, request, PT_BOUNDED);
	if (!chunk)
		chunk = try_few_others(own, request);
	if (!chunk)
		chunk = try_cached(own, request);

	if (fits)
		raise_to(&own->wanted[ilog2(span)], span);
	if (chunk) {
		ptpool_request_refill(pool);
		return chunk;
	}

	request->error = !reserve && ptpool_room(pool) < (s64)ptpool_heap_to_hold(span) ? -ENOSPC :
											  -EAGAIN;
	if (fits && span > reserve / 2 && span <= STANDBY_MOST)
		set_bit(ilog2(span), &own->failed);
	if (fits || span <= reserve) {
		ptpool_set_shortage(pool, true);
		ptpool_wake_worker(pool, 0);
	}
	return NULL;
}

/* Use the free space of an arena that no other CPU is busy in, and stay there. */
static struct pt_chunk *try_sharing(struct ptpool_arena *own, struct ptpool_request *request)
{
	for (unsigned int i = 1; i < own->pool->nr_arenas; i++) {
		struct ptpool_arena *other = ptpool_arena_after(own, i);
		bool may_share = ptpool_may_share(own, other);
		struct pt_chunk *chunk = NULL;

		if (may_share || !cpu_online(other->cpu))
			chunk = try_arena(other, request, PT_THOROUGH);
		if (chunk && may_share)
			ptpool_move_this_cpu(own, other);
		if (chunk)
			return chunk;
	}
	return NULL;
}

/* The cache of a CPU that is busy in an arena of its own does not hold up @own. */
static bool may_drain(const struct ptpool_arena *own, unsigned int cpu)
{
	const struct ptpool_arena *arena = READ_ONCE(per_cpu_ptr(own->pool->cpus, cpu)->arena);

	return arena == own || ptpool_arena_is_idle(arena) || ptpool_may_share(own, arena);
}

/* What the caches may hold while a pool grows. Blocks on their way between CPUs need more. */
static size_t cache_allowance(const struct ptpool *pool, bool handover)
{
	size_t mapped = READ_ONCE(pool->mapped);

	return handover ? mapped / 4 + SZ_512K : mapped / 16 + SZ_128K;
}

/* Merge only as much of the depot as the request needs, since all of it may take milliseconds. */
static struct pt_chunk *try_depot(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct pt_chunk *chunk = NULL;

	for (unsigned int i = 0; !chunk && i < PT_DEPOT_SLOTS; i++) {
		if (!ptpool_drain_magazine(own, request->caller))
			break;
		chunk = try_arena(own, request, PT_THOROUGH);
	}
	return chunk;
}

/* Return: whether the other CPUs held more than @allowed, and have given it up. */
static bool drain_others(struct ptpool_arena *own, size_t allowed, unsigned long caller)
{
	unsigned int this = raw_smp_processor_id(), cpu;
	bool drained = false;
	size_t cached = 0;

	for_each_online_cpu(cpu)
		if (cpu != this && may_drain(own, cpu))
			cached += ptpool_cached_on(own->pool, cpu);
	for_each_online_cpu(cpu)
		if (cached > allowed && may_drain(own, cpu))
			drained |= ptpool_drain_cpu(own->pool, cpu, caller);
	return drained;
}

/* Cached chunks keep their neighbours from merging. Do not grow on their account. */
static struct pt_chunk *try_draining(struct ptpool_arena *own, struct ptpool_request *request)
{
	unsigned int this = raw_smp_processor_id(), drains = READ_ONCE(own->drains);
	bool handover = drains && READ_ONCE(own->handover), drained = false;
	struct ptpool *pool = own->pool;
	size_t allowed = cache_allowance(pool, handover), near;
	struct pt_chunk *chunk = NULL;

	if (!pool->caching)
		return NULL;
	WRITE_ONCE(own->handover, false);
	mutex_lock(&pool->mutex);
	ptpool_arena_lock_reading(own);
	near = ptpool_cached_on(pool, this) + (own->depot ? own->depot->bytes : 0);
	ptpool_arena_unlock(own, request->caller);
	if (near > allowed)
		chunk = try_depot(own, request);
	if (!chunk && (near > allowed || (!handover && drains < DRAINS_BEFORE_GROWTH))) {
		drained = ptpool_drain_cpu(pool, this, request->caller) || near > allowed;
		drained |= ptpool_drain_depot(own, request->caller);
	}
	drained |= !chunk && drain_others(own, allowed, request->caller);
	mutex_unlock(&pool->mutex);

	if (drained)
		chunk = try_arena(own, request, PT_THOROUGH) ?: try_sharing(own, request);
	/* A handover goes on growing the arena until it has room for its magazines. */
	WRITE_ONCE(own->drains, chunk ? drains + 1 : handover);
	return chunk;
}

static struct pt_chunk *try_growing(struct ptpool *pool, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_to_grow(pool);

	/* The arena's empty heaps have just proved too small. */
	ptpool_release_to_grow(arena, ptpool_next_heap(arena, request));
	return ptpool_grow_for(arena, request);
}

static struct pt_chunk *try_all_arenas(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct pt_chunk *chunk = NULL;

	for (unsigned int i = 0; !chunk && i < own->pool->nr_arenas; i++)
		chunk = try_arena(ptpool_arena_after(own, i), request, PT_EXHAUSTIVE);
	return chunk;
}

/* Use all that the pool has free, wherever it is. */
static struct pt_chunk *last_resort(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct ptpool *pool = own->pool;
	struct pt_chunk *chunk = NULL;

	for (unsigned int round = 0; round < LAST_RESORT_ROUNDS; round++) {
		unsigned long heap_events = READ_ONCE(pool->heap_events);

		mutex_lock(&pool->mutex);
		ptpool_drain_all(pool, request->caller);
		mutex_unlock(&pool->mutex);
		chunk = try_all_arenas(own, request);
		if (chunk)
			break;
		ptpool_reclaim(pool, 0, request->caller);
		request->error = -ENOSPC;
		if (ptpool_make_room(pool, ptpool_least_heap(request)))
			chunk = try_growing(pool, request);
		if (chunk || !ptpool_wait_for_mappings(pool, heap_events, request->gfp))
			break;
	}
	/* What was released for a heap that could not be mapped after all has to come back. */
	if (!chunk && request->error != -ENOSPC)
		ptpool_wake_worker(pool, 0);
	return chunk;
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

static struct pt_chunk *try_stages(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct pt_chunk *chunk;

	request->error = -ENOSPC;
	if (!can_ever_fit(own->pool, request))
		return NULL;
	chunk = try_sharing(own, request);
	if (!chunk)
		chunk = try_draining(own, request);
	if (!chunk)
		chunk = try_growing(own->pool, request);
	if (!chunk)
		chunk = try_all_arenas(own, request);
	if (!chunk)
		chunk = last_resort(own, request);
	if (!chunk)
		ptpool_set_shortage(own->pool, true);
	return chunk;
}

static struct pt_chunk *alloc_sleeping(struct ptpool_arena *own, struct ptpool_request *request)
{
	struct pt_chunk *chunk = try_stages(own, request);

	/* The callback hears of a request that can never fit too, as it may raise the limit. */
	while (!chunk && oom_made_progress(own->pool, request))
		chunk = try_arena(own, request, PT_THOROUGH) ?: try_stages(own, request);
	return chunk;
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

	if (!chunk)
		ptpool_report_failure(own->pool, request);
	return chunk;
}
