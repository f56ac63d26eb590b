// SPDX-License-Identifier: GPL-2.0
/* The counters are derived from what the arenas keep anyway, so no call pays for them. */
#include "drain.h"
#include "internal.h"

/* Cached chunks count as in_use here. */
static void add_arena(struct ptpool_arena *arena, struct ptpool_stats *stats)
{
	const struct pt_arena *core = &arena->core;

	ptpool_arena_lock(arena);
	stats->heaps += core->nr_heaps;
	stats->mapped += core->capacity + core->nr_heaps * PT_FENCE_SIZE;
	stats->cached += arena->depot.bytes;
	stats->in_use += core->used;
	stats->free += pt_arena_free_bytes(core);
	stats->set_aside += core->set_aside;
	if (ptpool_is_reserve(arena)) {
		stats->reserve_free = pt_arena_free_bytes(core);
		stats->reserve_lowest = arena->pool->reserve_lowest;
	}
	ptpool_arena_unlock(arena, _RET_IP_);
}

static void read_events(const struct ptpool *pool, struct ptpool_stats *stats)
{
	stats->failed_limit = atomic_long_read(&pool->failures[PTPOOL_FAILED_LIMIT]);
	stats->failed_reserve = atomic_long_read(&pool->failures[PTPOOL_FAILED_RESERVE]);
	stats->failed_backing = atomic_long_read(&pool->failures[PTPOOL_FAILED_BACKING]);
	stats->failed_too_large = atomic_long_read(&pool->failures[PTPOOL_FAILED_TOO_LARGE]);
	stats->failed_injected = atomic_long_read(&pool->failures[PTPOOL_FAILED_INJECTED]);
	stats->fault_double_free = atomic_long_read(&pool->faults[PT_FAULT_DOUBLE_FREE]);
	stats->fault_foreign = atomic_long_read(&pool->faults[PT_FAULT_FOREIGN]);
	stats->fault_wrong_pool = atomic_long_read(&pool->faults[PT_FAULT_WRONG_POOL]);
	stats->fault_interior = atomic_long_read(&pool->faults[PT_FAULT_INTERIOR]);
	stats->fault_misaligned = atomic_long_read(&pool->faults[PT_FAULT_MISALIGNED]);
	stats->fault_header = atomic_long_read(&pool->faults[PT_FAULT_HEADER]);
	stats->fault_link = atomic_long_read(&pool->faults[PT_FAULT_LINK]);
	stats->fault_red_zone = atomic_long_read(&pool->faults[PT_FAULT_RED_ZONE]);
	stats->fault_poison = atomic_long_read(&pool->faults[PT_FAULT_POISON]);
}

void ptpool_get_stats(struct ptpool *pool, struct ptpool_stats *stats)
{
	struct ptpool_arena *arena;
	unsigned long flags;
	unsigned int cpu;

	*stats = (struct ptpool_stats){};
	ptpool_for_each_arena(arena, pool)
		add_arena(arena, stats);
	for_each_possible_cpu(cpu)
		stats->cached += ptpool_cached_on(pool, cpu);
	/* In a busy pool these are read at another time than in_use, and may exceed it. */
	stats->cached = min_t(u64, stats->cached, stats->in_use);
	stats->in_use -= stats->cached;
	stats->overhead = stats->heaps * PT_FENCE_SIZE + stats->set_aside;

	spin_lock_irqsave(&pool->lock, flags);
	stats->peak_mapped = max_t(u64, pool->peak_mapped, stats->mapped);
	stats->heap_maps = pool->heap_maps;
	spin_unlock_irqrestore(&pool->lock, flags);
	read_events(pool, stats);
}
EXPORT_SYMBOL_GPL(ptpool_get_stats);

/* As ptpool_get_stats(), but never halfway through a drain. Sleeps. */
void ptpool_get_settled_stats(struct ptpool *pool, struct ptpool_stats *stats)
{
	mutex_lock(&pool->mutex);
	ptpool_get_stats(pool, stats);
	mutex_unlock(&pool->mutex);
}

size_t ptpool_mapped(const struct ptpool *pool)
{
	return READ_ONCE(pool->mapped);
}
EXPORT_SYMBOL_GPL(ptpool_mapped);
