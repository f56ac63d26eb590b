// SPDX-License-Identifier: GPL-2.0
/* Resizing a block, and telling its size. */
#include <linux/slab.h>

#include "../core/isolate.h"
#include "alloc.h"
#include "debug.h"
#include "free.h"
#include "internal.h"

/* The state of a heap with a live block changes to or from this one only through that block. */
static __always_inline bool is_single(const struct pt_heap *heap)
{
	return READ_ONCE(heap->state) == PT_HEAP_SINGLE;
}

/* Whether the chunk can stay as it is. One with a heap to itself keeps its headroom. */
static bool fits_as_is(const struct ptpool *pool, const struct pt_heap *heap, u32 have, u32 size)
{
	if (is_single(heap) && !ptpool_is_classic(pool))
		return ptpool_single_keeps_heap(have, size);
	return have - size < PT_MIN_CHUNK;
}

/* A glance that saves the lock. It can be wrong only about a neighbour that is changing. */
static __always_inline bool next_is_free(const struct ptpool *pool, struct pt_chunk *chunk)
{
	const struct pt_chunk *next = pt_chunk_at(chunk, pt_chunk_size(chunk));

	return ptpool_chunk_state(pool, next) > PT_FENCE;
}

static bool may_grow_in_place(const struct ptpool *pool, const struct pt_heap *heap,
			      struct pt_chunk *chunk, gfp_t gfp)
{
	if (ptpool_arena_of(heap) == pool->reserve && gfpflags_allow_blocking(gfp))
		return false;
	return ptpool_is_classic(pool) || next_is_free(pool, chunk);
}

enum outcome {
	RESIZED,
	MUST_MOVE,
	REFUSED
};

/* With @next, which lies right after @chunk and is ours, join the two. */
static enum outcome resize_in_place(struct ptpool *pool, struct pt_heap *heap,
				    struct pt_chunk *chunk, struct pt_chunk *next,
				    struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	u32 have = pt_chunk_size(chunk), size = request->chunk_size;
	bool resized;

	/* Fails only if the block has been freed under its caller. */
	if (!ptpool_claim(pool, chunk, have, PT_LIVE)) {
		ptpool_refuse(pool, pt_chunk_block(chunk), request->caller);
		return REFUSED;
	}
	if (size < have) {
		/* Another CPU may get the tail at once, and objects must not overlap. */
		ptpool_kmemleak_free(pt_chunk_block(chunk));
		ptpool_take_back(pt_chunk_block(chunk) + size - PT_HEADER, have - size);
	}

	ptpool_arena_lock(arena);
	if (size < have && is_single(heap))
		pt_share_heap(&arena->core, heap);
	resized = next ? pt_join(&arena->core, heap, chunk, size) :
			 pt_resize(&arena->core, heap, chunk, size);
	if (resized)
		ptpool_arena_explain(arena, request);
	if (resized && size > have && arena == pool->reserve) {
		request->effects |= PTPOOL_DID_USE_RESERVE;
		ptpool_note_reserve_use(pool);
	}
	ptpool_arena_unlock_and_tick(arena, request->caller);

	if (ptpool_is_large_cut(have, size))
		WRITE_ONCE(arena->cut_size, have);
	return resized ? RESIZED : MUST_MOVE;
}

/* The first @kept bytes are the caller's, or are known to be zero. */
static void *keep_block(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
			size_t kept, const struct ptpool_request *request)
{
	trace_ptpool_realloc(pool, chunk, chunk, request);
	if (is_single(heap) && want_init_on_alloc(request->gfp))
		WRITE_ONCE(to_ptpool_heap(heap)->zeroed_from, request->size);
	ptpool_kmemleak_free(pt_chunk_block(chunk));
	return ptpool_hand_out(chunk, kept, request->size, request->gfp);
}

static void *trace_failure(struct ptpool *pool, struct pt_chunk *chunk,
			   const struct ptpool_request *request)
{
	trace_ptpool_realloc(pool, chunk, NULL, request);
	return NULL;
}

/* Copy @bytes of @old to the block that replaces it, and free it. */
static void *move_block(struct ptpool *pool, void *old, void *block, size_t bytes,
			struct ptpool_request *request)
{
	ptpool_kasan_allow(old, round_up(bytes, PTPOOL_SHADOW_GRANULE));
	ptpool_copy(block, old, bytes, gfpflags_allow_blocking(request->gfp));
	trace_ptpool_realloc(pool, pt_block_chunk(old), pt_block_chunk(block), request);
	ptpool_put_block(pool, old, request->caller);
	request->effects |= PTPOOL_DID_MOVE;
	return block;
}

