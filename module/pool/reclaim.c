// SPDX-License-Identifier: GPL-2.0
/* Giving memory back: after a delay, on request, and under memory pressure. */
#include <linux/sched.h>

#include "cache.h"
#include "../compat.h"
#include "heaps.h"
#include "reclaim.h"
#include "reserve.h"

/* A heap goes when it has stayed empty from one tidy to the next. */
#define TIDY_PERIOD HZ

static bool is_spare(const struct ptpool_arena *arena, const struct pt_heap *heap)
{
	return !ptpool_is_reserve(arena) || pt_arena_free_bytes(&arena->core) - heap->capacity >=
						    ptpool_reserve_floor(arena->pool->reserve_size);
}

static bool should_go(struct ptpool_arena *arena, struct pt_heap *heap, enum ptpool_release which)
{
	if (heap->permanent || (which != PTPOOL_RELEASE_ALL && !is_spare(arena, heap)))
		return false;
	if (which != PTPOOL_RELEASE_AGED || heap->age++)
		return true;
	ptpool_tidy_soon(arena->pool);
	return false;
}

static void move_out(struct ptpool_arena *arena, struct pt_heap *heap, struct list_head *leaving)
{
	ptpool_arena_begin_change(arena);
	if (!pt_arena_remove_heap(&arena->core, heap))
		return;
	if (list_empty(leaving))
		ptpool_transit_begin(arena->pool);
	list_add(&heap->link, leaving);
}

/* Move the chosen heaps to @leaving, and begin a transit if they are its first. */
static void take_empty(struct ptpool_arena *arena, enum ptpool_release which,
		       struct list_head *leaving)
{
	struct pt_arena *core = &arena->core;
	ssize_t unseen = ptpool_arena_emptied_hint(arena);

	if (!unseen)
		return;

	/* The list turns once, a heap for each hold of the lock. */
	while (unseen > 0) {
		struct pt_heap *heap;

		ptpool_arena_lock_reading(arena);
		heap = list_first_entry_or_null(&core->emptied, struct pt_heap, emptied_link);
		unseen = heap ? unseen - pt_heap_bytes(heap) : 0;
		if (heap && pt_arena_confirm_empty(core, heap)) {
			list_move_tail(&heap->emptied_link, &core->emptied);
			if (should_go(arena, heap, which))
				move_out(arena, heap, leaving);
		}
		ptpool_arena_unlock(arena, _RET_IP_);
		cond_resched();
	}
	ptpool_arena_shed(arena);
}

static size_t give_back(struct ptpool *pool, struct list_head *leaving)
{
	size_t bytes;

	if (list_empty(leaving))
		return 0;
	bytes = ptpool_unmap_heaps(pool, leaving);
	ptpool_transit_end(pool, true);
	return bytes;
}

size_t ptpool_release_empty(struct ptpool_arena *arena, enum ptpool_release which)
{
	LIST_HEAD(leaving);

	take_empty(arena, which, &leaving);
	return give_back(arena->pool, &leaving);
}

size_t ptpool_release_all_empty(struct ptpool *pool, enum ptpool_release which)
{
	struct ptpool_arena *arena;
	LIST_HEAD(leaving);

	ptpool_for_each_arena(arena, pool)
		take_empty(arena, which, &leaving);
	return give_back(pool, &leaving);
}

/* Merge every chunk that is cached or fast. */
void ptpool_gather(struct ptpool *pool, unsigned long caller)
{
	struct ptpool_arena *arena;

	ptpool_caches_drain(pool, caller);
	ptpool_for_each_arena(arena, pool) {
		ptpool_arena_lock(arena);
		pt_consolidate(&arena->core, true);
		ptpool_arena_unlock(arena, caller);
	}
}

size_t ptpool_trim(struct ptpool *pool)
{
	might_sleep();
	ptpool_gather(pool, _RET_IP_);
	return ptpool_release_all_empty(pool, PTPOOL_RELEASE_SPARE);
}
EXPORT_SYMBOL_GPL(ptpool_trim);

struct pin_search {
	struct pt_cursor cursor;
	const struct pt_heap *suspect; /* has shown unmerged chunks and no live one so far */
	bool found;
};

