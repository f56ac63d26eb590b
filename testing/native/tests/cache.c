// SPDX-License-Identifier: GPL-2.0
/* What the CPUs' caches give a driver, and that they hide no bug and keep no memory. */
#include "tests.h"

/* A cache may wait for this many rounds of a load before it serves it. */
#define WARM_UP 32
#define BATCH 1024

static const u32 sizes[] = { 64, 256, 1056, 4608, 12304 };

TEST(block_that_comes_and_goes_takes_no_lock)
{
	begin((struct rig_config){ .heap_size = 4 << 20 });
	for (size_t size = 1; size <= 60000; size += max_t(size_t, 7, size / 50)) {
		unsigned long unlocks;
		void *block;

		for (int round = 0; round < WARM_UP; round++)
			ptpool_free(pool, block = rig_alloc(size, 0, SLEEPING));
		unlocks = rig.unlocks;
		EXPECT(rig_alloc(size, 0, SLEEPING) == block);
		ptpool_free(pool, block);
		EXPECT_EQ(rig.unlocks, unlocks);
		inside_drain_caches();
	}
}

static struct pt_chunk *batch[BATCH];

/* CPU 0 allocates a batch, and @consumer frees it. Return: the locks that this took. */
static unsigned long pass_batch(u32 size, unsigned int consumer)
{
	unsigned long unlocks = rig.unlocks;

	sim_set_cpu(0);
	for (size_t i = 0; i < BATCH; i++)
		batch[i] = take(size);
	sim_set_cpu(consumer);
	for (size_t i = 0; i < BATCH; i++)
		give(batch[i]);
	return rig.unlocks - unlocks;
}

static void begin_warm(unsigned int consumer)
{
	begin((struct rig_config){ .cpus = 2 });
	for (int round = 0; round < WARM_UP; round++)
		pass_batch(128, consumer);
	EXPECT(rig_stats().cached);
}

TEST(repeated_bursts_take_few_locks_on_one_cpu_or_two)
{
	for (unsigned int consumer = 0; consumer < 2; consumer++) {
		begin_warm(consumer);
		EXPECT_LE(pass_batch(128, consumer), 2 * BATCH / 16);
		EXPECT_EQ(rig_stats().in_use, 0);
		EXPECT_EQ(ptpool_check(pool), 0);
	}
}

/* Replace the oldest of @slots blocks @calls times. Return: the locks that this took. */
static unsigned long turn_ring(struct dice *dice, unsigned int slots, size_t most,
			       unsigned int calls)
{
	unsigned long unlocks = rig.unlocks;

	for (unsigned int call = 0; call < calls; call++) {
		struct pt_chunk **slot = &batch[call % slots];

		if (*slot)
			give(*slot);
		*slot = pt_block_chunk(rig_alloc(random_between(dice, 64, most), 0, ATOMIC));
	}
	return rig.unlocks - unlocks;
}

TEST(ring_of_a_few_packets_seldom_takes_a_lock)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 4; trial++) {
		unsigned int slots = random_size(&dice, 4, 256);
		size_t most = random_between(&dice, 1500, 9000);

		rig_begin(&(struct rig_config){});
		memset(batch, 0, sizeof(batch));
		turn_ring(&dice, slots, most, 20000);
		EXPECT_LE(turn_ring(&dice, slots, most, 10000), 10000 / 10);
	}
}

TEST(blocks_of_any_size_travel_between_cpus_in_batches)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 6; trial++) {
		unsigned int count = random_between(&dice, 32, 128), calls = 0;
		size_t most = random_size(&dice, 256, SZ_8K);
		unsigned long unlocks = 0;

		rig_begin(&(struct rig_config){ .cpus = 2 });
		for (int round = 0; round < 200; round++) {
			if (round == 150) {
				unlocks = rig.unlocks;
				calls = 0;
			}
			sim_set_cpu(0);
			for (unsigned int i = 0; i < count; i++, calls++)
				EXPECT(hold(1, random_between(&dice, 16, most), SLEEPING));
			sim_set_cpu(1);
			free_held(count);
		}
		/* Without a cache there are two for each block. */
		EXPECT_LE(rig.unlocks - unlocks, calls / 2);
		EXPECT_LE(rig_stats().peak_mapped, count * most + 2 * SZ_1M);
		EXPECT_EQ(rig_stats().in_use, 0);
	}
}

