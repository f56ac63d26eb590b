// SPDX-License-Identifier: GPL-2.0
/* How much a pool maps, on many CPUs and as sizes change. */
#include "model/memory.h"
#include "tests.h"

#define TRIALS 12
#define MOST_BLOCKS 8000

static void *blocks[MOST_BLOCKS];

static void *alloc(size_t size)
{
	void *block = rig_alloc(size, 0, SLEEPING);

	EXPECT(block);
	return block;
}

/* In each round one task takes many blocks on another CPU, and frees all but a few. */
struct tour {
	unsigned int rounds;
	unsigned int blocks;
	size_t largest;
	unsigned int keep_one_in;
	unsigned int move_one_in; /* calls; or 0 to move only between rounds */
	unsigned int pause_ms;
	bool separated; /* the CPUs have competed before, so each starts in its own arena */
};

static struct tour random_tour(struct dice *dice)
{
	struct tour tour = { .rounds = 24, .largest = random_size(dice, 256, SZ_128K) };

	tour.blocks = min(2 * random_size(dice, SZ_64K, SZ_8M) / tour.largest, 1500UL);
	tour.keep_one_in = random_size(dice, 20, 500);
	tour.move_one_in = dice_one_in(dice, 2) ? 0 : random_size(dice, 1, 200);
	tour.pause_ms = dice_one_in(dice, 2) ? 0 : random_size(dice, 1, 3 * TICK_MS);
	tour.separated = dice_one_in(dice, 2);
	return tour;
}

/* The same @dice make the same calls on any machine. */
static size_t peak_of_tour(const struct rig_config *config, const struct tour *tour,
			   struct dice dice)
{
	rig_begin(config);
	if (tour->separated)
		inside_send_cpus_home();
	for (unsigned int round = 0; round < tour->rounds; round++) {
		unsigned int held = 0;

		for (unsigned int i = 0; i < tour->blocks; i++) {
			if (!i || (tour->move_one_in && dice_one_in(&dice, tour->move_one_in)))
				sim_set_cpu(dice_below(&dice, SIM_MAX_CPUS) % nr_cpu_ids);
			blocks[held] = alloc(1 + dice_below(&dice, tour->largest));
			held += !dice_one_in(&dice, tour->keep_one_in);
		}
		while (held)
			ptpool_free(pool, blocks[--held]);
		sim_advance(tour->pause_ms);
	}
	return rig_stats().peak_mapped;
}

/* The footprint invariant of docs/design.md. */
TEST(peak_does_not_grow_with_the_cpus)
{
	for (unsigned int i = 0; i < 3 * TRIALS; i++) {
		struct dice dice = next_dice();
		struct rig_config machine = { .cpus = random_size(&dice, 4, 512) };
		struct tour tour = random_tour(&dice);
		size_t one, many;

		machine.nodes = dice_one_in(&dice, 4) ? 2 + dice_below(&dice, 3) : 1;
		one = peak_of_tour(&(struct rig_config){}, &tour, dice);
		many = peak_of_tour(&machine, &tour, dice);
		if (many > machine.nodes * (one + one / 4 + SZ_1M))
			FAIL("trial %u: %zu KiB on %u CPUs of %u nodes, and %zu KiB on one", i,
			     many >> 10, machine.cpus, machine.nodes, one >> 10);
	}
}

/* A few blocks of any size come and go, each call on another CPU. */
static size_t peak_of_short_load(const struct rig_config *config, struct dice dice)
{
	unsigned int slots = random_between(&dice, 2, 8), calls = random_size(&dice, 20, 200);
	size_t largest = random_size(&dice, SZ_256K, SZ_16M);
	bool timed = dice_one_in(&dice, 4);

	rig_begin(config);
	memset(blocks, 0, slots * sizeof(*blocks));
	while (calls--) {
		void **block = &blocks[dice_below(&dice, slots)];

		sim_set_cpu(dice_below(&dice, SIM_MAX_CPUS) % nr_cpu_ids);
		if (*block) {
			ptpool_free(pool, *block);
			*block = NULL;
		} else {
			*block = alloc(dice_one_in(&dice, 3) ? random_between(&dice, 1, largest) :
							       random_size(&dice, 16, SZ_128K));
		}
		if (timed)
			sim_advance(dice_below(&dice, TICK_MS / 4));
	}
	return rig_stats().peak_mapped;
}

