/* SPDX-License-Identifier: GPL-2.0 */
/* The live blocks of a workload, by ID. */
#ifndef PTPOOLCTL_BLOCKS_H
#define PTPOOLCTL_BLOCKS_H

#include <glib.h>

#include "contents.h"
#include "workload/op.h"

#define LIVE_IDS_MAX (1U << 22)

/* Counted by reference, as queued operations outlive the ID of a block that they free. */
struct block {
	uint64_t handle; /* 0 until its alloc has run */
	uint64_t size;
	uint64_t atomic_bytes; /* what it would hold of a reserve */
	uint64_t kmalloc_bytes;
	unsigned long line; /* of its alloc */
	unsigned int slot; /* of its alloc in the queue */
	unsigned int references;
	unsigned int failures; /* failed requests of a recording that end with this block */
	uint64_t first_failure;
	struct contents contents;
};

struct block *block_new(void);
struct block *block_get(struct block *block);
void block_put(void *block);

GHashTable *blocks_new(void);
struct block *blocks_find(GHashTable *blocks, const char *id);
/* Takes a reference, and takes the ID from any block that has it. */
void blocks_bind(GHashTable *blocks, const char *id, struct block *block);
void blocks_unbind(GHashTable *blocks, const char *id);
/* The blocks in the order of their allocs. The array holds no references. */
GPtrArray *blocks_in_order(GHashTable *blocks);

#endif
