// SPDX-License-Identifier: GPL-2.0
/* Adding a heap to an arena. */
#include "grow.h"
#include "heap.h"
#include "trace.h"

struct plan {
	size_t least;
	size_t wanted;
	bool own; /* the request gets the whole heap */
};

/* The smallest heap that could serve @request. */
size_t ptpool_least_heap(const struct ptpool_request *request)
{
	if (request->align > PT_ALIGN)
		return ptpool_heap_to_hold(ptpool_span(request));
	return PAGE_ALIGN((size_t)request->chunk_size + PT_FENCE_SIZE);
}

static struct plan plan_own_heap(const struct ptpool_request *request)
{
	u32 headroom = request->old_size / PTPOOL_HEADROOM_DIVISOR;

	if (request->chunk_size - request->old_size >= headroom)
		headroom = 0;
	return (struct plan){
		.least = ptpool_least_heap(request),
		.wanted = PAGE_ALIGN((size_t)request->chunk_size + PT_FENCE_SIZE + headroom),
		.own = true,
	};
}

static struct plan plan_for(struct ptpool_arena *arena, const struct ptpool_request *request)
{
	u32 span = ptpool_span(request);
	size_t least = ptpool_heap_to_hold(span);
	size_t usual = arena->pool->heap_size ?:
			       pt_heap_usual_size(ptpool_arena_capacity_hint(arena), span,
						  PAGE_SIZE);

	/* A heap of its own would serve only one block that is then cut down. This serves many. */
	if (READ_ONCE(arena->shrunk) && !arena->pool->heap_size)
		usual = max_t(size_t, usual, min_t(u64, 2ULL * least, PTPOOL_MAX_HEAP));
	if (request->align <= PT_ALIGN && (least > usual || (s64)least > ptpool_room(arena->pool)))
		return plan_own_heap(request);
	return (struct plan){ .least = least, .wanted = max(least, usual) };
}

/* The heap that ptpool_grow_for() would map, if the limit allows. */
size_t ptpool_next_heap(struct ptpool_arena *arena, const struct ptpool_request *request)
{
	return plan_for(arena, request).wanted;
}

/*
 * Call after ptpool_begin_mapping(). Return: a heap that is ready to join @arena, with
 * pool->mutex held; or an ERR_PTR().
 */
struct pt_heap *ptpool_lock_new_heap(struct ptpool_arena *arena,
				     const struct ptpool_mapping *mapping)
{
	struct ptpool *pool = arena->pool;
	struct pt_heap *heap;

	if (ptpool_arena_alloc_tables(arena, mapping->gfp))
		return ERR_PTR(-ENOMEM);
	heap = ptpool_heap_create(pool, mapping);
	if (IS_ERR(heap) || !ptpool_heap_lock_and_insert(pool, heap, mapping->gfp))
		return heap;
	mutex_unlock(&pool->mutex);
	ptpool_heap_destroy(pool, heap, mapping->reused);
	return ERR_PTR(-ENOMEM);
}

/* Map what the limit and the kernel allow of @plan. On success, end_growth() must follow. */
static struct pt_heap *begin_growth(struct ptpool_arena *arena, const struct plan *plan,
				    struct ptpool_mapping *mapping)
{
	struct ptpool *pool = arena->pool;
	size_t least = plan->least - mapping->reused;
	size_t charged = ptpool_begin_mapping(pool, least, plan->wanted - mapping->reused);
	struct pt_heap *heap;

	if (charged < least)
		return ERR_PTR(-ENOSPC);
	mapping->node = arena->node;
	mapping->bytes = mapping->reused + charged;
	heap = ptpool_lock_new_heap(arena, mapping);
	if (!IS_ERR(heap))
		return heap;

	ptpool_end_mapping(pool, charged);
	mutex_lock(&pool->mutex);
	ptpool_arena_free_tables(arena);
	mutex_unlock(&pool->mutex);
	if (charged == least || ptpool_is_fixed(pool))
		return heap;
	return begin_growth(arena, &(struct plan){ plan->least, plan->least }, mapping);
}

/* Unlock @arena, which has got a heap. */
static void end_growth(struct ptpool_arena *arena, unsigned long caller) __releases(&arena->lock)
{
	ptpool_arena_watch_use(arena);
	WRITE_ONCE(arena->shrunk, false);
	/* The heap may stay empty. */
	ptpool_need_tick(arena->pool);
	ptpool_arena_unlock(arena, caller);
	ptpool_end_mapping(arena->pool, 0);
}

/* Add a heap for callers that cannot sleep. */
int ptpool_grow_by(struct ptpool_arena *arena, size_t least, size_t wanted)
{
	struct ptpool_mapping mapping = { .gfp = GFP_KERNEL };
	struct pt_heap *heap = begin_growth(arena, &(struct plan){ least, wanted }, &mapping);

	if (IS_ERR(heap))
		return PTR_ERR(heap);
	ptpool_arena_lock(arena);
	ptpool_heap_account(arena->pool, heap, 0);
	pt_arena_add_heap(&arena->core, heap);
	end_growth(arena, _RET_IP_);
	mutex_unlock(&arena->pool->mutex);
	return 0;
}

/* Add a heap and allocate under one hold of the lock, so that nobody else gets there first. */
struct pt_chunk *ptpool_grow_for(struct ptpool_arena *arena, struct ptpool_request *request)
{
	struct ptpool_mapping mapping = { .gfp = request->gfp };
	struct plan plan = plan_for(arena, request);
	struct pt_heap *heap = begin_growth(arena, &plan, &mapping);
	struct pt_chunk *chunk;

	if (IS_ERR(heap)) {
		request->error = PTR_ERR(heap);
		return NULL;
	}
	ptpool_arena_lock(arena);
	ptpool_heap_account(arena->pool, heap, 0);
	if (plan.own) {
		chunk = pt_arena_add_own_heap(&arena->core, heap);
		if (ptpool_is_debugged(arena->pool))
			pt_hold(chunk);
		ptpool_arena_explain(arena, request);
	} else {
		pt_arena_add_heap(&arena->core, heap);
		chunk = ptpool_arena_alloc(arena, request, PT_THOROUGH);
	}
	end_growth(arena, request->caller);
	mutex_unlock(&arena->pool->mutex);
	return chunk;
}

/*
 * Enlarge the claimed chunk that fills @old without a copy, by mapping its pages again
 * at the start of a longer heap. Return: the live chunk that replaces it, or NULL.
 */
struct pt_chunk *ptpool_grow_own_heap(struct pt_heap *old, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(old);
	struct ptpool *pool = arena->pool;
	struct ptpool_mapping mapping = {
		.gfp = request->gfp,
		.old = old->base,
		.reused = pt_heap_bytes(old),
	};
	struct plan plan = plan_own_heap(request);
	struct pt_heap *heap = begin_growth(arena, &plan, &mapping);
	struct pt_chunk *chunk;

	if (IS_ERR(heap))
		return NULL;
	ptpool_arena_lock(arena);
	pt_arena_remove_own_heap(&arena->core, old);
	ptpool_heap_account(pool, heap, mapping.reused);
	chunk = pt_arena_add_own_heap(&arena->core, heap);
	ptpool_arena_explain(arena, request);
	end_growth(arena, request->caller);

	trace_ptpool_realloc(pool, old->base, chunk, request);
	ptpool_heap_release(pool, old, mapping.reused);
	mutex_unlock(&pool->mutex);
	return chunk;
}
