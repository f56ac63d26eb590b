// SPDX-License-Identifier: GPL-2.0
/* What __GFP_ZERO and __GFP_NOFAIL promise. */
#include <linux/workqueue.h>

#include "tests.h"

#define TRIALS 12
#define ZEROED (SLEEPING | __GFP_ZERO)
#define INSISTING (SLEEPING | __GFP_NOFAIL)

/* Sizes stay close to each other, so that blocks come back to the same chunks and heaps. */
static void resize_zeroed_blocks(struct dice *dice, size_t usual)
{
	struct member blocks[3] = {};

	for (int call = 0; call < 300; call++) {
		struct member *block = &blocks[dice_below(dice, ARRAY_SIZE(blocks))];
		size_t spread = usual >> dice_below(dice, 6);
		size_t size = random_between(dice, usual - spread / 2, usual + spread);

		if (dice_one_in(dice, 5)) {
			ptpool_free(pool, block->data);
			*block = (struct member){};
		}
		if (dice_one_in(dice, 8))
			block->data = ptpool_relocate(pool, block->data);
		block->data = ptpool_realloc(pool, block->data, size, ZEROED);
		EXPECT(block->data);
		EXPECT(!block->size ||
		       is_filled(block->data, 0xaa, min_t(size_t, size, block->size)));
		EXPECT(size <= block->size ||
		       is_filled(block->data + block->size, 0, size - block->size));
		memset(block->data, 0xaa, size);
		block->size = size;
	}
}

TEST(zeroing_realloc_gives_zeroes_whatever_the_chunk_was)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 3 * TRIALS; trial++) {
		size_t usual = random_size(&dice, 64, SZ_128K);

		rig_begin(&(struct rig_config){ .heap_size = trial % 2 ? usual : 0,
						.classic = trial % 5 == 1,
						.poison = trial % 5 == 2 });
		resize_zeroed_blocks(&dice, usual);
	}
}

static unsigned int nr_to_free;
static bool freed;

static void free_all_held(struct work_struct *work)
{
	free_held(nr_to_free);
	freed = true;
}

TEST(insisting_caller_takes_the_reserve_and_then_waits_for_a_free)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t size = random_size(&dice, 200, SZ_128K),
		       reserve = trial % 2 * (2 * size + SZ_16K);
		struct work_struct work;
		unsigned int served = 0;

		rig_begin(&(struct rig_config){ .cpus = 2,
						.reserve = reserve,
						.limit = reserve +
							 random_size(&dice, SZ_256K, SZ_1M) });
		nr_to_free = hold_all(size, SLEEPING);
		freed = false;
		INIT_WORK(&work, free_all_held);
		sim_queue_work(NULL, &work, random_size(&dice, 1, 5 * TICK_MS));
		for (; !freed; served++)
			EXPECT(rig_alloc(size, 0, INSISTING));
		EXPECT_LE(reserve ? 3 : 1, served);
		EXPECT_EQ(rig_stats().failed_limit, 1);
	}
}

TEST(insisting_caller_outlasts_a_shortage_of_pages)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		unsigned int failures = random_size(&dice, 1, 200);

		rig_begin(&(struct rig_config){});
		sim_fail_pages(0, failures);
		EXPECT(rig_alloc(random_size(&dice, 1, SZ_1M), 0, INSISTING));
		EXPECT_EQ(sim_counters.injected_failures, failures);
	}
}

TEST(injected_failure_spares_an_insisting_caller)
{
	rig_begin(&(struct rig_config){});
	ptpool_fail_nth(pool, 1);
	EXPECT(ptpool_realloc(pool, rig_alloc(100, 0, INSISTING), 10000, INSISTING));
	EXPECT(!rig_alloc(100, 0, SLEEPING));
}

TEST(insisting_on_what_can_never_fit_is_logged_and_refused)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t limit = random_size(&dice, SZ_64K, SZ_4M);

		rig_begin(&(struct rig_config){ .limit = limit, .reserve = trial % 2 * limit / 4 });
		EXPECT(!rig_alloc(rig.limit - rig.reserve + dice_below(&dice, 1 << trial * 2), 0,
				  INSISTING));
		EXPECT(strstr(sim_log(), "failed: limit reached"));
	}
}

TEST(atomic_caller_cannot_insist)
{
	rig_begin(&(struct rig_config){});
	sim_fail_atomic_pages(true);
	EXPECT(!rig_alloc(100, 0, ATOMIC | __GFP_NOFAIL));
}
