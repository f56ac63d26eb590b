// SPDX-License-Identifier: GPL-2.0
/* What alloc, realloc and free report: the place, the step and the effects. */
#include "cases.h"

#define SPLIT PTPOOL_DID_SPLIT
#define EXHAUST PTPOOL_DID_EXHAUST
#define MERGE_PREV PTPOOL_DID_MERGE_PREV
#define MERGE_NEXT PTPOOL_DID_MERGE_NEXT

#define REPORTS(op, step, ...) reports(__LINE__, op, PTPOOL_STEP_##step, __VA_ARGS__)

static struct pool pool;

static uint64_t reports(int line, struct ptpool_ioc_op op, enum ptpool_step step, uint32_t effects,
			uint32_t offset, uint32_t chunk_size)
{
	equal_at(__FILE__, line, "the step", op.step, step);
	equal_at(__FILE__, line, "the effects", op.effects, effects);
	equal_at(__FILE__, line, "the offset", op.offset, offset);
	equal_at(__FILE__, line, "the chunk's size", op.chunk_size, chunk_size);
	return op.handle;
}

/* A classic pool with one block at offset 0, which a chunk of 32 bytes keeps from top. */
static uint64_t fenced_block(size_t size)
{
	uint64_t block;

	pool = POOL(.flags = PTPOOL_CLASSIC, .heap_size = 128 * KIB);
	block = alloc(&pool, size).handle;
	alloc(&pool, 1);
	return block;
}

static void top(void)
{
	pool = POOL(.flags = PTPOOL_CLASSIC);
	REPORTS(alloc(&pool, 24), TOP, PTPOOL_DID_GROW | SPLIT, 0, 32);
	REPORTS(alloc(&pool, 25), TOP, SPLIT, 32, 48);
	EQUAL(release(&pool, alloc(&pool, 200).handle).step, PTPOOL_STEP_TOP);
}

static void fastbin(void)
{
	REPORTS(release(&pool, fenced_block(120)), FASTBIN, 0, 0, 128);
	REPORTS(alloc(&pool, 105), FASTBIN, 0, 0, 128);
	REPORTS(release(&pool, fenced_block(121)), UNSORTED, 0, 0, 144);

	pool = POOL(.flags = PTPOOL_CLASSIC, .max_fast = 256);
	REPORTS(release(&pool, alloc(&pool, 248).handle), FASTBIN, 0, 0, 256);
	pool = POOL(.flags = PTPOOL_CLASSIC | PTPOOL_NO_FASTBINS);
	EQUAL(release(&pool, alloc(&pool, 1).handle).step, PTPOOL_STEP_TOP);
}

static void exact_fits(void)
{
	release(&pool, fenced_block(200));
	release(&pool, REPORTS(alloc(&pool, 200), UNSORTED, EXHAUST, 0, 208));
	alloc(&pool, 300);
	REPORTS(alloc(&pool, 200), SMALL_BIN, EXHAUST, 0, 208);
}

static void binmap_and_last_remainder(void)
{
	release(&pool, fenced_block(632));
	REPORTS(alloc(&pool, 200), BINMAP, SPLIT, 0, 208);
	REPORTS(alloc(&pool, 200), LAST_REMAINDER, SPLIT, 208, 208);
	REPORTS(alloc(&pool, 200), BINMAP, EXHAUST, 416, 224);
}

static void large_bin(void)
{
	release(&pool, fenced_block(5000));
	REPORTS(alloc(&pool, 4696), LARGE_BIN, SPLIT, 0, 4704);
	release(&pool, fenced_block(5000));
	REPORTS(alloc(&pool, 4984), LARGE_BIN, EXHAUST, 0, 5008);
}

static void merges(void)
{
	struct ptpool_ioc_op *blocks;

	fenced_block(1);
	blocks = alloc_many(&pool, 7, 200);
	EQUAL(release(&pool, blocks[1].handle).effects, 0);
	EQUAL(release(&pool, blocks[2].handle).effects, MERGE_PREV);
	EQUAL(release(&pool, blocks[0].handle).effects, MERGE_NEXT);
	EQUAL(release(&pool, blocks[4].handle).effects, 0);
	REPORTS(release(&pool, blocks[3].handle), UNSORTED, MERGE_PREV | MERGE_NEXT,
		blocks[3].offset, 208);
}