TEST(peak_of_a_short_load_does_not_grow_with_the_cpus)
{
	for (unsigned int i = 0; i < 4 * TRIALS; i++) {
		struct dice dice = next_dice();
		struct rig_config machine = { .cpus = random_size(&dice, 2, 64) };
		size_t one, many;

		machine.arenas = dice_one_in(&dice, 3) ? random_between(&dice, 1, machine.cpus) : 0;
		one = peak_of_short_load(&(struct rig_config){}, dice);
		many = peak_of_short_load(&machine, dice);
		if (many > one + one / 4 + SZ_1M)
			FAIL("trial %u: %zu KiB on %u CPUs, and %zu KiB on one", i, many >> 10,
			     machine.cpus, one >> 10);
	}
}

/* The sizes drift, so that most of what a cache keeps is of no further use. */
static size_t peak_of_drift(const struct rig_config *config, unsigned int cpu, struct dice dice)
{
	unsigned int slots = random_between(&dice, 300, 1000);
	size_t base = 0;

	rig_begin(config);
	sim_set_cpu(cpu);
	memset(blocks, 0, slots * sizeof(*blocks));
	for (unsigned int call = 0; call < 20000; call++) {
		void **block = &blocks[dice_below(&dice, slots)];

		if (call % 1000 == 0)
			base = random_between(&dice, 16, 900);
		ptpool_free(pool, *block);
		*block = alloc(base + dice_below(&dice, 100));
	}
	return rig_stats().peak_mapped;
}

TEST(peak_is_the_same_on_a_cpu_that_shares_its_arena)
{
	for (unsigned int i = 0; i < TRIALS / 3; i++) {
		struct dice dice = next_dice();
		struct rig_config machine = { .cpus = random_size(&dice, 3, 32) };
		unsigned int cpu = random_between(&dice, 1, machine.cpus - 1);

		machine.arenas = random_between(&dice, 1, machine.cpus - 1);
		EXPECT_EQ(peak_of_drift(&machine, cpu, dice),
			  peak_of_drift(&(struct rig_config){}, 0, dice));
	}
}

/* Each CPU fails at most once, and all of a node then share one standby heap. */
TEST(standby_heaps_do_not_grow_with_the_cpus)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		struct rig_config machine = { .cpus = random_size(&dice, 8, 64) };
		size_t size = random_size(&dice, 16, SZ_64K);

		machine.nodes = 1 + dice_below(&dice, 3);
		rig_begin(&machine);
		if (dice_one_in(&dice, 2))
			inside_send_cpus_home();
		for (unsigned int call = 0; call < 2 * machine.cpus; call++) {
			void *block;

			sim_set_cpu(call % machine.cpus);
			block = rig_alloc_without_pages(size);
			EXPECT(block || call < machine.cpus);
			ptpool_free(pool, block);
			sim_advance(random_size(&dice, 1, 3 * TICK_MS));
		}
		expect_to_fall_idle();
		EXPECT_LE(rig_stats().heaps, machine.nodes);
	}
}

TEST(producer_and_consumer_stay_flat)
{
	static const size_t sizes[] = { 200, 1000, 5000, 150000 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		unsigned int count = 1 + 80000 / sizes[i];
		size_t warm = 0;

		rig_begin(&(struct rig_config){ .cpus = 2 });
		for (int round = 0; round < 200; round++) {
			sim_set_cpu(0);
			EXPECT_EQ(hold(count, sizes[i], SLEEPING), count);
			sim_set_cpu(1);
			free_held(count);
			if (round == 50)
				warm = rig_stats().peak_mapped;
		}
		EXPECT_EQ(rig_stats().peak_mapped, warm);
	}
}

