// SPDX-License-Identifier: GPL-2.0
#include "demand.h"
#include "pool/chunk.h"
#include "support/text.h"
#include "workload/kmem.h"

#define CHUNK_ALIGN 16
#define CHUNK_MIN 32
/* The most that the debugging aids add to a block. */
#define DEBUG_ROOM 32

/* An aligned block needs a chunk that holds it wherever the chunk starts. */
static uint64_t chunk_bytes(const struct demand *demand, const struct op *op)
{
	uint64_t bytes = op->size + CHUNK_HEADER_BYTES + (demand->debugging ? DEBUG_ROOM : 0);

	bytes = MAX(CHUNK_MIN, round_up_to(bytes, CHUNK_ALIGN));
	return op->align > CHUNK_ALIGN ? bytes + op->align + CHUNK_MIN : bytes;
}

static void count_atomic(struct demand *demand, const struct op *op, struct block *block)
{
	uint64_t bytes = op->atomic ? chunk_bytes(demand, op) : 0;

	demand->atomic_requests += op->atomic;
	/* A block that shrinks stays where it is, and cannot fail. */
	if (op->verb == VERB_REALLOC && op->size <= block->size) {
		bytes = MIN(block->atomic_bytes, chunk_bytes(demand, op));
	} else {
		/* One that grows may hold its old chunk and its new one at once. */
		demand->peak_atomic_bytes = MAX(demand->peak_atomic_bytes,
						demand->atomic_bytes + bytes);
		demand->largest_atomic_chunk = MAX(demand->largest_atomic_chunk, bytes);
	}
	demand->atomic_bytes += bytes - block->atomic_bytes;
	block->atomic_bytes = bytes;
}

static void count_kmalloc(struct kmalloc_demand *kmalloc, const struct op *op, struct block *block)
{
	kmalloc->requests += op->kmalloc_bytes > 0;
	kmalloc->large_requests += op->kmalloc_bytes > KMALLOC_SLAB_MAX;
	/* A traced krealloc has moved its block, and held both for a moment. */
	kmalloc->peak_bytes = MAX(kmalloc->peak_bytes, kmalloc->bytes + op->kmalloc_bytes);
	kmalloc->bytes += op->kmalloc_bytes - block->kmalloc_bytes;
	block->kmalloc_bytes = op->kmalloc_bytes;
}

void demand_count(struct demand *demand, const struct op *op, struct block *block)
{
	demand->allocs += op->verb == VERB_ALLOC;
	demand->reallocs += op->verb == VERB_REALLOC;
	demand->frees += op->verb == VERB_FREE;
	demand->live_blocks += (op->verb == VERB_ALLOC) - (op->verb == VERB_FREE);
	count_atomic(demand, op, block);
	count_kmalloc(&demand->kmalloc, op, block);

	demand->requested += op->size - block->size;
	demand->peak_requested = MAX(demand->peak_requested, demand->requested);
	block->size = op->size;
	trend_add(&demand->trend, demand->requested);
}

void demand_reset(struct demand *demand)
{
	demand->live_blocks = 0;
	demand->requested = 0;
	demand->atomic_bytes = 0;
	demand->kmalloc.bytes = 0;
	trend_add(&demand->trend, 0);
}

/* A reserve serves one block of half its size, or chunks that add up to three quarters of it. */
uint64_t demand_reserve(const struct demand *demand)
{
	uint64_t for_one = 2 * demand->largest_atomic_chunk;
	uint64_t for_all = (4 * demand->peak_atomic_bytes + 2) / 3;

	return MAX(for_one, for_all);
}
