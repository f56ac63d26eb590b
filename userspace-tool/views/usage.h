/* SPDX-License-Identifier: GPL-2.0 */
/* What a pool's mapped bytes are for, heap by heap. */
#ifndef PTPOOLCTL_USAGE_H
#define PTPOOLCTL_USAGE_H

#include "support/output.h"

/* Every mapped byte is in exactly one. */
enum part {
	PART_LIVE,
	PART_HEADERS,
	PART_CACHED,
	PART_RESERVE,
	PART_EMPTY,
	PART_PINNED,
	PART_DAMAGED,
	PARTS,
};

struct heap_usage {
	uint64_t number;
	char arena[16];
	bool draining;
	uint64_t size;
	uint64_t blocks;
	uint64_t used, cached, free, top, damaged; /* in chunks */
	uint64_t used_if_aligned; /* the same blocks, should each need the alignment that it has */
};

struct usage {
	json_object *stats;
	uint64_t mapped;
	uint64_t blocks;
	uint64_t bytes[PARTS];
	uint64_t trimmable;
	uint64_t unused_tops; /* of the heaps that hold a block, outside the reserve */
	uint64_t alignment_gaps, relocatable; /* see holes.h */
	json_object *problems; /* what a check finds; NULL if nothing */
	/* The heaps that are less than a quarter used, most free bytes first, and their sums. */
	GArray *sparse;
	struct heap_usage in_sparse;
	/* On a tracking pool: stack, blocks, bytes and heaps, the stack with the most heaps first. */
	json_object *sites;
};

void usage_load(struct usage *usage, const char *pool);
void usage_unload(struct usage *usage);
/* Whether memory has been overwritten. A wrong call that the pool refused is no damage. */
bool usage_is_damaged(const struct usage *usage);

static inline const struct heap_usage *usage_sparse(const struct usage *usage, guint index)
{
	return &g_array_index(usage->sparse, struct heap_usage, index);
}

#endif
