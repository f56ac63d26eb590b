/* SPDX-License-Identifier: GPL-2.0 */
/* What a workload asked for, and the reserve that follows from it. */
#ifndef PTPOOLCTL_DEMAND_H
#define PTPOOLCTL_DEMAND_H

#include "blocks.h"
#include "trend.h"

/* What kmalloc took, for the requests that say so. */
struct kmalloc_demand {
	uint64_t requests;
	uint64_t large_requests; /* too large for its slabs */
	uint64_t bytes, peak_bytes;
};

struct demand {
	uint64_t allocs, reallocs, frees;
	uint64_t live_blocks;
	struct trend trend; /* of requested */
	uint64_t requested, peak_requested;
	uint64_t atomic_requests;
	uint64_t atomic_bytes, peak_atomic_bytes; /* in chunks */
	uint64_t largest_atomic_chunk;
	struct kmalloc_demand kmalloc;
	bool debugging; /* the pool has a debugging aid on */
};

/* Counts an alloc, realloc or free that succeeded, and gives @block its new size. */
void demand_count(struct demand *demand, const struct op *op, struct block *block);
/* Counts that every block has been freed at once. */
void demand_reset(struct demand *demand);

uint64_t demand_reserve(const struct demand *demand);

#endif
