// SPDX-License-Identifier: GPL-2.0
/* Empty heaps go back after a delay, on a trim and under pressure, but not too eagerly. */
#include <linux/sched/mm.h>

#include "tests.h"

#define CPUS 4

/* Leave heaps on every CPU that only free and cached chunks occupy. Return: what may go. */
static size_t begin_used_and_freed(bool classic)
{
	unsigned int count = 0;

	rig_begin(&(struct rig_config){ .cpus = CPUS, .reserve = SZ_64K, .classic = classic });
	inside_send_cpus_home();
	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		sim_set_cpu(cpu);
		count += hold(32, 200, SLEEPING) + hold(32, 6000, SLEEPING);
	}
	free_held(count);
	EXPECT_LE(SZ_512K, rig_stats().mapped);
	return rig_stats().mapped - SZ_64K;
}

TEST(trim_returns_what_it_gave_back)
{
	for (int classic = 0; classic < 2; classic++) {
		size_t unused = begin_used_and_freed(classic);

		EXPECT_EQ(ptpool_trim(pool), unused);
		EXPECT_EQ(sim_counters.page_bytes, SZ_64K);
		EXPECT_EQ(ptpool_trim(pool), 0);
	}
}

TEST(pressure_takes_all_but_the_reserve)
{
	size_t unused = begin_used_and_freed(false), pages = 0;

	/* Reclaim asks for a part of what there is, and comes again. */
	for (int round = 0; round < 10; round++)
		pages += sim_shrink();
	EXPECT_EQ(pages, unused / PAGE_SIZE);
	EXPECT_EQ(sim_counters.page_bytes, SZ_64K);
}

TEST(time_takes_all_but_the_reserve)
{
	for (int classic = 0; classic < 2; classic++) {
		begin_used_and_freed(classic);
		sim_advance(4 * TICK_MS);
		EXPECT_EQ(sim_counters.page_bytes, SZ_64K);
	}
}

TEST(last_block_is_freed_when_the_pool_is_idle)
{
	struct pt_chunk *last;

	begin((struct rig_config){});
	last = take(64);
	give(take(64));
	expect_to_fall_idle();
	give(last);
	sim_advance(4 * TICK_MS);
	EXPECT_EQ(sim_counters.page_bytes, 0);
}

TEST(block_that_comes_and_goes_is_mapped_once)
{
	static const size_t sizes[] = { 100, SZ_128K - 24, SZ_128K, SZ_1M, 3 * SZ_1M + 1 };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		rig_begin(&(struct rig_config){ .classic = i % 2 });
		for (int round = 0; round < 30; round++) {
			free_held(hold(1, sizes[i / 2], SLEEPING));
			sim_advance(TICK_MS / 3);
		}
		EXPECT_EQ(rig_stats().heap_maps, 1);
	}
}

TEST(empty_heaps_go_before_a_larger_one_comes)
{
	rig_begin(&(struct rig_config){});
	for (size_t size = SZ_2M; size <= SZ_8M; size += SZ_2M)
		free_held(hold(1, size, SLEEPING));
	EXPECT_LE(rig_stats().peak_mapped, SZ_8M + SZ_1M);
}

/* Heaps come and go at random, and every address must still lead to its own. */
TEST(live_blocks_keep_just_their_heaps_in_a_long_chain)
{
	static u8 *blocks[3000];
	struct dice dice = next_dice();
	unsigned int live = 0;

	begin((struct rig_config){ .heap_size = PAGE_SIZE });
	for (unsigned int round = 0; round < 6; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
			if (dice_one_in(&dice, 4))
				continue;
			live += blocks[i] ? -1 : 1;
			ptpool_free(pool, blocks[i]);
			blocks[i] = blocks[i] ? NULL : rig_alloc(3000 << i % 5, 0, SLEEPING);
		}
		ptpool_trim(pool);
		EXPECT_LE(rig_stats().heaps, live);
		for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
			size_t size = 3000 << i % 5;

			if (!blocks[i])
				continue;
			EXPECT_LE(size, ptpool_usable_size(pool, blocks[i]));
			EXPECT(ptpool_of(blocks[i] + size - 1) == pool);
		}
	}
	EXPECT_EQ(rig.findings, 0);
}

/* As that of a compressing swap device does. */
TEST(pool_that_grows_only_in_reclaim_is_well_packed)
{
	struct dice dice = next_dice();
	unsigned int flags;
	size_t bytes = 0;

	rig_begin(&(struct rig_config){});
	flags = memalloc_flags_save(PF_MEMALLOC);
	while (bytes < SZ_4M) {
		size_t size = random_size(&dice, SZ_2K, SZ_4K);

		EXPECT(rig_alloc(size, 0, GFP_NOIO));
		bytes += size;
	}
	memalloc_flags_restore(flags);
	EXPECT_LE(rig_stats().mapped, bytes + bytes / 8);
}

static void expect_two_thirds_back(struct dice *dice, size_t least, size_t most,
				   unsigned int per_mille)
{
	crowd_begin(&(struct rig_config){});
	for (unsigned int count = random_between(dice, 25000, 35000); count; count--)
		crowd_add(random_between(dice, least, most));
	crowd_thin_out(dice, per_mille);
	sim_advance(3 * TICK_MS);
	EXPECT_LE(rig_stats().mapped, rig_stats().peak_mapped / 3);
}

