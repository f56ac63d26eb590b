/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_CACHE_H
#define PTPOOL_POOL_CACHE_H

#include "flush.h"

void ptpool_update_fast_paths(struct ptpool *pool);
void ptpool_set_caches_disabled(struct ptpool *pool, bool disabled);

struct pt_chunk *ptpool_cache_alloc(struct ptpool_arena *arena, struct ptpool_request *request);
bool ptpool_cache_overflow(struct ptpool_arena *arena, struct pt_chunk *chunk,
			   unsigned long caller);
size_t ptpool_cache_growth_budget(struct ptpool *pool);
void ptpool_cache_note_slow_alloc(struct ptpool *pool, const struct ptpool_request *request,
				  const struct pt_chunk *chunk);
bool ptpool_cache_flush_some(struct ptpool *pool, unsigned long caller);
void ptpool_cache_free(struct ptpool_cache *cache);

#endif
