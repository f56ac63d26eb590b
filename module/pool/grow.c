// SPDX-License-Identifier: GPL-2.0
/* Growing an arena: how large a heap, and whether it is new or an idle one of another arena. */
#include "alloc.h"
#include "grow.h"
#include "heaps.h"
#include "reclaim.h"
#include "trace.h"

/* Empty heaps of one arena that are considered for adoption. */
#define ADOPTION_TRIES 16

struct plan {
	size_t least;
	size_t wanted;
	bool own; /* the request gets the whole heap */
};

static size_t usual_heap(const struct ptpool_arena *arena, u32 span)
{
	/* Another CPU may be growing the arena too, which does no harm. */
	size_t capacity = data_race(arena->core.capacity);

	return arena->pool->heap_size ?: pt_heap_usual_size(capacity, span, PAGE_SIZE);
}

static struct plan plan_shared(const struct ptpool_arena *arena, u32 span)
{
	size_t least = ptpool_heap_to_hold(span);

	return (struct plan){ .least = least, .wanted = max(least, usual_heap(arena, span)) };
}

static struct plan plan_for(const struct ptpool_arena *arena, const struct ptpool_request *request)
{
	u32 span = pt_aligned_span(request->chunk_size, request->align);
	struct plan plan = plan_shared(arena, span);

	if (request->align > PT_ALIGN ||
	    plan.least <= min(usual_heap(arena, span), ptpool_room(arena->pool)))
		return plan;
	return (struct plan){
		.least = PAGE_ALIGN((size_t)span + PT_FENCE_SIZE),
		.wanted = PAGE_ALIGN((size_t)span + PT_FENCE_SIZE + request->headroom),
		.own = true,
	};
}

static struct pt_heap *take_suitable(struct ptpool_arena *arena, const struct plan *plan)
{
	/* A far larger heap would be pinned by little. */
	size_t most = plan->wanted + (plan->own ? plan->wanted / 8 : plan->wanted);
	struct pt_heap *heap, *next, *found = NULL;
	unsigned int tries = ADOPTION_TRIES;

	ptpool_arena_lock(arena);
	list_for_each_entry_safe(heap, next, &arena->core.emptied, emptied_link) {
		if (pt_arena_confirm_empty(&arena->core, heap) &&
		    pt_heap_bytes(heap) >= plan->least && pt_heap_bytes(heap) <= most) {
			if (pt_arena_remove_heap(&arena->core, heap)) {
				ptpool_transit_begin(arena->pool);
				trace_ptpool_trim(arena->pool, heap);
				found = heap;
			}
			break;
		}
		if (!--tries)
			break;
	}
	ptpool_arena_unlock(arena, _RET_IP_);
	if (found)
		ptpool_arena_shed(arena);
	return found;
}

/* A task that moves between CPUs would otherwise map its heaps anew on each. */
static struct pt_heap *adopt(struct ptpool_arena *arena, const struct plan *plan)
{
	for (unsigned int i = 1; i < arena->pool->nr_arenas; i++) {
		struct ptpool_arena *other = ptpool_arena_after(arena, i);
		struct pt_heap *heap;

		if (other->node != arena->node || ptpool_arena_emptied_hint(other) < plan->least)
			continue;
		heap = take_suitable(other, plan);
		if (heap)
			return heap;
	}
	return NULL;
}

/* Return: a heap in transit, to be added and followed by arrived(); or an ERR_PTR(). */
static struct pt_heap *obtain(struct ptpool_arena *arena, const struct plan *plan, gfp_t gfp)
{
	struct pt_heap *heap;

	if (ptpool_arena_furnish(arena, gfp))
		return ERR_PTR(-ENOMEM);
	heap = ptpool_is_reserve(arena) ? NULL : adopt(arena, plan);
	if (heap)
		return heap;

	/* The arena's empty heaps have just proved too small. */
	ptpool_release_empty(arena, PTPOOL_RELEASE_SPARE);
	heap = ptpool_map_heap(arena->pool, plan->least, plan->wanted, gfp);
	if (IS_ERR(heap))
		ptpool_arena_unfurnish(arena);
	return heap;
}

