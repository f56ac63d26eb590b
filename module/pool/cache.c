// SPDX-License-Identifier: GPL-2.0
/* The per-CPU caches, apart from the fast paths in alloc.c and free.c. */
#include <linux/cpuhotplug.h>
#include <linux/smp.h>

#include "arena.h"
#include "cache.h"
#include "reclaim.h"
#include "report.h"

static enum cpuhp_state hotplug_state;

/*
 * A cached free tells nobody, yet it may leave a heap with no live block. So each
 * tidy shuts the way into the caches, and the next free, which finds it shut,
 * opens it and asks for another tidy. The fast path pays nothing for this: it
 * has to compare the chunk's size with something anyway.
 *
 * Return: whether frees may be cached.
 */
bool ptpool_cache_open(struct ptpool *pool)
{
	if (READ_ONCE(pool->starved))
		return false;
	if (!READ_ONCE(pool->cache_max_chunk)) {
		WRITE_ONCE(pool->cache_max_chunk, PT_CACHE_MAX_CHUNK);
		/* A tidy that is pending no longer must have shut the way before, or will. */
		smp_mb();
		ptpool_tidy_soon(pool);
	}
	return true;
}

void ptpool_cache_close(struct ptpool *pool)
{
	if (!pool->caching)
		return;
	WRITE_ONCE(pool->cache_max_chunk, 0);
	/* Frees that have passed the test have preemption off until they are done. */
	synchronize_rcu();
}

/* A request has failed. Until the next tidy, what is freed goes where any CPU can have it. */
void ptpool_starve(struct ptpool *pool)
{
	if (READ_ONCE(pool->starved) && !READ_ONCE(pool->cache_max_chunk))
		return;
	WRITE_ONCE(pool->starved, true);
	WRITE_ONCE(pool->cache_max_chunk, 0);
	ptpool_tidy_soon(pool);
}

/* Allocations take the slow path while fail_nth is counting them. */
void ptpool_cache_update_gate(struct ptpool *pool)
{
	size_t plain = pool->fail_nth || ptpool_is_debugged(pool) ? 0 : pool->max_request;

	WRITE_ONCE(pool->plain_max_request, plain);
	WRITE_ONCE(pool->cache_max_request,
		   pool->caching ? min_t(size_t, plain, PT_CACHE_MAX_REQUEST) : 0);
}

/* A chunk that we own keeps its heap in the map and in its arena. */
static struct pt_heap *heap_of(struct ptpool *pool, const struct pt_chunk *chunk)
{
	struct pt_heap *heap;

	rcu_read_lock_sched();
	heap = pt_heap_find(&pool->space, chunk);
	rcu_read_unlock_sched();
	return heap;
}

static void write_off(struct ptpool *pool, const struct pt_cache_loss *loss, unsigned long caller)
{
	struct ptpool_arena *arena;

	if (!loss->damage.fault)
		return;
	atomic_long_add(loss->bytes, &pool->lost);
	arena = ptpool_arena_of(heap_of(pool, loss->damage.chunk));
	ptpool_arena_lock(arena);
	pt_set_aside(&arena->core, loss->damage);
	ptpool_arena_unlock(arena, caller);
}

/* Deal with the damaged chunk, if there still is one, that tops a bin of this CPU. */
void ptpool_cache_mend(struct ptpool *pool, u32 size, unsigned long caller)
{
	struct ptpool_cpu *local = ptpool_cache_get(pool);
	struct pt_cache_loss loss = {};

	if (!local)
		return;
	if (pt_cache_holds(&local->cache, size))
		loss = pt_cache_unstick(&pool->space, &local->cache, size);
	ptpool_cache_put(local);
	write_off(pool, &loss, caller);
}

/* Free chunks that have left a cache, with one hold of the lock for each run of an arena. */
void ptpool_cache_return(struct ptpool *pool, struct pt_chunk *const *chunks, unsigned int count,
			 unsigned long caller)
{
	for (unsigned int i = 0; i < count;) {
		struct pt_heap *heap = heap_of(pool, chunks[i]);
		struct ptpool_arena *arena = ptpool_arena_of(heap);

		ptpool_arena_lock(arena);
		do {
			pt_free(&arena->core, heap, chunks[i]);
		} while (++i < count && (heap = pt_arena_heap(&arena->core, chunks[i])));
		ptpool_arena_unlock(arena, caller);
	}
}

struct cache_call {
	struct ptpool *pool;
	void (*function)(const struct pt_space *space, struct pt_cache *cache, void *data);
	void *data;
	bool done;
};

static void run_call(void *info)
{
	struct cache_call *call = info;
	struct ptpool_cpu *local = ptpool_cache_get(call->pool);

	if (!local)
		return;
	call->function(&call->pool->space, &local->cache, call->data);
	ptpool_cache_put(local);
	call->done = true;
}

