// SPDX-License-Identifier: GPL-2.0
/* Aligned allocation, and the reuse of the holes that it leaves. */
#include "support/blocks.h"
#include "support/scene.h"

static void *add_aligned(struct blocks *blocks, size_t size, size_t align, gfp_t gfp)
{
	void *block = ptpool_alloc_aligned(blocks->rig->pool, size, align, gfp);

	KUNIT_EXPECT_NOT_NULL_MSG(blocks->rig->test, block, "%zu at %zu", size, align);
	KUNIT_EXPECT_EQ(blocks->rig->test, (unsigned long)block & (align - 1), 0);
	return blocks_adopt(blocks, block, size);
}

static void every_alignment_is_kept(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	struct blocks *blocks = blocks_create(rig, 64);

	for (size_t align = 1; align <= SZ_256K; align *= 2) {
		add_aligned(blocks, 1, align, GFP_KERNEL);
		add_aligned(blocks, 1 + rig_random(rig, 3000), align, GFP_KERNEL);
		add_aligned(blocks, align, align, GFP_KERNEL);
	}
	blocks_expect_disjoint(blocks);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static void lead_is_freed(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:20");

	EXPECT_TEXT(s, scene_alloc(s, 0x90, 0x400), "a+3f0 top split");
	EXPECT_BINS(s, "unsorted a+20:3d0");
	EXPECT_TOP(s, "a+480:fb70");
}

static void lead_too_short_for_a_chunk_skips_a_place(struct kunit *test)
{
	struct scene *s = scene_create_tight(test, "a:e0");

	EXPECT_TEXT(s, scene_alloc(s, 0x90, 0x100), "a+1f0 top split");
	EXPECT_BINS(s, "unsorted a+e0:110");
}

static void free_chunk_is_cut_at_both_ends(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:1000 .");

	scene_free_all(s, "a");
	EXPECT_TEXT(s, scene_alloc(s, 0x90, 0x400), "a+3f0 aligned-fit split");
	EXPECT_BINS(s, "unsorted a+480:b80 a:3f0");
}

static void exact_hole_is_reused(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:ff0 b:800 .");

	scene_free_all(s, "b");
	EXPECT_TEXT(s, scene_alloc(s, 0x800, 0x1000), "b aligned-fit exhaust");
	EXPECT_BINS(s, "");
}

static const struct churn {
	size_t size;
	size_t align;
	unsigned int count;
	unsigned int flags;
	gfp_t gfp;
} churns[] = {
	{ 5000, 32, 100, 0, GFP_KERNEL },
	{ SZ_16K, 64, 64, PTPOOL_CLASSIC, GFP_KERNEL },
	{ 2000, 512, 300, 0, GFP_ATOMIC },
	{ SZ_64K, SZ_4K, 32, 0, GFP_KERNEL },
	{ SZ_64K, SZ_4K, 32, PTPOOL_CLASSIC, GFP_KERNEL },
	{ 40000, SZ_16K, 32, 0, GFP_ATOMIC },
	{ 100000, SZ_64K, 16, 0, GFP_KERNEL },
	{ SZ_256K, SZ_1M, 4, 0, GFP_KERNEL },
};

DEFINE_PARAMS(churns, "%u of %zu at %zu%s%s", p->count, p->size, p->align,
	      p->flags ? ", classic" : "", p->gfp == GFP_ATOMIC ? ", atomic" : "");

static void churn_between_pinned_blocks_does_not_grow(struct kunit *test)
{
	const struct churn *churn = test->param_value;
	struct rig *rig = rig_create(test, .flags = churn->flags);
	struct blocks *big = blocks_create(rig, churn->count);
	size_t mapped;

	/* It would map a heap ahead for the atomic calls. */
	inside_stop_worker(rig->pool);
	for (unsigned int i = 0; i < churn->count; i++) {
		add_aligned(big, churn->size, churn->align, GFP_KERNEL);
		rig_alloc(rig, 24 + rig_random(rig, 200));
	}
	mapped = rig_stats(rig)->mapped;

	for (unsigned int round = 0; round < 4; round++) {
		blocks_shuffle(big);
		blocks_free(big);
		for (unsigned int i = 0; i < churn->count; i++)
			add_aligned(big, churn->size, churn->align, churn->gfp);
	}
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->peak_mapped, mapped);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(every_alignment_is_kept, pool_kinds_gen_params),
	KUNIT_CASE(lead_is_freed),
	KUNIT_CASE(lead_too_short_for_a_chunk_skips_a_place),
	KUNIT_CASE(free_chunk_is_cut_at_both_ends),
	KUNIT_CASE(exact_hole_is_reused),
	KUNIT_CASE_PARAM(churn_between_pinned_blocks_does_not_grow, churns_gen_params),
	{}
};

DEFINE_SUITE("aligned", cases);
