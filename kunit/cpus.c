// SPDX-License-Identifier: GPL-2.0
/* Arenas and CPUs: sharing, contention and hotplug. */
#include <linux/cpu.h>

#include "../module/pool/grow.h"
#include "support/blocks.h"

/* Aligned requests pass the cache by, so each one goes to an arena. */
static void *alloc_from_arena(struct rig *rig, gfp_t gfp)
{
	return ptpool_alloc_aligned(rig->pool, 2000, 32, gfp);
}

static struct ptpool_arena *serving_arena(struct rig *rig)
{
	void *block = alloc_from_arena(rig, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(rig->test, block);
	return rig_arena_of(rig, block);
}

static void task_keeps_its_arena_on_the_cpus_of_a_node(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	struct ptpool_arena *first = serving_arena(rig);
	unsigned int cpu;

	if (cpumask_weight(cpumask_of_node(cpu_to_node(0))) < 2)
		kunit_skip(test, "needs two CPUs on one node");
	for (unsigned int moves = 0; moves < 40;) {
		for_each_cpu_and(cpu, cpumask_of_node(cpu_to_node(0)), cpu_online_mask)
		{
			move_to_cpu(test, cpu);
			if (moves++ < 40)
				KUNIT_EXPECT_PTR_EQ(test, serving_arena(rig), first);
		}
	}
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->maps), 1);
}

struct contest {
	struct rig *rig;
	unsigned int arenas;
	unsigned long deadline;
	bool spread;
};

static unsigned int arenas_in_use(struct rig *rig)
{
	u64 used = 0;

	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++)
		used |= BIT_ULL(rig_arena(rig, cpu)->index % 64);
	return hweight64(used);
}

static void keep_busy(void *data, unsigned int cpu)
{
	struct contest *contest = data;
	struct rig *rig = contest->rig;

	while (!READ_ONCE(contest->spread) && time_before(jiffies, contest->deadline)) {
		for (unsigned int i = 0; i < 4; i++) {
			void *block = alloc_from_arena(rig, GFP_KERNEL);

			KUNIT_EXPECT_NOT_NULL(rig->test, block);
			ptpool_free(rig->pool, block);
		}
		if (arenas_in_use(rig) == contest->arenas)
			WRITE_ONCE(contest->spread, true);
		/* Virtual CPUs that share a processor take turns quickly only if they halt. */
		usleep_range(20, 50);
	}
}

static const unsigned int arena_counts[] = { 0, 1, 2, 3 };

DEFINE_PARAMS(arena_counts, "arenas = %u", *p);

/* By default that is an arena for each CPU. */
static void cpus_that_are_busy_at_once_spread_over_all_arenas(struct kunit *test)
{
	unsigned int arenas = *(const unsigned int *)test->param_value;
	struct rig *rig = rig_create(test, .arenas = arenas);
	struct contest contest = { rig, arenas ?: TEST_CPUS, jiffies + 60 * HZ };

	run_on_cpus(test, TEST_CPUS, keep_busy, &contest);
	KUNIT_EXPECT_TRUE(test, contest.spread);
	KUNIT_EXPECT_EQ(test, ptpool_all_arenas(rig->pool), arenas ?: num_possible_cpus());
	rig_expect_all_returns(rig);
}

/* A CPU that waited for the lock would wait for ever. */
static void *alloc_while_locked(struct rig *rig, struct ptpool_arena *arena)
{
	void *block;

	ptpool_arena_lock_reading(arena);
	block = alloc_from_arena(rig, GFP_ATOMIC);
	rig_unlock(arena);
	return block;
}

static void cpu_leaves_a_locked_arena_and_stays_away(struct kunit *test)
{
	struct rig *rig = rig_create(test, .arenas = 2, .heap_size = SZ_64K);
	struct ptpool_arena *home = rig->pool->arenas[0], *other = rig->pool->arenas[1];

	need_cpus(test, TEST_CPUS);
	/* A tick that held the other arena's lock would leave the CPU nowhere to go. */
	rig_hold_worker(rig);
	KUNIT_ASSERT_EQ(test, ptpool_grow_by(home, SZ_64K, SZ_64K), 0);
	KUNIT_ASSERT_EQ(test, ptpool_grow_by(other, SZ_64K, SZ_64K), 0);
	KUNIT_ASSERT_PTR_EQ(test, serving_arena(rig), home);

	KUNIT_EXPECT_PTR_EQ(test, rig_arena_of(rig, alloc_while_locked(rig, home)), other);
	for (unsigned int i = 0; i < 10; i++)
		KUNIT_EXPECT_PTR_EQ(test, serving_arena(rig), other);
	KUNIT_EXPECT_PTR_EQ(test, rig_arena_of(rig, alloc_while_locked(rig, other)), home);
	KUNIT_EXPECT_PTR_EQ(test, serving_arena(rig), home);
}

#define PRODUCER HOTPLUG_CPU
#define CONSUMER 2

