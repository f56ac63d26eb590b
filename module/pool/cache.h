/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_CACHE_H
#define PTPOOL_POOL_CACHE_H

#include "pool.h"

/*
 * A cache is guarded by preemption off and a flag that interrupts respect: one
 * that finds the flag set goes to the arenas instead. That is cheaper than turning
 * interrupts off, and is the same on PREEMPT_RT, as the sections are short and
 * take no lock. With preemption off, heaps can be looked up too.
 */
static __always_inline bool ptpool_cache_trylock(struct ptpool_cpu *local)
{
	if (unlikely(local->busy))
		return false;
	local->busy = true;
	barrier();
	return true;
}

static __always_inline void ptpool_cache_unlock(struct ptpool_cpu *local)
{
	barrier();
	local->busy = false;
}

/* Return: this CPU's state with its cache locked, or NULL in an interrupt that must not touch it. */
static __always_inline struct ptpool_cpu *ptpool_cache_get(struct ptpool *pool)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);

	if (ptpool_cache_trylock(local))
		return local;
	put_cpu_ptr(pool->cpus);
	return NULL;
}

static __always_inline void ptpool_cache_put(struct ptpool_cpu *local)
{
	ptpool_cache_unlock(local);
	preempt_enable();
}

/* Return: a live chunk from this CPU's cache, or NULL. */
static __always_inline struct pt_chunk *ptpool_cache_take(struct ptpool *pool, u32 size)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);

	if (ptpool_cache_trylock(local)) {
		struct pt_chunk *chunk = pt_cache_take(&pool->space, &local->cache, size);

		/* A way out of its own, which spares a hit a second test. */
		if (likely(chunk)) {
			ptpool_cache_put(local);
			return chunk;
		}
		ptpool_cache_unlock(local);
	}
	put_cpu_ptr(pool->cpus);
	return NULL;
}

/* One bin of one CPU's cache, newest first. The caller sets the first three and zeroes the rest. */
struct ptpool_cache_view {
	u32 size;
	unsigned int most; /* chunks to follow */
	struct pt_place *places; /* NULL, or room for as many */
	unsigned int count;
	unsigned int listed;
	struct pt_finding finding; /* the damage that ended the list */
};

bool ptpool_cache_open(struct ptpool *pool);
void ptpool_cache_close(struct ptpool *pool);
void ptpool_starve(struct ptpool *pool);
void ptpool_cache_update_gate(struct ptpool *pool);

void ptpool_cache_mend(struct ptpool *pool, u32 size, unsigned long caller);
void ptpool_cache_return(struct ptpool *pool, struct pt_chunk *const *chunks, unsigned int count,
			 unsigned long caller);
bool ptpool_cache_drain(struct ptpool *pool, unsigned int cpu, unsigned long caller);
void ptpool_caches_drain(struct ptpool *pool, unsigned long caller);
size_t ptpool_cached_bytes(const struct ptpool *pool);
bool ptpool_cache_view(struct ptpool *pool, unsigned int cpu, struct ptpool_cache_view *view);

int ptpool_caches_init(struct ptpool *pool);
void ptpool_caches_exit(struct ptpool *pool);
void ptpool_hotplug_add(struct ptpool *pool);
void ptpool_hotplug_remove(struct ptpool *pool);
int ptpool_hotplug_init(void);
void ptpool_hotplug_exit(void);

#endif
