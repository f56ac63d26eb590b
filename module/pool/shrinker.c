// SPDX-License-Identifier: GPL-2.0
#include "../compat.h"
#include "../core/empty.h"
#include "drain.h"
#include "internal.h"

/* Without what the reserve keeps. */
struct usage {
	size_t empty; /* heaps */
	size_t free; /* in the other heaps */
	size_t cached;
	size_t used; /* with what is cached */
};

static struct usage read_usage(struct ptpool *pool)
{
	struct ptpool_arena *arena;
	struct usage usage = {};
	unsigned int cpu;

	ptpool_for_each_arena(arena, pool) {
		size_t kept = ptpool_is_reserve(arena) ? READ_ONCE(pool->reserve_size) : 0;
		const struct pt_arena *core = &arena->core;
		size_t empty, free;

		ptpool_arena_lock(arena);
		empty = pt_empty_bytes(core);
		free = pt_arena_free_bytes(core);
		usage.empty += empty - min(empty, kept);
		if (core->config.cached) {
			usage.free += free - min(free, empty);
			usage.used += core->used;
			usage.cached += arena->depot.bytes + core->fast_chunks * PT_MIN_CHUNK;
		}
		ptpool_arena_unlock(arena, _RET_IP_);
	}
	for_each_online_cpu(cpu)
		usage.cached += ptpool_cached_on(pool, cpu);
	return usage;
}

/*
 * Only a drain shows whether cached chunks are all that keeps a heap mapped. That is likely if
 * most of the pool is unused. Once one has freed nothing, the next is left to the tick.
 */
static bool is_worth_draining(const struct ptpool *pool, const struct usage *usage)
{
	return usage->cached &&
	       usage->free + ptpool_thresholds.cached_factor * usage->cached > usage->used &&
	       !READ_ONCE(pool->drain_was_futile);
}

/* Never SHRINK_EMPTY, after which a cgroup's reclaim would not ask again. */
static unsigned long count_pages(struct shrinker *shrinker, struct shrink_control *control)
{
	struct ptpool *pool = ptpool_shrinker_data(shrinker);
	size_t bytes = READ_ONCE(pool->unmapping);

	if (READ_ONCE(pool->mapped) > READ_ONCE(pool->reserve_size)) {
		struct usage usage = read_usage(pool);

		bytes += usage.empty;
		if (is_worth_draining(pool, &usage))
			bytes += usage.free + usage.cached;
	}
	/* Reclaim scans half of the count, and so would never come for a single page. */
	return round_up(DIV_ROUND_UP(bytes, PAGE_SIZE), 2);
}

/*
 * Heaps go back whole, so one call scans all that was counted. Reclaim has to know: it would
 * otherwise call again for each page, and in a busy pool wait for a grace period each time.
 */
static unsigned long scan_pages(struct shrinker *shrinker, struct shrink_control *control)
{
	struct ptpool *pool = ptpool_shrinker_data(shrinker);
	size_t unmapping = READ_ONCE(pool->unmapping), bytes;
	struct usage usage = read_usage(pool);
	bool drain = is_worth_draining(pool, &usage);

	control->nr_scanned = max(control->nr_scanned, count_pages(shrinker, control));
	ptpool_drop_standby(pool);
	bytes = ptpool_reclaim(pool, drain ? PTPOOL_RECLAIM_ALL : PTPOOL_RECLAIM_EMPTY, _THIS_IP_);
	if (drain && bytes <= usage.empty)
		WRITE_ONCE(pool->drain_was_futile, true);
	return (bytes + unmapping) / PAGE_SIZE ?: SHRINK_STOP;
}

int ptpool_shrinker_init(struct ptpool *pool)
{
	/* seeks = 0: an empty heap needs no I/O to recreate. */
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
