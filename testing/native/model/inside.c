// SPDX-License-Identifier: GPL-2.0
#include "pool/arena.h"
#include "pool/backing.h"
#include "pool/block.h"
#include "pool/cache.h"
#include "pool/debug.h"
#include "pool/drain.h"
#include "pool/internal.h"
#include "pool/report.h"

#include "memory.h"
#include "rig.h"

static struct ptpool_arena *owner_of(struct pt_arena *core)
{
	return container_of(core, struct ptpool_arena, core);
}

struct pt_arena *inside_arena(unsigned int index)
{
	return index < ptpool_all_arenas(pool) ? &pool->arenas[index]->core : NULL;
}

struct pt_arena *inside_reserve(void)
{
	return &pool->reserve->core;
}

void inside_lock(struct pt_arena *core)
{
	ptpool_arena_lock(owner_of(core));
}

void inside_unlock(struct pt_arena *core)
{
	ptpool_arena_unlock(owner_of(core), 0);
}

relax_fn *inside_replace_relax(relax_fn *relax)
{
	relax_fn *old = inside_arena(0)->config.relax;
	struct pt_arena *each;

	for_each_arena(each)
		each->config.relax = relax;
	inside_reserve()->config.relax = relax;
	return old;
}

void inside_disable_caches(void)
{
	struct ptpool_arena *each;

	pool->caching = false;
	ptpool_update_fast_paths(pool);
	ptpool_for_each_arena(each, pool)
		each->core.config.cached = false;
}

void inside_drain_caches(void)
{
	mutex_lock(&pool->mutex);
	ptpool_drain_all(pool, false, 0);
	mutex_unlock(&pool->mutex);
}

void inside_send_cpus_home(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu_ptr(pool->cpus, cpu)->arena = per_cpu_ptr(pool->cpus, cpu)->home;
}

int inside_add_heap(size_t bytes)
{
	struct ptpool_heap_plan plan = { .least = bytes, .wanted = bytes };

	return ptpool_grow_by(pool->arenas[0], plan, false);
}

bool inside_would_deadlock(void)
{
	return lockdep_is_held(&pool->mutex) || lockdep_is_held(&pool->release_mutex) ||
	       pool->nr_mapping;
}

bool inside_is_pinned(const struct pt_heap *heap)
{
	return heap == pool->pinned;
}

u32 inside_chunk_size(size_t size)
{
	return ptpool_is_debugged(pool) ? ptpool_debug_chunk_size(pool, size) :
					  pt_request_to_size(size);
}

void inside_mark_sg(const void *block)
{
	ptpool_mark_sg(pool, block);
}

void inside_discard(void)
{
	ptpool_discard(pool);
}

/* The linker puts these in the way of the module's calls. */
typeof(ptpool_report_fault) __real_ptpool_report_fault, __wrap_ptpool_report_fault;
typeof(ptpool_backing_map) __real_ptpool_backing_map, __wrap_ptpool_backing_map;
typeof(ptpool_pages_are_held) __wrap_ptpool_pages_are_held;

bool __wrap_ptpool_pages_are_held(const void *start, size_t bytes)
{
	return rig.socket_holds_pages;
}

void __wrap_ptpool_report_fault(struct ptpool *faulty, struct pt_finding finding,
				unsigned long caller)
{
	rig.findings++;
	rig.finding = finding;
	__real_ptpool_report_fault(faulty, finding, caller);
}

int __wrap_ptpool_backing_map(const struct ptpool_backing *backing,
			      const struct ptpool_mapping *mapping, struct ptpool_area *area)
{
	int err;

	if (rig.only_emergency_pages &&
	    (!(current->flags & PF_MEMALLOC) || mapping->gfp & __GFP_NOMEMALLOC))
		return -ENOMEM;
	err = __real_ptpool_backing_map(backing, mapping, area);
	if (!err)
		recycled_memory_note(area->start, mapping->node,
				     mapping->old ? mapping->old->start : NULL);
	return err;
}