static void consolidation(void)
{
	release(&pool, fenced_block(100));
	REPORTS(alloc(&pool, 1016), TOP, PTPOOL_DID_CONSOLIDATE | SPLIT, 144, 1024);
	REPORTS(alloc(&pool, 100), SMALL_BIN, EXHAUST, 0, 112);
}

static void realloc_in_place(void)
{
	uint64_t block = fenced_block(1000), last = alloc(&pool, 1).handle;

	EQUAL(resize(&pool, last, 1000).step, PTPOOL_STEP_INTO_TOP);
	REPORTS(resize(&pool, block, 990), KEPT, 0, 0, 1008);
	REPORTS(resize(&pool, block, 200), KEPT, SPLIT, 0, 208);
	EQUAL(resize(&pool, block, 600).step, PTPOOL_STEP_INTO_NEXT);
	EQUAL(resize(&pool, block, 984).chunk_size, 1008);
}

static void realloc_moves(void)
{
	uint64_t block = fenced_block(200);

	EQUAL(REPORTS(resize(&pool, block, 1000), TOP, SPLIT | PTPOOL_DID_MOVE, 240, 1008), block);
	EQUAL(pool_stats(&pool).in_use, 32 + 1008);
}

static void heaps(void)
{
	struct ptpool_ioc_op second, own;

	fenced_block(100 * KIB);
	second = alloc(&pool, 100 * KIB);
	REPORTS(second, TOP, PTPOOL_DID_GROW | SPLIT, 0, 100 * KIB + 16);
	EQUAL(second.heap, 1);

	own = alloc(&pool, 200 * KIB);
	EQUAL(own.step, PTPOOL_STEP_OWN_HEAP);
	EQUAL(own.heap, 2);
	release(&pool, own.handle);
	run_op(&pool, OP(TRIM));
	EQUAL(pool_stats(&pool).mapped, 256 * KIB);
	EQUAL(alloc(&pool, 200 * KIB).heap, 3);
}

/* Heaps start on a page, so an offset shows the alignment up to a page's. */
static void alignment(void)
{
	struct ptpool_ioc_op op, again;

	pool = POOL();
	for (uint32_t align = 1; align <= MIB; align *= 2) {
		op = run_op(&pool, OP(ALLOC, .size = 100, .arg = align));
		EQUAL((op.offset + 16) % (align < 4096 ? align : 4096), 0);
	}

	fenced_block(1);
	op = run_op(&pool, OP(ALLOC, .size = 5000, .arg = 4096));
	alloc(&pool, 8000);
	release(&pool, op.handle);
	again = run_op(&pool, OP(ALLOC, .size = 5000, .arg = 4096));
	EQUAL(again.step, PTPOOL_STEP_ALIGNED_FIT);
	EQUAL(again.offset, op.offset);
}

static void cache(void)
{
	struct ptpool_ioc_op first;

	pool = POOL();
	first = alloc(&pool, 64);
	REPORTS(release(&pool, first.handle), CACHE, 0, first.offset, 80);
	CHECK(pool_stats(&pool).cached >= 80);
	REPORTS(alloc(&pool, 64), CACHE, 0, first.offset, 80);
}

static void reserve(void)
{
	struct ptpool_ioc_op op;

	pool = POOL(.reserve = 256 * KIB, .heap_size = WORKERS_HEAP);
	EQUAL(pool_stats(&pool).mapped, 256 * KIB);
	op = run_op(&pool, OP(ALLOC, .size = 5000, .flags = PTPOOL_OP_ATOMIC));
	CHECK(op.effects & PTPOOL_DID_USE_RESERVE);
	EQUAL(op.heap, 0);

	op = alloc(&pool, 5000);
	CHECK(!(op.effects & PTPOOL_DID_USE_RESERVE));
	CHECK(op.heap != 0);
}

const struct test_case step_cases[] = {
	{ "top", top },
	{ "fastbins, and their settings", fastbin },
	{ "exact fits, unsorted and small", exact_fits },
	{ "the binmap and the last remainder", binmap_and_last_remainder },
	{ "best fit in a large bin", large_bin },
	{ "merges", merges },
	{ "consolidation", consolidation },
	{ "realloc in place", realloc_in_place },
	{ "realloc moves the block and keeps its handle", realloc_moves },
	{ "more heaps, and one for an oversized request", heaps },
	{ "aligned blocks", alignment },
	{ "the cache", cache },
	{ "the reserve serves only atomic requests", reserve },
	{ 0 },
};
