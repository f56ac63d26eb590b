// SPDX-License-Identifier: GPL-2.0
/* What a CPU does when its cache misses or overflows. */
#include "cache.h"
#include "heap.h"

/* The fast paths are shut while every call needs a closer look. */
void ptpool_update_gate(struct ptpool *pool)
{
	size_t largest = pool->fail_nth || ptpool_is_debugged(pool) ? 0 : pool->max_request;
	size_t cached = pool->caching && !pool->shortage ? PT_MAX_CACHED_REQUEST : 0;

	WRITE_ONCE(pool->arena_gate, largest);
	WRITE_ONCE(pool->cache_gate, min(largest, cached));
}

/* During a shortage, what is freed goes where any CPU can have it. */
void ptpool_set_shortage(struct ptpool *pool, bool shortage)
{
	unsigned long flags;

	if (READ_ONCE(pool->shortage) == shortage)
		return;
	spin_lock_irqsave(&pool->lock, flags);
	WRITE_ONCE(pool->shortage, shortage);
	ptpool_update_gate(pool);
	spin_unlock_irqrestore(&pool->lock, flags);
	if (shortage)
		ptpool_start_tick(pool);
}

/* Free the flushed chunks that belong to @arena, which is locked. */
static void free_own(struct ptpool_arena *arena, struct pt_flush *flush)
{
	unsigned int count = flush->count;

	flush->count = 0;
	for (unsigned int i = 0; i < count; i++) {
		struct pt_chunk *chunk = flush->chunks[i];
		struct pt_heap *heap = pt_heap_find(arena->core.space, chunk);

		if (likely(heap->arena == &arena->core))
			pt_free(&arena->core, heap, chunk);
		else
			flush->chunks[flush->count++] = chunk;
	}
}

/* Free flushed chunks to their arenas, and set aside a damaged one. */
void ptpool_free_flushed(struct ptpool *pool, struct pt_flush *flush, unsigned long caller)
{
	while (flush->count) {
		struct ptpool_arena *arena =
			ptpool_arena_of(ptpool_heap_of(pool, flush->chunks[0]));

		ptpool_arena_lock(arena);
		free_own(arena, flush);
		ptpool_arena_unlock_freed(arena, caller);
	}
	if (flush->damage.fault) {
		atomic_long_add(flush->lost, &pool->lost);
		ptpool_set_aside(pool, flush->damage, caller);
	}
}

static __always_inline void unlock_and_free(struct ptpool_arena *arena, struct pt_flush *flush,
					    unsigned long caller) __releases(&arena->lock)
{
	ptpool_arena_unlock_freed(arena, caller);
	if (unlikely(flush->count || flush->damage.fault))
		ptpool_free_flushed(arena->pool, flush, caller);
}

/* As ptpool_cache_get(), under an arena's lock. The next tick will look at this cache. */
static __always_inline struct ptpool_cpu *get_active(struct ptpool *pool)
{
	struct ptpool_cpu *local = ptpool_cache_get(pool);

	if (likely(local)) {
		WRITE_ONCE(local->caching, true);
		WRITE_ONCE(local->active, true);
	}
	return local;
}

static __always_inline void refill(struct ptpool_arena *arena, u32 size)
{
	struct ptpool_cpu *local;

	if (size > PT_MAX_SMALL_CLASS_SIZE || READ_ONCE(arena->pool->shortage))
		return;
	local = get_active(arena->pool);
	if (local) {
		pt_cache_refill(&local->cache, &arena->core, size);
		ptpool_cache_put(local);
	}
}

/* Serve a size that has a class from this CPU's @arena, and unlock that. */
struct pt_chunk *ptpool_cache_miss(struct ptpool_arena *arena, u32 size, enum pt_effort effort,
				   unsigned long caller, struct ptpool_request *request)
	__releases(&arena->lock)
{
	struct ptpool_cpu *local = get_active(arena->pool);
	struct pt_chunk *chunk = NULL;
	struct pt_flush flush;
	u32 rounded = size;

	pt_flush_init(&flush);
	if (likely(local)) {
		chunk = pt_cache_reload(&local->cache, &arena->core, arena->depot, &rounded,
					&flush);
		ptpool_cache_put(local);
	}
	if (!chunk) {
		if (flush.count) {
			free_own(arena, &flush);
			arena->core.effects = 0;
		}
		chunk = pt_alloc(&arena->core, rounded, effort);
		/* Rounding up is never worth another heap. */
		if (unlikely(!chunk) && rounded > size)
			chunk = pt_alloc(&arena->core, size, effort);
		ptpool_arena_explain(arena, request);
		if (chunk)
			refill(arena, size);
	}
	unlock_and_free(arena, &flush, caller);
	return chunk;
}

/* Make room for a claimed chunk and cache it, or else free it. */
void ptpool_cache_overflow(struct pt_heap *heap, struct pt_chunk *chunk, unsigned long caller,
			   struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	struct ptpool_cpu *local;
	struct pt_flush flush;
	bool cached = false;

	pt_flush_init(&flush);
	ptpool_arena_lock(arena);
	local = get_active(arena->pool);
	if (likely(local)) {
		cached = pt_cache_push(&local->cache, &arena->core, arena->depot, chunk, &flush);
		ptpool_cache_put(local);
	}
	if (cached) {
		if (arena->user != raw_smp_processor_id())
			WRITE_ONCE(arena->handover, true);
		free_own(arena, &flush);
	} else {
		pt_free(&arena->core, heap, chunk);
		ptpool_arena_explain(arena, request);
	}
	unlock_and_free(arena, &flush, caller);
}

/*
 * Free one chunk of at least @size from this CPU's cache or from the depot of @arena.
 * Return: the arena that it went to, or NULL.
 */
struct ptpool_arena *ptpool_cache_flush_larger(struct ptpool_arena *arena, u32 size,
					       unsigned long caller)
{
	struct ptpool_arena *owner = NULL;
	struct ptpool_cpu *local;
	struct pt_flush flush;

	if (!arena->caching || size > PT_MAX_CACHED_REQUEST + PT_ALIGN)
		return NULL;
	pt_flush_init(&flush);
	ptpool_arena_lock(arena);
	local = get_active(arena->pool);
	if (local) {
		pt_cache_flush_larger(&local->cache, &arena->core, arena->depot, size, &flush);
		ptpool_cache_put(local);
	}
	if (flush.count)
		owner = ptpool_arena_of(pt_heap_find(arena->core.space, flush.chunks[0]));
	unlock_and_free(arena, &flush, caller);
	return owner;
}