TEST(few_survivors_keep_a_third_of_the_peak_at_most)
{
	struct dice dice = next_dice();

	expect_two_thirds_back(&dice, 500, 3600, 10);
	expect_two_thirds_back(&dice, 1, 399, 1);
}

TEST(frequent_resets_keep_no_unused_heap)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 8; trial++) {
		size_t size = random_size(&dice, 500, SZ_256K);
		unsigned int pause = random_between(&dice, 50, 900);

		rig_begin(&(struct rig_config){});
		EXPECT(hold(SZ_8M / size, size, SLEEPING));
		for (unsigned int ms = 0; ms < 3 * TICK_MS; ms += pause) {
			ptpool_reset(pool);
			EXPECT(rig_alloc(random_size(&dice, 1, 400), 0, SLEEPING));
			sim_advance(min(pause, 3 * TICK_MS - ms));
		}
		EXPECT_EQ(rig_stats().heaps, 1);
	}
}

TEST(light_load_does_not_take_turns_among_equal_empty_heaps)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 8; trial++) {
		size_t first = random_size(&dice, SZ_8K, SZ_256K);
		size_t size = random_between(&dice, first / 3, first), heap;
		unsigned int in_flight = random_between(&dice, 1, 8);
		void *ring[8] = {};

		rig_begin(&(struct rig_config){});
		EXPECT(hold(SZ_32M / first, first, SLEEPING));
		heap = 2 * rig_stats().mapped / rig_stats().heaps;
		free_held(SZ_32M / first);
		for (unsigned int ms = 0; ms < 3 * TICK_MS; ms++) {
			void *block = rig_alloc(size, 0, SLEEPING);

			EXPECT(block);
			ptpool_free(pool, ring[ms % in_flight]);
			ring[ms % in_flight] = block;
			sim_advance(1);
		}
		EXPECT_LE(rig_stats().mapped, (in_flight + 1) * size + 2 * heap);
	}
}

/* This ends on CPU 0. */
static void cache_blocks_on_each_cpu(void)
{
	for (unsigned int cpu = nr_cpu_ids; cpu--;) {
		sim_set_cpu(cpu);
		for (int i = 0; i < 2; i++)
			free_held(hold(8, 64, SLEEPING));
	}
	EXPECT(rig_stats().cached);
}

TEST(pressure_backs_off_where_nothing_can_be_freed)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 6; trial++) {
		unsigned int cpus = random_size(&dice, 2, 64);
		unsigned long ipis;

		crowd_begin(&(struct rig_config){ .cpus = cpus });
		for (unsigned int count = random_between(&dice, 2000, 8000); count; count--)
			crowd_add(random_between(&dice, 300, 700));
		crowd_thin_out(&dice, random_between(&dice, 200, 900));
		ptpool_trim(pool);
		ipis = sim_counters.ipis;
		for (int round = 0; round < 30; round++) {
			cache_blocks_on_each_cpu();
			EXPECT_EQ(sim_shrink(), 0);
		}
		/* It may take one drain to find that out. */
		EXPECT_LE(sim_counters.ipis - ipis, cpus);
	}
}

TEST(pressure_interrupts_no_cpu_for_a_pool_that_is_nearly_full)
{
	struct dice dice = next_dice();
	unsigned long ipis;

	rig_begin(&(struct rig_config){ .cpus = random_size(&dice, 2, 16) });
	EXPECT_EQ(hold(4000, 1000, SLEEPING), 4000);
	cache_blocks_on_each_cpu();
	ipis = sim_counters.ipis;
	EXPECT_EQ(sim_shrink(), 0);
	EXPECT_EQ(sim_counters.ipis, ipis);
}

TEST(isolated_cpus_give_memory_back_without_an_ipi)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 9; trial++) {
		unsigned int cpus = random_size(&dice, 2, 32);

		rig_begin(&(struct rig_config){ .cpus = cpus, .isolated_cpus = cpus - 1 });
		cache_blocks_on_each_cpu();
		free_held(hold(random_size(&dice, 1, 100), random_size(&dice, 100, SZ_256K),
			       SLEEPING));
		if (trial % 3 == 0)
			sim_advance(4 * TICK_MS);
		else if (trial % 3 == 1)
			sim_shrink();
		else
			ptpool_trim(pool);
		EXPECT_EQ(rig_stats().mapped, 0);
		EXPECT_EQ(sim_counters.ipis, 0);
	}
}

/* A sender whose peer acknowledges each burst a millisecond later. */
TEST(blocks_that_a_socket_has_let_go_of_are_found_as_the_pool_grows)
{
	rig_begin(&(struct rig_config){});
	for (unsigned int ms = 0; ms < TICK_MS / 2; ms++) {
		void *block = rig_alloc(SZ_32K, 0, SLEEPING);

		EXPECT(block);
		inside_mark_sg(block);
		rig.socket_holds_pages = true;
		ptpool_free(pool, block);
		rig.socket_holds_pages = false;
		sim_advance(1);
	}
	EXPECT_LE(rig_stats().peak_mapped, TICK_MS / 2 * SZ_32K / 4);
}
