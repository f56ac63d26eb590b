// SPDX-License-Identifier: GPL-2.0
/* What the worker does for atomic callers outside the reserve, and when it runs. */
#include <linux/cpuhotplug.h>

#include "tests.h"

#define TRIALS 60

TEST(idle_pool_has_nothing_but_its_reserve)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		struct model_config config = random_shape(&dice);
		struct model *model;

		/* Its fast chunks are merged only by a trim. */
		config.pool.classic = false;
		if (dice_one_in(&dice, 2))
			config.pool.reserve = 0;
		model = model_begin(&config, dice);
		model_run(model, 300);
		model_free_blocks(model);
		expect_to_fall_idle();
		/* Atomic callers may have earned a standby heap, which lasts until memory is short. */
		EXPECT_LE(rig_stats().heaps, !!rig.reserve + config.pool.cpus);
		sim_shrink();
		EXPECT_EQ(rig_stats().mapped, rig.reserve);
		model_end(model);
	}
}

/* With no pages to be had, only what the worker has kept ready can serve it. */
static bool atomic_pair(size_t size)
{
	void *block = rig_alloc_without_pages(size);

	ptpool_free(pool, block);
	return block;
}

static struct rig_config random_machine(struct dice *dice)
{
	struct rig_config config = { .cpus = random_size(dice, 1, 64), .seed = dice->state };

	config.nodes = 1 + dice_below(dice, min(config.cpus, 4U));
	config.arenas = dice_one_in(dice, 4) ? 1 + dice_below(dice, config.cpus) : 0;
	config.classic = dice_one_in(dice, 6);
	return config;
}

TEST(rare_atomic_caller_fails_only_once)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		struct rig_config config = random_machine(&dice);
		size_t size = random_size(&dice, 1, 500 << 10);

		rig_begin(&config);
		sim_set_cpu(dice_below(&dice, config.cpus));
		EXPECT(!atomic_pair(size));
		for (int call = 0; call < 5; call++) {
			expect_to_fall_idle();
			EXPECT(atomic_pair(call % 2 ? size : 1 + dice_below(&dice, size)));
		}
		expect_to_fall_idle();
		EXPECT_EQ(rig_stats().heaps, 1);
		/* Until a trim, or memory pressure, which leaves a classic pool's fast chunks. */
		if (config.classic || dice_one_in(&dice, 2))
			ptpool_trim(pool);
		else
			sim_shrink();
		expect_to_fall_idle();
		EXPECT_EQ(rig_stats().mapped, 0);
	}
}

TEST(pressure_takes_a_standby_heap_of_one_page)
{
	rig_begin(&(struct rig_config){ .heap_size = PAGE_SIZE });
	EXPECT(!atomic_pair(100));
	expect_to_fall_idle();
	EXPECT_EQ(rig_stats().mapped, PAGE_SIZE);
	sim_shrink();
	EXPECT_EQ(rig_stats().mapped, 0);
}

/* Sleeping callers come and go on all CPUs, and keep some blocks. */
TEST(standby_outlasts_other_callers)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		struct rig_config config = random_machine(&dice);
		size_t size = random_size(&dice, 16, 200 << 10);
		unsigned int cpu = dice_below(&dice, config.cpus);
		void *blocks[32] = {};

		rig_begin(&config);
		if (dice_one_in(&dice, 2))
			inside_send_cpus_home();
		sim_set_cpu(cpu);
		EXPECT(!atomic_pair(size));
		for (int round = 0; round < 6; round++) {
			for (int call = dice_below(&dice, 20); call; call--) {
				void **block = &blocks[dice_below(&dice, ARRAY_SIZE(blocks))];

				sim_set_cpu(dice_one_in(&dice, 2) ? cpu :
								    dice_below(&dice, config.cpus));
				ptpool_free(pool, *block);
				*block = rig_alloc(random_size(&dice, 1 << 10, 300 << 10), 0,
						   SLEEPING);
			}
			expect_to_fall_idle();
			sim_set_cpu(cpu);
			if (!atomic_pair(size))
				FAIL("trial %u: %zu bytes on CPU %u of %u fail again in round %d",
				     i, size, cpu, config.cpus, round);
		}
	}
}

