// SPDX-License-Identifier: GPL-2.0
/*
 * What bounds the work of one call in a default pool, shown by its state: few
 * deferred chunks, and shallow large bins. The benchmark counts the instructions.
 */
#include "../module/core/large.h"
#include "support/blocks.h"
#include "support/raw.h"

/* Each costs an allocation some hundreds of instructions, out of 20,000. */
#define MOST_DEFERRED 16

static u32 deferred_chunks(struct rig *rig)
{
	const struct pt_arena *arena = &rig_arena(rig, 0)->core;

	/* The worker only lowers these, so they need no lock. */
	return data_race(arena->fast_chunks + arena->unsorted_chunks);
}

static const struct backlog {
	unsigned int count;
	size_t least;
	size_t most;
} backlogs[] = { { 100000, 64, 64 }, { 5000, 1, 120 }, { 3000, 130, 1032 }, { 1000, 1033, 4000 } };

DEFINE_PARAMS(backlogs, "%u of %zu to %zu bytes", p->count, p->least, p->most);

static void shuffled_frees_leave_no_backlog(struct kunit *test)
{
	const struct backlog *backlog = test->param_value;
	struct rig *rig = rig_create(test);
	struct blocks *blocks = blocks_create(rig, backlog->count);
	u32 most_deferred = 0;

	for (unsigned int i = 0; i < backlog->count; i++) {
		blocks_add(blocks,
			   backlog->least + rig_random(rig, backlog->most - backlog->least + 1),
			   GFP_KERNEL);
		cond_resched();
	}
	KUNIT_ASSERT_EQ(test, blocks->count, backlog->count);
	blocks_shuffle(blocks);
	while (blocks->count) {
		blocks_free_one(blocks, blocks->count - 1);
		most_deferred = max(most_deferred, deferred_chunks(rig));
		cond_resched();
	}
	KUNIT_EXPECT_LE(test, most_deferred, MOST_DEFERRED);

	rig_refuse_maps(rig);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, WITH_IRQS_OFF, 1, SZ_2K), 1);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static void classic_pool_defers_without_a_cap(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_CLASSIC);
	struct blocks *blocks = blocks_create(rig, 3000);

	KUNIT_ASSERT_EQ(test, blocks_add_many(blocks, 3000, 64, GFP_KERNEL), 3000);
	blocks_shuffle(blocks);
	blocks_free(blocks);
	KUNIT_EXPECT_EQ(test, deferred_chunks(rig), 3000);
	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, SZ_2K, GFP_KERNEL));
	KUNIT_EXPECT_LE(test, deferred_chunks(rig), rig_stats(rig)->heaps);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static void caps_hide_no_free_space(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_256K, .heap_size = SZ_256K);
	struct blocks *blocks = blocks_create(rig, 4096);

	blocks_exhaust(blocks, 120, GFP_KERNEL);
	blocks_shuffle(blocks);
	blocks_free(blocks);
	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, SZ_256K - 64, GFP_KERNEL));
}

/* Gives up below @most, so a list in place of a trie cannot overflow the stack. */
static unsigned int trie_depth(struct pt_chunk *node, unsigned int most)
{
	unsigned int left, right;

	if (!node || !most)
		return !!node;
	left = trie_depth(raw_read_pointer(&node->child[0]), most - 1);
	right = trie_depth(raw_read_pointer(&node->child[1]), most - 1);
	return 1 + max(left, right);
}

static unsigned int deepest_trie(const struct pt_arena *arena, unsigned int most)
{
	unsigned int deepest = 0;

	for (unsigned int subbin = 0; subbin < PT_NR_SUBBINS; subbin++)
		deepest = max(deepest, trie_depth(arena->heads->subbins[subbin], most));
	return deepest;
}

/* Every size of one bin. */
static const struct size_range {
	u32 least;
	unsigned int count;
	bool shuffled;
} ranges[] = { { 0x1000, 32 }, { 0x3000, 256, true }, { 0xa000, 1536 }, { 0x10000, 2048, true } };

DEFINE_PARAMS(ranges, "%u sizes from %#x%s", p->count, p->least, p->shuffled ? ", shuffled" : "");

static void distinct_sizes_make_a_shallow_bin(struct kunit *test)
{
	const struct size_range *range = test->param_value;
	size_t bytes = (size_t)range->count * (range->least + 8 * range->count + SZ_2K) + SZ_64K;
	unsigned int bin = pt_large_index(range->least), most = order_base_2(range->count) + 1;
	const struct pt_arena *arena;
	struct blocks *blocks;
	struct rig *rig;

	if (bytes > SZ_64M && !IS_ENABLED(CONFIG_64BIT))
		kunit_skip(test, "needs more vmalloc space than 32 bits give");
	if (bytes > SZ_128M && IS_ENABLED(CONFIG_KASAN))
		kunit_skip(test, "the smaller ranges show KASAN all that there is to see");
	rig = rig_create(test, .heap_size = bytes);
	rig_disable_caches(rig);
	/* The tries are read without the lock. */
	rig_hold_worker(rig);
	arena = &rig_arena(rig, 0)->core;
	blocks = blocks_create(rig, range->count);
	for (unsigned int i = 0; i < range->count; i++) {
		blocks_add(blocks, range->least + i * PT_ALIGN - PT_HEADER, GFP_KERNEL);
		rig_alloc(rig, SZ_2K - PT_HEADER);
		cond_resched();
	}
	if (range->shuffled)
		blocks_shuffle(blocks);
	blocks_free(blocks);
	KUNIT_EXPECT_GE(test, arena->heads->count[bin], range->count - MOST_DEFERRED);
	KUNIT_EXPECT_LE(test, deepest_trie(arena, most), most);

	for (unsigned int i = 0; i < range->count; i += range->count / 32) {
		size_t size = range->least + i * PT_ALIGN - PT_HEADER;

		KUNIT_EXPECT_EQ(test,
				ptpool_usable_size(rig->pool, blocks_add(blocks, size, GFP_ATOMIC)),
				size);
	}
	KUNIT_EXPECT_LE(test, deepest_trie(arena, most), most);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(shuffled_frees_leave_no_backlog, backlogs_gen_params),
	KUNIT_CASE(classic_pool_defers_without_a_cap),
	KUNIT_CASE(caps_hide_no_free_space),
	KUNIT_CASE_PARAM(distinct_sizes_make_a_shallow_bin, ranges_gen_params),
	{}
};

DEFINE_SUITE("bounded", cases);
