// SPDX-License-Identifier: GPL-2.0
/* A core arena with its lock and its bins' heads. */
#include <linux/kmemleak.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "../core/empty.h"
#include "../core/repair.h"
#include "class.h"
#include "internal.h"
#include "report.h"

/* kmalloc would round an arena up by over a third. */
static struct kmem_cache *arena_slab;

/* A console driver may allocate from this arena, so nothing is printed under its lock. */
void ptpool_arena_unlock_and_report(struct ptpool_arena *arena, unsigned long caller)
	__releases(&arena->lock)
{
	struct pt_finding finding = arena->core.finding;

	arena->core.finding.fault = PT_FAULT_NONE;
	if (pt_is_repairing(&arena->core))
		ptpool_wake_worker(arena->pool, 0);
	spin_unlock_irqrestore(&arena->lock, arena->irq_flags);
	ptpool_report_fault(arena->pool, finding, caller);
}

/* The arena is locked. */
void ptpool_arena_check_standby(struct ptpool_arena *arena)
{
	if (pt_arena_largest_free(&arena->core, NULL) < arena->standby)
		ptpool_wake_refill(arena->pool);
}

/*
 * Give up a standby of over @most, which must not hide the smaller requests that have failed.
 * The largest of those takes its place, rounded up to a power of two.
 */
void ptpool_lower_standby(struct ptpool_arena *arena, u32 most)
{
	if (READ_ONCE(arena->standby) <= most)
		return;
	ptpool_arena_lock(arena);
	arena->failed_orders &= BIT_ULL(fls(most)) - 1;
	WRITE_ONCE(arena->standby, BIT_ULL(fls64(arena->failed_orders)) / 2);
	ptpool_arena_unlock_and_tick(arena, _RET_IP_);
}

static struct pt_chunk *serve_request(struct ptpool_arena *arena, struct pt_chunk *chunk,
				      struct ptpool_request *request)
{
	if (ptpool_is_debugged(arena->pool) && chunk)
		pt_hold(chunk);
	ptpool_arena_explain(arena, request);
	return chunk;
}

/* From the heaps that are in use. */
struct pt_chunk *ptpool_arena_alloc(struct ptpool_arena *arena, struct ptpool_request *request,
				    enum pt_effort effort)
{
	struct pt_chunk *chunk;

	lockdep_assert_held(&arena->lock);
	if (unlikely(request->align > PT_ALIGN))
		chunk = pt_alloc_aligned(&arena->core, request->chunk_size, request->align, effort);
	else
		chunk = pt_alloc(&arena->core, request->chunk_size, effort);
	return serve_request(arena, chunk, request);
}

/* From the empty @heap, which is large enough. Only damage makes this fail. */
struct pt_chunk *ptpool_arena_alloc_in(struct ptpool_arena *arena, struct pt_heap *heap,
				       bool single, struct ptpool_request *request)
{
	u32 size = request->chunk_size;

	if (!single) {
		pt_use_heap(&arena->core, heap);
		return ptpool_arena_alloc(arena, request, PT_QUICK);
	}
	to_ptpool_heap(heap)->zeroed_from = 0;
	if (ptpool_single_keeps_heap(heap->capacity, size))
		size = heap->capacity;
	return serve_request(arena, pt_use_heap_for_block(&arena->core, heap, size, request->align),
			     request);
}

/* From the heaps that are in use, or else from an empty one that is about what would be mapped. */
struct pt_chunk *ptpool_arena_alloc_or_reuse(struct ptpool_arena *arena,
					     struct ptpool_request *request, enum pt_effort effort)
{
	struct pt_chunk *chunk = ptpool_arena_alloc(arena, request, effort);
	struct ptpool_heap_plan plan;
	struct pt_heap *heap;

	if (chunk || !arena->core.heap_bytes[PT_HEAP_EMPTY])
		return chunk;
	plan = ptpool_plan_heap(arena, request);
	heap = pt_empty_to_use(&arena->core, plan.least, plan.most);
	/* Without this, a buffer whose size varies widely would be mapped at every other call. */
	if (!heap && !plan.single && !plan.exact && request->chunk_size > PTPOOL_MAX_CACHED_CHUNK) {
		plan = ptpool_plan_single_heap(arena, request);
		heap = pt_empty_to_use(&arena->core, plan.least, plan.most);
	}
	return heap ? ptpool_arena_alloc_in(arena, heap, plan.single, request) : NULL;
}

/* For a damaged chunk that the caller owns. */
void ptpool_set_aside(struct pt_damage damage, unsigned long caller)
{
	struct pt_heap *heap = ptpool_heap_of(damage.chunk);
	struct ptpool_arena *arena = ptpool_arena_of(heap);

	ptpool_arena_lock(arena);
	pt_set_aside(&arena->core, heap, damage);
	ptpool_arena_unlock(arena, caller);
}

static void relax(struct pt_arena *core, bool may_sleep) __must_hold(&arena->lock)
{
	struct ptpool_arena *arena = container_of(core, struct ptpool_arena, core);

	ptpool_arena_unlock(arena, _RET_IP_);
	if (may_sleep)
		cond_resched();
	ptpool_arena_lock(arena);
}

