// SPDX-License-Identifier: GPL-2.0
/* The reserve's promise, with the worker running and time passing. */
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
		large[i] = rig_alloc_without_pages(reserve / 3 - dice_below(dice, reserve / 16));
		EXPECT(large[i] && rig_alloc_without_pages(1 + dice_below(dice, 200)));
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
		size_t size = gfp == ATOMIC ? rig.limit : rig.limit - rig.reserve;
		bool idle = dice_one_in(&dice, 2);
		unsigned long ipis;

		traffic(model);
		if (idle)
			expect_to_fall_idle();
		before = rig_stats();
		ipis = sim_counters.ipis;
		size += random_size(&dice, 1, 1 << 30);
		EXPECT(!rig_alloc(size, 0, gfp));
		EXPECT_EQ(sim_counters.ipis, ipis);
		after = rig_stats();
		EXPECT_EQ(after.mapped, before.mapped);
		EXPECT_EQ(after.heap_maps, before.heap_maps);
		/* A size that has a class misses its own cache first, and any miss may flush. */
		if (size > SZ_64K)
			EXPECT_EQ(after.cached, before.cached);
		EXPECT_EQ(after.reserve_free, before.reserve_free);
		expect_to_fall_idle();
		if (idle) {
			EXPECT_EQ(rig_stats().mapped, before.mapped);
			EXPECT_EQ(rig_stats().heap_maps, before.heap_maps);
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
	block = rig_alloc_without_pages(100);
	EXPECT(block && !ptpool_realloc(pool, block, 1000, SLEEPING));
	EXPECT(ptpool_realloc(pool, block, 1000, ATOMIC) == block);
}

TEST(top_up_is_tried_again_after_memory_was_short)
{
	begin((struct rig_config){ .reserve = 256 << 10 });
	EXPECT(rig_alloc_without_pages(128 << 10));
	sim_fail_pages(0, ULONG_MAX);
	sim_advance(20 * TICK_MS);
	EXPECT(!rig_reserve_is_whole());
	/* No more than once a tick. */
	EXPECT_LE(sim_counters.injected_failures, 22);
	EXPECT_LE(sim_counters.work_runs, 2 * 22);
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
	EXPECT(!rig_alloc_without_pages(300 << 10));
	expect_to_fall_idle();
	first = rig_alloc_without_pages(300 << 10);
	EXPECT(first && rig_alloc_without_pages(160 << 10));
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
		EXPECT(!rig_alloc_without_pages(5 * reserve));
		sim_advance(dice_below(&dice, TICK_MS));
		EXPECT(rig_alloc_without_pages(reserve / 2));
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
		block = rig_alloc_without_pages(1500);
		EXPECT(block);
		sim_advance(1);
		ptpool_free(pool, block);
	}
	EXPECT_LE(sim_counters.work_runs, 5);
}

TEST(calls_below_its_watermark_wake_no_worker_that_has_found_no_room)
{
	rig_begin(&(struct rig_config){ .reserve = 256 << 10, .limit = 256 << 10 });
	EXPECT(hold(1, 128 << 10, ATOMIC));
	for (unsigned int call = 0; call < 3 * TICK_MS; call++) {
		free_held(hold(1, 1500, ATOMIC));
		sim_advance(1);
	}
	EXPECT_LE(sim_counters.work_runs, 10);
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
		block = rig_alloc_without_pages(1 + dice_below(&dice, old / 4));
		EXPECT(block && !rig_set_limits(reserve, old));
		expect_to_fall_idle();
		EXPECT_EQ(rig_stats().mapped, old);
		ptpool_free(pool, block);
		expect_to_fall_idle();
		EXPECT_EQ(rig_stats().mapped, reserve);
		expect_promise_kept(&dice);
		EXPECT(rig_alloc(old - reserve - PAGE_SIZE, 0, SLEEPING));
	}
}

TEST(fresh_one_keeps_its_promise_on_any_cpu)
{
	static const struct rig_config configs[] = {
		{ .reserve = 4096 },
		{ .reserve = 5000, .limit = 8000 + 4096 },
		{ .reserve = 100000, .limit = 100000 },
		{ .reserve = 256 << 10, .limit = 256 << 10, .heap_size = 256 << 10 },
		{ .reserve = (1 << 20) + 1, .heap_size = 32 << 10 },
		{ .reserve = 4 << 20 },
	};
	struct dice dice = next_dice();

	for (size_t i = 0; i < ARRAY_SIZE(configs); i++) {
		struct rig_config config = configs[i];
		size_t left = round_down(config.reserve / 4 * 3, PT_ALIGN);

		config.cpus = 4;
		rig_begin(&config);
		sim_fail_pages(0, ULONG_MAX);
		for (unsigned int cpu = config.cpus; cpu--;) {
			sim_set_cpu(cpu);
			free_held(hold(1, config.reserve / 2, ATOMIC));
		}
		while (left >= PT_MIN_CHUNK) {
			size_t size = min(left,
					  round_up(random_size(&dice, 32, 32 << 10), PT_ALIGN));

			sim_set_cpu(dice_below(&dice, config.cpus));
			EXPECT(rig_alloc(size - PT_HEADER, 0, ATOMIC));
			left -= size;
		}
		sim_fail_pages(0, 0);
	}
}

