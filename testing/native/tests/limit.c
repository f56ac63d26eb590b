// SPDX-License-Identifier: GPL-2.0
/* The limit is never passed, and no memory is stranded below it. */
#include <linux/rcupdate.h>

#include "tests.h"

#define CPUS 4

static const size_t sizes[] = { 100, 1032, 4000, 50000, 200000 };

TEST(cpus_take_turns_and_each_leaves_a_pin)
{
	static const struct turn {
		size_t limit, bytes, size;
		bool pin_first;
	} turns[] = {
		{ 6 * SZ_1M, 4000000, 1000 },	     { 6 * SZ_1M, SZ_4M, SZ_4K, true },
		{ 6 * SZ_1M, SZ_4M, SZ_64K },	     { 6 * SZ_1M, SZ_4M, SZ_1M },
		{ 6 * SZ_1M, SZ_4M, SZ_4M },	     { 3 * SZ_512K, SZ_1M, 30000 },
		{ 3 * SZ_128K, SZ_256K, 200, true },
	};

	for (const struct turn *turn = turns; turn < turns + ARRAY_SIZE(turns); turn++) {
		unsigned int count = turn->bytes / turn->size;

		rig_begin(&(struct rig_config){ .cpus = CPUS, .limit = turn->limit });
		for (unsigned int round = 0; round <= CPUS; round++) {
			sim_set_cpu(round % CPUS);
			EXPECT(!turn->pin_first || rig_alloc(64, 0, SLEEPING));
			EXPECT_EQ(hold(count, turn->size, SLEEPING), count);
			EXPECT(turn->pin_first || rig_alloc(64, 0, SLEEPING));
			free_held(count);
		}
		EXPECT_LE(rig_stats().peak_mapped, turn->limit);
	}
}

/* An atomic caller cannot reach another CPU's cache, so it may need the worker once. */
TEST(full_pool_hands_a_freed_block_to_another_cpu)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		size_t size = sizes[i / 2];
		gfp_t gfp = i % 2 ? ATOMIC : SLEEPING;

		rig_begin(&(struct rig_config){ .cpus = CPUS, .limit = SZ_512K });
		hold_all(size, SLEEPING);
		for (unsigned int round = 1; round <= 2 * CPUS; round++) {
			sim_advance(round % 2 * 2 * TICK_MS);
			free_held(1);
			sim_set_cpu(round % CPUS);
			if (hold(1, size, gfp))
				continue;
			EXPECT(gfp == ATOMIC);
			sim_advance(0);
			EXPECT(hold(1, size, gfp));
		}
	}
}

TEST(failure_leaves_no_room_for_another_block)
{
	const size_t limit = SZ_1M + SZ_32K;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		rig_begin(&(struct rig_config){ .cpus = CPUS, .limit = limit });
		for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
			sim_set_cpu(cpu);
			EXPECT(hold(1, sizes[i], SLEEPING));
		}
		hold_all(sizes[i], SLEEPING);
		EXPECT_LE(rig_stats().peak_mapped, limit);
		EXPECT(limit - rig_stats().mapped < sizes[i] + PAGE_SIZE);
		for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
			sim_set_cpu(cpu);
			EXPECT(!hold(1, sizes[i], SLEEPING));
		}
	}
}

static void fill_every_cache(void)
{
	for (unsigned int round = 0; round < 8 * CPUS; round++) {
		sim_set_cpu(round % CPUS);
		free_held(hold(80, 400, SLEEPING) + hold(20, 3000, SLEEPING));
	}
}

TEST(caches_and_empty_heaps_give_way_to_one_large_block)
{
	for (int kind = 0; kind < 6; kind++) {
		rig_begin(&(struct rig_config){ .cpus = CPUS,
						.limit = SZ_1M,
						.heap_size = kind % 2 * SZ_1M,
						.classic = kind / 2 == 1,
						.poison = kind / 2 == 2 });
		fill_every_cache();
		EXPECT(rig_alloc(SZ_1M - 128, 0, SLEEPING));
	}
}

TEST(caches_give_way_to_an_atomic_caller_once_the_worker_has_run)
{
	rig_begin(&(struct rig_config){ .cpus = CPUS, .limit = SZ_1M, .heap_size = SZ_1M });
	EXPECT(rig_alloc(24, 0, SLEEPING));
	inside_drain_caches();
	fill_every_cache();
	EXPECT(!rig_alloc(SZ_1M - 128, 0, ATOMIC));
	sim_advance(0);
	EXPECT(rig_alloc(SZ_1M - 128, 0, ATOMIC));
}