TEST(oversized_atomic_request_is_refused_alone)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		struct rig_config config = random_machine(&dice);
		size_t small = random_size(&dice, 1, 32 << 10), large, align;

		config.limit = random_size(&dice, 256 << 10, 4 << 20);
		rig_begin(&config);
		sim_set_cpu(dice_below(&dice, config.cpus));
		/* Above the limit, or only above what the blocks in use leave of it. */
		large = config.limit / 2 + random_size(&dice, 8 << 10, 64 << 20);
		align = dice_one_in(&dice, 4) ? roundup_pow_of_two(large) : 0;
		EXPECT(rig_alloc(config.limit / 2, 0, SLEEPING));
		for (int round = 0; round < 4; round++) {
			EXPECT(!rig_alloc(align ? small : large, align, ATOMIC) || align);
			EXPECT(atomic_pair(small) || !round);
			EXPECT(!rig_alloc(large, 0, ATOMIC));
			sim_advance(dice_below(&dice, 3 * TICK_MS));
		}
		expect_to_fall_idle();
	}
}

TEST(standby_of_over_a_mebibyte_serves_a_retry_and_then_goes)
{
	struct dice dice = next_dice();
	size_t size = random_size(&dice, SZ_1M + 1, SZ_16M);

	rig_begin(&(struct rig_config){});
	EXPECT(!atomic_pair(size));
	sim_advance(0);
	EXPECT(atomic_pair(size));
	expect_to_fall_idle();
	EXPECT_EQ(rig_stats().mapped, 0);
}

TEST(small_standby_keeps_no_large_heap)
{
	struct dice dice = next_dice();
	void *small;

	rig_begin(&(struct rig_config){});
	EXPECT(!atomic_pair(SZ_32K));
	sim_advance(0);
	EXPECT(hold(1, random_size(&dice, SZ_1M, SZ_16M), SLEEPING));
	free_held(1);
	small = rig_alloc_without_pages(SZ_32K);
	expect_to_fall_idle();
	EXPECT(small && atomic_pair(SZ_32K));
	EXPECT_LE(rig_stats().mapped, SZ_256K);
}

static bool leaves_small_holes_then_large(const struct member *member, void *data)
{
	unsigned int place = member->serial % 63;

	if (member->serial < 60 * 63)
		return place % 3;
	return place < 32 ? place : place % 4;
}

/* The heaps that have large holes are the sparse ones, and the limit has no room for another. */
TEST(standby_is_found_in_a_heap_that_was_to_fall_empty)
{
	struct dice dice = next_dice();

	crowd_begin(&(struct rig_config){ .heap_size = SZ_64K, .limit = SZ_4M });
	while (crowd.count < 64 * 63)
		crowd_add(1016);
	crowd_free_if(leaves_small_holes_then_large, NULL);
	expect_to_fall_idle();
	EXPECT_EQ(rig_stats().mapped, SZ_4M);
	for (int call = 0; call < 8; call++) {
		size_t size = random_between(&dice, 10000, 12000);

		if (hold(1, size, ATOMIC))
			continue;
		sim_advance(0);
		EXPECT(hold(1, size, ATOMIC));
	}
}

static unsigned int unlocks_left;

static void use_reserve_at_last_unlock(void)
{
	if (unlocks_left && !--unlocks_left)
		while (rig_reserve_is_whole())
			EXPECT(rig_alloc_without_pages(24 << 10));
}

/* An interrupt comes after each lock that the worker drops, in turn. No tick may make up for it. */
TEST(no_wake_up_is_lost_in_a_run)
{
	for (int tick = 0; tick < 2; tick++) {
		unsigned int point = 0;

		do {
			begin((struct rig_config){ .cpus = 2, .reserve = 64 << 10 });
			cycle(64, 10);
			if (tick)
				sim_advance(TICK_MS - 1);
			else
				EXPECT(!rig_alloc_without_pages(2 << 20));
			unlocks_left = ++point;
			rig.after_unlock = use_reserve_at_last_unlock;
			sim_advance(tick);
			rig.after_unlock = NULL;
			sim_advance(0);
			EXPECT(rig_reserve_is_whole());
			expect_to_fall_idle();
		} while (!unlocks_left);
		EXPECT_LE(3, point);
	}
}

