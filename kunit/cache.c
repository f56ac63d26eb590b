// SPDX-License-Identifier: GPL-2.0
/* The per-CPU cache of a default pool. */
#include "../module/pool/drain.h"
#include "support/blocks.h"
#include "support/scene.h"

static unsigned int cached_on(struct rig *rig, unsigned int cpu, u32 size)
{
	struct pt_magazine_view view = {};

	ptpool_view_cache(rig->pool, cpu, pt_free_class(size), &view);
	KUNIT_EXPECT_EQ(rig->test, view.finding.fault, PT_FAULT_NONE);
	return view.count;
}

static void serves_newest_first(struct kunit *test)
{
	struct scene *s = scene_on(rig_create(test), "a:50 b:50 z:1000");

	EXPECT_FREE(s, 'a', "cache");
	EXPECT_FREE(s, 'b', "cache");
	EXPECT_BINS(s, "");
	KUNIT_EXPECT_EQ(test, cached_on(s->rig, 0, 0x50), 2);
	KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->cached, 0xa0);
	KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->in_use, 0x1000);
	EXPECT_ALLOC(s, 0x50, "b cache");
	EXPECT_ALLOC(s, 0x50, "a cache");
	KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->cached, 0);
}

static void larger_chunks_go_past_it(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_4M);
	void *largest = rig_alloc(rig, PT_MAX_CACHED_REQUEST);
	void *larger = rig_alloc(rig, PT_MAX_CACHED_REQUEST + 64);

	/* The tick would drain a pool with this much unused. */
	rig_hold_tick(rig);
	ptpool_free(rig->pool, largest);
	ptpool_free(rig->pool, larger);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->cached, PT_MAX_CACHED_REQUEST + PT_ALIGN);
	KUNIT_EXPECT_PTR_EQ(test, rig_alloc(rig, PT_MAX_CACHED_REQUEST), largest);
}

static void hit_leaves_the_arena_unlocked(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_4M);
	const struct ptpool_arena *arena = rig_arena(rig, 0);

	/* The tick locks the arena too. */
	rig_hold_tick(rig);
	rig_alloc(rig, 1);
	for (size_t size = 1; size <= PT_MAX_CACHED_REQUEST; size += max_t(size_t, 13, size / 9)) {
		void *block = rig_alloc(rig, size);
		unsigned long changes;

		ptpool_free(rig->pool, block);
		rig_await_worker(rig);
		changes = arena->changes;
		KUNIT_EXPECT_PTR_EQ(test, rig_alloc(rig, size), block);
		ptpool_free(rig->pool, block);
		KUNIT_EXPECT_EQ_MSG(test, arena->changes, changes, "%zu bytes", size);
		ptpool_trim(rig->pool);
	}
}

static void medium_class_rounds_up_once_it_has_seen_two_sizes(struct kunit *test)
{
	struct scene *s = scene_on(rig_create(test), "a:1040 b:1040 .");
	struct ptpool *pool = s->rig->pool;
	void *rounded;

	KUNIT_EXPECT_EQ(test, ptpool_usable_size(pool, scene_block(s, 'b')), 0x1038);
	EXPECT_FREE(s, 'a', "cache");
	rounded = rig_alloc(s->rig, 0x1100);
	KUNIT_EXPECT_EQ(test, ptpool_usable_size(pool, rounded), 0x1208);

	ptpool_free(pool, rounded);
	KUNIT_EXPECT_PTR_EQ(test, rig_alloc(s->rig, 0x1208), rounded);
}

static void block_stays_with_the_cpu_that_frees_it(struct kunit *test)
{
	struct scene *s = scene_on(rig_create(test), "a:50 z:1000");

	move_to_cpu(test, 1);
	EXPECT_FREE(s, 'a', "cache");
	KUNIT_EXPECT_EQ(test, cached_on(s->rig, 0, 0x50), 0);
	KUNIT_EXPECT_EQ(test, cached_on(s->rig, 1, 0x50), 1);
	EXPECT_ALLOC(s, 0x50, "a cache");
}

static void uncached_block_returns_to_its_own_arena(struct kunit *test)
{
	struct scene *s = scene_on(rig_create(test, .heap_size = SZ_128K), "a:11000 z:1000");

	move_to_cpu(test, 1);
	EXPECT_FREE(s, 'a', "large-bin");
	EXPECT_BINS(s, "large a:11000");
}

static void full_magazine_spills_into_the_arena(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	struct blocks *blocks = blocks_create(rig, 4 * PT_MAGAZINE_MAX_CHUNKS);

	/* The tick would drain the magazines that are being measured. */
	rig_hold_tick(rig);
	for (u32 size = PT_MIN_CHUNK; size <= PT_MAX_SMALL_CLASS_SIZE; size += 9 * PT_ALIGN) {
		unsigned int depth = min(SZ_8K / size + 1, PT_MAGAZINE_MAX_CHUNKS);

		blocks_add_many(blocks, 4 * depth, size - PT_HEADER, GFP_KERNEL);
		KUNIT_ASSERT_EQ(test, blocks->count, 4 * depth);
		blocks_expect_disjoint(blocks);
		blocks_free(blocks);
		KUNIT_EXPECT_GT(test, cached_on(rig, 0, size), 0);
		KUNIT_EXPECT_LE(test, cached_on(rig, 0, size), depth);
		KUNIT_EXPECT_EQ(test, rig_stats(rig)->in_use, 0);
	}
}

static void trim_empties_every_cpus_cache(struct kunit *test)
{
	struct rig *rig = rig_create(test);

	/* Only the trim may empty them. */
	rig_hold_tick(rig);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(test, cpu);
		ptpool_free(rig->pool, rig_alloc(rig, 0x48));
		KUNIT_EXPECT_EQ(test, cached_on(rig, cpu, 0x50), 1);
	}
	rig_expect_all_returns(rig);
}

static void classic_pool_has_one_arena_and_no_cache(struct kunit *test)
{
	struct scene *s = scene_create(test, "a:50 z:20");

	move_to_cpu(test, 1);
	EXPECT_ALLOC(s, 0x50, "z+20 top split");
	EXPECT_FREE(s, 'a', "fastbin");
	KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->cached, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(serves_newest_first),
				     KUNIT_CASE(larger_chunks_go_past_it),
				     KUNIT_CASE(hit_leaves_the_arena_unlocked),
				     KUNIT_CASE(medium_class_rounds_up_once_it_has_seen_two_sizes),
				     KUNIT_CASE(block_stays_with_the_cpu_that_frees_it),
				     KUNIT_CASE(uncached_block_returns_to_its_own_arena),
				     KUNIT_CASE(full_magazine_spills_into_the_arena),
				     KUNIT_CASE(trim_empties_every_cpus_cache),
				     KUNIT_CASE(classic_pool_has_one_arena_and_no_cache),
				     {} };

DEFINE_SUITE("cache", cases);