TEST(pages_come_from_the_node_of_the_caller)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		unsigned int nodes = 2 + dice_below(&dice, 3);

		rig_begin(&(struct rig_config){ .cpus = nodes * random_size(&dice, 1, 16),
						.nodes = nodes });
		for (int call = 0; call < 40; call++) {
			size_t size = random_size(&dice, 16, SZ_256K);
			gfp_t gfp = dice_one_in(&dice, 2) ? SLEEPING : ATOMIC;
			void *block;

			sim_set_cpu(dice_below(&dice, nr_cpu_ids));
			block = rig_alloc(size, 0, gfp);
			/* An atomic caller takes what there is, until the worker has run. */
			if (gfp == ATOMIC) {
				sim_advance(0);
				block = block ? NULL : rig_alloc(size, 0, gfp);
			}
			if (block)
				EXPECT_EQ(recycled_memory_node(rig_heap_of(block)->base),
					  cpu_to_node(sim_cpu()));
		}
	}
}

TEST(first_heaps_leave_the_limit_to_a_large_block)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		struct dice dice = next_dice();
		unsigned int cpus = random_size(&dice, 8, 256);
		size_t limit = cpus * random_size(&dice, SZ_64K, SZ_128K);

		rig_begin(&(struct rig_config){ .cpus = cpus, .limit = limit });
		if (dice_one_in(&dice, 2))
			inside_send_cpus_home();
		for (unsigned int cpu = 0; cpu < cpus; cpu++) {
			sim_set_cpu(cpu);
			alloc(1 + dice_below(&dice, 200));
			sim_advance(dice_below(&dice, 2) * dice_below(&dice, 100));
		}
		alloc(limit - SZ_256K - PAGE_SIZE);
	}
}

/* Large blocks are replaced at random by small ones, with no trim. */
TEST(sparse_heaps_drain)
{
	for (unsigned int i = 0; i < TRIALS / 3; i++) {
		struct dice dice = next_dice();
		unsigned int slots = MOST_BLOCKS / 2 + dice_below(&dice, MOST_BLOCKS / 2);
		size_t large = random_size(&dice, SZ_2K, SZ_8K),
		       small = 40 + dice_below(&dice, 100);

		rig_begin(&(struct rig_config){ .cpus = random_size(&dice, 1, 32) });
		for (unsigned int slot = 0; slot < slots; slot++)
			blocks[slot] = alloc(large / 2 + dice_below(&dice, large));
		for (unsigned int call = 0; call < 30 * slots; call++) {
			void **block = &blocks[dice_below(&dice, slots)];

			ptpool_free(pool, *block);
			*block = alloc(1 + dice_below(&dice, small));
			if (call % 1000)
				continue;
			sim_set_cpu(dice_below(&dice, nr_cpu_ids));
			sim_advance(100);
		}
		EXPECT_LE(SZ_4M, rig_stats().peak_mapped);
		EXPECT_LE(rig_stats().mapped, 3 * SZ_1M);
	}
}

static size_t span;

/* In a classic pool of one heap, this follows the span that glibc would have. */
static void *note_span(void *block, size_t size)
{
	const struct pt_heap *heap = list_first_entry(&arena->heaps, struct pt_heap, link);

	EXPECT(block);
	span = max_t(size_t, span, block + size - (void *)heap->base);
	return block;
}

/* Return: the peak of a default pool. @glibc is set to the span of the same calls. */
static size_t peak_beside_glibc(void (*load)(struct dice dice), size_t *glibc)
{
	struct dice dice = next_dice();

	rig_begin(&(struct rig_config){ .classic = true, .heap_size = SZ_64M });
	span = 0;
	load(dice);
	*glibc = span;
	rig_begin(&(struct rig_config){});
	load(dice);
	return rig_stats().peak_mapped;
}

static void shrink_to_fit(struct dice dice)
{
	size_t buffer = random_size(&dice, SZ_32K, SZ_2M), kept = random_size(&dice, 100, SZ_8K);

	for (unsigned int i = random_size(&dice, 200, 2000); i; i--) {
		void *block = note_span(alloc(buffer), buffer);

		EXPECT(ptpool_realloc(pool, block, 1 + dice_below(&dice, kept), SLEEPING) == block);
		sim_advance(1);
	}
}

