// SPDX-License-Identifier: GPL-2.0
/* Freeing every block at once. A new key voids all headers, so none has to be visited. */
#include <linux/random.h>

#include "arena.h"
#include "block.h"
#include "reset.h"
#include "trace.h"

static void scrub(const struct ptpool *pool, struct pt_heap *heap)
{
	size_t bytes = pt_heap_bytes(heap);

	ptpool_kasan_allow(heap->base, bytes);
	if (pool->flags & PTPOOL_POISON || want_init_on_free())
		ptpool_fill(heap->base, pool->flags & PTPOOL_POISON ? POISON_FREE : 0, bytes, true);
	ptpool_kasan_freed(heap->base, bytes);
}

static void empty_arena(struct ptpool_arena *arena, u64 tag_key)
{
	struct ptpool *pool = arena->pool;
	struct pt_heap *heap, *next;
	LIST_HEAD(heaps);

	ptpool_arena_lock(arena);
	pt_arena_remove_all(&arena->core, tag_key, &heaps);
	if (arena->depot)
		memset(arena->depot, 0, sizeof(*arena->depot));
	ptpool_arena_unlock(arena, _RET_IP_);

	list_for_each_entry_safe(heap, next, &heaps, link) {
		scrub(pool, heap);
		/* To a trace this is another heap, so the old one's blocks have gone with that. */
		trace_ptpool_trim(pool, heap);
		heap->id = pool->next_heap_id++;
		trace_ptpool_grow(pool, heap);

		ptpool_arena_lock(arena);
		pt_arena_add_heap(&arena->core, heap);
		if (heap == pool->pinned)
			WRITE_ONCE(heap->state, PT_HEAP_PINNED);
		ptpool_need_tick(pool);
		ptpool_arena_unlock(arena, _RET_IP_);
		cond_resched();
	}
}

/* No caller is using the pool, and the mutex keeps the worker and the dumps off the caches. */
void ptpool_empty_heaps(struct ptpool *pool)
{
	u64 tag_key = get_random_u64() | 1;
	unsigned int cpu;

	mutex_lock(&pool->mutex);
	for_each_possible_cpu(cpu) {
		struct ptpool_cpu *local = per_cpu_ptr(pool->cpus, cpu);

		if (local->caching)
			memset(&local->cache, 0, sizeof(local->cache));
		WRITE_ONCE(local->caching, false);
	}
	for (unsigned int i = 0; i <= pool->nr_arenas; i++)
		empty_arena(pool->arenas[i], tag_key);
	WRITE_ONCE(pool->space.tag_key, tag_key);
	atomic_long_set(&pool->lost, 0);
	mutex_unlock(&pool->mutex);
}
