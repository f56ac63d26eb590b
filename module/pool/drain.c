// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Borrowing a cache
 *
 * To drain or read a CPU's cache, a task points the CPU at ptpool_no_cache, and waits
 * until the CPU has left any section that it began before. The cache is then the task's
 * alone, with interrupts on, while the CPU allocates from its arena. The wait is an IPI,
 * or a grace period where an IPI would disturb an isolated CPU.
 */
#include <linux/sched.h>
#include <linux/sched/isolation.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "cache.h"
#include "depot.h"
#include "drain.h"
#include "heap.h"

size_t ptpool_cached_on(const struct ptpool *pool, unsigned int cpu)
{
	const struct ptpool_cache *cache;
	long bytes = 0;

	rcu_read_lock();
	cache = READ_ONCE(per_cpu_ptr(pool->cpus, cpu)->own_cache);
	if (cache) /* Its CPU may be changing these, and an estimate will do. */
		bytes = data_race(cache->budget - cache->room + cache->batch_bytes);
	rcu_read_unlock();
	return max(bytes, 0L);
}

/* Not cpu_is_isolated(), which on some kernels calls what is not exported. */
bool ptpool_cpu_is_isolated(unsigned int cpu)
{
	return !housekeeping_test_cpu(cpu, HK_TYPE_DOMAIN) ||
	       !housekeeping_test_cpu(cpu, HK_TYPE_TICK);
}

/* Return: whether the CPU had a cache, which it will not lock again until give_back(). */
static bool take_away(struct ptpool *pool, struct ptpool_cpu *local)
{
	lockdep_assert_held(&pool->mutex);
	if (!local->borrowed && READ_ONCE(local->own_cache))
		local->borrowed = xchg(&local->cache, &ptpool_no_cache) != &ptpool_no_cache;
	return local->borrowed;
}

static void give_back(struct ptpool_cpu *local)
{
	local->borrowed = false;
	/* The CPU must see the magazines as the borrower has left them. */
	smp_store_release(&local->cache, local->own_cache);
}

struct busy_query {
	const struct ptpool_cpu *local;
	bool busy;
};

static void read_busy(void *info)
{
	struct busy_query *query = info;

	query->busy = query->local->busy;
}

/* Return: the cache of @cpu, or NULL. The IPI fails for an offline CPU, which is not busy. */
static struct ptpool_cache *borrow(struct ptpool *pool, unsigned int cpu)
{
	struct ptpool_cpu *local = per_cpu_ptr(pool->cpus, cpu);
	struct busy_query query = { local };

	if (!take_away(pool, local))
		return NULL;
	while (!smp_call_function_single(cpu, read_busy, &query, true) && query.busy)
		cond_resched();
	return local->own_cache;
}

static void free_some(struct ptpool_flush *flush, long *work, unsigned long caller)
{
	*work -= flush->count;
	ptpool_free_flushed(flush, caller);
	cond_resched();
}

/* Free the chunks of @batch, as far as @work allows, and leave the rest in its depot. */
static void drain_batch(struct ptpool_batch *batch, long *work, unsigned long caller)
{
	struct ptpool_flush flush = {};
	u32 size;

	while (batch->count && *work > 0) {
		while (batch->count && !ptpool_flush_is_full(&flush))
			flush.chunks[flush.count++] = ptpool_batch_pop(batch, &size);
		free_some(&flush, work, caller);
	}
	ptpool_depot_put(batch, caller);
}

static void drain_cache(struct ptpool_cache *cache, long *work, unsigned long caller)
{
	struct ptpool_flush flush = {};

	if (cache->batch)
		drain_batch(cache->batch, work, caller);
	cache->batch = NULL;
	cache->batch_bytes = 0;
	for (size_t class = PTPOOL_NR_CLASSES - 1; class >= PTPOOL_FIRST_CLASS; --class) {
		while (cache->magazines[class].count && *work > 0) {
			ptpool_flush_newest(cache, class, &flush);
			if (ptpool_flush_is_full(&flush))
				free_some(&flush, work, caller);
		}
		cache->history[class].misses = 0;
	}
	if (*work > 0)
		cache->room = cache->budget;
	free_some(&flush, work, caller);
}

void ptpool_drain_cpu(struct ptpool *pool, unsigned int cpu, long *work, unsigned long caller)
{
	struct ptpool_cache *cache = ptpool_cached_on(pool, cpu) ? borrow(pool, cpu) : NULL;

	if (!cache)
		return;
	drain_cache(cache, work, caller);
	give_back(per_cpu_ptr(pool->cpus, cpu));
	*work -= PTPOOL_DRAIN_IPI_WORK;
}

void ptpool_drain_depot(struct ptpool_arena *arena, long *work, unsigned long caller)
{
	/* Batches that arrive meanwhile must not keep us here. */
	for (unsigned int left = READ_ONCE(arena->depot.nr_batches); left && *work > 0; left--) {
		struct ptpool_batch *batch = ptpool_depot_get(arena, false, caller);

		if (batch)
			drain_batch(batch, work, caller);
	}
}

static void free_cache_of(struct ptpool_cpu *local)
{
	struct ptpool_cache *cache = local->own_cache;

	local->borrowed = false;
	WRITE_ONCE(local->cache, &ptpool_no_cache);
	/* From here on the CPU may make a new one. */
	smp_store_release(&local->own_cache, NULL);
	ptpool_cache_free(cache);
}

