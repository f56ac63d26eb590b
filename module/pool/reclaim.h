/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_RECLAIM_H
#define PTPOOL_POOL_RECLAIM_H

#include "arena.h"
#include "policy.h"

void ptpool_read_state(struct ptpool_arena *arena, const struct pt_heap *heap,
		       struct ptpool_state *state);

/* These need pool->mutex. */
size_t ptpool_release_empty(struct ptpool_arena *arena, enum ptpool_occasion occasion, u32 missed);
bool ptpool_drain_sparse(struct ptpool_arena *arena);

void ptpool_consolidate(struct ptpool_arena *arena, unsigned long caller);
void ptpool_release_to_grow(struct ptpool_arena *arena, size_t bytes);
size_t ptpool_reclaim(struct ptpool *pool, u32 missed, unsigned long caller);
bool ptpool_make_room(struct ptpool *pool, size_t bytes);
void ptpool_drop_standby(struct ptpool *pool);

#endif
