// SPDX-License-Identifier: GPL-2.0
/* Mapping and unmapping heaps, within the limit. */
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "fill.h"
#include "heaps.h"
#include "sanitizer.h"
#include "trace.h"

/* How long a caller that reclaim may be waiting for waits for somebody else's vmalloc. */
#define RESTRICTED_WAIT (HZ / 10)

static void *vmalloc_map(struct ptpool_backing *backing, size_t bytes, gfp_t gfp)
{
	/* No exported vmalloc takes both flags and a node; the caller is on the right one. */
	void *memory = __vmalloc(size_add(PTPOOL_KASAN_LEAD, bytes), gfp);

	return memory ? memory + PTPOOL_KASAN_LEAD : ERR_PTR(-ENOMEM);
}

static void vmalloc_unmap(struct ptpool_backing *backing, void *memory, size_t bytes)
{
	vfree(memory - PTPOOL_KASAN_LEAD);
}

struct ptpool_backing ptpool_vmalloc_backing = { .map = vmalloc_map, .unmap = vmalloc_unmap };

/* Keep the caller's limits on reclaim. A heap is never worth waking the OOM killer for. */
gfp_t ptpool_backing_gfp(const struct ptpool *pool, gfp_t gfp)
{
	gfp &= __GFP_RECLAIM | __GFP_IO | __GFP_FS | __GFP_HIGH | __GFP_NORETRY | __GFP_NOMEMALLOC;
	if (!(gfp & __GFP_NORETRY))
		gfp |= __GFP_RETRY_MAYFAIL;
	return gfp | __GFP_NOWARN | pool->backing->gfp;
}

void ptpool_transit_begin(struct ptpool *pool)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->in_transit, pool->in_transit + 1);
	spin_unlock_irqrestore(&pool->lock, flags);
}

void ptpool_transit_end(struct ptpool *pool, bool fruitful)
{
	spin_lock_irq(&pool->lock);
	WRITE_ONCE(pool->arrivals, pool->arrivals + fruitful);
	/* Whoever sees the transit gone must see its arrival. */
	smp_store_release(&pool->in_transit, pool->in_transit - 1);
	spin_unlock_irq(&pool->lock);
	wake_up_all(&pool->transit_wait);
}

static bool transits_settled(const struct ptpool *pool, unsigned long arrivals)
{
	/* Pairs with ptpool_transit_end(). */
	return !smp_load_acquire(&pool->in_transit) || READ_ONCE(pool->arrivals) != arrivals;
}

/* Whether a heap is in transit that needs no memory to get where it is going. */
static bool arrival_is_certain(const struct ptpool *pool, unsigned long arrivals)
{
	return !transits_settled(pool, arrivals) &&
	       READ_ONCE(pool->in_transit) > READ_ONCE(pool->mapping);
}

/* Return: whether a heap has come or gone since pool->arrivals was @arrivals. */
bool ptpool_await_transits(struct ptpool *pool, unsigned long arrivals, gfp_t gfp)
{
	/* A task that is mapping may be in reclaim, and waiting for a NOFS or NOIO caller. */
	bool restricted = (current_gfp_context(gfp) & GFP_KERNEL) != GFP_KERNEL ||
			  current->flags & PF_MEMALLOC;

	wait_event_killable_timeout(pool->transit_wait, transits_settled(pool, arrivals),
				    restricted ? RESTRICTED_WAIT : MAX_SCHEDULE_TIMEOUT);
	wait_event_killable(pool->transit_wait, !arrival_is_certain(pool, arrivals));
	return READ_ONCE(pool->arrivals) != arrivals;
}

/* Return: the bytes charged, from @least to @wanted, with a transit begun; or 0. */
static size_t charge(struct ptpool *pool, size_t least, size_t wanted)
{
	size_t bytes;

	spin_lock_irq(&pool->lock);
	bytes = min(wanted, ptpool_room(pool));
	if (bytes >= least) {
		WRITE_ONCE(pool->charged, pool->charged + bytes);
		WRITE_ONCE(pool->mapping, pool->mapping + 1);
		WRITE_ONCE(pool->in_transit, pool->in_transit + 1);
	} else {
		bytes = 0;
	}
	spin_unlock_irq(&pool->lock);
	return bytes;
}

static void uncharge(struct ptpool *pool, size_t bytes, size_t of_which_mapped)
{
	spin_lock_irq(&pool->lock);
	WRITE_ONCE(pool->charged, pool->charged - bytes);
	WRITE_ONCE(pool->mapped, pool->mapped - of_which_mapped);
	spin_unlock_irq(&pool->lock);
}

static void end_mapping(struct ptpool *pool, size_t bytes, bool mapped)
{
	spin_lock_irq(&pool->lock);
	WRITE_ONCE(pool->mapping, pool->mapping - 1);
	if (mapped) {
		WRITE_ONCE(pool->mapped, pool->mapped + bytes);
		pool->peak_mapped = max(pool->peak_mapped, pool->mapped);
		pool->heap_maps++;
	} else {
		WRITE_ONCE(pool->charged, pool->charged - bytes);
	}
	spin_unlock_irq(&pool->lock);
}

static struct pt_map *current_map(struct ptpool *pool)
{
	return rcu_dereference_protected(pool->space.map, lockdep_is_held(&pool->map_mutex));
}