/* Allocate and free @bytes in blocks of @size. Return: what is cached then. */
static size_t cached_after_burst(size_t bytes, size_t size)
{
	free_held(hold(bytes / size, size, SLEEPING));
	return rig_stats().cached;
}

TEST(budget_is_earned_by_coming_back_and_lost_by_staying_away)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 8; trial++) {
		size_t bytes = random_between(&dice, SZ_256K, SZ_512K);
		size_t size = random_size(&dice, 256, SZ_16K);

		rig_begin(&(struct rig_config){});
		for (int visit = 0; visit < 2; visit++) {
			EXPECT_LE(cached_after_burst(bytes, size), SZ_64K);
			for (int round = 0; round < WARM_UP; round++)
				cached_after_burst(bytes, size);
			EXPECT_LE(bytes / 4 * 3, cached_after_burst(bytes, size));
			expect_to_fall_idle();
		}
	}
}

/* Bursts of a few sizes take turns, so what is cached for one is in the way of the next. */
static size_t peak_of_repeated_bursts(bool no_cache, struct dice dice)
{
	size_t bytes = random_size(&dice, SZ_1M, SZ_8M), burst_sizes[3];

	for (size_t i = 0; i < ARRAY_SIZE(burst_sizes); i++)
		burst_sizes[i] = random_size(&dice, SZ_2K, SZ_16K);
	rig_begin(&(struct rig_config){ .no_cache = no_cache });
	for (int round = 0; round < WARM_UP; round++)
		cached_after_burst(bytes, burst_sizes[round / 4 % ARRAY_SIZE(burst_sizes)]);
	return rig_stats().peak_mapped;
}

TEST(load_that_repeats_maps_a_mebibyte_and_an_eighth_more_at_most)
{
	for (int trial = 0; trial < 3; trial++) {
		struct dice dice = next_dice();
		size_t peak = peak_of_repeated_bursts(false, dice);

		EXPECT_LE(peak - peak / 8, peak_of_repeated_bursts(true, dice) + SZ_1M);
	}
}

TEST(consumer_keeps_little_for_a_producer_that_has_stopped)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 6; trial++) {
		size_t size = random_size(&dice, 256, SZ_64K);
		unsigned int count = random_size(&dice, SZ_2M, SZ_4M) / size;

		rig_begin(&(struct rig_config){ .cpus = 2 });
		EXPECT_EQ(hold(count, size, SLEEPING), count);
		sim_set_cpu(1);
		free_held(count);
		EXPECT_LE(rig_stats().cached, SZ_512K);
	}
}

TEST(trim_pressure_and_time_each_empty_the_caches)
{
	for (unsigned int consumer = 0; consumer < 2; consumer++) {
		begin_warm(consumer);
		ptpool_trim(pool);
		EXPECT_EQ(rig_stats().mapped, 0);

		begin_warm(consumer);
		sim_shrink();
		EXPECT_EQ(rig_stats().mapped, 0);

		begin_warm(consumer);
		sim_advance(4 * TICK_MS);
		EXPECT_EQ(rig_stats().mapped, 0);
	}
}

TEST(idle_caches_are_emptied_in_a_pool_that_is_mostly_live)
{
	begin_warm(1);
	take(700000);
	expect_to_fall_idle();
	EXPECT_EQ(rig_stats().in_use, 700000);
}

TEST(cpu_that_goes_offline_leaves_nothing_cached)
{
	begin_warm(0);
	sim_set_cpu(1);
	EXPECT(!sim_set_online(0, false));
	EXPECT_EQ(rig_stats().cached, 0);
	EXPECT_EQ(rig_stats().in_use, 0);
}

TEST(classic_pool_has_none)
{
	begin((struct rig_config){ .classic = true });
	for (int round = 0; round < WARM_UP; round++)
		cycle(64, 10);
	EXPECT_EQ(rig_stats().cached, 0);
}