static struct pt_chunk *last_block;

static void free_at_last_unlock(void)
{
	if (unlocks_left && !--unlocks_left)
		give(last_block);
}

/* The last block is freed at each point of the last ticks, after which no call comes. */
TEST(no_tick_is_lost_in_a_run)
{
	for (u32 size = 64; size < 1 << 20; size *= 64) {
		unsigned int point = 0;

		do {
			begin((struct rig_config){ .cpus = 2 });
			last_block = take(size);
			give(take(size));
			unlocks_left = ++point;
			rig.after_unlock = free_at_last_unlock;
			sim_advance(4 * TICK_MS);
			rig.after_unlock = NULL;
			expect_to_fall_idle();
			EXPECT(unlocks_left || !rig_stats().mapped);
		} while (!unlocks_left);
		EXPECT_LE(3, point);
	}
}

static void *spare_block;
static unsigned int asks_left;

/* From the free on, an interrupt asks for as much after each lock that is dropped. */
static void free_and_keep_asking(void)
{
	if (unlocks_left) {
		if (!--unlocks_left)
			ptpool_free(pool, spare_block);
	} else if (asks_left) {
		asks_left--;
		EXPECT(atomic_pair(rig.limit / 2 - PAGE_SIZE));
	}
}

/* Another arena's heap falls empty at each point of the run that follows an atomic failure. */
TEST(full_pool_keeps_the_heap_that_a_free_has_emptied)
{
	for (size_t limit = 512 << 10; limit <= 8 << 20; limit *= 4) {
		size_t size = limit / 2 - PAGE_SIZE;
		unsigned int point = 0;

		do {
			unsigned long maps;

			rig_begin(&(struct rig_config){ .cpus = 2, .limit = limit });
			inside_send_cpus_home();
			EXPECT(rig_alloc(size, 0, SLEEPING));
			spare_block = rig_alloc(size, 0, SLEEPING);
			sim_set_cpu(1);
			EXPECT(spare_block && !atomic_pair(size));
			maps = sim_counters.page_maps;
			unlocks_left = ++point;
			asks_left = 100;
			rig.after_unlock = free_and_keep_asking;
			sim_advance(0);
			rig.after_unlock = NULL;
			EXPECT_EQ(sim_counters.page_maps, maps);
		} while (!unlocks_left);
		EXPECT_LE(3, point);
	}
}

static struct pt_chunk *late[8];
static unsigned int nr_late;

static void free_fast_chunk_in_pause(void)
{
	if (nr_late)
		give(late[--nr_late]);
}

/* The chunks go to a fastbin that the consolidation has passed. */
TEST(chunk_freed_in_a_paused_consolidation_is_merged_later)
{
	begin((struct rig_config){ .classic = true, .heap_size = 64 << 10, .limit = 64 << 10 });
	for (nr_late = 0; nr_late < ARRAY_SIZE(late); nr_late++)
		late[nr_late] = take(PT_MIN_CHUNK);
	cycle(64, ARRAY_SIZE(late) * PT_BATCH + 1);
	rig.in_pause = free_fast_chunk_in_pause;
	consolidate();
	EXPECT_EQ(nr_late, 0);
	EXPECT_EQ(arena->fast_chunks, ARRAY_SIZE(late));
	EXPECT(rig_alloc(arena->capacity - 2 * PT_MIN_CHUNK, 0, ATOMIC));
}

static unsigned int callbacks;

static int use_a_pool(unsigned int cpu)
{
	struct ptpool *own = ptpool_create(&(struct ptpool_config){ .reserve = 64 << 10 });

	EXPECT(!IS_ERR(own));
	ptpool_free(own, ptpool_alloc(own, 100, GFP_KERNEL));
	ptpool_trim(own);
	ptpool_destroy(own);
	callbacks++;
	return 0;
}

TEST(hotplug_callback_may_create_and_destroy_a_pool)
{
	begin((struct rig_config){ .cpus = 4 });
	EXPECT(cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "test", use_a_pool, use_a_pool) >= 0);
	EXPECT(!sim_set_online(2, false) && !sim_set_online(2, true));
	cpuhp_remove_state_nocalls(CPUHP_AP_ONLINE_DYN);
	EXPECT_EQ(callbacks, 2);
}