/* Give a block that fills its heap a longer heap. Return: its new chunk, or NULL. */
static struct pt_chunk *remap_block(struct ptpool *pool, struct pt_heap *heap,
				    struct ptpool_request *request)
{
	size_t added = ptpool_least_heap(request) - pt_heap_bytes(heap);
	struct pt_chunk *chunk;

	if (!is_single(heap) || request->old_size != heap->capacity || !ptpool_may_sleep(request) ||
	    to_ptpool_heap(heap)->area.kind != PTPOOL_AREA_VMAP ||
	    !ptpool_claim(pool, heap->base, heap->capacity, PT_LIVE))
		return NULL;
	ptpool_release_empty(ptpool_arena_of(heap), PTPOOL_RECLAIM_EMPTY,
			     size_mul(added, ptpool_thresholds.release_factor));
	if (ptpool_room(pool) < (s64)added && ptpool_least_heap(request) <= READ_ONCE(pool->limit))
		ptpool_reclaim(pool, PTPOOL_RECLAIM_ALL, request->caller);
	chunk = ptpool_remap_single_heap(heap, request);
	if (chunk)
		request->effects |= PTPOOL_DID_MOVE;
	else
		pt_chunk_change(heap->base, PT_CACHED, PT_LIVE);
	return chunk;
}

/* A block whose pages are @held can only be copied. */
static void *grow_block(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
			bool held, struct ptpool_request *request)
{
	u32 have = pt_chunk_size(chunk), usable = have - PT_HEADER;
	enum outcome outcome = MUST_MOVE;
	struct pt_chunk *new;

	if (!ptpool_admit(pool, request))
		return trace_failure(pool, chunk, request);
	if (!held && may_grow_in_place(pool, heap, chunk, request->gfp))
		outcome = resize_in_place(pool, heap, chunk, NULL, request);
	if (outcome != MUST_MOVE)
		return outcome == RESIZED ? keep_block(pool, heap, chunk, usable, request) : NULL;

	request->old_size = have;
	new = held ? NULL : remap_block(pool, heap, request);
	if (new)
		return ptpool_hand_out(new, usable, request->size, request->gfp);
	new = ptpool_get_chunk(pool, request);
	if (!new)
		return trace_failure(pool, chunk, request);

	if (new == pt_chunk_at(chunk, have) && ptpool_is_classic(pool) && !held)
		outcome = resize_in_place(pool, heap, chunk, new, request);
	if (outcome == RESIZED)
		return keep_block(pool, heap, chunk, usable, request);
	if (outcome == MUST_MOVE)
		return move_block(pool, pt_chunk_block(chunk),
				  ptpool_hand_out(new, usable, request->size, request->gfp), usable,
				  request);
	ptpool_put_block(pool, ptpool_hand_out(new, 0, request->size, request->gfp),
			 request->caller);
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
	block = ptpool_admit(pool, request) ? ptpool_get_guarded(pool, request) : NULL;
	if (!block)
		return trace_failure(pool, chunk, request);
	/* If an overflow has destroyed the size, keep all that may have been data. */
	return move_block(pool, pt_chunk_block(chunk), block,
			  old_size ?: min_t(size_t, request->size, pt_chunk_usable(chunk)),
			  request);
}

static void *realloc_live(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
			  bool held, struct ptpool_request *request)
{
	u32 usable = pt_chunk_usable(chunk), zero_from = 0;

	if (is_single(heap))
		swap(zero_from, to_ptpool_heap(heap)->zeroed_from);
	/* Others are still reading what a smaller block gives up: write there only if asked to. */
	if (held && request->size <= ptpool_block_size(pool, chunk) &&
	    !(request->gfp & __GFP_ZERO)) {
		ptpool_kasan_live(pt_chunk_block(chunk), request->size, usable);
		trace_ptpool_realloc(pool, chunk, chunk, request);
		return pt_chunk_block(chunk);
	}
	if (ptpool_is_debugged(pool))
		return realloc_debugged(pool, heap, chunk, request);
	if (request->size > usable)
		return grow_block(pool, heap, chunk, held, request);

	request->chunk_size = pt_request_to_size(request->size);
	request->step = PTPOOL_STEP_KEPT;
	if (!held && !fits_as_is(pool, heap, usable + PT_HEADER, request->chunk_size) &&
	    resize_in_place(pool, heap, chunk, NULL, request) == REFUSED)
		return NULL;
	/* Zeroing the headroom again at each small step would make growth quadratic. */
	if (zero_from && zero_from <= request->size && want_init_on_alloc(request->gfp))
		return keep_block(pool, heap, chunk, pt_chunk_usable(chunk), request);
	return keep_block(pool, heap, chunk, request->size, request);
}

