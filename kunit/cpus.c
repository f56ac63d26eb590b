// SPDX-License-Identifier: GPL-2.0
/* Arenas and CPUs: sharing, hotplug and NUMA. */
#include <linux/cpu.h>
#include <linux/vmalloc.h>

#include "support/blocks.h"

/* Not cached, so each one goes to an arena. */
#define ARENA_SIZE 2000

static void each_cpu_has_an_arena_of_its_own(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	unsigned long used = 0;

	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(test, cpu);
		used |= BIT(rig_arena_of(rig, rig_alloc(rig, ARENA_SIZE))->index);
	}
	KUNIT_EXPECT_EQ(test, hweight_long(used), TEST_CPUS);
}

static void empty_heap_follows_a_task_to_another_cpu(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	unsigned int cpu = cpumask_any_but(cpumask_of_node(cpu_to_node(0)), 0);

	if (cpu >= nr_cpu_ids)
		kunit_skip(test, "needs two CPUs on one node");
	ptpool_free(rig->pool, rig_alloc(rig, ARENA_SIZE));
	move_to_cpu(test, cpu);
	KUNIT_EXPECT_PTR_EQ(test, rig_arena_of(rig, rig_alloc(rig, ARENA_SIZE)),
			    rig_arena(rig, cpu));
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->maps), 1);
}

static const unsigned int arena_counts[] = { 1, 2, 3 };

DEFINE_PARAMS(arena_counts, "%u arenas", *p);

struct crew {
	struct blocks *blocks[TEST_CPUS];
};

static void keep_busy(void *data, unsigned int cpu)
{
	struct blocks *blocks = ((struct crew *)data)->blocks[cpu];

	for (unsigned int round = 0; round < 20; round++) {
		blocks_free(blocks);
		KUNIT_EXPECT_EQ(blocks->rig->test,
				blocks_add_many(blocks, 20, ARENA_SIZE, GFP_KERNEL), 20);
	}
}

static void four_busy_cpus_use_all_of_fewer_arenas(struct kunit *test)
{
	unsigned int arenas = *(const unsigned int *)test->param_value;
	struct rig *rig = rig_create(test, .arenas = arenas);
	struct ptpool_arena *arena;
	struct crew crew;

	if (num_possible_cpus() != TEST_CPUS)
		kunit_skip(test, "needs just %u CPUs", TEST_CPUS);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++)
		crew.blocks[cpu] = blocks_create(rig, 20);
	run_on_cpus(test, TEST_CPUS, keep_busy, &crew);

	KUNIT_EXPECT_EQ(test, ptpool_all_arenas(rig->pool), arenas);
	ptpool_for_each_arena(arena, rig->pool)
		KUNIT_EXPECT_GT(test, arena->changes, 0);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++)
		blocks_free(crew.blocks[cpu]);
	rig_expect_all_returns(rig);
}

/* A CPU that waited for the lock would wait for ever. */
static void *alloc_while_locked(struct rig *rig, struct ptpool_arena *arena)
{
	void *block;

	ptpool_arena_lock_reading(arena);
	block = ptpool_alloc(rig->pool, ARENA_SIZE, GFP_ATOMIC);
	rig_unlock(arena);
	return block;
}

static void cpu_leaves_a_locked_arena_and_stays_away(struct kunit *test)
{
	struct rig *rig = rig_create(test, .arenas = 2);
	struct ptpool_arena *home, *other;

	need_cpus(test, TEST_CPUS);
	move_to_cpu(test, cpumask_last(cpu_online_mask));
	other = rig_arena_of(rig, rig_alloc(rig, ARENA_SIZE));
	move_to_cpu(test, 0);
	home = rig_arena_of(rig, rig_alloc(rig, ARENA_SIZE));
	KUNIT_ASSERT_PTR_NE(test, home, other);

	KUNIT_EXPECT_PTR_EQ(test, rig_arena_of(rig, alloc_while_locked(rig, home)), other);
	for (unsigned int i = 0; i < 10; i++)
		KUNIT_EXPECT_PTR_EQ(test, rig_arena_of(rig, rig_alloc(rig, ARENA_SIZE)), other);
	KUNIT_EXPECT_PTR_EQ(test, rig_arena_of(rig, alloc_while_locked(rig, other)), home);
	KUNIT_EXPECT_PTR_EQ(test, rig_arena_of(rig, rig_alloc(rig, ARENA_SIZE)), home);
}

