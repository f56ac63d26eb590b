// SPDX-License-Identifier: GPL-2.0
/* The life of a heap outside its arena, and the accounts against the limit. */
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "fill.h"
#include "internal.h"
#include "sanitizer.h"
#include "trace.h"

struct ptpool *ptpool_of(const void *ptr)
{
	const struct pt_heap *heap;
	struct ptpool *pool;

	rcu_read_lock();
	heap = pt_heap_at(ptr);
	pool = heap ? ptpool_of_heap(heap) : NULL;
	rcu_read_unlock();
	return pool;
}
EXPORT_SYMBOL_GPL(ptpool_of);

/* Return: the bytes charged, up to @wanted. If that is under @least, nothing has begun. */
size_t ptpool_begin_mapping(struct ptpool *pool, size_t least, size_t wanted)
{
	unsigned long flags;
	size_t bytes;

	spin_lock_irqsave(&pool->lock, flags);
	bytes = clamp_t(s64, ptpool_room(pool), 0, wanted);
	if (bytes >= least) {
		WRITE_ONCE(pool->charged, pool->charged + bytes);
		WRITE_ONCE(pool->nr_mapping, pool->nr_mapping + 1);
	}
	spin_unlock_irqrestore(&pool->lock, flags);
	return bytes;
}

/* @unused of the bytes charged have not been mapped. */
void ptpool_end_mapping(struct ptpool *pool, size_t unused)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->charged, pool->charged - unused);
	WRITE_ONCE(pool->nr_mapping, pool->nr_mapping - 1);
	spin_unlock_irqrestore(&pool->lock, flags);
	wake_up_all(&pool->mapping_wait);
}

/* Return: whether there may be more room or free space than when @heap_events was read. */
bool ptpool_wait_for_mappings(struct ptpool *pool, unsigned long heap_events, gfp_t gfp)
{
	bool restricted = (current_gfp_context(gfp) & GFP_KERNEL) != GFP_KERNEL ||
			  current->flags & PF_MEMALLOC;
	long timeout = restricted ? ptpool_thresholds.restricted_wait : MAX_SCHEDULE_TIMEOUT;
	bool waits = READ_ONCE(pool->nr_mapping), changed;

	if (wait_event_killable_timeout(pool->mapping_wait,
					!READ_ONCE(pool->nr_mapping) ||
						READ_ONCE(pool->heap_events) != heap_events,
					timeout) <= 0)
		return false;
	spin_lock_irq(&pool->lock);
	changed = pool->heap_events != heap_events;
	spin_unlock_irq(&pool->lock);
	return waits || changed;
}

/* A heap that has been mapped again shares its pages with the one that replaces it. */
static size_t own_bytes(const struct pt_heap *heap)
{
	return pt_heap_bytes(heap) - to_ptpool_heap(heap)->area.borrowed;
}

static void queue_unmap(struct ptpool *pool, struct pt_heap *heap)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	list_add_tail(&heap->link, &pool->released);
	pool->released_at = get_state_synchronize_rcu();
	WRITE_ONCE(pool->unmapping, pool->unmapping + pt_heap_bytes(heap));
	spin_unlock_irqrestore(&pool->lock, flags);
	ptpool_wake_worker(pool, 0);
}

/* Return: a detached heap, or an ERR_PTR(). */
struct pt_heap *ptpool_heap_create(struct ptpool *pool, const struct ptpool_mapping *mapping)
{
	/* kmalloc aligns a power of two, and the descriptor wants whole cache lines. */
	struct ptpool_heap *heap =
		ptpool_backing_alloc(&pool->backing, roundup_pow_of_two(sizeof(*heap)),
				     ptpool_charge_gfp(mapping) | __GFP_ZERO, mapping->node);
	int err = heap ? ptpool_backing_map(&pool->backing, mapping, &heap->area) : -ENOMEM;

	if (err) {
		kvfree(heap);
		return ERR_PTR(err);
	}
	pt_heap_init(&heap->core, &pool->space, heap->area.start, heap->area.bytes);
	if (pool->flags & PTPOOL_POISON)
		ptpool_fill(heap->area.start, POISON_FREE, heap->area.bytes,
			    gfpflags_allow_blocking(mapping->gfp));
	ptpool_kasan_fence_off(heap->area.start, heap->area.bytes);

	err = ptpool_pagemap_add(&heap->core, ptpool_backing_gfp(mapping->gfp));
	if (err) {
		queue_unmap(pool, &heap->core);
		return ERR_PTR(err);
	}
	return &heap->core;
}

