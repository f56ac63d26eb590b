// SPDX-License-Identifier: GPL-2.0
/* CPUs that race near the limit, which the rig watches. */
#include "support/blocks.h"

/* Three blocks pin at most three heaps, so a fourth always has room. */
static void churn_one_block(void *data, unsigned int cpu)
{
	struct rig *rig = data;
	struct rnd_state random;

	prandom_seed_state(&random, rig_seed(rig->test) + cpu);
	for (unsigned int round = 0; round < 100; round++) {
		size_t size = 1 + prandom_u32_state(&random) % (SZ_128K >> round % 3 * 5);
		u8 *block = ptpool_alloc(rig->pool, size, GFP_KERNEL);

		KUNIT_EXPECT_NOT_NULL_MSG(rig->test, block, "%zu bytes", size);
		if (!block)
			return;
		block[0] = cpu;
		block[size - 1] = cpu;
		if (round % 25 == cpu)
			ptpool_trim(rig->pool);
		KUNIT_EXPECT_TRUE(rig->test, block[0] == cpu && block[size - 1] == cpu);
		ptpool_free(rig->pool, block);
	}
}

static void cpus_that_race_near_the_limit_all_succeed(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_128K,
				     .limit = 4 * (SZ_128K + PAGE_SIZE));

	run_on_cpus(test, TEST_CPUS, churn_one_block, rig);
	rig_expect_all_returns(rig);
}

static void take_all(void *data, unsigned int cpu)
{
	struct blocks *blocks = ((struct blocks **)data)[cpu];

	blocks_add_many(blocks, blocks->capacity, 7000, cpu ? GFP_QUIET : GFP_QUIET_ATOMIC);
}

static void cpus_that_race_for_the_last_bytes_stay_within_it(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K, .limit = SZ_2M + 1000);
	struct blocks *blocks[TEST_CPUS];

	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++)
		blocks[cpu] = blocks_create(rig, 400);
	run_on_cpus(test, TEST_CPUS, take_all, blocks);
	KUNIT_EXPECT_GT(test, rig_stats(rig)->peak_mapped, SZ_2M - SZ_16K);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++)
		blocks_free(blocks[cpu]);
	rig_expect_all_returns(rig);
}

static struct kunit_case cases[] = { KUNIT_CASE(cpus_that_race_near_the_limit_all_succeed),
				     KUNIT_CASE(cpus_that_race_for_the_last_bytes_stay_within_it),
				     {} };

DEFINE_SUITE("limit", cases);