/* Call after ptpool_begin_mapping(), which keeps the heads until the heap has joined. */
int ptpool_arena_alloc_heads(struct ptpool_arena *arena, gfp_t gfp)
{
	struct pt_bin_heads *heads;
	bool missing;

	ptpool_arena_lock(arena);
	missing = !arena->core.heads;
	ptpool_arena_unlock(arena, _RET_IP_);
	if (!missing)
		return 0;

	heads = ptpool_backing_alloc(&arena->pool->backing, sizeof(*heads), gfp, arena->node);
	if (!heads)
		return -ENOMEM;
	/* A chunk's address lies in the block before it, and would hide a leak of that. */
	kmemleak_ignore(heads);
	pt_bin_heads_init(heads);
	ptpool_arena_lock(arena);
	if (!arena->core.heads)
		swap(arena->core.heads, heads);
	ptpool_arena_unlock(arena, _RET_IP_);
	kvfree(heads);
	return 0;
}

/* Free the heads if no heap is left and none may be coming. This keeps an idle pool small. */
void ptpool_arena_free_heads(struct ptpool_arena *arena)
{
	struct pt_bin_heads *heads = NULL;

	lockdep_assert_held(&arena->pool->mutex);
	ptpool_arena_lock(arena);
	if (!arena->core.nr_heaps && !READ_ONCE(arena->pool->nr_mapping))
		swap(arena->core.heads, heads);
	ptpool_arena_unlock(arena, _RET_IP_);
	kvfree(heads);
}

/* Call @visit, under the lock, for up to PT_BATCH chunks. Return: whether there are more. */
bool ptpool_arena_walk(struct ptpool_arena *arena, struct pt_cursor *cursor,
		       void (*visit)(const struct pt_visit *visit, void *data), void *data)
{
	enum pt_walk_result result = PT_WALK_FOUND;
	struct pt_visit chunk;

	ptpool_arena_lock(arena);
	for (unsigned int i = 0; i < PT_BATCH && result == PT_WALK_FOUND; i++) {
		result = pt_walk_next(&arena->core, cursor, &chunk);
		if (result == PT_WALK_FOUND)
			visit(&chunk, data);
	}
	ptpool_arena_unlock(arena, _RET_IP_);
	cond_resched();
	return result != PT_WALK_END;
}

void ptpool_walk(struct ptpool *pool, void (*visit)(const struct pt_visit *visit, void *data),
		 void *data)
{
	struct ptpool_arena *arena;

	ptpool_for_each_arena(arena, pool) {
		struct pt_cursor cursor = {};

		while (ptpool_arena_walk(arena, &cursor, visit, data))
			;
	}
}

u32 ptpool_arena_largest_free(struct ptpool_arena *arena)
{
	u32 largest;

	ptpool_arena_lock(arena);
	largest = pt_arena_largest_free(&arena->core, NULL);
	ptpool_arena_unlock(arena, _RET_IP_);
	return largest;
}

/* Among the arenas that @request may use. */
u32 ptpool_largest_free(struct ptpool *pool, const struct ptpool_request *request)
{
	struct ptpool_arena *arena;
	u32 largest = 0;

	ptpool_for_each_arena(arena, pool)
		if (!ptpool_may_sleep(request) || !ptpool_is_reserve(arena))
			largest = max(largest, ptpool_arena_largest_free(arena));
	return largest;
}

/* The arena whose @index is pool->nr_arenas is the reserve. */
struct ptpool_arena *ptpool_arena_create(struct ptpool *pool, unsigned int index, unsigned int cpu)
{
	bool is_reserve = index == pool->nr_arenas;
	struct pt_arena_config config = {
		/* The reserve keeps its free space merged, for it must serve large blocks. */
		.max_fast = is_reserve ? 0 : pool->max_fast,
		.classic = !is_reserve && ptpool_is_classic(pool),
		.cached = !is_reserve && pool->caching,
		.largest_empty_top = is_reserve || ptpool_is_classic(pool) || pool->heap_size ?
					     U32_MAX :
					     ptpool_thresholds.min_heap,
		.poison = pool->flags & PTPOOL_POISON,
		.relax = relax,
	};
	struct ptpool_arena *arena;

	arena = kmem_cache_alloc_node(arena_slab, GFP_KERNEL | __GFP_ZERO | pool->backing.gfp,
				      cpu_to_node(cpu));
	if (!arena)
		return NULL;
	/* As for its heads. The page map keeps its heaps referenced. */
	kmemleak_no_scan(arena);
	spin_lock_init(&arena->lock);
	pt_arena_init(&arena->core, &pool->space, &config);
	arena->pool = pool;
	arena->first = arena;
	INIT_LIST_HEAD(&arena->depot.batches);
	arena->index = index;
	arena->cpu = cpu;
	arena->node = cpu_to_node(cpu);
	arena->last_used = jiffies;
	arena->contended_until = jiffies;
	pool->arenas[index] = arena;
	return arena;
}

/* Nobody can reach the pool any more. */
void ptpool_arena_destroy(struct ptpool_arena *arena)
{
	struct pt_heap *heap, *next;

	list_for_each_entry_safe(heap, next, &arena->core.heaps, link)
		ptpool_heap_destroy(heap);
	kvfree(arena->core.heads);
	kmem_cache_free(arena_slab, arena);
}

int __init ptpool_arena_slab_init(void)
{
	arena_slab = KMEM_CACHE(ptpool_arena, SLAB_HWCACHE_ALIGN);
	return arena_slab ? 0 : -ENOMEM;
}

void ptpool_arena_slab_exit(void)
{
	kmem_cache_destroy(arena_slab);
}
