/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_RESERVE_H
#define PTPOOL_POOL_RESERVE_H

#include "arena.h"

/* What a reserve of @size must have free to serve three quarters of it. */
static inline size_t ptpool_reserve_floor(size_t size)
{
	return size - size / 4 + PT_MIN_CHUNK + PT_FENCE_SIZE;
}

struct pt_chunk *ptpool_reserve_alloc(struct ptpool *pool, struct ptpool_request *request);
void ptpool_reserve_note_use(struct ptpool *pool);
void ptpool_grow_later(struct ptpool_arena *arena, u32 span);
void ptpool_reserve_retry(struct ptpool *pool);
void ptpool_top_up_worker(struct work_struct *work);
void ptpool_grow_worker(struct work_struct *work);

int ptpool_reserve_init(struct ptpool *pool);
void ptpool_reserve_exit(struct ptpool *pool);

#endif
