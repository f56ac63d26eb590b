// SPDX-License-Identifier: GPL-2.0
/* The life of a heap outside its arena: the accounts against the limit, and the lookups. */
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "fill.h"
#include "heap.h"
#include "sanitizer.h"
#include "trace.h"
#include "work.h"

/* How long a caller that reclaim may be waiting for waits for somebody else's pages. */
#define RESTRICTED_WAIT (HZ / 10)

/* The heaps of all pools, by their last page. */
static DEFINE_XARRAY(all_heaps);

static unsigned long last_page(const struct pt_heap *heap)
{
	return (unsigned long)pt_heap_fence(heap) >> PAGE_SHIFT;
}

/* Return: the heap of any pool that has @address, valid until rcu_read_unlock(); or NULL. */
struct ptpool_heap *ptpool_heap_lookup(const void *address)
{
	unsigned long page = (unsigned long)address >> PAGE_SHIFT;
	struct ptpool_heap *heap = xa_find(&all_heaps, &page, ULONG_MAX, XA_PRESENT);

	return heap && pt_heap_offset(&heap->core, address) < pt_heap_bytes(&heap->core) ? heap :
											   NULL;
}

struct ptpool *ptpool_of(const void *ptr)
{
	struct ptpool_heap *heap;
	struct ptpool *pool;

	rcu_read_lock();
	heap = ptpool_heap_lookup(ptr);
	pool = heap ? heap->pool : NULL;
	rcu_read_unlock();
	return pool;
}
EXPORT_SYMBOL_GPL(ptpool_of);

/* Return: the bytes charged, up to @wanted. If that is under @least, nothing has begun. */
size_t ptpool_begin_mapping(struct ptpool *pool, size_t least, size_t wanted)
{
	size_t bytes;

	spin_lock_irq(&pool->lock);
	bytes = clamp_t(s64, ptpool_room(pool), 0, wanted);
	if (bytes >= least) {
		WRITE_ONCE(pool->charged, pool->charged + bytes);
		WRITE_ONCE(pool->mapping, pool->mapping + 1);
	}
	spin_unlock_irq(&pool->lock);
	return bytes;
}

/* @unused of the bytes charged have not been mapped. */
void ptpool_end_mapping(struct ptpool *pool, size_t unused)
{
	spin_lock_irq(&pool->lock);
	WRITE_ONCE(pool->charged, pool->charged - unused);
	WRITE_ONCE(pool->mapping, pool->mapping - 1);
	spin_unlock_irq(&pool->lock);
	wake_up_all(&pool->mapping_wait);
}

/* Return: whether there may be more room or free space than when @heap_events was read. */
bool ptpool_wait_for_mappings(struct ptpool *pool, unsigned long heap_events, gfp_t gfp)
{
	/* A task that is mapping may be in reclaim, and waiting for a NOFS or NOIO caller. */
	bool restricted = (current_gfp_context(gfp) & GFP_KERNEL) != GFP_KERNEL ||
			  current->flags & PF_MEMALLOC;
	bool waits = READ_ONCE(pool->mapping), changed;

	if (wait_event_killable_timeout(pool->mapping_wait,
					!READ_ONCE(pool->mapping) ||
						READ_ONCE(pool->heap_events) != heap_events,
					restricted ? RESTRICTED_WAIT : MAX_SCHEDULE_TIMEOUT) <= 0)
		return false;
	spin_lock_irq(&pool->lock);
	changed = pool->heap_events != heap_events;
	spin_unlock_irq(&pool->lock);
	return waits || changed;
}

/* Rebuild the map to suit its heaps and @extra. Drops pool->mutex on the way. */
int ptpool_resize_map(struct ptpool *pool, const struct pt_heap *extra, gfp_t gfp)
{
	unsigned int bits = pt_map_bits_for(ptpool_locked_map(pool), extra);
	struct pt_map *map, *old;

	mutex_unlock(&pool->mutex);
	map = ptpool_backing_zalloc(&pool->backing, pt_map_bytes(bits), gfp, NUMA_NO_NODE);
	mutex_lock(&pool->mutex);
	if (!map)
		return -ENOMEM;

	old = ptpool_locked_map(pool);
	if (pt_map_bits_for(old, extra) > bits) {
		kvfree(map);
		return 0;
	}
	pt_map_init(map, bits, old);
	rcu_assign_pointer(pool->space.map, map);
	if (old)
		kvfree_rcu(old, rcu);
	return 0;
}

