// SPDX-License-Identifier: GPL-2.0
/* Adding a heap to an arena, in any context. */
#include "internal.h"
#include "sanitizer.h"
#include "trace.h"

/* Call after ptpool_begin_mapping(). Return: a heap that can join @arena, or an ERR_PTR(). */
struct pt_heap *ptpool_create_heap_for(struct ptpool_arena *arena,
				       const struct ptpool_mapping *mapping)
{
	if (ptpool_arena_alloc_heads(arena, ptpool_charge_gfp(mapping)))
		return ERR_PTR(-ENOMEM);
	return ptpool_heap_create(arena->pool, mapping);
}

/* One growth, from begin_growth() to end_growth(). */
struct growth {
	struct ptpool_heap_plan plan;
	struct ptpool_mapping mapping;
	size_t unused; /* charged against the limit, and not mapped */
};

static struct pt_heap *try_begin_growth(struct ptpool_arena *arena, struct growth *growth)
{
	struct ptpool_mapping *mapping = &growth->mapping;
	const struct ptpool_heap_plan *plan = &growth->plan;
	size_t old = mapping->old ? mapping->old->bytes : 0;
	size_t charged = ptpool_begin_mapping(arena->pool, plan->least - old, plan->wanted - old);
	struct pt_heap *heap;

	if (charged < plan->least - old)
		return ERR_PTR(-ENOSPC);
	mapping->node = arena->node;
	mapping->wanted = old + charged;
	mapping->least = plan->exact ? mapping->wanted : plan->least;
	heap = ptpool_create_heap_for(arena, mapping);
	if (!IS_ERR(heap)) {
		growth->unused = mapping->wanted - pt_heap_bytes(heap);
		return heap;
	}
	ptpool_end_mapping(arena->pool, charged);
	/* The arena may have got heads for nothing. */
	if (!ptpool_arena_capacity_hint(arena) && PTR_ERR(heap) == -ENOMEM)
		ptpool_start_tick(arena->pool);
	return heap;
}

/*
 * Map what the limit and the kernel allow of the plan. Released heaps keep their room, pages and
 * addresses until they are unmapped, so a caller that lacks any of those waits for that.
 */
static struct pt_heap *begin_growth(struct ptpool_arena *arena, struct growth *growth)
{
	bool may_sleep = gfpflags_allow_blocking(growth->mapping.gfp);
	struct pt_heap *heap;

	/* Reclaim's emergency pages are for what a request needs, and heap_size is more. */
	if (growth->plan.exact)
		growth->mapping.gfp |= __GFP_NOMEMALLOC;
	heap = try_begin_growth(arena, growth);
	if (IS_ERR(heap) && may_sleep && ptpool_unmap_released(arena->pool))
		heap = try_begin_growth(arena, growth);
	return heap;
}

static void end_growth(struct ptpool_arena *arena, const struct growth *growth)
{
	ptpool_end_mapping(arena->pool, growth->unused);
}

/* Add an empty heap for callers that cannot sleep. */
int ptpool_grow_by(struct ptpool_arena *arena, struct ptpool_heap_plan plan, bool charge_nowait)
{
	struct growth growth = { plan, { .gfp = GFP_KERNEL, .charge_nowait = charge_nowait } };
	struct pt_heap *heap = begin_growth(arena, &growth);

	if (IS_ERR(heap))
		return PTR_ERR(heap);
	ptpool_arena_lock(arena);
	ptpool_heap_join(&arena->core, heap);
	ptpool_arena_unlock_and_tick(arena, _RET_IP_);
	end_growth(arena, &growth);
	return 0;
}

/* Add a heap and allocate under one hold of the lock, so that nobody else gets there first. */
struct pt_chunk *ptpool_grow_for(struct ptpool_arena *arena, struct ptpool_request *request,
				 struct ptpool_heap_plan plan)
{
	struct growth growth = { plan, { .gfp = request->gfp } };
	struct pt_heap *heap = begin_growth(arena, &growth);
	struct pt_chunk *chunk;

	if (IS_ERR(heap)) {
		request->error = PTR_ERR(heap);
		return NULL;
	}
	ptpool_arena_lock(arena);
	ptpool_heap_join(&arena->core, heap);
	chunk = ptpool_arena_alloc_in(arena, heap, plan.single, request);
	/* A damaged top has stood in the way, and has been dealt with. */
	if (unlikely(!chunk))
		chunk = ptpool_arena_alloc_or_reuse(arena, request, ptpool_usual_effort(request));
	ptpool_arena_unlock_and_tick(arena, request->caller);
	end_growth(arena, &growth);
	return chunk;
}

/*
 * Enlarge the claimed chunk that fills @old without a copy, by mapping its pages again
 * at the start of a longer heap. Return: the live chunk that replaces it, or NULL.
 */
struct pt_chunk *ptpool_remap_single_heap(struct pt_heap *old, struct ptpool_request *request)
{
	struct ptpool_area *old_area = &to_ptpool_heap(old)->area;
	struct ptpool_arena *arena = ptpool_arena_of(old);
	struct growth growth = { ptpool_plan_single_heap(arena, request),
				 { .gfp = request->gfp, .old = old_area } };
	struct pt_heap *heap = begin_growth(arena, &growth);
	struct pt_chunk *chunk;

	if (IS_ERR(heap))
		return NULL;
	ptpool_arena_lock(arena);
	pt_arena_remove_single_heap(&arena->core, old);
	chunk = ptpool_heap_replace(&arena->core, old, heap);
	ptpool_arena_explain(arena, request);
	trace_ptpool_realloc(arena->pool, old->base, chunk, request);
	ptpool_heap_leave(old);
	ptpool_arena_unlock_and_tick(arena, request->caller);
	end_growth(arena, &growth);
	ptpool_kmemleak_free(pt_chunk_block(old->base));
	ptpool_heap_release(old);
	return chunk;
}