/* Rebuild the map to suit its heaps and @extra. Drops map_mutex on the way. */
static int resize_map(struct ptpool *pool, const struct pt_heap *extra, gfp_t gfp)
{
	unsigned int bits = pt_map_bits_for(current_map(pool), extra);
	struct pt_map *map, *old;

	mutex_unlock(&pool->map_mutex);
	map = kvmalloc(pt_map_bytes(bits), gfp);
	mutex_lock(&pool->map_mutex);
	if (!map)
		return -ENOMEM;

	old = current_map(pool);
	if (pt_map_bits_for(old, extra) > bits) {
		kvfree(map);
		return 0;
	}
	pt_map_init(map, bits, old);
	rcu_assign_pointer(pool->space.map, map);

	/* Not kvfree_rcu(), which could leave memory of ours behind when the module has gone. */
	mutex_unlock(&pool->map_mutex);
	synchronize_rcu_expedited();
	kvfree(old);
	mutex_lock(&pool->map_mutex);
	return 0;
}

static int add_to_map(struct ptpool *pool, struct pt_heap *heap, gfp_t gfp)
{
	int err = 0;

	mutex_lock(&pool->map_mutex);
	while (!err && !pt_map_has_room(current_map(pool), heap))
		err = resize_map(pool, heap, gfp);
	if (!err)
		pt_map_add(current_map(pool), heap);
	mutex_unlock(&pool->map_mutex);
	return err;
}

/* So that an idle pool stays small. Reclaim comes here, so the new map must be at hand. */
static void shrink_map(struct ptpool *pool)
{
	struct pt_map *map = current_map(pool);

	if (pt_map_bits_for(map, NULL) + 3 <= 32 - map->shift)
		resize_map(pool, NULL, ptpool_backing_gfp(pool, GFP_NOWAIT | __GFP_NOMEMALLOC));
}

static struct pt_heap *create_heap(struct ptpool *pool, size_t bytes, gfp_t gfp)
{
	struct pt_heap *heap = kmalloc(sizeof(*heap), gfp);
	void *memory;

	if (!heap)
		return ERR_PTR(-ENOMEM);
	memory = pool->backing->map(pool->backing, bytes, gfp);
	if (IS_ERR(memory)) {
		kfree(heap);
		return memory;
	}

	pt_heap_init(heap, memory, bytes);
	if (pool->flags & PTPOOL_POISON)
		ptpool_fill(memory, POISON_FREE, bytes, true);
	if (add_to_map(pool, heap, gfp)) {
		pool->backing->unmap(pool->backing, memory, bytes);
		kfree(heap);
		return ERR_PTR(-ENOMEM);
	}
	ptpool_kasan_fence_off(memory, bytes);
	return heap;
}

/*
 * Map @wanted bytes, or as few as @least; both are whole pages.
 * Return: a heap in transit, -ENOSPC at the limit, or the backing's error.
 */
struct pt_heap *ptpool_map_heap(struct ptpool *pool, size_t least, size_t wanted, gfp_t gfp)
{
	size_t bytes = charge(pool, least, wanted);
	struct pt_heap *heap;

	if (!bytes)
		return ERR_PTR(-ENOSPC);

	gfp = ptpool_backing_gfp(pool, gfp);
	heap = create_heap(pool, bytes, gfp);
	if (IS_ERR(heap) && bytes > least && !ptpool_is_fixed(pool)) {
		uncharge(pool, bytes - least, 0);
		bytes = least;
		heap = create_heap(pool, bytes, gfp);
	}
	end_mapping(pool, bytes, !IS_ERR(heap));
	if (IS_ERR(heap))
		ptpool_transit_end(pool, false);
	return heap;
}

/* Make a heap in transit ready to be added to @arena, which is locked. */
void ptpool_enrol_heap(struct ptpool_arena *arena, struct pt_heap *heap)
{
	struct ptpool *pool = arena->pool;

	lockdep_assert_held(&arena->lock);
	/* Walks rely on an arena's heaps being in the order of their ids. */
	heap->id = atomic64_inc_return(&pool->next_heap_id) - 1;
	heap->cacheable = pool->caching && !ptpool_is_reserve(arena);
	trace_ptpool_grow(pool, heap);
}

static void destroy_heap(struct ptpool *pool, struct pt_heap *heap)
{
	size_t bytes = pt_heap_bytes(heap);

	ptpool_kasan_allow(heap->base, bytes);
	pool->backing->unmap(pool->backing, heap->base, bytes);
	uncharge(pool, bytes, bytes);
	trace_ptpool_trim(pool, heap);
	kfree(heap);
	cond_resched();
}

/* Give back heaps that have left their arenas. Return: their bytes. */
size_t ptpool_unmap_heaps(struct ptpool *pool, struct list_head *heaps)
{
	struct pt_heap *heap, *next;
	size_t bytes = 0;

	mutex_lock(&pool->map_mutex);
	list_for_each_entry(heap, heaps, link)
		pt_map_remove(current_map(pool), heap);
	shrink_map(pool);
	mutex_unlock(&pool->map_mutex);

	/* A stale pointer may be having its header read. An allocation may be waiting for us. */
	synchronize_rcu_expedited();

	list_for_each_entry_safe(heap, next, heaps, link) {
		bytes += pt_heap_bytes(heap);
		destroy_heap(pool, heap);
	}
	return bytes;
}

/* The pool is dying, and nobody can find it any more. */
void ptpool_unmap_all(struct ptpool_arena *arena)
{
	struct pt_heap *heap, *next;

	list_for_each_entry_safe(heap, next, &arena->core.heaps, link)
		destroy_heap(arena->pool, heap);
}

int ptpool_heaps_init(struct ptpool *pool)
{
	unsigned int bits = pt_map_bits_for(NULL, NULL);
	struct pt_map *map = kvmalloc(pt_map_bytes(bits), GFP_KERNEL | pool->backing->gfp);

	if (!map)
		return -ENOMEM;
	pt_map_init(map, bits, NULL);
	RCU_INIT_POINTER(pool->space.map, map);
	return 0;
}

void ptpool_heaps_exit(struct ptpool *pool)
{
	kvfree(rcu_dereference_protected(pool->space.map, true));
}