TEST(sleeping_callers_stop_short_of_it)
{
	u64 reserve_free;

	rig_begin(&(struct rig_config){ .reserve = 256 << 10, .limit = 512 << 10 });
	reserve_free = rig_stats().reserve_free;
	hold_all(3000, SLEEPING);
	hold_all(24, SLEEPING);
	EXPECT_LE(rig_stats().in_use, 256 << 10);
	EXPECT_EQ(rig_stats().reserve_lowest, reserve_free);
	EXPECT(rig_alloc_without_pages(128 << 10));
}

TEST(own_arena_is_tried_first)
{
	u64 reserve_free;

	begin((struct rig_config){ .reserve = 64 << 10 });
	reserve_free = rig_stats().reserve_free;
	take(64);
	for (int i = 0; i < 10; i++)
		EXPECT(rig_alloc_without_pages(3000));
	EXPECT_EQ(rig_stats().reserve_lowest, reserve_free);
}

static void use_three_quarters(void)
{
	for (int i = 0; i < 3; i++)
		EXPECT(rig_alloc_without_pages(rig.reserve / 4 - PT_HEADER));
}

TEST(top_up_outlasts_a_trim_pressure_and_refused_requests)
{
	for (size_t reserve = 16 << 10; reserve <= 1 << 20; reserve *= 4) {
		rig_begin(&(struct rig_config){ .reserve = reserve, .limit = 8 << 20 });
		EXPECT(rig_alloc(4 << 20, 0, SLEEPING));
		use_three_quarters();
		EXPECT_EQ(rig_stats().reserve_lowest, reserve / 4 - PT_FENCE_SIZE);
		sim_advance(0);

		/* From here on, nothing that is released could come back. */
		sim_fail_pages(0, ULONG_MAX);
		ptpool_trim(pool);
		sim_shrink();
		EXPECT(!rig_alloc(4 << 20, 0, SLEEPING) && !rig_alloc(4 << 20, 0, ATOMIC));
		sim_advance(4 * TICK_MS);
		use_three_quarters();
	}
}

TEST(top_up_goes_as_far_as_the_limit)
{
	for (size_t reserve = 16 << 10; reserve <= 4 << 20; reserve *= 4) {
		rig_begin(&(struct rig_config){ .reserve = reserve, .limit = reserve + 8192 });
		use_three_quarters();
		sim_advance(0);
		EXPECT_LE(reserve / 4 + 4096, rig_stats().reserve_free);
	}
}

TEST(top_up_resumes_when_the_limit_allows)
{
	unsigned int count;

	rig_begin(&(struct rig_config){ .reserve = 256 << 10, .limit = 1 << 20 });
	count = hold_all(4000, SLEEPING);
	use_three_quarters();
	expect_to_fall_idle();
	free_held(count);
	expect_to_fall_idle();
	use_three_quarters();
}

TEST(pool_near_its_limit_maps_nothing_once_it_is_idle)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < SHAPES; i++) {
		size_t reserve = PAGE_ALIGN(random_size(&dice, 64 << 10, 2 << 20));
		u64 maps;

		begin_cut_up(&dice, reserve, reserve + dice_below(&dice, reserve));
		expect_to_fall_idle();
		maps = rig_stats().heap_maps;
		for (int round = 0; round < 3; round++) {
			sim_shrink();
			ptpool_trim(pool);
			sim_advance(2 * TICK_MS);
		}
		EXPECT_EQ(rig_stats().heap_maps, maps);
	}
}

/* A backlog builds up while the page allocator fails, and a few of its blocks stay. */
TEST(survivors_in_its_refills_do_not_starve_sleeping_callers)
{
	struct dice dice = next_dice();

	for (unsigned int trial = 0; trial < 6; trial++) {
		size_t reserve = PAGE_ALIGN(random_size(&dice, SZ_64K, SZ_256K));
		size_t limit = reserve * random_between(&dice, 16, 40),
		       size = random_size(&dice, 500, 4000);
		unsigned int burst = random_between(&dice, reserve / 4, reserve / 2) / size,
			     count = 0;

		rig_begin(&(struct rig_config){ .cpus = 4, .reserve = reserve, .limit = limit });
		sim_fail_atomic_pages(true);
		while (rig_stats().mapped < limit / 3 * 2) {
			EXPECT_EQ(hold(burst, size, ATOMIC), burst);
			EXPECT(rig_alloc(size, 0, ATOMIC));
			count += burst;
			sim_advance(1);
		}
		free_held(count);
		expect_to_fall_idle();
		hold_all(size, SLEEPING);
		/* Each hole between two survivors, and each heap, may end in less than a block. */
		EXPECT_LE((limit - reserve) / 8 * 7, rig_stats().in_use);
		EXPECT_LE(rig_stats().in_use, limit - reserve + PT_FENCE_SIZE);
	}
}