/* See held.c. A block that stays keeps its mark, since its scatterlist may yet be sent. */
static noinline void *realloc_sg(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
				 struct ptpool_request *request)
{
	void *block = pt_chunk_block(chunk), *new;
	bool held = ptpool_sg_is_held(pool, chunk);
	u32 tag = pt_tag(pool->space.tag_key, chunk, pt_chunk_size(chunk), PT_LIVE_SG);

	if (!held)
		cmpxchg(&chunk->tag, tag, pt_retag(tag, PT_LIVE_SG, PT_LIVE));
	new = realloc_live(pool, heap, chunk, held, request);
	if (new ? new == block : !!ptpool_live_heap(pool, block))
		ptpool_mark_sg(pool, block);
	return new;
}

void *ptpool_serve_realloc(struct ptpool *pool, void *block, struct ptpool_request *request)
{
	struct pt_heap *heap = ptpool_live_heap(pool, block);
	struct pt_chunk *chunk = pt_block_chunk(block);

	request->error = -EINVAL;
	if (unlikely(!heap)) {
		ptpool_refuse(pool, block, request->caller);
		return NULL;
	}
	if (unlikely(ptpool_chunk_state(pool, chunk) == PT_LIVE_SG))
		return realloc_sg(pool, heap, chunk, request);
	return realloc_live(pool, heap, chunk, false, request);
}

static noinline void *realloc_missed(struct ptpool *pool, void *ptr, size_t size, gfp_t gfp,
				     unsigned long caller)
{
	struct ptpool_request request = { .size = size, .gfp = gfp, .caller = caller };

	if (likely(size))
		return ptpool_serve_realloc(pool, ptr, &request);
	ptpool_serve_free(pool, ptr, &request);
	return ZERO_SIZE_PTR;
}

/* What the cache can do alone. Return: the block, or NULL if the call takes more. */
static __always_inline void *realloc_cached(struct ptpool *pool, void *block, size_t size,
					    gfp_t gfp)
{
	struct pt_chunk *chunk = pt_block_chunk(block), *new;
	u32 have = 0, wanted = pt_request_to_size(size);

	rcu_read_lock_sched();
	if (ptpool_in_cached_heap(pool, chunk) && ptpool_chunk_state(pool, chunk) == PT_LIVE)
		have = pt_chunk_size(chunk);
	rcu_read_unlock_sched();

	if (!have)
		return NULL;
	if (wanted <= have) {
		if (have - wanted >= PT_MIN_CHUNK)
			return NULL;
		ptpool_kmemleak_free(block);
		return ptpool_hand_out(chunk, size, size, gfp);
	}
	if (wanted > PTPOOL_MAX_SMALL_CHUNK || next_is_free(pool, chunk))
		return NULL;
	new = ptpool_cache_pop(pool, size);
	if (!new)
		return NULL;
	ptpool_kasan_allow(block, have - PT_HEADER);
	memcpy(ptpool_hand_out(new, have - PT_HEADER, size, gfp), block, have - PT_HEADER);
	ptpool_free(pool, block);
	return pt_chunk_block(new);
}

static noinline void *realloc_fast(struct ptpool *pool, void *ptr, size_t size, gfp_t gfp,
				   unsigned long caller)
{
	void *block = NULL;

	ptpool_might_alloc(gfp);
	if (likely(size - 1 < READ_ONCE(pool->fast_path_max)) && !trace_ptpool_realloc_enabled() &&
	    !trace_ptpool_free_enabled())
		block = realloc_cached(pool, ptr, size, gfp);
	return block ?: realloc_missed(pool, ptr, size, gfp, caller);
}

void *ptpool_realloc(struct ptpool *pool, void *ptr, size_t size, gfp_t gfp)
{
	if (ZERO_OR_NULL_PTR(ptr))
		return ptpool_alloc_fast(pool, size, gfp);
	return realloc_fast(pool, ptr, size, gfp, _RET_IP_);
}
EXPORT_SYMBOL_GPL(ptpool_realloc);

size_t ptpool_usable_size(struct ptpool *pool, const void *ptr)
{
	struct pt_chunk *chunk = pt_block_chunk(ptr);
	struct pt_heap *heap;

	if (ZERO_OR_NULL_PTR(ptr))
		return 0;
	heap = ptpool_live_heap(pool, ptr);
	if (!heap) {
		ptpool_refuse(pool, ptr, _RET_IP_);
		return 0;
	}
	if (ptpool_is_debugged(pool))
		return ptpool_debug_size(pool, chunk);

	/* The caller is about to be entitled to all of it. */
	if (is_single(heap))
		WRITE_ONCE(to_ptpool_heap(heap)->zeroed_from, 0);
	ptpool_kasan_allow(ptr, pt_chunk_usable(chunk));
	return pt_chunk_usable(chunk);
}
EXPORT_SYMBOL_GPL(ptpool_usable_size);
