/* SPDX-License-Identifier: GPL-2.0 */
/* A set of live blocks. Each is stamped at both ends, and verified when it is freed. */
#ifndef PTPOOL_KUNIT_BLOCKS_H
#define PTPOOL_KUNIT_BLOCKS_H

#include "contexts.h"
#include "rig.h"

struct block {
	u8 *start;
	u32 size;
	u8 stamp;
};

struct blocks {
	struct rig *rig;
	unsigned int count;
	unsigned int capacity;
	struct block at[];
};

struct blocks *blocks_create(struct rig *rig, unsigned int capacity);

/* These work in any context, and on any thread. */
void *blocks_adopt(struct blocks *blocks, void *start, size_t size);
void *blocks_add(struct blocks *blocks, size_t size, gfp_t gfp);
unsigned int blocks_add_many(struct blocks *blocks, unsigned int count, size_t size, gfp_t gfp);
void blocks_free_one(struct blocks *blocks, unsigned int index);
void blocks_free(struct blocks *blocks);

unsigned int blocks_add_in(struct blocks *blocks, enum context context, unsigned int count,
			   size_t size);
void blocks_free_in(struct blocks *blocks, enum context context);
unsigned int blocks_exhaust(struct blocks *blocks, size_t size, gfp_t gfp);
void blocks_shuffle(struct blocks *blocks);
void blocks_expect_disjoint(struct blocks *blocks);

/* Contents that differ from byte to byte, for blocks that are copied. */
void pattern_write(u8 *block, size_t from, size_t to);
bool pattern_holds(const u8 *block, size_t size);

#endif
