// SPDX-License-Identifier: GPL-2.0
#include <linux/sort.h>

#include "blocks.h"

#define STAMP_BYTES 64U

KUNIT_DEFINE_ACTION_WRAPPER(free_set, kvfree, const void *);

struct blocks *blocks_create(struct rig *rig, unsigned int capacity)
{
	struct blocks *blocks = kvmalloc(struct_size(blocks, at, capacity), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(rig->test, blocks);
	KUNIT_ASSERT_EQ(rig->test, kunit_add_action_or_reset(rig->test, free_set, blocks), 0);
	blocks->rig = rig;
	blocks->count = 0;
	blocks->capacity = capacity;
	return blocks;
}

/* Return: @start, which may be NULL. */
void *blocks_adopt(struct blocks *blocks, void *start, size_t size)
{
	struct block block = { .start = start, .size = size, .stamp = 1 + blocks->count % 251 };
	u32 bytes = min(block.size, STAMP_BYTES);

	if (!start)
		return NULL;
	if (blocks->count == blocks->capacity || !IS_ALIGNED((unsigned long)start, 16)) {
		KUNIT_FAIL(blocks->rig->test, "block %u is misaligned or one too many",
			   blocks->count);
		return NULL;
	}
	memset(block.start, block.stamp, bytes);
	memset(block.start + size - bytes, block.stamp, bytes);
	blocks->at[blocks->count++] = block;
	return start;
}

void *blocks_add(struct blocks *blocks, size_t size, gfp_t gfp)
{
	return blocks_adopt(blocks, ptpool_alloc(blocks->rig->pool, size, gfp), size);
}

/* Return: how many were served before the first failure. */
unsigned int blocks_add_many(struct blocks *blocks, unsigned int count, size_t size, gfp_t gfp)
{
	unsigned int added = 0;

	while (added < count && blocks_add(blocks, size, gfp))
		added++;
	return added;
}

/* Allocate until the pool refuses, which it must. Return: how many were served. */
unsigned int blocks_exhaust(struct blocks *blocks, size_t size, gfp_t gfp)
{
	unsigned int room = blocks->capacity - blocks->count;
	unsigned int added = blocks_add_many(blocks, room, size, gfp | __GFP_NOWARN);

	KUNIT_ASSERT_LT(blocks->rig->test, added, room);
	return added;
}

/* The last block takes its place in the set. */
void blocks_free_one(struct blocks *blocks, unsigned int index)
{
	struct block block = blocks->at[index];
	u32 bytes = min(block.size, STAMP_BYTES);

	if (memchr_inv(block.start, block.stamp, bytes) ||
	    memchr_inv(block.start + block.size - bytes, block.stamp, bytes))
		KUNIT_FAIL(blocks->rig->test, "a live block of %u bytes was overwritten",
			   block.size);
	ptpool_free(blocks->rig->pool, block.start);
	blocks->at[index] = blocks->at[--blocks->count];
}

void blocks_free(struct blocks *blocks)
{
	while (blocks->count)
		blocks_free_one(blocks, blocks->count - 1);
}

struct burst {
	struct blocks *blocks;
	unsigned int count;
	size_t size;
};

static void add_burst(void *data)
{
	struct burst *burst = data;

	burst->count = blocks_add_many(burst->blocks, burst->count, burst->size, GFP_QUIET_ATOMIC);
}

unsigned int blocks_add_in(struct blocks *blocks, enum context context, unsigned int count,
			   size_t size)
{
	struct burst burst = { blocks, count, size };

	run_in(blocks->rig->test, context, add_burst, &burst);
	return burst.count;
}

static void free_burst(void *blocks)
{
	blocks_free(blocks);
}

void blocks_free_in(struct blocks *blocks, enum context context)
{
	run_in(blocks->rig->test, context, free_burst, blocks);
}

void blocks_shuffle(struct blocks *blocks)
{
	for (unsigned int left = blocks->count; left > 1; left--) {
		unsigned int other = rig_random(blocks->rig, left);

		swap(blocks->at[left - 1], blocks->at[other]);
	}
}

static int by_address(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* Leaves the set in the order of its addresses. */
void blocks_expect_disjoint(struct blocks *blocks)
{
	unsigned int overlaps = 0;

	sort(blocks->at, blocks->count, sizeof(*blocks->at), by_address, NULL);
	for (unsigned int i = 1; i < blocks->count; i++)
		overlaps += blocks->at[i - 1].start + blocks->at[i - 1].size > blocks->at[i].start;
	KUNIT_EXPECT_EQ(blocks->rig->test, overlaps, 0);
}

/* Long blocks are sampled, as an instrumented byte is slow. */
static size_t pattern_next(size_t offset)
{
	return offset < SZ_4K ? offset + 1 : roundup(offset + 1, 61);
}

static u8 pattern_at(size_t offset)
{
	return 1 + offset % 251;
}

void pattern_write(u8 *block, size_t from, size_t to)
{
	for (size_t i = from ? pattern_next(from - 1) : 0; i < to; i = pattern_next(i))
		block[i] = pattern_at(i);
}

bool pattern_holds(const u8 *block, size_t size)
{
	for (size_t i = 0; i < size; i = pattern_next(i))
		if (block[i] != pattern_at(i))
			return false;
	return true;
}
