// SPDX-License-Identifier: GPL-2.0
/* Which arena serves a CPU: alone, beside rivals, and when no heap can be added. */
#include "tests.h"

#define TRIALS 12
#define MOST_TASKS 32

static struct task_struct tasks[MOST_TASKS];

/* Return: the arena that serves a call. An aligned one passes the cache by. */
static struct pt_arena *call_as(unsigned int task, unsigned int cpu)
{
	struct task_struct *self = current;
	struct pt_arena *used;
	void *block;

	sim_set_cpu(cpu);
	current = &tasks[task];
	block = rig_alloc(2000, 32, SLEEPING);
	EXPECT(block);
	used = rig_heap_of(block)->arena;
	ptpool_free(pool, block);
	current = self;
	return used;
}

/* Each of @busy tasks makes a call, on every @stride'th CPU. Return: the arenas that they used. */
static unsigned int arenas_in_a_turn(unsigned int busy, unsigned int stride)
{
	struct pt_arena *used[MOST_TASKS];
	unsigned int arenas = 0;

	for (unsigned int task = 0; task < busy; task++) {
		unsigned int first = 0;

		used[task] = call_as(task, task * stride);
		while (used[first] != used[task])
			first++;
		arenas += first == task;
	}
	return arenas;
}

/* Ten calls a millisecond on each CPU. */
static void expect_spread(unsigned int busy, unsigned int stride, unsigned int arenas,
			  unsigned int ms)
{
	for (unsigned int turn = 0; turn < 10 * ms; turn++) {
		unsigned int used = arenas_in_a_turn(busy, stride);

		if (turn >= 100)
			EXPECT_EQ(used, arenas);
		sim_advance(turn % 10 == 9);
	}
}

TEST(cpus_that_are_busy_at_once_share_no_arena)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		unsigned int busy = random_size(&dice, 2, MOST_TASKS);
		unsigned int stride = 1 + dice_below(&dice, 4);

		rig_begin(&(struct rig_config){ .cpus = busy * stride });
		/* Once for longer than contention is remembered. */
		expect_spread(busy, stride, busy, i ? 20 : TICK_MS + 200);
	}
}

TEST(cpus_that_are_busy_at_once_spread_over_fewer_arenas)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		unsigned int cpus = random_size(&dice, 3, MOST_TASKS);
		unsigned int arenas = random_between(&dice, 2, cpus - 1);

		rig_begin(&(struct rig_config){ .cpus = cpus, .arenas = arenas });
		expect_spread(cpus, 1, arenas, i ? 20 : TICK_MS + 200);
	}
}

/* The task on @cpu competes with the one on CPU 0 until each has an arena. This ends on @cpu. */
static void compete_with_first_cpu(unsigned int cpu)
{
	for (int turn = 0; arenas_in_a_turn(2, cpu) < 2; turn++)
		EXPECT(turn < 100);
}

/* Return: the arena in which @cpu leaves heaps with room for a mebibyte, which stay mapped. */
static struct pt_arena *leave_holes_on(unsigned int cpu)
{
	struct dice dice = next_dice();

	sim_set_cpu(cpu);
	while (crowd.count < 3 * SZ_1M / SZ_4K)
		crowd_add(SZ_4K);
	crowd_thin_out(&dice, 500);
	return rig_heap_of(crowd.members[crowd.count - 1].data)->arena;
}

static void expect_no_growth_for_a_mebibyte(void)
{
	u64 maps = rig_stats().heap_maps;

	EXPECT_EQ(hold(SZ_1M / SZ_4K, SZ_4K, SLEEPING), SZ_1M / SZ_4K);
	EXPECT_EQ(rig_stats().heap_maps, maps);
}

TEST(cpu_moves_to_the_holes_of_a_former_rival_and_stays)
{
	struct pt_arena *rivals;
	void *own;

	crowd_begin(&(struct rig_config){ .cpus = 2 });
	compete_with_first_cpu(1);
	rivals = leave_holes_on(1);
	sim_set_cpu(0);
	own = rig_alloc(SZ_32K, 32, SLEEPING);
	EXPECT(own && rig_heap_of(own)->arena != rivals);
	sim_advance(2 * TICK_MS);
	expect_no_growth_for_a_mebibyte();
	ptpool_free(pool, own);
	EXPECT(call_as(0, 0) == rivals);
}

/* The scheduler has moved one of two busy tasks. */
TEST(cpu_that_contends_uses_the_arena_that_its_task_has_left)
{
	crowd_begin(&(struct rig_config){ .cpus = 3 });
	compete_with_first_cpu(1);
	leave_holes_on(1);
	sim_advance(TICK_MS / 10);
	compete_with_first_cpu(2);
	expect_no_growth_for_a_mebibyte();
}

