/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_DEBUG_H
#define PTPOOL_POOL_DEBUG_H

#include <linux/stackdepot.h>

#include "../core/walk.h"
#include "pool.h"

/* What a debugged pool knows of a live block. */
struct ptpool_record {
	u32 size;
	depot_stack_handle_t stack; /* 0 if unknown */
};

/* Who allocated a block, kept so that it can be logged once the block may be gone. */
struct ptpool_owner {
	struct pt_place place;
	depot_stack_handle_t stack; /* 0 if unknown */
};

int ptpool_debug_prepare(struct ptpool *pool);
u32 ptpool_debug_chunk_size(const struct ptpool *pool, size_t size);
bool ptpool_debug_hand_out(struct ptpool *pool, struct pt_chunk *chunk,
			   const struct ptpool_request *request, const depot_stack_handle_t *stack);
void ptpool_debug_shrink(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
			 const struct ptpool_request *request);
bool ptpool_debug_take_back(struct ptpool *pool, struct pt_chunk *chunk, bool wipe,
			    unsigned long caller);
void ptpool_debug_name_owner(struct ptpool *pool, struct ptpool_owner owner);
size_t ptpool_debug_size(const struct ptpool *pool, struct pt_chunk *chunk);
size_t ptpool_block_size(const struct ptpool *pool, struct pt_chunk *chunk);

/* For walks, with the chunk's arena locked. */
bool ptpool_debug_record(const struct ptpool *pool, struct pt_chunk *chunk,
			 struct ptpool_record *record);
bool ptpool_debug_overflowed(const struct ptpool *pool, struct pt_chunk *chunk);
struct ptpool_owner ptpool_debug_owner(const struct ptpool *pool, struct pt_chunk *chunk);
bool ptpool_debug_poison_intact(const struct pt_visit *visit, u32 *offset);

unsigned int ptpool_stack_frames(depot_stack_handle_t stack, unsigned long **frames);

#endif
