// SPDX-License-Identifier: GPL-2.0
/* Freeing every block at once. A new key voids all headers, so none has to be visited. */
#include <linux/random.h>

#include "../core/empty.h"
#include "block.h"
#include "drain.h"
#include "internal.h"

static void scrub(const struct ptpool *pool, struct pt_heap *heap)
{
	size_t bytes = pt_heap_bytes(heap);

	ptpool_kasan_allow(heap->base, bytes);
	if (pool->flags & PTPOOL_POISON || want_init_on_free())
		ptpool_fill(heap->base, pool->flags & PTPOOL_POISON ? POISON_FREE : 0, bytes, true);
	ptpool_kasan_freed(heap->base, bytes);
}

/* Return: false if others hold pages of @heap. It cannot be used again, and they keep those. */
static bool may_reuse(struct pt_heap *heap)
{
	struct ptpool_heap *outer = to_ptpool_heap(heap);

	if (outer->had_sg && ptpool_pages_are_held(heap->base, pt_heap_bytes(heap)))
		return false;
	outer->had_sg = false;
	outer->has_held_chunks = false;
	return true;
}

static void empty_arena(struct ptpool_arena *arena, u64 tag_key)
{
	struct ptpool *pool = arena->pool;
	struct pt_heap *heap, *next;
	LIST_HEAD(heaps);

	ptpool_arena_lock(arena);
	pt_arena_remove_all(&arena->core, tag_key, &heaps);
	ptpool_arena_unlock(arena, _RET_IP_);

	list_for_each_entry_safe(heap, next, &heaps, link) {
		bool reuse = may_reuse(heap), pinned = heap == pool->pinned;

		if (reuse)
			scrub(pool, heap);
		ptpool_arena_lock(arena);
		if (reuse)
			ptpool_heap_rejoin(&arena->core, heap);
		else
			ptpool_heap_leave(heap);
		if (pinned && reuse)
			pt_use_heap(&arena->core, heap);
		else if (pinned)
			WRITE_ONCE(pool->pinned, NULL);
		ptpool_arena_unlock_and_tick(arena, _RET_IP_);
		if (!reuse)
			ptpool_heap_release(heap);
		cond_resched();
	}
}

/* No caller is using the pool, and the mutexes keep the workers and the dumps out of the way. */
void ptpool_empty_heaps(struct ptpool *pool)
{
	u64 tag_key = get_random_u64() | 1;

	ptpool_forget_live_blocks(pool);
	mutex_lock(&pool->limits_mutex);
	mutex_lock(&pool->mutex);
	ptpool_forget_cached(pool);
	for (unsigned int i = 0; i <= pool->nr_arenas; i++)
		empty_arena(pool->arenas[i], tag_key);
	WRITE_ONCE(pool->space.tag_key, tag_key);
	mutex_unlock(&pool->mutex);
	ptpool_renew_pinned(pool, false);
	mutex_unlock(&pool->limits_mutex);
}