TEST(failed_growth_keeps_no_part_of_it)
{
	rig_begin(&(struct rig_config){ .limit = SZ_1M });
	sim_fail_pages(0, ULONG_MAX);
	for (unsigned int call = 0; call < 300; call++) {
		EXPECT(!rig_alloc(100 << call % 13, 0, call % 3 ? SLEEPING : ATOMIC));
		sim_advance(0);
	}
	EXPECT_LE(sim_counters.injected_failures, 4 * 300);
	EXPECT_EQ(rig_stats().peak_mapped, 0);
	sim_fail_pages(0, 0);
	EXPECT(rig_alloc(SZ_1M - 128, 0, SLEEPING));
}

TEST(realloc_grows_to_it_and_shrinks_again)
{
	static const struct growth {
		struct rig_config config;
		size_t step, least;
	} growths[] = {
		{ { .limit = SZ_1M }, SZ_32K, SZ_1M - SZ_32K },
		{ { .limit = SZ_256K, .heap_size = SZ_32K }, 1000, SZ_256K / 3 },
		{ { .limit = SZ_256K, .heap_size = SZ_256K }, 1000, SZ_256K / 3 },
		{ { .limit = SZ_512K, .classic = true }, 30000, SZ_512K / 3 },
		{ { .limit = SZ_256K, .poison = true, .red_zone = true }, 10000, SZ_256K / 3 },
	};

	for (const struct growth *at = growths; at < growths + ARRAY_SIZE(growths); at++) {
		u8 *block = NULL, *grown;
		size_t size = 0;

		rig_begin(&at->config);
		for (; (grown = ptpool_realloc(pool, block, size + at->step, SLEEPING));
		     size += at->step) {
			block = grown;
			memset(block + size, 7, at->step);
		}
		EXPECT_LE(at->least, size);
		EXPECT_EQ(rig_stats().failed_limit, 1);
		hold_all(1000, SLEEPING);
		ptpool_fail_nth(pool, 1);
		for (; size; size = size * 2 / 3) {
			EXPECT(ptpool_realloc(pool, block, size, size % 2 ? SLEEPING : ATOMIC) ==
			       block);
			EXPECT(is_filled(block, 7, size));
		}
	}
}

TEST(caches_give_way_to_a_block_that_grows_without_a_copy)
{
	void *block;

	rig_begin(&(struct rig_config){ .cpus = CPUS, .limit = SZ_1M });
	block = rig_alloc(SZ_512K, 0, SLEEPING);
	fill_every_cache();
	EXPECT(block && ptpool_realloc(pool, block, SZ_1M - 128, SLEEPING));
}

TEST(only_block_doubles_as_long_as_both_sizes_fit)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 40; trial++) {
		size_t limit = PAGE_ALIGN(trial ? random_size(&dice, SZ_128K, SZ_8M) : SZ_256K);
		size_t size = trial ? random_size(&dice, 8, limit / 4) : 8;
		void *block;

		rig_begin(&(struct rig_config){ .limit = limit });
		block = rig_alloc(size, 0, SLEEPING);
		for (; 3 * size + SZ_64K <= limit; size *= 2) {
			block = ptpool_realloc(pool, block, 2 * size, SLEEPING);
			if (!block)
				FAIL("%zu bytes cannot double under a limit of %zu", size, limit);
		}
	}
}

TEST(small_block_does_not_pin_the_heap_of_a_large_one)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 40; trial++) {
		size_t large = random_size(&dice, SZ_256K, SZ_16M);
		void *block;

		rig_begin(&(struct rig_config){ .limit = large + large / 3 });
		free_held(hold(1, large, SLEEPING));
		block = rig_alloc(large - dice_below(&dice, large / 2), 0, SLEEPING);
		EXPECT(block && rig_alloc(random_size(&dice, 1, 4000), 0, SLEEPING));
		ptpool_free(pool, block);
		EXPECT(rig_alloc(large + large / 16, 0, SLEEPING));
	}
}

struct deferred {
	char first[24];
	struct rcu_head rcu;
};

TEST(sleeping_caller_waits_for_blocks_that_wait_for_rcu)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 12; trial++) {
		size_t size = random_size(&dice, 1000, SZ_256K);

		rig_begin(&(struct rig_config){ .cpus = CPUS,
						.limit = random_size(&dice, size + SZ_16K, SZ_1M),
						.classic = trial % 4 == 1,
						.poison = trial % 4 == 2 });
		for (size_t passed = 0; passed < 3 * rig.limit; passed += size) {
			struct deferred *block;

			sim_set_cpu(dice_below(&dice, CPUS));
			block = rig_alloc(size, 0, SLEEPING);
			EXPECT(block);
			ptpool_free_rcu(pool, block, rcu);
		}
	}
}