TEST(holes_of_an_offline_cpu_are_used_from_any_node)
{
	crowd_begin(&(struct rig_config){ .cpus = 2, .nodes = 2 });
	leave_holes_on(1);
	sim_set_cpu(0);
	EXPECT(!sim_set_online(1, false));
	expect_no_growth_for_a_mebibyte();
}

TEST(atomic_callers_that_take_turns_grow_one_arena)
{
	struct dice dice = next_dice();
	unsigned int cpus = random_size(&dice, 8, 64);

	rig_begin(&(struct rig_config){ .cpus = cpus });
	inside_send_cpus_home();
	for (unsigned int cpu = 0; cpu < cpus; cpu++) {
		sim_set_cpu(cpu);
		free_held(hold(16, 100000, ATOMIC));
	}
	EXPECT_LE(rig_stats().peak_mapped, 2 * 16 * 100000);
}

TEST(growth_interrupts_no_cpu_that_is_busy_in_another_arena)
{
	unsigned long ipis;

	rig_begin(&(struct rig_config){ .cpus = 2 });
	compete_with_first_cpu(1);
	for (int round = 0; round < 32; round++)
		free_held(hold(SZ_1M / SZ_4K, SZ_4K, SLEEPING));
	EXPECT_LE(SZ_512K, rig_stats().cached);
	ipis = sim_counters.ipis;
	sim_set_cpu(0);
	EXPECT_EQ(hold(SZ_2M / SZ_4K, SZ_4K, SLEEPING), SZ_2M / SZ_4K);
	EXPECT_EQ(sim_counters.ipis, ipis);
}

TEST(full_pool_serves_from_another_node_without_an_ipi)
{
	unsigned long ipis;

	crowd_begin(&(struct rig_config){ .cpus = 2, .nodes = 2, .limit = 3 * SZ_1M + SZ_512K });
	leave_holes_on(1);
	EXPECT(rig_stats().cached);
	ipis = sim_counters.ipis;
	sim_set_cpu(0);
	EXPECT_EQ(hold(SZ_1M / SZ_4K, SZ_4K, SLEEPING), SZ_1M / SZ_4K);
	EXPECT_EQ(sim_counters.ipis, ipis);
}

/* The last node's first arena has the only heap, and the limit has no room for another. */
TEST(atomic_caller_finds_the_only_heap_and_returns_to_it)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		unsigned int nodes = random_between(&dice, 2, 4), failures = 0;
		unsigned int cpus = nodes * random_size(&dice, 1, 128);

		rig_begin(&(struct rig_config){ .cpus = cpus, .nodes = nodes, .limit = SZ_64K });
		sim_set_cpu(cpus - 1);
		EXPECT(hold(1, 100, SLEEPING));
		sim_set_cpu(dice_below(&dice, cpus - cpus / nodes));
		while (!hold(1, 1000, ATOMIC))
			EXPECT_LE(++failures, cpus / 64);
		EXPECT_EQ(hold(50, 1000, ATOMIC), 50);
	}
}

/* In all arenas but one, the free bytes lie in holes that are too small. */
TEST(atomic_callers_that_fail_come_to_every_arena)
{
	struct dice dice = next_dice();
	unsigned int cpus = random_between(&dice, 8, 16), failures = 0;
	void *large = NULL;

	crowd_begin(&(struct rig_config){ .cpus = cpus, .limit = cpus * SZ_64K });
	for (unsigned int cpu = 1; cpu < cpus; cpu++)
		compete_with_first_cpu(cpu);
	for (unsigned int cpu = 0; cpu < cpus; cpu++) {
		sim_set_cpu(cpu);
		if (cpu == cpus - 1)
			large = rig_alloc(SZ_32K, 32, SLEEPING);
		for (unsigned int count = large ? 30 : 62; count; count--)
			crowd_add(1016);
	}
	crowd_thin_out(&dice, 600);
	ptpool_free(pool, large);
	inside_drain_caches();
	sim_set_cpu(1);
	while (!hold(1, SZ_32K, ATOMIC))
		EXPECT_LE(++failures, cpus / 2);
}

/* Its own arena is full, and the CPU is too busy there to move. */
TEST(cpu_that_contends_gets_the_standby_chunk_of_its_node)
{
	rig_begin(&(struct rig_config){ .cpus = 4 });
	compete_with_first_cpu(1);
	EXPECT(!rig_alloc_without_pages(SZ_256K));
	sim_advance(0);
	call_as(0, 0);
	sim_set_cpu(1);
	EXPECT(rig_alloc_without_pages(SZ_256K));
}