/* A drained cache misses at its next use. One that has not by the next tick gives up its budget. */
static void age_cache(struct ptpool *pool, struct ptpool_cpu *local)
{
	if (!local->own_cache->used) {
		free_cache_of(local);
		return;
	}
	local->own_cache->used = false;
	give_back(local);
	ptpool_need_tick(pool);
}

static bool needs_drain(const struct ptpool *pool, unsigned int cpu, bool is_tick)
{
	return is_tick || ptpool_cached_on(pool, cpu);
}

/*
 * Empty every cache and depot. A tick does so too: a chunk at the bottom of a busy CPU's
 * magazine would otherwise keep its heap mapped for good.
 */
void ptpool_drain_all(struct ptpool *pool, bool is_tick, unsigned long caller)
{
	struct ptpool_arena *arena;
	bool any_isolated = false;
	long work = LONG_MAX;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (ptpool_cpu_is_isolated(cpu) && needs_drain(pool, cpu, is_tick))
			any_isolated |= take_away(pool, per_cpu_ptr(pool->cpus, cpu));
	if (any_isolated)
		synchronize_rcu();

	for_each_possible_cpu(cpu) {
		struct ptpool_cpu *local = per_cpu_ptr(pool->cpus, cpu);

		if (!local->borrowed && (ptpool_cpu_is_isolated(cpu) ||
					 !needs_drain(pool, cpu, is_tick) || !borrow(pool, cpu)))
			continue;
		drain_cache(local->own_cache, &work, caller);
		if (is_tick)
			age_cache(pool, local);
		else
			give_back(local);
	}
	ptpool_for_each_arena(arena, pool)
		ptpool_drain_depot(arena, &work, caller);
}

/* The CPU's arena stays, for its live blocks. Other CPUs use its free space before they grow. */
void ptpool_drain_dead_cpu(struct ptpool *pool, unsigned int cpu)
{
	long work = LONG_MAX;

	mutex_lock(&pool->mutex);
	ptpool_drain_cpu(pool, cpu, &work, _THIS_IP_);
	ptpool_drain_depot(READ_ONCE(per_cpu_ptr(pool->cpus, cpu)->arena), &work, _THIS_IP_);
	mutex_unlock(&pool->mutex);
}

/* No caller is using the pool, and all of its chunks are about to go. */
void ptpool_forget_cached(struct ptpool *pool)
{
	struct ptpool_batch *batch;
	struct ptpool_arena *arena;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (per_cpu_ptr(pool->cpus, cpu)->own_cache)
			free_cache_of(per_cpu_ptr(pool->cpus, cpu));
	ptpool_for_each_arena(arena, pool)
		while ((batch = ptpool_depot_get(arena, false, _RET_IP_)))
			kfree(batch);
}

static void visit_batch(const struct ptpool_batch *batch, ptpool_list_fn *visit, void *data)
{
	visit(&(struct ptpool_chunk_list){ batch->chunks, batch->count, PT_MIN_CHUNK }, data);
}

void ptpool_visit_cache(struct ptpool *pool, unsigned int cpu, ptpool_list_fn *visit, void *data)
{
	const struct ptpool_cache *cache;

	mutex_lock(&pool->mutex);
	cache = ptpool_cached_on(pool, cpu) ? borrow(pool, cpu) : NULL;
	for (size_t class = 0; cache && class < PTPOOL_NR_CLASSES; ++class) {
		const struct ptpool_magazine *magazine = &cache->magazines[class];

		visit(&(struct ptpool_chunk_list){ magazine->chunks, magazine->count,
						   ptpool_class_size(class) },
		      data);
	}
	if (cache && cache->batch)
		visit_batch(cache->batch, visit, data);
	if (cache)
		give_back(per_cpu_ptr(pool->cpus, cpu));
	mutex_unlock(&pool->mutex);
}

/* The batches are off the list meanwhile, so that the lock need not be held. */
void ptpool_visit_depot(struct ptpool_arena *arena, ptpool_list_fn *visit, void *data)
{
	const struct ptpool_batch *batch;
	LIST_HEAD(batches);

	if (!ptpool_depot_has_batch(arena))
		return;
	mutex_lock(&arena->pool->mutex);
	ptpool_arena_lock(arena);
	list_splice_init(&arena->depot.batches, &batches);
	ptpool_arena_unlock(arena, _RET_IP_);
	list_for_each_entry(batch, &batches, link)
		visit_batch(batch, visit, data);
	ptpool_arena_lock(arena);
	list_splice(&batches, &arena->depot.batches);
	ptpool_arena_unlock(arena, _RET_IP_);
	mutex_unlock(&arena->pool->mutex);
}

struct ptpool_cached_chunk ptpool_inspect_cached(const struct ptpool_chunk_list *list,
						 unsigned int index)
{
	const struct pt_chunk *chunk = list->chunks[index];
	const struct pt_heap *heap = ptpool_heap_of(chunk);
	enum pt_fault fault = ptpool_cached_fault(ptpool_of_heap(heap), chunk);

	return (struct ptpool_cached_chunk){
		.finding = { fault, pt_place_in(heap, chunk) },
		.size = fault == PT_FAULT_HEADER ? list->usual_size : pt_chunk_size(chunk),
	};
}
