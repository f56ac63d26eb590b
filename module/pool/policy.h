/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_POLICY_H
#define PTPOOL_POOL_POLICY_H

/**
 * DOC: The policy
 *
 * One function decides what an arena maps ahead, drains and releases. It has no
 * side effect. The worker, the shrinker, a trim and a caller that is about to fail
 * all ask it, so none of them undoes the work of another:
 *
 * - Once its decisions are carried out, it decides on nothing more.
 * - It releases no heap that it would map again.
 */

#include "../core/heap.h"

enum ptpool_occasion {
	PTPOOL_ON_WAKE, /* the worker was asked to run at once */
	PTPOOL_ON_TICK,
	PTPOOL_ON_DEMAND, /* memory is wanted elsewhere, so no empty heap waits for its age */
	PTPOOL_ON_LAST_RESORT, /* the heaps kept for atomic callers stand in a request's way */
};

struct ptpool_state {
	enum ptpool_occasion occasion;
	s64 room; /* under the limit */
	u32 missed; /* the chunk for whose sake memory is wanted, if any arena's will do; or 0 */

	/* An arena. */
	size_t reserve; /* if it is the reserve, the size of that */
	u32 wanted; /* if not, the free chunk that its atomic callers need, or 0 */
	size_t usual_heap;
	bool may_drain;
	size_t used;
	size_t free;
	size_t spare; /* what of that lies in heaps that are neither empty nor draining */
	u32 largest; /* free chunk */

	/* One of its heaps, or zeroes. */
	struct {
		size_t bytes;
		size_t used;
		enum pt_heap_state state;
		bool empty;
		unsigned int age; /* the ticks that have found it empty */
		u32 largest_outside;
	} heap;
};

enum ptpool_verdict {
	PTPOOL_KEEP,
	PTPOOL_AGE, /* keep it until a later tick */
	PTPOOL_DRAIN,
	PTPOOL_RELEASE,
};

struct ptpool_decision {
	size_t map; /* the heap to add to the arena, or 0 */
	bool short_of_room; /* with more room it would map more */
	enum ptpool_verdict heap;
};

/* A reserve is whole while it has a free chunk of this size, as that serves all that is promised. */
static inline u32 ptpool_reserve_watermark(size_t reserve)
{
	return reserve - reserve / 4;
}

struct ptpool_decision ptpool_decide(const struct ptpool_state *state);
bool ptpool_is_sparse(const struct ptpool_state *state);

#endif
