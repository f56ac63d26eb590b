/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_CACHE_H
#define PTPOOL_POOL_CACHE_H

#include "pool.h"

/*
 * Call with interrupts off. That is what guards a cache, on PREEMPT_RT too: the
 * sections are short, and a local_lock there would not keep out the draining IPI.
 */
static __always_inline struct pt_cache *ptpool_local_cache(struct ptpool *pool)
{
	return &this_cpu_ptr(pool->cpus)->cache;
}

/* One bin of one CPU's cache, newest first. */
struct ptpool_cache_view {
	unsigned int count;
	unsigned int listed;
	struct pt_finding finding; /* why fewer are listed than counted */
	struct pt_place *places; /* NULL, or room for PT_CACHE_MAX_DEPTH from the caller */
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
bool ptpool_cache_view(struct ptpool *pool, unsigned int cpu, u32 size,
		       struct ptpool_cache_view *view);

int ptpool_caches_init(struct ptpool *pool);
void ptpool_caches_exit(struct ptpool *pool);
void ptpool_hotplug_add(struct ptpool *pool);
void ptpool_hotplug_remove(struct ptpool *pool);
int ptpool_hotplug_init(void);
void ptpool_hotplug_exit(void);

#endif
