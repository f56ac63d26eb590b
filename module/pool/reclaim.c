// SPDX-License-Identifier: GPL-2.0
/* Giving memory back, as the policy decides. */
#include <linux/sched.h>

#include "../core/isolate.h"
#include "drain.h"
#include "heap.h"
#include "reclaim.h"

/* With less, small heaps pile up among buffers that come and go, and the peak rises. */
#define RELEASED_PER_GROWN 2

/* A pass over an arena's empty heaps. */
struct scan {
	enum ptpool_occasion occasion;
	u32 missed; /* see struct ptpool_state */
	size_t enough; /* it ends once this much is to go; 0 for no end */
	bool dry_run;
};

/* Describe a locked arena and @heap, which may be NULL. */
void ptpool_read_state(struct ptpool_arena *arena, const struct pt_heap *heap,
		       struct ptpool_state *state)
{
	struct pt_arena *core = &arena->core;
	struct ptpool *pool = arena->pool;
	size_t free = pt_arena_free_bytes(core);

	*state = (struct ptpool_state){
		.room = ptpool_room(pool),
		.reserve = ptpool_is_reserve(arena) ? READ_ONCE(pool->reserve_size) : 0,
		.wanted = READ_ONCE(arena->standby),
		.usual_heap = pool->heap_size ?: pt_heap_usual_size(core->capacity, 0, PAGE_SIZE),
		.may_drain = !ptpool_is_reserve(arena) && !core->config.classic,
		.used = core->used,
		.free = free,
		.spare = free - min(free, core->isolated + core->emptied_bytes),
		.largest = pt_arena_largest_free(core, NULL),
	};
	if (!heap)
		return;
	state->heap.largest_outside = pt_arena_largest_free(core, heap);
	state->heap.bytes = pt_heap_bytes(heap);
	state->heap.used = heap->capacity - pt_heap_free_bytes(heap);
	state->heap.state = heap->state;
	state->heap.empty = pt_arena_heap_is_empty(core, heap);
	state->heap.age = heap->age;
}

static enum ptpool_verdict judge(struct ptpool_arena *arena, const struct pt_heap *heap,
				 struct scan scan)
{
	struct ptpool_state state;

	ptpool_read_state(arena, heap, &state);
	state.occasion = scan.occasion;
	state.missed = scan.missed;
	return ptpool_decide(&state).heap;
}

/* Judge the empty heaps, one for each hold of the lock. Return: the bytes that are to go. */
static size_t scan_empty(struct ptpool_arena *arena, struct scan scan)
{
	struct pt_arena *core = &arena->core;
	s64 unseen = -1;
	size_t bytes = 0;

	do {
		enum ptpool_verdict verdict = PTPOOL_KEEP;
		struct pt_heap *heap;

		ptpool_arena_lock_reading(arena);
		if (unseen < 0)
			unseen = core->emptied_bytes;
		heap = list_first_entry_or_null(&core->emptied, struct pt_heap, emptied_link);
		unseen = heap ? unseen - pt_heap_bytes(heap) : 0;
		if (heap && pt_arena_confirm_empty(core, heap)) {
			list_move_tail(&heap->emptied_link, &core->emptied);
			verdict = judge(arena, heap, scan);
		}
		if (verdict == PTPOOL_RELEASE && !scan.dry_run) {
			ptpool_arena_begin_change(arena);
			if (!pt_arena_remove_heap(core, heap))
				verdict = PTPOOL_AGE;
		}
		if (verdict == PTPOOL_AGE) {
			heap->age += scan.occasion == PTPOOL_ON_TICK;
			ptpool_need_tick(arena->pool);
		}
		ptpool_arena_unlock(arena, _RET_IP_);

		if (verdict == PTPOOL_RELEASE) {
			bytes += pt_heap_bytes(heap);
			if (!scan.dry_run)
				ptpool_heap_release(arena->pool, heap, 0);
		}
		cond_resched();
	} while (unseen > 0 && (!scan.enough || bytes < scan.enough));
	return bytes;
}

/* Return: the bytes released. @missed is as in struct ptpool_state. */
size_t ptpool_release_empty(struct ptpool_arena *arena, enum ptpool_occasion occasion, u32 missed)
{
	size_t bytes = scan_empty(arena, (struct scan){ occasion, missed });

	ptpool_arena_free_tables(arena);
	return bytes;
}

/*
 * An arena that is about to grow by @bytes gives empty heaps back. After a large
 * burst most of them stay, since the next burst would only map them again.
 */