TEST(size_classes_round_by_an_eighth_at_most)
{
	struct dice dice = next_dice();
	void *blocks[64] = {};

	begin((struct rig_config){ .heap_size = 16 << 20 });
	for (int call = 0; call < 20000; call++) {
		void **block = &blocks[dice_below(&dice, ARRAY_SIZE(blocks))];
		size_t size = random_size(&dice, 1, 100000), needed = pt_request_to_size(size);

		ptpool_free(pool, *block);
		*block = rig_alloc(size, 0, SLEEPING);
		EXPECT_LE(size, ptpool_usable_size(pool, *block));
		EXPECT_LE(ptpool_usable_size(pool, *block), needed + needed / 8 + PT_ALIGN);
	}
}

/* Three chunks of @size are freed into CPU 0's cache, in order. */
static void begin_with_cached(struct pt_chunk *chunks[3], u32 size)
{
	begin((struct rig_config){ .cpus = 2 });
	for (int round = 0; round < WARM_UP; round++) {
		for (int i = 0; i < 3; i++)
			chunks[i] = take(size);
		for (int i = 0; i < 3; i++)
			give(chunks[i]);
	}
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(state_of(chunks[i]), PT_CACHED);
}

TEST(cached_block_cannot_be_freed_again_on_any_cpu)
{
	for (size_t i = 0; i < 6 * ARRAY_SIZE(sizes); i++) {
		struct pt_chunk *chunks[3];
		u64 cached;

		begin_with_cached(chunks, sizes[i / 6]);
		cached = rig_stats().cached;
		sim_set_cpu(i % 2);
		give(chunks[i % 3]);
		expect_finding(PT_FAULT_DOUBLE_FREE, chunks[i % 3]);
		EXPECT_EQ(rig_stats().cached, cached);
		EXPECT_EQ(ptpool_check(pool), 0);
	}
}

TEST(no_block_on_its_way_between_cpus_can_be_freed_again)
{
	begin_warm(1);
	for (size_t i = 0; i < BATCH; i++)
		give(batch[i]);
	EXPECT_EQ(rig_stats().fault_double_free, BATCH);
	EXPECT_EQ(ptpool_check(pool), 0);
}

TEST(check_sees_a_write_to_any_block_on_its_way_between_cpus)
{
	unsigned int tried = 0;

	begin_warm(1);
	for (size_t i = 0; i < BATCH; i += 37) {
		u8 *first = pt_chunk_block(batch[i]);

		if (state_of(batch[i]) != PT_CACHED)
			continue;
		tried++;
		*first ^= 0x40;
		EXPECT_EQ(ptpool_check(pool), -EUCLEAN);
		*first ^= 0x40;
	}
	EXPECT(tried);
}

TEST(write_to_a_block_on_its_way_is_reported_by_the_cpu_that_gets_it)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 6; trial++) {
		struct pt_chunk *victim;

		begin_warm(1);
		do
			victim = batch[dice_below(&dice, BATCH)];
		while (state_of(victim) != PT_CACHED);
		((u8 *)pt_chunk_block(victim))[dice_below(&dice, 2 * sizeof(long))] ^= 0x40;
		sim_set_cpu(0);
		for (size_t i = 0; i < 2 * BATCH; i++)
			EXPECT(take(128) != victim);
		ptpool_trim(pool);
		expect_finding(PT_FAULT_LINK, victim);
	}
}

/* The check sees @victim's damage. An allocation or a trim reports it, and it is never served. */
static void expect_damage_met(struct pt_chunk *victim, u32 size, enum pt_fault fault, bool by_trim)
{
	EXPECT_EQ(ptpool_check(pool), -EUCLEAN);
	if (by_trim)
		ptpool_trim(pool);
	for (int i = 0; i < 20; i++)
		EXPECT(take(size) != victim);
	expect_finding(fault, victim);
	sim_advance(0);
	EXPECT_LE(size, rig_stats().set_aside);
}

TEST(damaged_header_costs_one_chunk)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		struct pt_chunk *chunks[3];

		begin_with_cached(chunks, sizes[i / 2]);
		chunks[2]->tag++;
		expect_damage_met(chunks[2], sizes[i / 2], PT_FAULT_HEADER, i % 2);
		EXPECT_EQ(rig_stats().set_aside, pt_chunk_size(chunks[2]));
	}
}