#define PRODUCER 1
#define CONSUMER 2

static void bring_back(void *data)
{
	struct kunit *test = data;

	KUNIT_EXPECT_EQ(test, add_cpu(PRODUCER), 0);
}

/* Until bring_back(), or the end of the case. */
static void take_producer_offline(struct kunit *test)
{
	if (!cpu_is_hotpluggable(PRODUCER))
		kunit_skip(test, "CPU %u cannot go offline", PRODUCER);
	KUNIT_ASSERT_EQ(test, remove_cpu(PRODUCER), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, bring_back, test), 0);
}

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

	take_producer_offline(test);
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

	move_to_cpu(test, PRODUCER);
	pin = rig_alloc(rig, 100);
	pattern_write(pin, 0, 100);
	blocks_add_many(blocks, 40, 200, GFP_KERNEL);
	blocks_free(blocks);
	KUNIT_EXPECT_GT(test, rig_stats(rig)->cached, 0);

	move_to_cpu(test, 0);
	take_producer_offline(test);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->cached, 0);
	KUNIT_EXPECT_EQ(test, ptpool_check(rig->pool), 0);
	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, SZ_64K - 256, GFP_KERNEL));
	blocks_free(blocks);
	born_meanwhile = rig_create(test);

	kunit_release_action(test, bring_back, test);
	produce(blocks, 200);
	blocks_free(blocks);
	produce(blocks_create(born_meanwhile, 10), 200);
	KUNIT_EXPECT_TRUE(test, pattern_holds(pin, 100));
	ptpool_free(rig->pool, pin);
	rig_expect_all_returns(rig);
}

static void expect_local(struct kunit *test, const u8 *block, size_t size, unsigned int cpu)
{
	unsigned int remote = 0;

	KUNIT_ASSERT_NOT_NULL(test, block);
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		remote += page_to_nid(vmalloc_to_page(block + offset)) != cpu_to_node(cpu);
	KUNIT_EXPECT_EQ_MSG(test, remote, 0, "%zu bytes on CPU %u", size, cpu);
}

static void need_two_nodes(struct kunit *test)
{
	need_cpus(test, TEST_CPUS);
	if (num_node_state(N_MEMORY) < 2 || cpu_to_node(0) == cpu_to_node(TEST_CPUS - 1))
		kunit_skip(test, "needs two NUMA nodes");
}

static void heaps_come_from_the_node_of_the_cpu(struct kunit *test)
{
	static const unsigned int arenas[] = { 0, 2 };

	need_two_nodes(test);
	for (unsigned int i = 0; i < ARRAY_SIZE(arenas); i++) {
		struct rig *rig = rig_create(test, .arenas = arenas[i]);

		for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
			move_to_cpu(test, cpu);
			/* The empty heaps that earlier CPUs have left are a temptation. */
			for (size_t size = 30000; size <= 300000; size *= 10) {
				void *block = rig_alloc(rig, size);

				expect_local(test, block, size, cpu);
				ptpool_free(rig->pool, block);
			}
		}
	}
}

static void worker_grows_an_arena_on_its_node(struct kunit *test)
{
	struct rig *rig;

	need_two_nodes(test);
	rig = rig_create(test);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, 200000, GFP_QUIET_ATOMIC));
		rig_await_worker(rig);
		expect_local(test, ptpool_alloc(rig->pool, 200000, GFP_ATOMIC), 200000, cpu);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_cpu_has_an_arena_of_its_own),
	KUNIT_CASE(empty_heap_follows_a_task_to_another_cpu),
	KUNIT_CASE_PARAM(four_busy_cpus_use_all_of_fewer_arenas, arena_counts_gen_params),
	KUNIT_CASE(cpu_leaves_a_locked_arena_and_stays_away),
	KUNIT_CASE(producer_and_consumer_stay_flat_and_strand_nothing),
	KUNIT_CASE(offline_cpu_leaves_its_memory_to_the_others_and_returns),
	KUNIT_CASE(heaps_come_from_the_node_of_the_cpu),
	KUNIT_CASE(worker_grows_an_arena_on_its_node),
	{}
};

DEFINE_SUITE("cpus", cases);