/* Return: how many blocks of @size a sleeping caller gets, perhaps after all CPUs have had some. */
static unsigned int capacity_for(size_t limit, size_t size, struct dice *warming)
{
	rig_begin(&(struct rig_config){ .cpus = CPUS, .limit = limit });
	for (unsigned int round = 0; warming && round < 16 * CPUS; round++) {
		unsigned int count;

		sim_set_cpu(round / 16);
		count = hold(random_size(warming, 1, 200), 16 << dice_below(warming, 10), SLEEPING);
		sim_set_cpu(dice_one_in(warming, 4) ? dice_below(warming, CPUS) : sim_cpu());
		free_held(count);
	}
	EXPECT(!warming || rig_stats().cached || rig_stats().failed_limit);
	return hold_all(size, SLEEPING);
}

TEST(caches_are_never_the_reason_for_a_failure)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 12; trial++) {
		size_t limit = random_size(&dice, SZ_256K, SZ_4M),
		       size = random_size(&dice, 200, SZ_4K);
		unsigned int cold = capacity_for(limit, size, NULL);

		/* Heaps of other sizes have other tails. */
		EXPECT_LE(cold - cold / 16, capacity_for(limit, size, &dice));
		EXPECT_EQ(rig_stats().cached, 0);
	}
}

TEST(one_block_can_have_all_of_it)
{
	for (size_t limit = PAGE_SIZE; limit <= SZ_128K; limit += PAGE_SIZE) {
		rig_begin(&(struct rig_config){ .limit = limit });
		EXPECT(!rig_alloc(limit - 23, 0, SLEEPING));
		EXPECT(rig_alloc(limit - 24, 0, SLEEPING));
	}
}

TEST(smaller_block_does_not_take_an_empty_heap_that_is_most_of_it)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 12; trial++) {
		size_t limit = random_size(&dice, SZ_2M, SZ_4M);

		rig_begin(&(struct rig_config){ .limit = limit });
		free_held(hold(1, limit / 4 * 3, SLEEPING));
		EXPECT(hold(1, random_between(&dice, limit / 8, limit / 4), SLEEPING));
		EXPECT(hold(1, limit / 2, SLEEPING));
	}
}

/* Each heap needs the room of the one before. */
TEST(replacing_a_heap_near_it_interrupts_no_other_cpu)
{
	unsigned long ipis;

	rig_begin(&(struct rig_config){ .cpus = 2, .limit = 3 * SZ_128K });
	sim_set_cpu(1);
	free_held(hold(8, 64, SLEEPING) - 1);
	EXPECT(rig_stats().cached);
	sim_set_cpu(0);
	ipis = sim_counters.ipis;
	for (size_t size = 180000; size < 300000; size += 20000)
		free_held(hold(1, size, SLEEPING));
	EXPECT_EQ(sim_counters.ipis, ipis);
}

/* One CPU frees the oldest packet, and another needs it for the next before the worker runs. */
TEST(pool_that_has_just_failed_lets_an_interrupt_have_what_another_cpu_frees)
{
	static void *packets[SZ_1M / 1500];
	unsigned int count = 0, failures = 0;

	rig_begin(&(struct rig_config){ .cpus = 2, .limit = SZ_1M });
	while ((packets[count] = rig_alloc(1500, 0, ATOMIC)))
		count++;
	for (unsigned int call = 0; call < TICK_MS / 2 * 16; call++) {
		sim_set_cpu(1);
		ptpool_free(pool, packets[call % count]);
		sim_set_cpu(0);
		packets[call % count] = rig_alloc(1500, 0, ATOMIC);
		failures += !packets[call % count];
		if (call % 16 == 15)
			sim_advance(1);
	}
	EXPECT_EQ(failures, 0);
}

TEST(one_cache_holds_a_sixteenth_of_it_at_most)
{
	struct dice dice = next_dice();
	size_t limit = random_size(&dice, SZ_256K, SZ_4M), size = random_size(&dice, SZ_2K, SZ_8K);

	rig_begin(&(struct rig_config){ .limit = limit });
	for (int round = 0; round < 32; round++) {
		free_held(hold(limit / 2 / size, size, SLEEPING));
		EXPECT_LE(rig_stats().cached, limit / 16);
	}
}
