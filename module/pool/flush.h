/* SPDX-License-Identifier: GPL-2.0 */
/* Returning cached chunks to their arenas, a few at a time. */
#ifndef PTPOOL_POOL_FLUSH_H
#define PTPOOL_POOL_FLUSH_H

#include "arena.h"
#include "magazine.h"

/* Chunks that have left a cache, for the caller to free once that is unlocked. */
struct ptpool_flush {
	unsigned int count;
	struct pt_chunk *chunks[PTPOOL_FLUSH_CHUNKS];
};

static inline bool ptpool_flush_is_full(const struct ptpool_flush *flush)
{
	return flush->count == PTPOOL_FLUSH_CHUNKS;
}

void ptpool_flush_newest(struct ptpool_cache *cache, size_t class, struct ptpool_flush *flush);
void ptpool_free_flushed_in(struct ptpool_arena *arena, struct ptpool_flush *flush);
void ptpool_free_flushed(struct ptpool_flush *flush, unsigned long caller);

#endif
