// SPDX-License-Identifier: GPL-2.0
/* The reserve's promise, with the worker running and time passing. */
#include <linux/shrinker.h>

#include "pool/heap.h"
#include "tests.h"

#define SHAPES 60
#define ROUNDS 8

static void run_shapes(bool reconfigured)
{
	for (unsigned int i = 0; i < SHAPES; i++) {
		struct dice dice = next_dice();
		struct model_config config = random_shape(&dice);
		struct model *model;

		config.reconfigured = reconfigured;
		model = model_begin(&config, dice);
		for (unsigned int round = 0; round < ROUNDS; round++) {
			traffic(model);
			if (dice_one_in(&dice, 2))
				sim_advance(TICK_MS + dice_below(&dice, 3 * TICK_MS));
			else
				expect_to_fall_idle();
			model_move(model);
			expect_promise_kept(&dice);
		}
		model_end(model);
	}
}

TEST(is_whole_once_the_worker_has_run)
{
	run_shapes(false);
}

TEST(follows_new_limits_resets_and_hotplug)
{
	run_shapes(true);
}

TEST(is_topped_up_at_once_where_there_is_room)
{
	for (unsigned int i = 0; i < SHAPES; i++) {
		struct dice dice = next_dice();
		struct model_config config = random_shape(&dice);
		struct model *model;

		config.pool.limit = 0;
		config.interrupts = false;
		model = model_begin(&config, dice);
		for (unsigned int round = 0; round < ROUNDS; round++) {
			traffic(model);
			EXPECT(rig_reserve_is_whole());
			expect_promise_kept(&dice);
		}
		model_end(model);
	}
}

/* Two small blocks stay, and cut the reserve's own heap into pieces that are too small. */
static void begin_cut_up(struct dice *dice, size_t reserve, size_t limit)
{
	void *large[2];

	begin((struct rig_config){ .cpus = 4, .reserve = reserve, .limit = limit });
	for (int i = 0; i < 2; i++) {
		large[i] = rig_alloc(reserve / 3 - dice_below(dice, reserve / 16), 0, ATOMIC);
		EXPECT(large[i] && rig_alloc(1 + dice_below(dice, 200), 0, ATOMIC));
	}
	sim_advance(dice_one_in(dice, 2) ? 0 : 300);
	ptpool_free(pool, large[0]);
	ptpool_free(pool, large[1]);
}

TEST(outlasts_small_blocks_that_stay)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < SHAPES; i++) {
		size_t reserve = PAGE_ALIGN(random_size(&dice, 16 << 10, 4 << 20));

		begin_cut_up(&dice, reserve, reserve + dice_below(&dice, 2 * reserve));
		for (int pause = 0; pause < 3; pause++) {
			expect_to_fall_idle();
			if (pause)
				sim_shrink();
			sim_set_cpu(dice_below(&dice, 4));
			expect_promise_kept(&dice);
		}
	}
}

TEST(request_that_can_never_fit_changes_nothing)
{
	for (unsigned int i = 0; i < SHAPES; i++) {
		struct dice dice = next_dice();
		struct model_config config = random_shape(&dice);
		struct model *model = model_begin(&config, dice);
		gfp_t gfp = dice_one_in(&dice, 2) ? SLEEPING : ATOMIC;
		struct ptpool_stats before, after;
		size_t size = gfp == ATOMIC ? pool->limit : pool->limit - pool->reserve_size;
		bool idle = dice_one_in(&dice, 2);

		traffic(model);
		if (idle)
			expect_to_fall_idle();
		before = rig_stats();
		EXPECT(!rig_alloc(size + random_size(&dice, 1, 1 << 30), 0, gfp));
		after = rig_stats();
		EXPECT_EQ(after.mapped, before.mapped);
		EXPECT_EQ(after.heap_maps, before.heap_maps);
		EXPECT_EQ(after.cached, before.cached);
		EXPECT_EQ(after.reserve_free, before.reserve_free);
		expect_to_fall_idle();
		if (idle) {
			EXPECT_EQ(pool->mapped, before.mapped);
			EXPECT_EQ(pool->heap_maps, before.heap_maps);
		}
		model_end(model);
	}
}

/* The audit judges each refusal: it leaves the reserve whole, and no cache or heap was in its way. */
TEST(sleeping_callers_fail_only_when_all_is_used)
{
	u64 refusals = 0;

	for (unsigned int i = 0; i < SHAPES / 2 || refusals < 200; i++) {
		struct dice dice = next_dice();
		struct model_config config = random_shape(&dice);
		struct model *model;

		EXPECT(i < 10 * SHAPES);
		config.pool.cpus = min(config.pool.cpus, 4U);
		config.pool.limit = PAGE_ALIGN(config.pool.reserve) + (2 << config.size_bits);
		config.reconfigured = dice_one_in(&dice, 2);
		model = model_begin(&config, dice);
		model_audit(model);
		model_run(model, 200);
		refusals += rig_stats().failed_limit;
		model_end(model);
	}
}