/* This keeps an idle pool small. */
void ptpool_shrink_map(struct ptpool *pool)
{
	struct pt_map *map;

	mutex_lock(&pool->mutex);
	map = ptpool_locked_map(pool);
	if (pt_map_bits_for(map, NULL) + 3 <= 32 - map->shift)
		ptpool_resize_map(pool, NULL, GFP_KERNEL | __GFP_NORETRY);
	mutex_unlock(&pool->mutex);
}

static void unmap_worker(struct work_struct *work)
{
	struct ptpool_heap *heap = container_of(to_rcu_work(work), struct ptpool_heap, unmap_work);

	ptpool_backing_unmap(heap->core.base);
	kvfree(heap);
}

/*
 * Undo ptpool_heap_create(). The pages go now, except that the first @reused bytes
 * live on in another heap. The rest goes once no lookup can be using it.
 */
void ptpool_heap_destroy(struct ptpool *pool, struct pt_heap *core, size_t reused)
{
	struct ptpool_heap *heap = container_of(core, struct ptpool_heap, core);

	xa_erase(&all_heaps, last_page(core));
	ptpool_backing_free(&pool->backing, core->base, reused, pt_heap_bytes(core));
	INIT_RCU_WORK(&heap->unmap_work, unmap_worker);
	queue_rcu_work(ptpool_workqueue, &heap->unmap_work);
}

/* Return: a detached heap, or an ERR_PTR(). */
struct pt_heap *ptpool_heap_create(struct ptpool *pool, const struct ptpool_mapping *mapping)
{
	/* kmalloc aligns a power of two, and the descriptor wants whole cache lines. */
	struct ptpool_heap *heap = ptpool_backing_zalloc(&pool->backing,
							 roundup_pow_of_two(sizeof(*heap)),
							 mapping->gfp, mapping->node);
	void *memory = heap ? ptpool_backing_map(&pool->backing, mapping) : ERR_PTR(-ENOMEM);

	if (IS_ERR(memory)) {
		kvfree(heap);
		return memory;
	}
	pt_heap_init(&heap->core, memory, mapping->bytes);
	heap->pool = pool;
	if (pool->flags & PTPOOL_POISON)
		ptpool_fill(memory, POISON_FREE, mapping->bytes, true);
	ptpool_kasan_fence_off(memory, mapping->bytes);

	if (xa_insert(&all_heaps, last_page(&heap->core), heap,
		      (mapping->gfp & GFP_KERNEL) | __GFP_NOWARN)) {
		ptpool_heap_destroy(pool, &heap->core, mapping->reused);
		return ERR_PTR(-ENOMEM);
	}
	return &heap->core;
}

/* Take pool->mutex, also on failure, and give @heap its id and its place in the map. */
int ptpool_heap_lock_and_insert(struct ptpool *pool, struct pt_heap *heap, gfp_t gfp)
{
	mutex_lock(&pool->mutex);
	while (!pt_map_has_room(ptpool_locked_map(pool), heap))
		if (ptpool_resize_map(pool, heap, gfp))
			return -ENOMEM;
	/* Walks rely on an arena's heaps being in the order of their ids. */
	heap->id = pool->next_heap_id++;
	pt_map_add(ptpool_locked_map(pool), heap);
	return 0;
}

/* Count a heap that is joining an arena. Its first @reused bytes are counted already. */
void ptpool_heap_account(struct ptpool *pool, struct pt_heap *heap, size_t reused)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->mapped, pool->mapped + pt_heap_bytes(heap) - reused);
	WRITE_ONCE(pool->heap_events, pool->heap_events + 1);
	pool->peak_mapped = max(pool->peak_mapped, pool->mapped);
	pool->heap_maps++;
	spin_unlock_irqrestore(&pool->lock, flags);
	trace_ptpool_grow(pool, heap);
}

/* Give back a heap that has left its arena. Its first @reused bytes, all or none, live on. */
void ptpool_heap_release(struct ptpool *pool, struct pt_heap *heap, size_t reused)
{
	size_t bytes = pt_heap_bytes(heap);

	pt_map_remove(ptpool_locked_map(pool), heap);
	spin_lock_irq(&pool->lock);
	WRITE_ONCE(pool->mapped, pool->mapped - (bytes - reused));
	spin_unlock_irq(&pool->lock);
	trace_ptpool_trim(pool, heap);
	ptpool_heap_destroy(pool, heap, reused);

	/* The room is given only now, so that the pages never exceed the limit. */
	spin_lock_irq(&pool->lock);
	WRITE_ONCE(pool->charged, pool->charged - (bytes - reused));
	WRITE_ONCE(pool->heap_events, pool->heap_events + 1);
	spin_unlock_irq(&pool->lock);
}
