// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "alloc.h"
#include "block.h"
#include "cache.h"
#include "debug.h"
#include "reclaim.h"
#include "reserve.h"
#include "trace.h"

/* A block that outgrows its heap in steps smaller than this part of it gets as much ahead. */
#define HEADROOM_DIVISOR 8

/* Whether the chunk can stay as it is. One with a heap to itself keeps its headroom. */
static __always_inline bool fits_as_is(const struct ptpool *pool, const struct pt_heap *heap,
				       u32 have, u32 size)
{
	if (size > have)
		return false;
	if (have == heap->capacity && !ptpool_is_classic(pool))
		return have - size < size / HEADROOM_DIVISOR + PAGE_SIZE;
	return have - size < PT_MIN_CHUNK;
}

/* A glance that saves the lock. It can be wrong only about a neighbour that is changing. */
static __always_inline bool may_grow_in_place(const struct ptpool *pool, const struct pt_heap *heap,
					      struct pt_chunk *chunk, gfp_t gfp)
{
	const struct pt_chunk *next = pt_chunk_at(chunk, pt_chunk_size(chunk));

	if (ptpool_arena_of(heap) == pool->reserve && gfpflags_allow_blocking(gfp))
		return false;
	return ptpool_is_classic(pool) ||
	       pt_chunk_state(pool->space.tag_key, next, pt_chunk_size(next)) > PT_FENCE;
}

enum outcome {
	RESIZED,
	MUST_MOVE,
	REFUSED
};

/* With @next, which lies right after @chunk and is ours, join the two. */
static enum outcome resize(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
			   struct pt_chunk *next, struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	u32 have = pt_chunk_size(chunk), size = request->chunk_size;
	bool resized = true;

	/* Fails only if the block has been freed under its caller. */
	if (!ptpool_claim(pool, chunk, have)) {
		ptpool_refuse(pool, pt_chunk_block(chunk), request->caller);
		return REFUSED;
	}
	if (size < have)
		ptpool_take_back(pt_chunk_block(chunk) + size - PT_HEADER, have - size);

	ptpool_arena_lock(arena);
	if (next)
		pt_join(&arena->core, heap, chunk, size);
	else
		resized = pt_resize(&arena->core, heap, chunk, size);
	if (resized)
		ptpool_arena_explain(arena, request);
	if (arena == pool->reserve)
		ptpool_reserve_note_use(pool);
	ptpool_arena_unlock(arena, request->caller);

	if (resized && size > have && arena == pool->reserve) {
		request->effects |= PTPOOL_DID_USE_RESERVE;
		ptpool_grow_later(arena, 0);
	}
	return resized ? RESIZED : MUST_MOVE;
}

static void *stay(struct ptpool *pool, struct pt_chunk *chunk, size_t old_usable,
		  const struct ptpool_request *request)
{
	trace_ptpool_realloc(pool, chunk, chunk, request);
	return ptpool_hand_out(chunk, min(old_usable, request->size), request->size, request->gfp);
}

static void *fail(struct ptpool *pool, struct pt_chunk *chunk, const struct ptpool_request *request)
{
	trace_ptpool_realloc(pool, chunk, NULL, request);
	return NULL;
}

/* Copy @bytes of @old to the block that replaces it, and free it. */
static void *move(struct ptpool *pool, void *old, void *block, size_t bytes,
		  struct ptpool_request *request)
{
	struct ptpool_request freeing = { .caller = request->caller };

	ptpool_kasan_allow(old, round_up(bytes, PTPOOL_SHADOW_GRANULE));
	ptpool_copy(block, old, bytes, gfpflags_allow_blocking(request->gfp));
	trace_ptpool_realloc(pool, pt_block_chunk(old), pt_block_chunk(block), request);
	ptpool_release_block(pool, old, &freeing);
	request->effects |= PTPOOL_DID_MOVE;
	return block;
}

static void *grow(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
		  struct ptpool_request *request)
{
	u32 have = pt_chunk_size(chunk), usable = have - PT_HEADER;
	enum outcome outcome = MUST_MOVE;
	struct pt_chunk *new;

	if (!ptpool_admit(pool, request))
		return fail(pool, chunk, request);
	if (may_grow_in_place(pool, heap, chunk, request->gfp))
		outcome = resize(pool, heap, chunk, NULL, request);
	if (outcome != MUST_MOVE)
		return outcome == RESIZED ? stay(pool, chunk, usable, request) : NULL;

