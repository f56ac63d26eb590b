/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's magazines, and the rules for how much they hold. */
#ifndef PTPOOL_CORE_CACHE_H
#define PTPOOL_CORE_CACHE_H

#include "arena.h"
#include "depot.h"

/* Zeroed, it is empty, and only pt_cache_push() finds room in it. */
struct pt_cache {
	struct pt_magazine magazines[PT_NR_CLASSES];
	/* Small classes: misses in a row. Medium ones: the misses that will still be rounded up. */
	u8 misses[PT_NR_CLASSES];
	u32 medium_limit; /* the sum of the medium magazines' limits */
};

/* The lists that were taken from a cache. Every pool has room for these, so they are packed. */
struct pt_detached {
	struct pt_chunk *tops[PT_NR_CLASSES];
	u16 units[PT_NR_CLASSES]; /* of PT_ALIGN bytes */
};

static inline struct pt_magazine pt_detached_magazine(const struct pt_detached *lists, size_t class)
{
	return (struct pt_magazine){ lists->tops[class], .limit = lists->units[class] * PT_ALIGN };
}

size_t pt_cache_bytes(const struct pt_cache *cache);
size_t pt_cache_detach(struct pt_cache *cache, struct pt_detached *lists);

/* These need the lock of @arena, which has the depot. */
bool pt_cache_push(struct pt_cache *cache, const struct pt_arena *arena, struct pt_depot *depot,
		   struct pt_chunk *chunk, struct pt_flush *flush);
void pt_cache_flush_larger(struct pt_cache *cache, const struct pt_arena *arena,
			   struct pt_depot *depot, u32 size, struct pt_flush *flush);
struct pt_chunk *pt_cache_reload(struct pt_cache *cache, const struct pt_arena *arena,
				 struct pt_depot *depot, u32 *size, struct pt_flush *flush);
void pt_cache_refill(struct pt_cache *cache, struct pt_arena *arena, u32 size);

#endif
