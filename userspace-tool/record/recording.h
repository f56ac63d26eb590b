/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the calls that a pool or kmalloc served, in their order, into a workload. */
#ifndef PTPOOLCTL_RECORDING_H
#define PTPOOLCTL_RECORDING_H

#include <glib.h>
#include <stdio.h>

#include "callers.h"

/*
 * VERB_TRIM stands for a heap that has gone. The heap of a call that failed is negative.
 * kmalloc has no heaps, and its offsets are addresses.
 */
struct place {
	int64_t heap;
	uint64_t offset;
};

struct call {
	uint64_t time;
	enum verb verb;
	unsigned int cpu;
	struct place block;
	struct place old; /* realloc */
	uint64_t size;
	uint64_t align;
	bool atomic;
	uint64_t site, kmalloc_bytes, gfp; /* kmalloc */
};

struct recording {
	FILE *out;
	GHashTable *heaps; /* from a heap's number to its live blocks */
	GArray *dropped; /* the IDs of blocks that went with their heap */
	const struct callers *callers; /* these two are NULL for a pool */
	struct kmem *kmem;
	uint64_t last_id;
	unsigned int cpu;
	uint64_t operations;
	uint64_t failed; /* calls that got no memory */
	uint64_t unknown; /* frees and reallocs of blocks whose alloc was not seen */
};

/* With @callers, the calls are kmalloc's, and those of one module are recorded. */
void recording_start(struct recording *recording, FILE *out, const struct callers *callers);
void recording_add(struct recording *recording, const struct call *call);
/* kmalloc's calls are written only now, except for the last @held. */
void recording_flush(struct recording *recording, unsigned int held);
void recording_end(struct recording *recording);

#endif