	if (request->chunk_size - have < have / HEADROOM_DIVISOR)
		request->headroom = have / HEADROOM_DIVISOR;
	new = ptpool_get_chunk(pool, request);
	if (!new)
		return fail(pool, chunk, request);
	if (new != pt_chunk_at(chunk, have) || !ptpool_is_classic(pool))
		return move(pool, pt_chunk_block(chunk),
			    ptpool_hand_out(new, usable, request->size, request->gfp), usable,
			    request);

	if (resize(pool, heap, chunk, new, request) == RESIZED)
		return stay(pool, chunk, usable, request);
	ptpool_release_block(pool, pt_chunk_block(new), request);
	return NULL;
}

/* A debugged block moves whenever it grows, which exposes stale pointers to it. */
static void *realloc_debugged(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
			      struct ptpool_request *request)
{
	size_t old_size = ptpool_debug_size(pool, chunk);
	void *block;

	if (request->size <= old_size) {
		ptpool_debug_shrink(pool, heap, chunk, request);
		trace_ptpool_realloc(pool, chunk, chunk, request);
		request->step = PTPOOL_STEP_KEPT;
		return pt_chunk_block(chunk);
	}
	block = ptpool_admit(pool, request) ? ptpool_debug_alloc(pool, request) : NULL;
	if (!block)
		return fail(pool, chunk, request);
	/* If an overflow has destroyed the size, keep all that may have been data. */
	return move(pool, pt_chunk_block(chunk), block,
		    old_size ?: min_t(size_t, request->size, pt_chunk_usable(chunk)), request);
}

void *ptpool_serve_realloc(struct ptpool *pool, void *block, struct ptpool_request *request)
{
	struct pt_heap *heap = ptpool_live_heap(pool, block);
	struct pt_chunk *chunk = pt_block_chunk(block);
	u32 usable;

	request->error = -EINVAL;
	if (unlikely(!heap)) {
		ptpool_refuse(pool, block, request->caller);
		return NULL;
	}
	if (ptpool_is_debugged(pool))
		return realloc_debugged(pool, heap, chunk, request);

	usable = pt_chunk_usable(chunk);
	if (request->size > usable)
		return grow(pool, heap, chunk, request);

	request->chunk_size = pt_request_to_size(request->size);
	request->step = PTPOOL_STEP_KEPT;
	if (!fits_as_is(pool, heap, usable + PT_HEADER, request->chunk_size) &&
	    resize(pool, heap, chunk, NULL, request) == REFUSED)
		return NULL;
	return stay(pool, chunk, usable, request);
}

static noinline void *realloc_unusual(struct ptpool *pool, void *ptr, size_t size, gfp_t gfp,
				      unsigned long caller)
{
	struct ptpool_request request = { .size = size, .gfp = gfp, .caller = caller };

	if (unlikely(!size)) {
		if (!ZERO_OR_NULL_PTR(ptr))
			ptpool_serve_free(pool, ptr, &request);
		return ZERO_SIZE_PTR;
	}
	if (ZERO_OR_NULL_PTR(ptr))
		return ptpool_serve_alloc(pool, &request);
	return ptpool_serve_realloc(pool, ptr, &request);
}

/* What needs no lock. Return: the block, or NULL if the call takes more. */
static __always_inline void *realloc_plain(struct ptpool *pool, void *block, size_t size, gfp_t gfp)
{
	const struct pt_heap *heap = ptpool_live_heap(pool, block);
	struct pt_chunk *chunk = pt_block_chunk(block), *new;
	u32 have, wanted = pt_request_to_size(size);

	if (unlikely(!heap))
		return NULL;
	have = pt_chunk_size(chunk);
	if (fits_as_is(pool, heap, have, wanted))
		return ptpool_hand_out(chunk, size, size, gfp);
	if (wanted <= have || size > READ_ONCE(pool->cache_max_request) ||
	    may_grow_in_place(pool, heap, chunk, gfp))
		return NULL;

	new = ptpool_cache_take(pool, wanted);
	if (!new)
		return NULL;
	ptpool_kasan_allow(block, have - PT_HEADER);
	memcpy(ptpool_hand_out(new, have - PT_HEADER, size, gfp), block, have - PT_HEADER);
	ptpool_free(pool, block);
	return pt_chunk_block(new);
}

void *ptpool_realloc(struct ptpool *pool, void *ptr, size_t size, gfp_t gfp)
{
	void *block = NULL;

	ptpool_might_alloc(gfp);
	if (likely(size - 1 < READ_ONCE(pool->plain_max_request)) &&
	    !trace_ptpool_realloc_enabled() && !trace_ptpool_free_enabled())
		block = realloc_plain(pool, ptr, size, gfp);
	return block ?: realloc_unusual(pool, ptr, size, gfp, _RET_IP_);
}
EXPORT_SYMBOL_GPL(ptpool_realloc);
