/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_GROW_H
#define PTPOOL_POOL_GROW_H

#include "arena.h"

static inline size_t ptpool_heap_to_hold(u32 span)
{
	return pt_heap_to_hold(span, PAGE_SIZE);
}

struct pt_chunk *ptpool_grow_for(struct ptpool *pool, struct ptpool_request *request);
int ptpool_grow_ahead(struct ptpool_arena *arena, u32 span);
int ptpool_grow_by(struct ptpool_arena *arena, size_t least, size_t wanted);

#endif
