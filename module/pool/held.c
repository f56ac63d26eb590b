// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Blocks whose pages are held
 *
 * After a zero-copy send, a socket keeps a block's pages, and would send the next owner's
 * data. So ptpool_to_sg() marks a block PT_LIVE_SG, which the fast paths do not accept, and
 * its free looks at the pages' counts. If one is held, the chunk becomes PT_PAGES_HELD.
 *
 * Its bytes are still being read, so it is on no list, and nobody tells us when the last
 * reference goes. Its heap and its pool have a flag, and reclaim looks for it again.
 */
#include <linux/sched.h>

#include "free.h"
#include "internal.h"

/* Return: the next held chunk after @cursor, now claimed; or NULL. @more is false at the end. */
static struct pt_chunk *claim_next(struct pt_arena *core, struct pt_cursor *cursor, bool *more)
{
	for (unsigned int i = 0; i < PT_BATCH; i++) {
		enum pt_walk_result result;
		struct pt_visit visit;
		struct pt_heap *heap;

		result = pt_walk_heap(core, cursor, &heap);
		*more = result != PT_WALK_END;
		if (result != PT_WALK_FOUND)
			break;
		if (!cursor->offset) {
			if (!to_ptpool_heap(heap)->has_held_chunks) {
				pt_walk_skip_heap(cursor);
				continue;
			}
			to_ptpool_heap(heap)->has_held_chunks = false;
		}
		if (pt_walk_next(core, cursor, &visit) == PT_WALK_FOUND &&
		    visit.state == PT_PAGES_HELD) {
			pt_chunk_change(visit.chunk, PT_PAGES_HELD, PT_CACHED);
			return visit.chunk;
		}
	}
	return NULL;
}

/* Free each held chunk again. One that is still held sets the flags again. */
void ptpool_retry_held_chunks(struct ptpool *pool)
{
	struct ptpool_arena *arena;

	lockdep_assert_held(&pool->mutex);
	if (!READ_ONCE(pool->has_held_chunks))
		return;
	WRITE_ONCE(pool->has_held_chunks, false);
	ptpool_for_each_arena(arena, pool) {
		struct pt_cursor cursor = {};

		for (bool more = true; more; cond_resched()) {
			struct pt_chunk *chunk;

			ptpool_arena_lock(arena);
			chunk = claim_next(&arena->core, &cursor, &more);
			ptpool_arena_unlock(arena, _RET_IP_);
			if (chunk)
				ptpool_put_held_chunk(pool, chunk);
		}
	}
}