static void look_for_pins(const struct pt_visit *visit, void *data)
{
	struct pin_search *search = data;

	if (visit->state == PT_CACHED || visit->state == PT_FAST) {
		search->suspect = visit->heap;
	} else if (visit->state != PT_TOP && !pt_state_in_bin(visit->state)) {
		pt_walk_skip_heap(&search->cursor);
		return;
	}
	if (search->suspect == visit->heap &&
	    pt_chunk_at(visit->chunk, visit->size) == pt_heap_fence(visit->heap))
		search->found = true;
}

/* Whether some heap has no live block, and only cached or fast chunks keep it from being empty. */
static bool has_pinned_heap(struct ptpool *pool)
{
	struct ptpool_arena *arena;

	/* Merging a classic pool's fast chunks behind its back would change its placement. */
	if (ptpool_is_classic(pool))
		return false;

	ptpool_for_each_arena(arena, pool) {
		struct pin_search search = {};

		while (!search.found &&
		       ptpool_arena_walk(arena, &search.cursor, look_for_pins, &search))
			;
		if (search.found)
			return true;
	}
	return false;
}

static size_t reclaim(struct ptpool *pool, enum ptpool_release which)
{
	/* Draining costs IPIs and warm caches, so it needs a reason. */
	if (has_pinned_heap(pool))
		ptpool_gather(pool, _THIS_IP_);
	return ptpool_release_all_empty(pool, which);
}

/* Runs only after frees, so an idle pool has no timer. */
static void tidy_worker(struct work_struct *work)
{
	struct ptpool *pool = container_of(to_delayed_work(work), struct ptpool, tidy_work);

	WRITE_ONCE(pool->starved, false);
	ptpool_cache_close(pool);
	reclaim(pool, PTPOOL_RELEASE_AGED);
	ptpool_reserve_retry(pool);
}

void ptpool_tidy_soon(struct ptpool *pool)
{
	queue_delayed_work(system_unbound_wq, &pool->tidy_work, TIDY_PERIOD);
}

static unsigned long shrinker_count(struct shrinker *shrinker, struct shrink_control *control)
{
	struct ptpool *pool = ptpool_shrinker_data(shrinker);
	/* A few cached bytes can pin any heap, so while a tidy is due all free space counts. */
	bool unsettled = delayed_work_pending(&pool->tidy_work);
	struct ptpool_arena *arena;
	size_t bytes = 0;

	ptpool_for_each_arena(arena, pool)
		bytes += unsettled ? ptpool_arena_free_hint(arena) :
				     ptpool_arena_emptied_hint(arena);
	if (unsettled)
		bytes += ptpool_cached_bytes(pool);
	bytes = min(bytes, max(READ_ONCE(pool->mapped), pool->reserve_size) - pool->reserve_size);
	return DIV_ROUND_UP(bytes, PAGE_SIZE) ?: SHRINK_EMPTY;
}

static unsigned long shrinker_scan(struct shrinker *shrinker, struct shrink_control *control)
{
	size_t bytes = reclaim(ptpool_shrinker_data(shrinker), PTPOOL_RELEASE_SPARE);

	return bytes / PAGE_SIZE ?: SHRINK_STOP;
}

int ptpool_reclaim_init(struct ptpool *pool)
{
	/* No seeks: an empty heap costs no I/O to have again. */
	static const struct shrinker model = {
		.count_objects = shrinker_count,
		.scan_objects = shrinker_scan,
	};

	INIT_DELAYED_WORK(&pool->tidy_work, tidy_worker);
	pool->shrinker = ptpool_shrinker_create(&model, pool->id, pool);
	if (!pool->shrinker)
		return -ENOMEM;
	ptpool_hotplug_add(pool);
	return 0;
}

void ptpool_reclaim_exit(struct ptpool *pool)
{
	ptpool_hotplug_remove(pool);
	ptpool_shrinker_destroy(pool->shrinker);

	/* Tidying and growing ask for each other. The flag breaks that circle. */
	WRITE_ONCE(pool->dying, true);
	cancel_delayed_work_sync(&pool->tidy_work);
	ptpool_reserve_exit(pool);
	cancel_delayed_work_sync(&pool->tidy_work);
}
