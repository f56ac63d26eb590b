/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_DEPOT_H
#define PTPOOL_POOL_DEPOT_H

/**
 * DOC: Batches and the depot
 *
 * A CPU that frees what another has allocated soon has no room for it. It collects
 * such chunks, of any class, in a batch, and leaves the full batch in the depot of
 * their arena. A CPU that misses takes a batch from its own arena's depot and sorts it
 * into its magazines. So blocks travel back under one lock for each batch, unmerged.
 *
 * Like a cache, a depot has a budget, which grows by each batch that is taken.
 */

#include "flush.h"

#define PTPOOL_BATCH_CHUNKS 96U

struct ptpool_batch {
	struct list_head link;
	struct ptpool_arena *arena; /* where it is going */
	u32 bytes;
	u32 count;
	struct pt_chunk *chunks[PTPOOL_BATCH_CHUNKS];
	/* Sizes / PT_ALIGN. The headers are in the other CPU's cache lines, and slow to read. */
	u16 units[PTPOOL_BATCH_CHUNKS];
};

/* Return: the newest chunk of @batch, which has one, with its size in @size. */
static inline struct pt_chunk *ptpool_batch_pop(struct ptpool_batch *batch, u32 *size)
{
	*size = *(batch->units + --batch->count) * PT_ALIGN;
	batch->bytes -= *size;
	return *(batch->chunks + batch->count);
}

static inline bool ptpool_depot_has_batch(const struct ptpool_arena *arena)
{
	return READ_ONCE(arena->depot.nr_batches);
}

struct ptpool_batch *ptpool_batch_create(struct ptpool_arena *arena);
void ptpool_depot_put(struct ptpool_batch *batch, unsigned long caller);
struct ptpool_batch *ptpool_depot_get(struct ptpool_arena *arena, bool to_reuse,
				      unsigned long caller);

#endif
