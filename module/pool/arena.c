// SPDX-License-Identifier: GPL-2.0
/* A core arena with its lock and its tables. */
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "../core/repair.h"
#include "arena.h"
#include "heap.h"
#include "report.h"

/* In a smaller arena, sparse heaps can wait for the next tick. */
#define WATCHED_CAPACITY SZ_4M

/* kmalloc would round an arena up by over a third. */
static struct kmem_cache *arena_slab;

void ptpool_arena_report(struct ptpool_arena *arena, unsigned long caller)
{
	lockdep_assert_held(&arena->lock);
	ptpool_report_fault(arena->pool, arena->core.finding, caller);
	arena->core.finding.fault = PT_FAULT_NONE;
	if (pt_is_repairing(&arena->core))
		ptpool_wake_worker(arena->pool, 0);
}

/* Have the worker woken when use has fallen by another quarter, and to a quarter of the arena. */
void ptpool_arena_watch_use(struct ptpool_arena *arena)
{
	const struct pt_arena *core = &arena->core;

	lockdep_assert_held(&arena->lock);
	arena->sparse_below = 0;
	if (core->capacity - core->isolated >= WATCHED_CAPACITY && !core->config.classic)
		arena->sparse_below = min(core->used - core->used / 4, core->capacity / 4);
}

void ptpool_arena_note_sparse(struct ptpool_arena *arena)
{
	arena->sparse_below = 0;
	ptpool_wake_worker(arena->pool, 0);
}

/* For a damaged chunk that the caller owns. */
void ptpool_set_aside(struct ptpool *pool, struct pt_damage damage, unsigned long caller)
{
	struct pt_heap *heap = ptpool_heap_of(pool, damage.chunk);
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

/* Call after ptpool_begin_mapping(), which keeps the tables until the heap has joined. */
int ptpool_arena_alloc_tables(struct ptpool_arena *arena, gfp_t gfp)
{
	struct ptpool_tables *tables;
	bool missing;

	ptpool_arena_lock_reading(arena);
	missing = !arena->depot;
	ptpool_arena_unlock(arena, _RET_IP_);
	if (!missing)
		return 0;

	tables = ptpool_backing_zalloc(&arena->pool->backing, sizeof(*tables), gfp, arena->node);
	if (!tables)
		return -ENOMEM;
	pt_bin_heads_init(&tables->heads);
	ptpool_arena_lock_reading(arena);
	if (!arena->depot) {
		arena->core.heads = &tables->heads;
		WRITE_ONCE(arena->depot, &tables->depot);
		tables = NULL;
	}
	ptpool_arena_unlock(arena, _RET_IP_);
	kvfree(tables);
	return 0;
}

/* Free the tables if no heap is left and none may be coming. */
void ptpool_arena_free_tables(struct ptpool_arena *arena)
{
	struct ptpool_tables *tables = NULL;

	lockdep_assert_held(&arena->pool->mutex);
	ptpool_arena_lock_reading(arena);
	if (arena->depot && !arena->depot->bytes && !arena->core.nr_heaps &&
	    !READ_ONCE(arena->pool->mapping)) {
		tables = container_of(arena->depot, struct ptpool_tables, depot);
		arena->core.heads = NULL;
		WRITE_ONCE(arena->depot, NULL);
	}
	ptpool_arena_unlock(arena, _RET_IP_);
	kvfree(tables);
}

/* Call @visit, under the lock, for up to PT_BATCH chunks. Return: whether there are more. */
bool ptpool_arena_walk(struct ptpool_arena *arena, struct pt_cursor *cursor,
		       void (*visit)(const struct pt_visit *visit, void *data), void *data)
{
	enum pt_walk_result result = PT_WALK_CHUNK;
	struct pt_visit chunk;

	ptpool_arena_lock_reading(arena);
	for (unsigned int i = 0; i < PT_BATCH && result == PT_WALK_CHUNK; i++) {
		result = pt_walk_next(&arena->core, cursor, &chunk);
		if (result == PT_WALK_CHUNK)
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
		.poison = pool->flags & PTPOOL_POISON,
		.relax = relax,
	};
	struct ptpool_arena *arena;

	arena = kmem_cache_alloc_node(arena_slab, GFP_KERNEL | __GFP_ZERO | pool->backing.gfp,
				      cpu_to_node(cpu));
	if (!arena)
		return NULL;
	spin_lock_init(&arena->lock);
	pt_arena_init(&arena->core, &pool->space, &config);
	arena->pool = pool;
	arena->caching = pool->caching && !is_reserve;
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
		ptpool_heap_release(arena->pool, heap, 0);
	if (arena->depot)
		kvfree(container_of(arena->depot, struct ptpool_tables, depot));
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