TEST(only_atomic_callers_use_it)
{
	void *block;

	begin((struct rig_config){ .reserve = 256 << 10, .limit = 256 << 10 });
	EXPECT(!rig_alloc(1, 0, SLEEPING));
	block = rig_alloc(100, 0, ATOMIC);
	EXPECT(block && !ptpool_realloc(pool, block, 1000, SLEEPING));
	EXPECT(ptpool_realloc(pool, block, 1000, ATOMIC) == block);
}

TEST(top_up_is_tried_again_after_memory_was_short)
{
	begin((struct rig_config){ .reserve = 256 << 10 });
	EXPECT(rig_alloc(128 << 10, 0, ATOMIC));
	sim_fail_pages(0, ULONG_MAX);
	sim_advance(20 * TICK_MS);
	EXPECT(!rig_reserve_is_whole());
	/* No more than once a tick. */
	EXPECT_LE(sim_counters.work_runs, 22);
	sim_fail_pages(0, 0);
	sim_advance(TICK_MS);
	EXPECT(rig_reserve_is_whole());
	expect_to_fall_idle();
}

TEST(comes_before_a_standby_heap)
{
	struct dice dice = next_dice();
	void *first;

	begin((struct rig_config){ .reserve = 256 << 10, .limit = 576 << 10 });
	EXPECT(!rig_alloc(300 << 10, 0, ATOMIC));
	expect_to_fall_idle();
	first = rig_alloc(300 << 10, 0, ATOMIC);
	EXPECT(first && rig_alloc(160 << 10, 0, ATOMIC));
	ptpool_free(pool, first);
	expect_to_fall_idle();
	expect_promise_kept(&dice);
}

/* The large size fits the limit, but not what the blocks in use leave of it. */
TEST(top_up_does_not_wait_behind_a_size_that_cannot_be_had)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < SHAPES / 4; i++) {
		size_t reserve = PAGE_ALIGN(random_size(&dice, 32 << 10, 512 << 10));

		begin((struct rig_config){ .cpus = random_size(&dice, 1, 32),
					   .reserve = reserve,
					   .heap_size = PAGE_SIZE,
					   .limit = 8 * reserve });
		EXPECT(rig_alloc(3 * reserve, 0, SLEEPING));
		EXPECT(!rig_alloc(5 * reserve, 0, ATOMIC));
		sim_advance(dice_below(&dice, TICK_MS));
		EXPECT(rig_alloc(reserve / 2, 0, ATOMIC));
		sim_advance(0);
		EXPECT(rig_reserve_is_whole());
	}
}

TEST(pool_that_is_all_reserve_wakes_no_worker_for_each_call)
{
	begin((struct rig_config){ .cpus = 8, .reserve = 256 << 10, .limit = 256 << 10 });
	for (unsigned int call = 0; call < 3 * TICK_MS; call++) {
		void *block;

		sim_set_cpu(call % 8);
		block = rig_alloc(1500, 0, ATOMIC);
		EXPECT(block);
		sim_advance(1);
		ptpool_free(pool, block);
	}
	EXPECT_LE(sim_counters.work_runs, 5);
}

/* The limit has no room for the smaller heap beside the old one, which holds a block. */
TEST(heap_of_a_reserve_that_was_cut_is_replaced_once_empty)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < SHAPES / 4; i++) {
		size_t old = PAGE_ALIGN(random_size(&dice, 128 << 10, 4 << 20));
		size_t reserve = PAGE_ALIGN(random_size(&dice, 16 << 10, old / 2));
		void *block;

		begin((struct rig_config){ .cpus = 4, .reserve = old, .limit = old });
		block = rig_alloc(1 + dice_below(&dice, old / 4), 0, ATOMIC);
		EXPECT(block && !ptpool_set_limits(pool, reserve, old));
		expect_to_fall_idle();
		EXPECT_EQ(pool->mapped, old);
		ptpool_free(pool, block);
		expect_to_fall_idle();
		EXPECT_EQ(pool->mapped, reserve);
		expect_promise_kept(&dice);
		EXPECT(rig_alloc(old - reserve - PAGE_SIZE, 0, SLEEPING));
	}
}

static unsigned long shrinker_count(void)
{
	return pool->shrinker->count_objects(pool->shrinker, &(struct shrink_control){});
}

TEST(is_not_offered_to_the_shrinker)
{
	void *block;

	begin((struct rig_config){ .reserve = 1 << 20, .heap_size = 256 << 10 });
	block = rig_alloc(252 << 10, 0, SLEEPING);
	EXPECT(block);
	/* A new heap is listed as empty until the worker has looked at it. */
	expect_to_fall_idle();
	EXPECT_EQ(shrinker_count(), 0);
	/* With something cached, it counts what is unused instead of what is empty. */
	cycle(64, 1);
	EXPECT_EQ(shrinker_count(), 0);
	ptpool_free(pool, block);
	EXPECT(shrinker_count());
	EXPECT_EQ(sim_shrink(), (256 << 10) / PAGE_SIZE);
}
