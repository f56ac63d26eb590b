// SPDX-License-Identifier: GPL-2.0
/* A trim and the shrinker reach what real CPUs have cached. */
#include <linux/mm.h>

#include "support/blocks.h"

/* Leave heaps on every CPU that only free and cached chunks occupy. */
static void use_and_free(struct rig *rig)
{
	struct blocks *blocks = blocks_create(rig, 3 * 32 * TEST_CPUS);

	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(rig->test, cpu);
		for (unsigned int i = 0; i < 32; i++) {
			blocks_add(blocks, 40, GFP_KERNEL);
			blocks_add(blocks, 500, GFP_KERNEL);
			blocks_add(blocks, 6000, GFP_KERNEL);
		}
	}
	KUNIT_ASSERT_EQ(rig->test, blocks->count, blocks->capacity);
	blocks_shuffle(blocks);
	blocks_free(blocks);
}

static void trim_takes_all_but_the_reserve(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .reserve = SZ_64K);

	/* It would do the same, given a few seconds. */
	inside_stop_worker(rig->pool);
	use_and_free(rig);
	ptpool_trim(rig->pool);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&rig->mapped), SZ_64K);
}

static void shrinker_takes_all_but_the_reserve(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);
	unsigned long pages = 0;
	size_t mapped;

	inside_stop_worker(rig->pool);
	KUNIT_EXPECT_EQ(test, rig_shrink(rig, GFP_KERNEL), 0);
	use_and_free(rig);
	mapped = atomic_long_read(&rig->mapped);
	/* Reclaim comes again for as long as memory is short. */
	for (unsigned int round = 0; round < 10; round++)
		pages += rig_shrink(rig, GFP_KERNEL);
	KUNIT_EXPECT_EQ(test, pages, (mapped - SZ_64K) / PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&rig->mapped), SZ_64K);
}

/* Reclaim calls again until as many pages have been scanned as it has asked for. */
static void one_call_of_the_shrinker_scans_all_that_it_counted(struct kunit *test)
{
	struct shrink_control control = { .gfp_mask = GFP_KERNEL,
					  .nr_to_scan = 1,
					  .nr_scanned = 1 };
	struct rig *rig = rig_create(test);
	struct shrinker *shrinker = inside_shrinker(rig->pool);
	unsigned long counted;

	inside_stop_worker(rig->pool);
	ptpool_free(rig->pool, rig_alloc(rig, SZ_1M));
	counted = shrinker->count_objects(shrinker, &control);
	KUNIT_EXPECT_GT(test, counted, SZ_1M / PAGE_SIZE);
	KUNIT_EXPECT_GT(test, shrinker->scan_objects(shrinker, &control), SZ_1M / PAGE_SIZE);
	KUNIT_EXPECT_GE(test, control.nr_scanned, counted);
}

static struct kunit_case cases[] = { KUNIT_CASE_PARAM(trim_takes_all_but_the_reserve,
						      pool_kinds_gen_params),
				     KUNIT_CASE(shrinker_takes_all_but_the_reserve),
				     KUNIT_CASE(one_call_of_the_shrinker_scans_all_that_it_counted),
				     {} };

DEFINE_SUITE("reclaim", cases);
