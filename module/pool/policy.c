// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sizes.h>

#include "policy.h"

/* An arena keeps this much spare, or as much as it uses, before it drains any heap. */
#define SPARE_BYTES SZ_1M
/* A heap that is used to less than this part is worth draining. */
#define SPARSE_DIVISOR 4

static u32 watermark(const struct ptpool_state *state)
{
	return state->reserve ? ptpool_reserve_watermark(state->reserve) : state->wanted;
}

static size_t heap_for_watermark(const struct ptpool_state *state)
{
	return pt_heap_to_hold(watermark(state), PAGE_SIZE);
}

static size_t heap_for_half(const struct ptpool_state *state)
{
	return pt_heap_to_hold(pt_request_to_size(state->reserve / 2), PAGE_SIZE);
}

/* The heap to add to an arena that has @free bytes, whose @largest chunk is given. */
static size_t bytes_to_map(const struct ptpool_state *state, size_t free, u32 largest, s64 room)
{
	size_t least = heap_for_watermark(state);
	size_t bytes = clamp_t(s64, room, 0, max(least, state->reserve ?: state->usual_heap));
	u32 half = pt_request_to_size(state->reserve / 2);

	if (largest >= watermark(state))
		return 0;
	if (bytes >= least)
		return bytes;
	/* A reserve that cannot be made whole takes the room if it lacks bytes, or a block of half. */
	if (state->reserve &&
	    (free < watermark(state) || (largest < half && bytes >= heap_for_half(state))))
		return bytes;
	return 0;
}

/* Whether the arena would map this empty heap again, or one that keeps no more of a promise. */
static bool is_needed(const struct ptpool_state *state)
{
	size_t bytes = state->heap.bytes;
	size_t instead = bytes_to_map(state, state->free - min(state->free, bytes),
				      state->heap.largest_outside, state->room + bytes);

	if (!instead || bytes > 2 * instead)
		return false;
	if (instead >= heap_for_watermark(state))
		return bytes >= heap_for_watermark(state);
	return bytes >= heap_for_half(state) || instead < heap_for_half(state);
}

static enum ptpool_verdict judge_empty(const struct ptpool_state *state)
{
	if (state->occasion == PTPOOL_ON_LAST_RESORT)
		return PTPOOL_RELEASE;
	if (is_needed(state))
		return PTPOOL_KEEP;
	/* Another arena would only map it again, and its callers would fail meanwhile. */
	if (!state->reserve && state->heap.largest_outside < state->missed &&
	    state->missed <= state->largest)
		return PTPOOL_AGE;
	if (state->occasion == PTPOOL_ON_DEMAND || state->room < 0 ||
	    (state->occasion == PTPOOL_ON_TICK && state->heap.age))
		return PTPOOL_RELEASE;
	return PTPOOL_AGE;
}

/* Whether it is worth asking about the arena's heaps that are not empty. */
bool ptpool_is_sparse(const struct ptpool_state *state)
{
	return state->may_drain && state->spare > max_t(size_t, SPARE_BYTES, state->used);
}

static bool should_drain(const struct ptpool_state *state)
{
	size_t heap_free = state->heap.bytes - state->heap.used;

	/* The other heaps must be able to take over, or the next allocation would undo this. */
	return ptpool_is_sparse(state) && state->heap.used < state->heap.bytes / SPARSE_DIVISOR &&
	       state->spare >= heap_free + state->used / SPARSE_DIVISOR &&
	       state->heap.largest_outside >= watermark(state);
}

struct ptpool_decision ptpool_decide(const struct ptpool_state *state)
{
	struct ptpool_decision decision = {
		.map = bytes_to_map(state, state->free, state->largest, state->room),
	};

	decision.short_of_room = state->largest < watermark(state) &&
				 decision.map < heap_for_watermark(state);
	if (state->heap.empty && state->heap.state != PT_HEAP_PINNED)
		decision.heap = judge_empty(state);
	else if (state->heap.state == PT_HEAP_ACTIVE && should_drain(state))
		decision.heap = PTPOOL_DRAIN;
	return decision;
}