TEST(buffers_that_are_shrunk_to_fit_share_heaps)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		size_t glibc, peak = peak_beside_glibc(shrink_to_fit, &glibc);

		EXPECT_LE(peak, 3 * glibc + SZ_128K);
	}
}

static void frames_and_survivors(struct dice dice)
{
	size_t frame = random_size(&dice, SZ_256K, SZ_4M), step = random_size(&dice, 64, SZ_16K);
	size_t survivor = random_size(&dice, 50, SZ_1K);
	unsigned int survivors = random_size(&dice, 10, 100);

	for (int round = 0; round < 60; round++, frame += step) {
		ptpool_free(pool, note_span(alloc(frame), frame));
		for (unsigned int i = 0; i < survivors; i++)
			note_span(alloc(survivor), survivor);
		sim_advance(10);
	}
}

TEST(buffer_that_comes_back_larger_strands_no_heap)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		size_t glibc, peak = peak_beside_glibc(frames_and_survivors, &glibc);

		EXPECT_LE(peak, glibc + glibc / 4 + SZ_256K);
	}
}

static void records_of_nearly_one_size(struct dice dice)
{
	size_t least = random_size(&dice, SZ_1K, 24 << 10),
	       most = least + least / random_size(&dice, 16, 100);
	unsigned int slots = random_between(&dice, 1000, 2000);

	memset(blocks, 0, slots * sizeof(*blocks));
	for (unsigned int call = 0; call < 6 * slots; call++) {
		void **block = &blocks[call < slots ? call : dice_below(&dice, slots)];
		size_t size = random_between(&dice, least, most);

		ptpool_free(pool, *block);
		*block = note_span(alloc(size), size);
	}
}

TEST(size_classes_waste_little_on_records_of_nearly_one_size)
{
	for (unsigned int i = 0; i < TRIALS; i++) {
		size_t glibc, peak = peak_beside_glibc(records_of_nearly_one_size, &glibc);

		EXPECT_LE(peak, glibc / 100 * 115);
	}
}

TEST(large_block_takes_the_place_of_some_empty_heaps)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < TRIALS / 3; i++) {
		size_t large = random_size(&dice, SZ_512K, SZ_1M), peak;
		void *blocks[4000], *block;

		rig_begin(&(struct rig_config){});
		for (size_t j = 0; j < ARRAY_SIZE(blocks); j++)
			blocks[j] = alloc(2000);
		for (size_t j = 0; j < ARRAY_SIZE(blocks); j++)
			ptpool_free(pool, blocks[j]);
		peak = rig_stats().peak_mapped;
		block = alloc(large);
		EXPECT(ptpool_realloc(pool, block, 2 * large, SLEEPING));
		EXPECT_LE(peak / 2, rig_stats().mapped);
		EXPECT_EQ(rig_stats().peak_mapped, peak);
	}
}

/* A mark at the end of the headroom shows each time that all of that is zeroed. */
TEST(block_that_grows_in_steps_is_neither_copied_nor_zeroed_each_time)
{
	for (unsigned int i = 0; i < TRIALS / 3; i++) {
		struct dice dice = next_dice();
		size_t end = random_size(&dice, SZ_4M, SZ_16M),
		       step = random_size(&dice, 512, SZ_8K);
		unsigned int moves = 0, zeroings = 0;
		u8 *block;

		rig_begin(&(struct rig_config){ .init_on_alloc = i % 2 });
		block = alloc(step);
		for (size_t size = step; size + step <= end; size += step) {
			size_t last = pt_chunk_usable(pt_block_chunk(block)) - 1;
			bool marked = last >= size + step;
			u8 *old = block;

			if (marked)
				block[last] = 1;
			block = ptpool_realloc(pool, block, size + step, SLEEPING);
			EXPECT(block);
			moves += block != old;
			if (marked) {
				zeroings += !block[last];
				block[last] = 0;
			}
			if (i % 2)
				EXPECT(!block[size] &&
				       !memcmp(block + size, block + size + 1, step - 1));
			memset(block + size, 7, step);
		}
		EXPECT_LE(rig_stats().peak_mapped, end + end / 3);
		EXPECT_LE(moves, 50);
		EXPECT_LE(zeroings, moves);
	}
}