void ptpool_release_to_grow(struct ptpool_arena *arena, size_t bytes)
{
	mutex_lock(&arena->pool->mutex);
	scan_empty(arena, (struct scan){ PTPOOL_ON_DEMAND,
					 .enough = size_mul(bytes, RELEASED_PER_GROWN) });
	mutex_unlock(&arena->pool->mutex);
}

static bool is_sparse(struct ptpool_arena *arena)
{
	struct ptpool_state state;

	ptpool_read_state(arena, NULL, &state);
	return ptpool_is_sparse(&state);
}

/* Have sparse heaps drain, the newest and so the largest first. Return: whether any began to. */
bool ptpool_drain_sparse(struct ptpool_arena *arena)
{
	struct pt_arena *core = &arena->core;
	struct pt_heap *heap;
	bool any = false;

	/* The mutex keeps the list of heaps as it is while the lock is dropped. */
	lockdep_assert_held(&arena->pool->mutex);
	ptpool_arena_lock_reading(arena);
	list_for_each_entry_reverse(heap, &core->heaps, link) {
		struct pt_cursor cursor;

		if (!is_sparse(arena))
			break;
		if (judge(arena, heap, (struct scan){ PTPOOL_ON_TICK }) == PTPOOL_DRAIN) {
			ptpool_arena_begin_change(arena);
			pt_isolate_begin(core, heap, &cursor);
			while (pt_isolate_batch(core, &cursor))
				pt_arena_relax(core, true);
			any = true;
			ptpool_arena_unlock(arena, _RET_IP_);
			pt_map_remove_pages(ptpool_locked_map(arena->pool), heap);
		} else {
			ptpool_arena_unlock(arena, _RET_IP_);
		}
		cond_resched();
		ptpool_arena_lock_reading(arena);
	}
	ptpool_arena_watch_use(arena);
	ptpool_arena_unlock(arena, _RET_IP_);
	return any;
}

void ptpool_consolidate(struct ptpool_arena *arena, unsigned long caller)
{
	ptpool_arena_lock_reading(arena);
	if (arena->core.fast_chunks) {
		ptpool_arena_begin_change(arena);
		pt_consolidate(&arena->core, true);
	}
	ptpool_arena_unlock(arena, caller);
}

/*
 * Empty the caches, and release the heaps that atomic callers do not need. One that has
 * the chunk of @missed bytes that they wait for stays too. Return: the bytes released.
 */
size_t ptpool_reclaim(struct ptpool *pool, u32 missed, unsigned long caller)
{
	struct ptpool_arena *arena;
	size_t bytes = 0;

	mutex_lock(&pool->mutex);
	ptpool_drain_all(pool, caller);
	ptpool_for_each_arena(arena, pool) {
		/* Merging a classic pool's fast chunks unasked would change its placement. */
		if (!arena->core.config.classic)
			ptpool_consolidate(arena, caller);
		bytes += ptpool_release_empty(arena, PTPOOL_ON_DEMAND, missed);
	}
	mutex_unlock(&pool->mutex);
	return bytes;
}

/*
 * Release the heaps kept for atomic callers, but only if that leaves room for @bytes.
 * Return: whether there is that room.
 */
bool ptpool_make_room(struct ptpool *pool, size_t bytes)
{
	struct ptpool_arena *arena;
	s64 room;

	mutex_lock(&pool->mutex);
	room = ptpool_room(pool);
	ptpool_for_each_arena(arena, pool)
		room += scan_empty(arena, (struct scan){ PTPOOL_ON_LAST_RESORT, .dry_run = true });
	/* The reserve comes last, and so is spared if the others are enough. */
	ptpool_for_each_arena(arena, pool)
		if (room >= (s64)bytes && ptpool_room(pool) < (s64)bytes)
			ptpool_release_empty(arena, PTPOOL_ON_LAST_RESORT, 0);
	mutex_unlock(&pool->mutex);
	return room >= (s64)bytes;
}

void ptpool_drop_standby(struct ptpool *pool)
{
	struct ptpool_arena *arena;

	ptpool_for_each_arena(arena, pool)
		WRITE_ONCE(arena->standby, 0);
}

size_t ptpool_trim(struct ptpool *pool)
{
	struct ptpool_arena *arena;
	size_t bytes;

	might_sleep();
	ptpool_drop_standby(pool);
	ptpool_for_each_arena(arena, pool)
		ptpool_consolidate(arena, _RET_IP_);
	bytes = ptpool_reclaim(pool, 0, _RET_IP_);
	ptpool_shrink_map(pool);
	return bytes;
}
EXPORT_SYMBOL_GPL(ptpool_trim);