TEST(write_to_the_first_bytes_is_reported_and_not_followed)
{
	for (size_t i = 0; i < 6 * ARRAY_SIZE(sizes); i++) {
		struct pt_chunk *chunks[3];
		u8 decoy[256] = {}, zeroes[256] = {};
		void *values[] = { NULL, decoy + 64, NULL };

		begin_with_cached(chunks, sizes[i / 6]);
		values[2] = chunks[0];
		*(void **)pt_chunk_block(chunks[2]) = values[i % 3];
		expect_damage_met(chunks[2], sizes[i / 6], PT_FAULT_LINK, i % 2);
		EXPECT(!memcmp(decoy, zeroes, sizeof(decoy)));
	}
}

TEST(overflow_from_a_cached_block_is_met_when_it_is_drained)
{
	struct pt_chunk *chunk, *next;

	begin((struct rig_config){});
	chunk = take(2048);
	next = take(70000);
	EXPECT(next == pt_chunk_at(chunk, pt_chunk_size(chunk)));
	memset(pt_chunk_block(chunk), 'A', pt_chunk_size(chunk));
	give(chunk);
	ptpool_trim(pool);
	expect_finding(PT_FAULT_HEADER, next);
}

/* An uninitialised block would otherwise give the pool's secret away. */
TEST(next_owner_sees_nothing_that_depends_on_the_keys)
{
	unsigned long seen[2][2];

	for (int i = 0; i < 2; i++) {
		struct pt_chunk *chunks[3];

		begin_with_cached(chunks, 64);
		EXPECT(take(64) == chunks[2]);
		memcpy(seen[i], pt_chunk_block(chunks[2]), sizeof(seen[i]));
	}
	EXPECT(!memcmp(seen[0], seen[1], sizeof(seen[0])));
}

TEST(block_in_a_slightly_larger_hole_is_cached_too)
{
	void *block;

	rig_begin(&(struct rig_config){});
	block = ptpool_alloc(pool, 216, GFP_KERNEL);
	EXPECT(block && ptpool_alloc(pool, 24, GFP_KERNEL));
	ptpool_free(pool, block);
	expect_to_fall_idle();
	EXPECT(ptpool_alloc(pool, 200, GFP_KERNEL) == block);
	ptpool_free(pool, block);
	EXPECT_EQ(rig_stats().cached, 224);
}

TEST(blocks_on_their_way_between_cpus_are_merged_before_the_pool_grows)
{
	size_t peak;

	rig_begin(&(struct rig_config){ .cpus = 2 });
	for (int round = 0; round < WARM_UP; round++)
		pass_batch(SZ_8K, 1);
	EXPECT_LE(SZ_2M, rig_stats().cached);
	peak = rig_stats().peak_mapped;
	sim_set_cpu(0);
	EXPECT_EQ(hold(BATCH / 16, SZ_128K, SLEEPING), BATCH / 16);
	EXPECT_LE(rig_stats().peak_mapped, peak + SZ_1M);
}

TEST(budget_outlasts_the_ticks_of_a_load_that_goes_on)
{
	rig_begin(&(struct rig_config){});
	for (int round = 0; round < WARM_UP; round++)
		cached_after_burst(SZ_512K, SZ_4K);
	for (int tick = 0; tick < 4; tick++) {
		sim_advance(TICK_MS);
		EXPECT_LE(SZ_512K / 4 * 3, cached_after_burst(SZ_512K, SZ_4K));
	}
}

/* Each is the smallest chunk of its class, and a new heap serves it as it is. */
TEST(first_block_of_a_new_heap_is_cached_too)
{
	for (size_t size = SZ_2K; size < SZ_4K; size += SZ_2K / 8) {
		unsigned long unlocks = 0;

		rig_begin(&(struct rig_config){});
		for (int round = 0; round < WARM_UP; round++) {
			unlocks = rig.unlocks;
			free_held(hold(190, size + 17, SLEEPING));
		}
		EXPECT_EQ(rig.unlocks, unlocks);
	}
}