/* Have @cpu run a function on its cache. Return: false if it is offline. */
static bool call_on(unsigned int cpu, struct cache_call call)
{
	while (!smp_call_function_single(cpu, run_call, &call, true) && !call.done)
		cond_resched();
	return call.done;
}

static void detach(const struct pt_space *space, struct pt_cache *cache, void *detached)
{
	pt_cache_detach(cache, detached);
}

static void return_bin(struct ptpool *pool, struct pt_cache *cache, u32 size, unsigned long caller)
{
	while (pt_cache_holds(cache, size)) {
		struct pt_chunk *chunks[PT_CACHE_FLUSH];
		struct pt_cache_loss loss = {};
		unsigned int count;

		rcu_read_lock();
		count = pt_cache_evict(&pool->space, cache, size, chunks);
		if (!count)
			loss = pt_cache_unstick(&pool->space, cache, size);
		rcu_read_unlock();
		ptpool_cache_return(pool, chunks, count, caller);
		write_off(pool, &loss, caller);
		cond_resched();
	}
}

static void return_detached(struct ptpool *pool, unsigned long caller)
{
	lockdep_assert_held(&pool->drain_mutex);
	for (u32 size = PT_MIN_CHUNK; size <= PT_CACHE_MAX_CHUNK; size += PT_ALIGN)
		return_bin(pool, &pool->detached, size, caller);
}

/* The IPI only takes the lists away, so this needs no worker. Return: whether there were any. */
bool ptpool_cache_drain(struct ptpool *pool, unsigned int cpu, unsigned long caller)
{
	bool drained;

	if (!pool->caching)
		return false;
	mutex_lock(&pool->drain_mutex);
	drained = !pt_cache_is_empty(&per_cpu_ptr(pool->cpus, cpu)->cache) &&
		  call_on(cpu, (struct cache_call){ pool, detach, &pool->detached });
	if (drained)
		return_detached(pool, caller);
	mutex_unlock(&pool->drain_mutex);
	return drained;
}

void ptpool_caches_drain(struct ptpool *pool, unsigned long caller)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		ptpool_cache_drain(pool, cpu, caller);
}

size_t ptpool_cached_bytes(const struct ptpool *pool)
{
	size_t bytes = 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		bytes += pt_cache_bytes(&per_cpu_ptr(pool->cpus, cpu)->cache);
	return bytes;
}

static void fill_view(const struct pt_space *space, struct pt_cache *cache, void *data)
{
	struct ptpool_cache_view *view = data;
	struct pt_chunk *chunk = pt_cache_bin(cache, view->size)->top, *next;

	view->count = pt_cache_count(cache, view->size);
	for (; chunk && view->listed < min(view->count, view->most); chunk = next) {
		enum pt_fault fault = pt_stack_inspect(space, chunk, view->size, PT_CACHED, &next);

		view->finding = pt_finding_of(space, (struct pt_damage){ fault, chunk });
		if (fault)
			return;
		if (view->places)
			view->places[view->listed] = view->finding.place;
		view->listed++;
	}
	if (!!chunk != (view->listed < view->count))
		view->finding.fault = PT_FAULT_LINK;
}

/* Return: whether the bin holds anything. Sleeps. */
bool ptpool_cache_view(struct ptpool *pool, unsigned int cpu, struct ptpool_cache_view *view)
{
	return pt_cache_count(&per_cpu_ptr(pool->cpus, cpu)->cache, view->size) &&
	       call_on(cpu, (struct cache_call){ pool, fill_view, view }) && view->count;
}

int ptpool_caches_init(struct ptpool *pool)
{
	unsigned int cpu;

	pool->cpus = __alloc_percpu_gfp(sizeof(struct ptpool_cpu), SMP_CACHE_BYTES,
					GFP_KERNEL | pool->backing->gfp);
	if (!pool->cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		pt_cache_init(&per_cpu_ptr(pool->cpus, cpu)->cache);
	ptpool_cache_update_gate(pool);
	return 0;
}

void ptpool_caches_exit(struct ptpool *pool)
{
	free_percpu(pool->cpus);
}

/* The arena stays, for its live blocks; other CPUs try its free space before they grow. */
static int cpu_dead(unsigned int cpu, struct hlist_node *node)
{
	struct ptpool *pool = hlist_entry(node, struct ptpool, hotplug_node);

	mutex_lock(&pool->drain_mutex);
	pt_cache_detach(&per_cpu_ptr(pool->cpus, cpu)->cache, &pool->detached);
	return_detached(pool, _THIS_IP_);
	mutex_unlock(&pool->drain_mutex);
	ptpool_tidy_soon(pool);
	return 0;
}

/* Without callbacks to run, neither call can fail. */
void ptpool_hotplug_add(struct ptpool *pool)
{
	cpuhp_state_add_instance_nocalls(hotplug_state, &pool->hotplug_node);
}

void ptpool_hotplug_remove(struct ptpool *pool)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &pool->hotplug_node);
}

int __init ptpool_hotplug_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "ptpool:dead", NULL, cpu_dead);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void ptpool_hotplug_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
