/* SPDX-License-Identifier: GPL-2.0 */
/* Emptying and reading other CPUs' caches, and the depots. */
#ifndef PTPOOL_POOL_DRAIN_H
#define PTPOOL_POOL_DRAIN_H

#include "arena.h"

/* Any context; an estimate while the CPU is using its cache. */
size_t ptpool_cached_on(const struct ptpool *pool, unsigned int cpu);

/* These need pool->mutex. @work counts down the chunks that may still be freed. */
void ptpool_drain_cpu(struct ptpool *pool, unsigned int cpu, long *work, unsigned long caller);
void ptpool_drain_depot(struct ptpool_arena *arena, long *work, unsigned long caller);
void ptpool_drain_all(struct ptpool *pool, bool is_tick, unsigned long caller);
void ptpool_forget_cached(struct ptpool *pool);

void ptpool_drain_dead_cpu(struct ptpool *pool, unsigned int cpu);
bool ptpool_cpu_is_isolated(unsigned int cpu);

/* The chunks of a magazine or a batch, oldest first. They stay as they are during the call. */
struct ptpool_chunk_list {
	struct pt_chunk *const *chunks;
	unsigned int count;
	u32 usual_size; /* stands in for a size that damage has destroyed */
};

/* One chunk of such a list. */
struct ptpool_cached_chunk {
	struct pt_finding finding; /* its place, and what is wrong with it */
	u32 size;
};

typedef void ptpool_list_fn(const struct ptpool_chunk_list *list, void *data);

/* @visit runs under pool->mutex. */
void ptpool_visit_cache(struct ptpool *pool, unsigned int cpu, ptpool_list_fn *visit, void *data);
void ptpool_visit_depot(struct ptpool_arena *arena, ptpool_list_fn *visit, void *data);
struct ptpool_cached_chunk ptpool_inspect_cached(const struct ptpool_chunk_list *list,
						 unsigned int index);

#endif
