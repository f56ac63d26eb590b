// SPDX-License-Identifier: GPL-2.0
/* CPUs that go offline and come back. */
#include <linux/cpu.h>

#include "support/blocks.h"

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

static void offline_cpu_leaves_its_memory_to_the_others_and_returns(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_64K, .heap_size = SZ_64K), *born_meanwhile;
	struct blocks *blocks = blocks_create(rig, 40);
	u8 *pin;

	/* Only going offline may drain the cache. */
	inside_stop_worker(rig->pool);
	move_to_cpu(test, PRODUCER);
	pin = rig_alloc(rig, 100);
	pattern_write(pin, 0, 100);
	for (unsigned int round = 0; round < 8; round++) {
		blocks_add_many(blocks, 40, 200, GFP_KERNEL);
		blocks_free(blocks);
	}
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
	KUNIT_CASE(offline_cpu_leaves_its_memory_to_the_others_and_returns),
	KUNIT_CASE(hotplug_callbacks_create_and_destroy_pools),
	{}
};

DEFINE_SUITE("cpus", cases);
