/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the kernel's kmalloc and kfree events, in their order, into operations. */
#ifndef PTPOOLCTL_KMEM_H
#define PTPOOLCTL_KMEM_H

#include "op.h"

/* The largest of kmalloc's slabs with pages of 4K. A larger block is a run of pages. */
#define KMALLOC_SLAB_MAX 8192

/* These bits of a gfp_t are the same in every kernel that ptpool supports. */
#define KMEM_GFP_IO 0x40U
#define KMEM_GFP_DIRECT_RECLAIM 0x400U

/* How many events may lie between two that belong to one call. */
#define KMEM_PAIR_DISTANCE 1024

/* Only a wanted kmalloc is a request. Another one shows that its address had been freed. */
enum kmem_caller {
	CALLER_WANTED,
	CALLER_KREALLOC,
	CALLER_OTHER,
};

struct kmem_event {
	enum verb verb; /* VERB_ALLOC or VERB_FREE */
	enum kmem_caller caller;
	uint64_t site; /* any number that tells one call site from another */
	unsigned int cpu;
	unsigned long line;
	uint64_t address; /* 0 for a kmalloc that failed */
	uint64_t size;
	uint64_t kmalloc_bytes;
	uint64_t gfp;
};

struct kmem;

struct kmem *kmem_new(void);
void kmem_free(struct kmem *kmem);
void kmem_add(struct kmem *kmem, const struct kmem_event *event);
/*
 * Gives the next operation, whose ID lasts until the next call. The last @held events are left
 * alone, as later ones may change their meaning. Returns false if there is no operation yet.
 */
bool kmem_next(struct kmem *kmem, unsigned int held, struct op *op);

#endif
