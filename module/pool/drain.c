// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/smp.h>

#include "cache.h"
#include "drain.h"

struct cache_call {
	struct ptpool *pool;
	void (*function)(struct ptpool_cpu *local, const struct cache_call *call);
	struct pt_magazine_view *view;
	bool done;
};

static void run_call(void *info)
{
	struct cache_call *call = info;
	struct ptpool_cpu *local = ptpool_cache_get(call->pool);

	if (!local)
		return;
	call->function(local, call);
	ptpool_cache_put(local);
	call->done = true;
}

/* Have @cpu run a function on its cache. Return: false if it is offline. */
static bool call_on(unsigned int cpu, struct cache_call call)
{
	lockdep_assert_held(&call.pool->mutex);
	while (!smp_call_function_single(cpu, run_call, &call, true) && !call.done)
		cond_resched();
	return call.done;
}

static void detach(struct ptpool_cpu *local, const struct cache_call *call)
{
	WRITE_ONCE(call->pool->draining, pt_cache_detach(&local->cache, &call->pool->detached));
	WRITE_ONCE(local->caching, false);
}

/* Free all of a magazine that pool->draining counts. */
static void free_magazine(struct ptpool *pool, struct pt_magazine magazine, size_t class,
			  unsigned long caller)
{
	size_t others = pool->draining - pt_magazine_bytes(&magazine);

	while (magazine.top) {
		struct pt_flush flush;

		pt_flush_init(&flush);
		rcu_read_lock();
		pt_magazine_flush(&pool->space, &magazine, class, PT_FLUSH_CHUNKS, &flush);
		rcu_read_unlock();
		WRITE_ONCE(pool->draining, others + pt_magazine_bytes(&magazine));
		ptpool_free_flushed(pool, &flush, caller);
		cond_resched();
	}
}

static bool free_detached(struct ptpool *pool, unsigned long caller)
{
	bool any = pool->draining;

	for (size_t class = PT_FIRST_CLASS; class < PT_NR_CLASSES; ++class)
		free_magazine(pool, pt_detached_magazine(&pool->detached, class), class, caller);
	return any;
}

/* The IPI only takes the lists away. */
bool ptpool_drain_cpu(struct ptpool *pool, unsigned int cpu, unsigned long caller)
{
	return READ_ONCE(per_cpu_ptr(pool->cpus, cpu)->caching) &&
	       call_on(cpu, (struct cache_call){ pool, detach }) && free_detached(pool, caller);
}

/* The CPU's arena stays, for its live blocks. Other CPUs use its free space before they grow. */
void ptpool_drain_dead_cpu(struct ptpool *pool, unsigned int cpu)
{
	struct ptpool_cpu *local = per_cpu_ptr(pool->cpus, cpu);

	mutex_lock(&pool->mutex);
	detach(local, &(struct cache_call){ pool });
	free_detached(pool, _THIS_IP_);
	ptpool_drain_depot(local->home, _THIS_IP_);
	ptpool_drain_depot(READ_ONCE(local->arena), _THIS_IP_);
	mutex_unlock(&pool->mutex);
}

/* Free one magazine of the depot, of the largest class. */
bool ptpool_drain_magazine(struct ptpool_arena *arena, unsigned long caller)
{
	struct pt_magazine magazine = {};
	size_t class;

	/* The mutex keeps the depot. */
	lockdep_assert_held(&arena->pool->mutex);
	if (!READ_ONCE(arena->depot))
		return false;
	ptpool_arena_lock(arena);
	class = pt_depot_get_largest(arena->depot, &magazine);
	WRITE_ONCE(arena->pool->draining, pt_magazine_bytes(&magazine));
	ptpool_arena_unlock(arena, caller);
	free_magazine(arena->pool, magazine, class, caller);
	return class;
}

bool ptpool_drain_depot(struct ptpool_arena *arena, unsigned long caller)
{
	unsigned int drained = 0;

	/* Magazines that arrive meanwhile must not keep us here. */
	while (drained < PT_DEPOT_SLOTS && ptpool_drain_magazine(arena, caller))
		drained++;
	return drained;
}

void ptpool_drain_all(struct ptpool *pool, unsigned long caller)
{
	struct ptpool_arena *arena;
	unsigned int cpu;

	for_each_online_cpu(cpu)
		ptpool_drain_cpu(pool, cpu, caller);
	ptpool_for_each_arena(arena, pool)
		ptpool_drain_depot(arena, caller);
}

static void fill_view(struct ptpool_cpu *local, const struct cache_call *call)
{
	pt_magazine_view(&call->pool->space, &local->cache.magazines[call->view->class],
			 call->view);
}

bool ptpool_view_cache(struct ptpool *pool, unsigned int cpu, size_t class,
		       struct pt_magazine_view *view)
{
	bool seen;

	view->class = class;
	/* This hint spares most IPIs. */
	if (!data_race(per_cpu_ptr(pool->cpus, cpu)->cache.magazines[class].top))
		return false;
	mutex_lock(&pool->mutex);
	seen = call_on(cpu, (struct cache_call){ pool, fill_view, view });
	mutex_unlock(&pool->mutex);
	return seen && view->bytes;
}

bool ptpool_view_depot(struct ptpool_arena *arena, unsigned int slot, struct pt_magazine_view *view)
{
	struct pt_magazine magazine = {};

	if (!READ_ONCE(arena->depot))
		return false;
	ptpool_arena_lock_reading(arena);
	if (arena->depot) {
		magazine = pt_depot_magazine(&arena->depot->slots[slot]);
		view->class = arena->depot->slots[slot].class;
	}
	pt_magazine_view(arena->core.space, &magazine, view);
	ptpool_arena_unlock(arena, _RET_IP_);
	return view->bytes;
}
