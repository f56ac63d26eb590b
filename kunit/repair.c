// SPDX-License-Identifier: GPL-2.0
/* A large arena is repaired in pieces, and serves meanwhile. */
#include "../module/core/repair.h"
#include "support/blocks.h"
#include "support/faults.h"
#include "support/raw.h"

#define LIVE_BLOCKS 3000
#define VICTIM_SIZE 70000

struct damaged_pool {
	struct rig *rig;
	struct blocks *live;
	u8 *victim;
	bool met;
	bool repaired;
};

/* Live blocks with holes between them, and a free chunk whose link is overwritten. */
static struct damaged_pool create_damaged(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_2M, .arenas = 1);
	struct damaged_pool pool = { .rig = rig, .live = blocks_create(rig, LIVE_BLOCKS) };
	struct blocks *holes = blocks_create(rig, LIVE_BLOCKS);

	inside_disable_caches(rig->pool);
	pool.victim = rig_alloc(rig, VICTIM_SIZE);
	for (unsigned int i = 0; i < 2 * LIVE_BLOCKS; i++)
		KUNIT_ASSERT_NOT_NULL(test, blocks_add(i % 2 ? holes : pool.live, 200, GFP_KERNEL));
	blocks_free(holes);
	ptpool_trim(rig->pool);
	ptpool_free(rig->pool, pool.victim);
	raw_fill(pool.victim, 0x41, sizeof(void *));
	rig->damaged = true;
	return pool;
}

static void meet_damage(void *data)
{
	struct damaged_pool *pool = data;
	void *block = caller_alloc(pool->rig->pool, VICTIM_SIZE, GFP_ATOMIC);

	KUNIT_EXPECT_NOT_NULL(pool->rig->test, block);
	KUNIT_EXPECT_PTR_NE(pool->rig->test, block, (void *)pool->victim);
	ptpool_free(pool->rig->pool, block);
}

static bool is_repairing(struct rig *rig)
{
	struct pt_arena *arena = inside_lock_arena(rig->pool);
	bool repairing = pt_is_repairing(arena);

	inside_unlock_arena(arena);
	return repairing;
}

/* No live block has suffered, and all but the start of the victim merges again. */
static void expect_repaired(struct damaged_pool *pool)
{
	struct rig *rig = pool->rig;

	KUNIT_EXPECT_FALSE(rig->test, is_repairing(rig));
	expect_counted(rig, PT_FAULT_LINK, 1);
	blocks_free(pool->live);
	ptpool_trim(rig->pool);
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->in_use, 0);
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->set_aside, SZ_4K);
	rig_refuse_maps(rig);
	KUNIT_EXPECT_NOT_NULL(rig->test, ptpool_alloc(rig->pool, SZ_2M - SZ_4K - 64, GFP_KERNEL));
}

static void replace_blocks(struct damaged_pool *pool, gfp_t gfp)
{
	struct blocks *live = pool->live;

	for (unsigned int i = 0; i < 20; i++) {
		blocks_free_one(live, rig_random(pool->rig, live->count));
		KUNIT_EXPECT_NOT_NULL(pool->rig->test,
				      blocks_add(live, 1 + rig_random(pool->rig, 300), gfp));
	}
}

static void meet_damage_or_go_on(void *data, unsigned int cpu)
{
	struct damaged_pool *pool = data;

	if (cpu) {
		meet_damage(pool);
		WRITE_ONCE(pool->met, true);
		EXPECT_EVENTUALLY(pool->rig->test, !is_repairing(pool->rig));
		WRITE_ONCE(pool->repaired, true);
	}
	/* A free could merge with the victim, and change what is set aside. */
	while (!READ_ONCE(pool->met))
		cond_resched();
	while (!READ_ONCE(pool->repaired)) {
		replace_blocks(pool, GFP_ATOMIC);
		replace_blocks(pool, GFP_KERNEL);
		cond_resched();
	}
}

static void another_cpu_goes_on_while_the_worker_repairs(struct kunit *test)
{
	struct damaged_pool pool = create_damaged(test);

	run_on_cpus(test, 2, meet_damage_or_go_on, &pool);
	blocks_expect_disjoint(pool.live);
	expect_repaired(&pool);
}

static struct kunit_case cases[] = { KUNIT_CASE(another_cpu_goes_on_while_the_worker_repairs), {} };

DEFINE_SUITE("repair", cases);
