// SPDX-License-Identifier: GPL-2.0
/* The depot of full magazines. */
#include "tests.h"

static const struct pt_depot *depot(void)
{
	return pool->arenas[0]->depot;
}

/* Every slot is on one list, and the sums are those of the slots. */
static void expect_depot_adds_up(void)
{
	size_t bytes = 0, medium_bytes = 0, slots = 0;

	for (size_t index = PT_FIRST_CLASS; index < PT_NR_CLASSES; index++) {
		for (u8 at = depot()->classes[index].slot; at; at = depot()->slots[at].next) {
			const struct pt_depot_slot *slot = &depot()->slots[at];

			EXPECT_EQ(slot->class, index);
			EXPECT_EQ(pt_free_class(pt_chunk_size(slot->top)), index);
			bytes += slot->bytes;
			medium_bytes += pt_class_is_small(index) ? 0 : slot->bytes;
			EXPECT_LE(++slots, PT_DEPOT_SLOTS);
		}
	}
	for (u8 at = depot()->free_slot; at; at = depot()->slots[at].next)
		EXPECT_LE(++slots, PT_DEPOT_SLOTS);
	EXPECT_EQ(slots, depot()->slots_used);
	EXPECT_EQ(depot()->bytes, bytes);
	EXPECT_EQ(depot()->medium_bytes, medium_bytes);
	EXPECT_LE(bytes, arena->capacity - arena->capacity / 8);
	EXPECT_LE(medium_bytes, arena->capacity / 8);
	expect_sound();
}

TEST(one_burst_leaves_one_magazine_of_a_class)
{
	begin((struct rig_config){});
	cycle(64, 1000);
	cycle(4096, 100);
	EXPECT_EQ(depot()->slots_used, 2);
	expect_depot_adds_up();
}

TEST(repeated_bursts_stay_cached)
{
	begin((struct rig_config){});
	for (int i = 0; i < 3; i++)
		cycle(64, 1000);
	EXPECT_LE(1000 * 64, rig_stats().cached);
	EXPECT_LE(rig_stats().cached, (1000 + PT_MAGAZINE_MAX_CHUNKS) * 64);
	expect_depot_adds_up();
	rig_drain();
	EXPECT_EQ(arena->used, 0);
	expect_depot_adds_up();
}

TEST(it_holds_a_part_of_the_arena)
{
	for (u32 size = 1024; size <= 8192; size *= 8) {
		begin((struct rig_config){});
		for (int i = 0; i < 3; i++)
			cycle(size, (900 << 10) / size);
		EXPECT(depot()->bytes);
		expect_depot_adds_up();
	}
}

TEST(full_arena_merges_only_as_much_of_it_as_a_request_needs)
{
	size_t before;

	begin((struct rig_config){});
	for (int i = 0; i < 3; i++)
		cycle(192, 4000);
	take(pt_arena_largest_free(arena, NULL));
	before = depot()->bytes;
	EXPECT_LE(512 << 10, before);

	take(4096);
	EXPECT_EQ(arena->nr_heaps, 1);
	EXPECT(depot()->bytes < before);
	EXPECT_LE(before - (64 << 10), depot()->bytes);
	expect_depot_adds_up();

	take(640 << 10);
	EXPECT_EQ(arena->nr_heaps, 1);
	expect_depot_adds_up();
}

TEST(it_runs_out_of_slots)
{
	begin((struct rig_config){ .heap_size = 16 << 20 });
	for (int i = 0; i < 3; i++) {
		cycle(PT_MIN_CHUNK, 4000);
		cycle(1024, 4000);
		expect_depot_adds_up();
	}
	EXPECT_EQ(depot()->slots_used, PT_DEPOT_SLOTS);
}

TEST(random_bursts_add_up)
{
	struct dice dice = next_dice();

	begin((struct rig_config){ .cpus = 3 });
	for (int i = 0; i < 200; i++) {
		u32 size = (48 << dice_below(&dice, 10)) + PT_ALIGN * dice_below(&dice, 2);

		sim_set_cpu(dice_below(&dice, 3));
		cycle(size, 1 + dice_below(&dice, min(2000U, (512U << 10) / size)));
		expect_depot_adds_up();
	}
}

/* One CPU allocates a batch and another frees it. Return: how often the arena was locked. */
static unsigned long hand_over(u32 size)
{
	unsigned long locks = pool->arenas[0]->changes;
	struct pt_chunk *chunks[1024];

	sim_set_cpu(0);
	for (size_t i = 0; i < ARRAY_SIZE(chunks); i++)
		chunks[i] = take(size);
	sim_set_cpu(1);
	for (size_t i = 0; i < ARRAY_SIZE(chunks); i++)
		give(chunks[i]);
	return pool->arenas[0]->changes - locks;
}

TEST(blocks_travel_back_a_magazine_at_a_time)
{
	begin((struct rig_config){ .cpus = 2 });
	for (int i = 0; i < 4; i++)
		hand_over(128);
	EXPECT_LE(hand_over(128), 2 * 1024 / 32);
	expect_depot_adds_up();
}

static void begin_with_full_depot(void)
{
	begin((struct rig_config){ .cpus = 2 });
	for (int i = 0; i < 3; i++)
		hand_over(128);
	EXPECT(depot()->bytes);
}

TEST(trim_pressure_and_time_each_empty_it)
{
	begin_with_full_depot();
	ptpool_trim(pool);
	EXPECT_EQ(pool->mapped, 0);

	begin_with_full_depot();
	sim_shrink();
	EXPECT_EQ(pool->mapped, 0);

	begin_with_full_depot();
	sim_advance(4000);
	EXPECT_EQ(pool->mapped, 0);
}

TEST(cpu_that_goes_offline_leaves_nothing)
{
	begin_with_full_depot();
	EXPECT(!sim_set_online(0, false));
	EXPECT_EQ(depot()->bytes, 0);
	EXPECT_EQ(rig_stats().cached, pt_cache_bytes(&this_cpu_ptr(pool->cpus)->cache));
}

TEST(check_finds_damage_in_it)
{
	begin_with_full_depot();
	EXPECT_EQ(ptpool_check(pool), 0);
	depot()->slots[depot()->classes[pt_free_class(128)].slot].top->masked_next++;
	EXPECT_EQ(ptpool_check(pool), -EUCLEAN);
}
