// SPDX-License-Identifier: GPL-2.0
#include "../core/repair.h"
#include "flush.h"
#include "heap.h"

/* Move the newest chunk of @class, which has one, to @flush, which has room. */
void ptpool_flush_newest(struct ptpool_cache *cache, size_t class, struct ptpool_flush *flush)
{
	struct ptpool_magazine *magazine = &cache->magazines[class];
	struct pt_chunk *chunk = magazine->chunks[--magazine->count];
	u32 size = pt_chunk_size(chunk);

	/* The header may be damaged. The next drain corrects what this guess leaves wrong. */
	if (size > PTPOOL_MAX_CACHED_CHUNK || ptpool_free_class(size) != class)
		size = ptpool_class_size(class);
	cache->room += size;
	flush->chunks[flush->count++] = chunk;
}

/* Free those chunks of @flush that belong to the locked @arena, up to the first damage. */
void ptpool_free_flushed_in(struct ptpool_arena *arena, struct ptpool_flush *flush)
{
	struct pt_arena *core = &arena->core;
	unsigned int count = flush->count;

	flush->count = 0;
	for (unsigned int i = 0; i < count; i++) {
		struct pt_chunk *chunk = flush->chunks[i];
		struct pt_heap *heap = pt_heap_at(chunk);
		enum pt_fault fault;

		/* An arena has room for one finding, which is reported as it is unlocked. */
		if (unlikely(heap->arena != core || core->finding.fault)) {
			flush->chunks[flush->count++] = chunk;
			continue;
		}
		fault = ptpool_cached_fault(arena->pool, chunk);
		if (unlikely(fault))
			pt_set_aside(core, heap, (struct pt_damage){ fault, chunk });
		else
			pt_free(core, heap, chunk);
	}
}

void ptpool_free_flushed(struct ptpool_flush *flush, unsigned long caller)
{
	while (flush->count) {
		struct ptpool_arena *arena = ptpool_arena_of(ptpool_heap_of(flush->chunks[0]));

		ptpool_arena_lock(arena);
		ptpool_free_flushed_in(arena, flush);
		ptpool_arena_unlock_and_tick(arena, caller);
	}
}
