/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_GROW_H
#define PTPOOL_POOL_GROW_H

#include "arena.h"

/* A block that grows in steps smaller than this part of it gets as much ahead. */
#define PTPOOL_HEADROOM_DIVISOR 8

size_t ptpool_least_heap(const struct ptpool_request *request);
size_t ptpool_next_heap(struct ptpool_arena *arena, const struct ptpool_request *request);
int ptpool_grow_by(struct ptpool_arena *arena, size_t least, size_t wanted);
struct pt_chunk *ptpool_grow_for(struct ptpool_arena *arena, struct ptpool_request *request);
struct pt_chunk *ptpool_grow_own_heap(struct pt_heap *old, struct ptpool_request *request);
struct pt_heap *ptpool_lock_new_heap(struct ptpool_arena *arena,
				     const struct ptpool_mapping *mapping);

#endif
