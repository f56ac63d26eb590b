// SPDX-License-Identifier: GPL-2.0
#include "../compat.h"
#include "drain.h"
#include "reclaim.h"
#include "shrinker.h"

/* A pool that uses all but this part of its heaps is not worth the IPIs of a drain. */
#define UNUSED_DIVISOR 8

/* Never SHRINK_EMPTY, after which a cgroup's reclaim would not ask again. */
static unsigned long count_pages(struct shrinker *shrinker, struct shrink_control *control)
{
	struct ptpool *pool = ptpool_shrinker_data(shrinker);
	size_t mapped = READ_ONCE(pool->mapped), reserve = READ_ONCE(pool->reserve_size);
	size_t empty = 0, unused = 0, cached = 0;
	struct ptpool_arena *arena;
	unsigned int cpu;

	if (mapped <= reserve)
		return 0;
	ptpool_for_each_arena(arena, pool) {
		size_t kept = ptpool_is_reserve(arena) ? reserve : 0;

		ptpool_arena_lock_reading(arena);
		empty += max(arena->core.emptied_bytes, kept) - kept;
		unused += max(pt_arena_free_bytes(&arena->core), kept) - kept;
		cached += (arena->depot ? arena->depot->bytes : 0) + arena->core.fast_chunks;
		ptpool_arena_unlock(arena, _RET_IP_);
	}
	for_each_online_cpu(cpu)
		cached += ptpool_cached_on(pool, cpu);

	/* One cached chunk can keep any heap from being empty. */
	if (cached && unused + cached >= mapped / UNUSED_DIVISOR)
		empty = unused + cached;
	/* Reclaim scans half of the count, and so would never come for a single page. */
	return round_up(DIV_ROUND_UP(min(empty, mapped - reserve), PAGE_SIZE), 2);
}

/* Heaps go back whole, so one call does all that there is to do. */
static unsigned long scan_pages(struct shrinker *shrinker, struct shrink_control *control)
{
	struct ptpool *pool = ptpool_shrinker_data(shrinker);

	ptpool_drop_standby(pool);
	return ptpool_reclaim(pool, 0, _THIS_IP_) / PAGE_SIZE ?: SHRINK_STOP;
}

int ptpool_shrinker_init(struct ptpool *pool)
{
	/* It has no seeks, since an empty heap costs no I/O to have again. */
	const struct shrinker model = {
		.count_objects = count_pages,
		.scan_objects = scan_pages,
		.batch = 1,
		.flags = pool->backing.gfp ? SHRINKER_MEMCG_AWARE : 0,
	};

	pool->shrinker = ptpool_shrinker_create(&model, pool->id, pool);
	if (!pool->shrinker)
		return -ENOMEM;
	return pool->backing.gfp ? ptpool_backing_add_shrinker(&pool->backing, pool->shrinker) : 0;
}

void ptpool_shrinker_exit(struct ptpool *pool)
{
	ptpool_backing_remove_shrinker(&pool->backing);
	if (pool->shrinker)
		ptpool_shrinker_destroy(pool->shrinker);
}
