// SPDX-License-Identifier: GPL-2.0
/* Arenas with their locks, and which CPU uses which. */
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "arena.h"
#include "heaps.h"
#include "report.h"
#include "reserve.h"

/* Locked arenas that a CPU tries before it waits. */
#define CONTENDED_TRIES 16U

/* An arena is just over half of a kmalloc size. */
static struct kmem_cache *arena_slab;

void ptpool_arena_report(struct ptpool_arena *arena, unsigned long caller)
{
	lockdep_assert_held(&arena->lock);
	ptpool_report_fault(arena->pool, arena->core.finding, caller);
	arena->core.finding.fault = PT_FAULT_NONE;
}

/* Return: @arena, or the first other one that is not locked. It is returned locked. */
struct ptpool_arena *ptpool_arena_lock_shared(struct ptpool *pool, struct ptpool_arena *arena)
{
	for (unsigned int i = 0; i < min(pool->nr_arenas, CONTENDED_TRIES); i++) {
		struct ptpool_arena *other = i ? ptpool_arena_after(arena, i) : arena;
		unsigned long flags;

		if (!spin_trylock_irqsave(&other->lock, flags))
			continue;
		other->irq_flags = flags;
		ptpool_arena_begin_change(other);
		this_cpu_write(pool->cpus->arena, other);
		__release(&other->lock);
		return other;
	}
	ptpool_arena_lock(arena);
	__release(&arena->lock);
	return arena;
}

static void relax(struct pt_arena *core, bool may_sleep) __must_hold(&arena->lock)
{
	struct ptpool_arena *arena = container_of(core, struct ptpool_arena, core);

	ptpool_arena_unlock(arena, _RET_IP_);
	if (may_sleep)
		cond_resched();
	ptpool_arena_lock(arena);
}

/* Make sure that the arena has shelves until ptpool_arena_unfurnish(), so a heap can be added. */
int ptpool_arena_furnish(struct ptpool_arena *arena, gfp_t gfp)
{
	struct pt_shelves *shelves;
	bool furnished;

	ptpool_arena_lock_reading(arena);
	arena->joining++;
	furnished = arena->core.shelves;
	ptpool_arena_unlock(arena, _RET_IP_);
	if (furnished)
		return 0;

	shelves = kvmalloc_node(sizeof(*shelves), ptpool_backing_gfp(arena->pool, gfp),
				arena->node);
	if (shelves)
		pt_shelves_init(shelves);
	ptpool_arena_lock_reading(arena);
	if (!arena->core.shelves)
		swap(arena->core.shelves, shelves);
	furnished = arena->core.shelves;
	arena->joining -= !furnished;
	ptpool_arena_unlock(arena, _RET_IP_);
	kvfree(shelves);
	return furnished ? 0 : -ENOMEM;
}

/* Free the shelves if no heap is left and none is coming. Sleeps. */
void ptpool_arena_shed(struct ptpool_arena *arena)
{
	struct pt_shelves *shelves = NULL;

	ptpool_arena_lock_reading(arena);
	if (!arena->joining && !arena->core.nr_heaps)
		swap(arena->core.shelves, shelves);
	ptpool_arena_unlock(arena, _RET_IP_);
	kvfree(shelves);
}

void ptpool_arena_unfurnish(struct ptpool_arena *arena)
{
	ptpool_arena_lock_reading(arena);
	arena->joining--;
	ptpool_arena_unlock(arena, _RET_IP_);
	ptpool_arena_shed(arena);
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
	largest = pt_arena_largest_free(&arena->core);
	ptpool_arena_unlock(arena, _RET_IP_);
	return largest;
}

static struct ptpool_arena *create_arena(struct ptpool *pool, unsigned int index, unsigned int cpu)
{
	struct pt_arena_config config = {
		/* The reserve keeps its free space merged, for it must serve large blocks. */
		.max_fast = index < pool->nr_arenas ? pool->max_fast : 0,
		.classic = index < pool->nr_arenas && ptpool_is_classic(pool),
		.poison = pool->flags & PTPOOL_POISON,
		.relax = relax,
	};
	struct ptpool_arena *arena;

	arena = kmem_cache_alloc_node(arena_slab, GFP_KERNEL | __GFP_ZERO | pool->backing->gfp,
				      cpu_to_node(cpu));
	if (!arena)
		return NULL;
	spin_lock_init(&arena->lock);
	pt_arena_init(&arena->core, &pool->space, &config);
	arena->pool = pool;
	arena->index = index;
	arena->cpu = cpu;
	arena->node = cpu_to_node(cpu);
	/* Two calls, and so two lock classes: the first worker waits for the second. */
	if (index < pool->nr_arenas)
		INIT_WORK(&arena->grow_work, ptpool_grow_worker);
	else
		INIT_WORK(&arena->grow_work, ptpool_top_up_worker);
	pool->arenas[index] = arena;
	return arena;
}

static bool needs_home(const struct ptpool *pool, unsigned int cpu, int node)
{
	return !per_cpu_ptr(pool->cpus, cpu)->home &&
	       (node == NUMA_NO_NODE || cpu_to_node(cpu) == node);
}

/*
 * Give a node its share of the arenas, and deal them to its CPUs in turn, since
 * often only the first few are online. @settled counts the CPUs that have a home.
 */
static int settle_node(struct ptpool *pool, int node, unsigned int *settled)
{
	unsigned int first = *settled * pool->nr_arenas / num_possible_cpus();
	unsigned int cpu, share, turn = 0;

	for_each_possible_cpu(cpu)
		*settled += needs_home(pool, cpu, node);
	share = max(*settled * pool->nr_arenas / num_possible_cpus() - first, 1U);

	for_each_possible_cpu(cpu) {
		struct ptpool_cpu *local = per_cpu_ptr(pool->cpus, cpu);
		unsigned int index = first + turn % share;

		if (!needs_home(pool, cpu, node))
			continue;
		local->home = pool->arenas[index] ?: create_arena(pool, index, cpu);
		if (!local->home)
			return -ENOMEM;
		local->arena = local->home;
		turn++;
	}
	return 0;
}

static int create_arenas(struct ptpool *pool)
{
	unsigned int settled = 0;
	int node;

	for_each_online_node(node)
		if (settle_node(pool, node, &settled))
			return -ENOMEM;
	/* CPUs that have never been online may have no node yet. */
	if (settle_node(pool, NUMA_NO_NODE, &settled))
		return -ENOMEM;

	if (!pool->reserve_size)
		return 0;
	pool->reserve = create_arena(pool, pool->nr_arenas, raw_smp_processor_id());
	return pool->reserve ? 0 : -ENOMEM;
}

int ptpool_arenas_init(struct ptpool *pool)
{
	int err;

	pool->arenas_shared = pool->nr_arenas > 1 && pool->nr_arenas < num_possible_cpus();
	pool->arenas = kcalloc(pool->nr_arenas + 1, sizeof(*pool->arenas),
			       GFP_KERNEL | pool->backing->gfp);
	if (!pool->arenas)
		return -ENOMEM;
	err = create_arenas(pool);
	if (err)
		ptpool_arenas_exit(pool);
	return err;
}

void ptpool_arenas_exit(struct ptpool *pool)
{
	for (unsigned int i = 0; i <= pool->nr_arenas && pool->arenas[i]; i++) {
		ptpool_unmap_all(pool->arenas[i]);
		kvfree(pool->arenas[i]->core.shelves);
		kmem_cache_free(arena_slab, pool->arenas[i]);
	}
	kfree(pool->arenas);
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