static void produce(struct blocks *blocks, size_t size)
{
	struct kunit *test = blocks->rig->test;

	move_to_cpu(test, PRODUCER);
	KUNIT_ASSERT_EQ(test, blocks_add_many(blocks, blocks->capacity, size, GFP_KERNEL),
			blocks->capacity);
	move_to_cpu(test, CONSUMER);
}

static void producer_and_consumer_stay_flat_and_strand_nothing(struct kunit *test)
{
	static const size_t sizes[] = { 200, 1000, 5000, 150000 };
	struct blocks *sets[ARRAY_SIZE(sizes)];

	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct rig *rig = rig_create(test);
		size_t warm = 0;

		sets[i] = blocks_create(rig, 1 + 80000 / sizes[i]);
		for (unsigned int round = 0; round < 10; round++) {
			produce(sets[i], sizes[i]);
			blocks_free(sets[i]);
			if (round == 1)
				warm = rig_stats(rig)->peak_mapped;
		}
		KUNIT_EXPECT_EQ_MSG(test, rig_stats(rig)->peak_mapped, warm, "%zu bytes", sizes[i]);
		produce(sets[i], sizes[i]);
	}

	take_cpu_offline(test);
	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		blocks_free(sets[i]);
		rig_expect_all_returns(sets[i]->rig);
	}
}

static void offline_cpu_leaves_its_memory_to_the_others_and_returns(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_64K), *born_meanwhile;
	struct blocks *blocks = blocks_create(rig, 40);
	u8 *pin;

	/* Only going offline may drain the cache. */
	rig_hold_tick(rig);
	move_to_cpu(test, PRODUCER);
	pin = rig_alloc(rig, 100);
	pattern_write(pin, 0, 100);
	blocks_add_many(blocks, 40, 200, GFP_KERNEL);
	blocks_free(blocks);
	KUNIT_EXPECT_GT(test, rig_stats(rig)->cached, 0);

	move_to_cpu(test, 0);
	take_cpu_offline(test);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->cached, 0);
	KUNIT_EXPECT_EQ(test, ptpool_check(rig->pool), 0);
	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, SZ_64K - 256, GFP_KERNEL));
	blocks_free(blocks);
	born_meanwhile = rig_create(test);

	bring_cpu_back(test);
	produce(blocks, 200);
	blocks_free(blocks);
	produce(blocks_create(born_meanwhile, 10), 200);
	KUNIT_EXPECT_TRUE(test, pattern_holds(pin, 100));
	ptpool_free(rig->pool, pin);
	rig_expect_all_returns(rig);
}

static atomic_t hotplug_calls;

/* Hotplug callbacks take no argument of ours. An error here would fail the hotplug. */
static int use_a_pool(unsigned int cpu)
{
	struct ptpool *pool = ptpool_create(&(struct ptpool_config){ .reserve = SZ_16K });
	void *cached, *atomic;

	if (IS_ERR(pool))
		return 0;
	cached = ptpool_alloc(pool, 100, GFP_KERNEL);
	ptpool_free(pool, cached);
	ptpool_trim(pool);
	/* This leaves the worker busy for the destruction. */
	atomic = ptpool_alloc(pool, SZ_8K, GFP_ATOMIC);
	ptpool_free(pool, atomic);
	if (cached && atomic && !ptpool_check(pool))
		atomic_inc(&hotplug_calls);
	ptpool_destroy(pool);
	return 0;
}

static void remove_state(void *state)
{
	cpuhp_remove_state_nocalls((long)state);
}

static void add_callbacks(struct kunit *test, enum cpuhp_state range)
{
	long state = cpuhp_setup_state_nocalls(range, "ptpool_kunit", use_a_pool, use_a_pool);

	KUNIT_ASSERT_GT(test, state, 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, remove_state, (void *)state), 0);
}

static void hotplug_callbacks_create_and_destroy_pools(struct kunit *test)
{
	move_to_cpu(test, 0);
	atomic_set(&hotplug_calls, 0);
	add_callbacks(test, CPUHP_BP_PREPARE_DYN);
	add_callbacks(test, CPUHP_AP_ONLINE_DYN);
	take_cpu_offline(test);
	bring_cpu_back(test);
	KUNIT_EXPECT_EQ(test, atomic_read(&hotplug_calls), 4);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(task_keeps_its_arena_on_the_cpus_of_a_node),
	KUNIT_CASE_PARAM(cpus_that_are_busy_at_once_spread_over_all_arenas,
			 arena_counts_gen_params),
	KUNIT_CASE(cpu_leaves_a_locked_arena_and_stays_away),
	KUNIT_CASE(producer_and_consumer_stay_flat_and_strand_nothing),
	KUNIT_CASE(offline_cpu_leaves_its_memory_to_the_others_and_returns),
	KUNIT_CASE(hotplug_callbacks_create_and_destroy_pools),
	{}
};

DEFINE_SUITE("cpus", cases);