static void count_new_heap(struct ptpool *pool, struct pt_heap *heap)
{
	unsigned long flags;

	to_ptpool_heap(heap)->joined = true;
	spin_lock_irqsave(&pool->lock, flags);
	/* Walks rely on an arena's heaps being in the order of their ids. */
	heap->id = pool->next_heap_id++;
	WRITE_ONCE(pool->mapped, pool->mapped + own_bytes(heap));
	WRITE_ONCE(pool->heap_events, pool->heap_events + 1);
	pool->peak_mapped = max(pool->peak_mapped, pool->mapped);
	pool->heap_maps++;
	spin_unlock_irqrestore(&pool->lock, flags);
	trace_ptpool_grow(pool, heap);
}

/* Add @heap to @arena as an empty one. It has been charged against the limit. */
void ptpool_heap_join(struct pt_arena *arena, struct pt_heap *heap)
{
	count_new_heap(ptpool_of_heap(heap), heap);
	pt_arena_add_heap(arena, heap, arena->epoch);
}

/* Add @heap, which starts with the pages of @old, and so with its block. Return: that chunk. */
struct pt_chunk *ptpool_heap_replace(struct pt_arena *arena, struct pt_heap *old,
				     struct pt_heap *heap)
{
	count_new_heap(ptpool_of_heap(heap), heap);
	swap(to_ptpool_heap(old)->area.borrowed, to_ptpool_heap(heap)->area.borrowed);
	return pt_arena_add_single_heap(arena, heap);
}

/* After a reset. To a trace this is another heap, so the old one's blocks have gone with that. */
void ptpool_heap_rejoin(struct pt_arena *arena, struct pt_heap *heap)
{
	struct ptpool *pool = ptpool_of_heap(heap);
	unsigned long flags;

	trace_ptpool_trim(pool, heap);
	spin_lock_irqsave(&pool->lock, flags);
	heap->id = pool->next_heap_id++;
	spin_unlock_irqrestore(&pool->lock, flags);
	pt_arena_add_heap(arena, heap, heap->emptied_at);
	trace_ptpool_grow(pool, heap);
}

/* The core has detached @heap. */
void ptpool_heap_leave(struct pt_heap *heap)
{
	struct ptpool *pool = ptpool_of_heap(heap);
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->mapped, pool->mapped - own_bytes(heap));
	spin_unlock_irqrestore(&pool->lock, flags);
	trace_ptpool_trim(pool, heap);
}

/*
 * Give back a heap that is in no arena. A call that is validating a stale pointer may still be
 * reading it, so its pages stay, and count against the limit, until ptpool_unmap_released().
 */
void ptpool_heap_release(struct pt_heap *heap)
{
	ptpool_pagemap_remove(heap);
	queue_unmap(ptpool_of_heap(heap), heap);
}

static void unmap_heap(struct ptpool *pool, struct ptpool_heap *heap, size_t unmapping)
{
	ptpool_backing_unmap(&pool->backing, &heap->area);
	spin_lock_irq(&pool->lock);
	WRITE_ONCE(pool->charged, pool->charged - (heap->joined ? own_bytes(&heap->core) : 0));
	WRITE_ONCE(pool->unmapping, pool->unmapping - unmapping);
	WRITE_ONCE(pool->heap_events, pool->heap_events + 1);
	spin_unlock_irq(&pool->lock);
	cond_resched();
}

/*
 * Unmap every heap that has been released, once a grace period has passed for all of them. The
 * oldest goes first, since a later one may own pages that it still maps.
 * Return: the bytes that were waiting, of which another task may have unmapped some.
 */
size_t ptpool_unmap_released(struct ptpool *pool)
{
	size_t bytes = READ_ONCE(pool->unmapping);
	struct pt_heap *heap, *next;
	unsigned long released_at;
	LIST_HEAD(heaps);

	if (!bytes)
		return 0;
	mutex_lock(&pool->release_mutex);
	spin_lock_irq(&pool->lock);
	list_splice_init(&pool->released, &heaps);
	released_at = pool->released_at;
	spin_unlock_irq(&pool->lock);
	if (!list_empty(&heaps))
		cond_synchronize_rcu(released_at);
	list_for_each_entry_safe(heap, next, &heaps, link) {
		unmap_heap(pool, to_ptpool_heap(heap), pt_heap_bytes(heap));
		kvfree(to_ptpool_heap(heap));
	}
	mutex_unlock(&pool->release_mutex);
	return bytes;
}

/* Nobody is using the pool. Calls on other pools may read the descriptor, but not the pages. */
void ptpool_heap_destroy(struct pt_heap *core)
{
	struct ptpool_heap *heap = to_ptpool_heap(core);
	struct ptpool *pool = ptpool_of_heap(core);

	ptpool_heap_leave(core);
	ptpool_pagemap_remove(core);
	unmap_heap(pool, heap, 0);
	kvfree_rcu(heap, rcu);
}