static void arrived(struct ptpool_arena *arena)
{
	ptpool_arena_unfurnish(arena);
	ptpool_transit_end(arena->pool, true);
	WRITE_ONCE(arena->pool->starved, false);
	/* The heap may stay empty: a request can be served from elsewhere after all. */
	ptpool_tidy_soon(arena->pool);
}

/* Add a heap of @least to @wanted bytes for callers that cannot sleep. */
int ptpool_grow_by(struct ptpool_arena *arena, size_t least, size_t wanted)
{
	struct plan plan = { .least = least, .wanted = wanted };
	struct pt_heap *heap = obtain(arena, &plan, GFP_KERNEL);

	if (IS_ERR(heap))
		return PTR_ERR(heap);
	ptpool_arena_lock(arena);
	heap->permanent = ptpool_is_reserve(arena) && !arena->core.nr_heaps;
	ptpool_enrol_heap(arena, heap);
	pt_arena_add_heap(&arena->core, heap);
	ptpool_arena_unlock(arena, _RET_IP_);
	arrived(arena);
	return 0;
}

struct growth {
	struct ptpool_arena *arena;
	struct plan plan;
};

static long grow_here(void *data)
{
	const struct growth *growth = data;

	return ptpool_grow_by(growth->arena, growth->plan.least, growth->plan.wanted);
}

/* Return: an online CPU of @node, this one if it will do, or nr_cpu_ids or more. */
static unsigned int cpu_on_node(int node)
{
	unsigned int cpu = raw_smp_processor_id();

	if (node == NUMA_NO_NODE)
		return nr_cpu_ids;
	if (cpu_to_node(cpu) == node)
		return cpu;
	return cpumask_any_and(cpumask_of_node(node), cpu_online_mask);
}

/* Give @arena a free chunk of @span, for callers that cannot sleep. */
int ptpool_grow_ahead(struct ptpool_arena *arena, u32 span)
{
	struct growth growth = { .arena = arena, .plan = plan_shared(arena, span) };
	unsigned int cpu = cpu_on_node(arena->node);

	/* Since Linux 6.6 an unbound worker only starts on its node, and is moved if that is busy. */
	if (nr_online_nodes > 1 && cpu < nr_cpu_ids)
		return work_on_cpu(cpu, grow_here, &growth);
	return grow_here(&growth);
}

/* New pages come from this CPU's node, so they must go to an arena of that node. */
static struct ptpool_arena *arena_to_grow(struct ptpool *pool)
{
	struct ptpool_cpu *local = get_cpu_ptr(pool->cpus);
	struct ptpool_arena *arena = READ_ONCE(local->arena);

	if (arena->node != local->home->node) {
		arena = local->home;
		WRITE_ONCE(local->arena, arena);
	}
	put_cpu_ptr(pool->cpus);
	return arena;
}

/* Add a heap and allocate under one hold of the lock, so that nobody else gets there first. */
struct pt_chunk *ptpool_grow_for(struct ptpool *pool, struct ptpool_request *request)
{
	struct ptpool_arena *arena = arena_to_grow(pool);
	struct plan plan = plan_for(arena, request);
	struct pt_heap *heap = obtain(arena, &plan, request->gfp);
	struct pt_chunk *chunk;

	if (IS_ERR(heap)) {
		request->error = PTR_ERR(heap);
		return NULL;
	}

	ptpool_arena_lock(arena);
	ptpool_enrol_heap(arena, heap);
	if (plan.own) {
		chunk = pt_arena_add_own_heap(&arena->core, heap);
		ptpool_arena_explain(arena, request);
	} else {
		pt_arena_add_heap(&arena->core, heap);
		chunk = ptpool_alloc_locked(arena, request, PT_THOROUGH);
	}
	ptpool_arena_unlock(arena, request->caller);
	arrived(arena);
	return chunk;
}
