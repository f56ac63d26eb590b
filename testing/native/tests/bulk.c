// SPDX-License-Identifier: GPL-2.0
/* ptpool_alloc_bulk() and ptpool_free_bulk(). The model has them among its random calls too. */
#include "tests.h"

#define TRIALS 16
#define MOST 400

static void *blocks[MOST];

static void begin_any_kind(int trial, size_t limit)
{
	rig_begin(&(struct rig_config){ .cpus = 2,
					.limit = limit,
					.classic = trial % 4 == 1,
					.poison = trial % 4 == 2,
					.red_zone = trial % 4 == 2 });
}

TEST(blocks_are_apart_and_zeroed_on_request)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t size = random_size(&dice, 1, SZ_128K);
		size_t most = min_t(size_t, MOST, SZ_512K / size);

		begin_any_kind(trial, 0);
		for (int round = 0; round < 8; round++) {
			gfp_t gfp = (round % 2 ? ATOMIC : SLEEPING) | __GFP_ZERO;
			size_t count = dice_below(&dice, most + 1);

			EXPECT(ptpool_alloc_bulk(pool, size, gfp, count, blocks));
			for (size_t i = 0; i < count; i++) {
				EXPECT(is_filled(blocks[i], 0, size));
				memset(blocks[i], 0xff, size);
			}
			sim_set_cpu(dice_one_in(&dice, 4));
			ptpool_free_bulk(pool, count, blocks);
			EXPECT_EQ(rig_stats().in_use, 0);
		}
		EXPECT_EQ(ptpool_check(pool), 0);
	}
}

TEST(failure_gives_no_block_and_keeps_none)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t count = random_between(&dice, 20, MOST),
		       size = random_size(&dice, 512, SZ_8K);
		bool injected = dice_one_in(&dice, 2);

		begin_any_kind(trial, injected ? 0 : count * size);
		free_held(hold(count / 4, size, SLEEPING));
		ptpool_fail_nth(pool, injected ? random_between(&dice, 1, count) : 0);
		memset(blocks, 0xff, sizeof(blocks));
		EXPECT(!ptpool_alloc_bulk(pool, size, dice_one_in(&dice, 2) ? ATOMIC : SLEEPING,
					  count, blocks));
		EXPECT(is_filled((u8 *)blocks, 0, count * sizeof(*blocks)));
		EXPECT_EQ(rig_stats().in_use, 0);
		EXPECT_EQ(rig_stats().failed_limit + rig_stats().failed_injected, 1);
		EXPECT(ptpool_alloc_bulk(pool, size, SLEEPING, count / 4, blocks));
	}
}

TEST(bad_pointers_are_refused_and_the_rest_are_freed)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS; trial++) {
		size_t count = random_between(&dice, 2, MOST), twice = 0, foreign = 0;
		void *copy[MOST];

		begin_any_kind(trial, 0);
		for (size_t i = 0; i < count; i++) {
			blocks[i] = dice_one_in(&dice, 16) ?
					    NULL :
					    rig_alloc(random_size(&dice, 1, SZ_128K) - 1, 0,
						      SLEEPING);
			if (i + 1 == count || ZERO_OR_NULL_PTR(blocks[i]) || !dice_one_in(&dice, 8))
				continue;
			i++;
			blocks[i] = dice_one_in(&dice, 2) ? blocks[i - 1] : &dice;
			twice += blocks[i] != &dice;
			foreign += blocks[i] == &dice;
		}
		memcpy(copy, blocks, sizeof(copy));
		ptpool_free_bulk(pool, count, blocks);
		EXPECT(!memcmp(copy, blocks, sizeof(copy)));
		EXPECT_EQ(rig_stats().fault_double_free, twice);
		EXPECT_EQ(rig_stats().fault_foreign, foreign);
		EXPECT_EQ(rig_stats().in_use, 0);
		EXPECT_EQ(ptpool_check(pool), 0);
	}
}

TEST(repeated_calls_take_no_lock)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < TRIALS / 2; trial++) {
		size_t count = random_size(&dice, 1, 200), size = random_size(&dice, 1, SZ_4K);
		unsigned long unlocks = 0;

		rig_begin(&(struct rig_config){});
		for (int round = 0; round < 32; round++) {
			unlocks = rig.unlocks;
			EXPECT(ptpool_alloc_bulk(pool, size, SLEEPING, count, blocks));
			ptpool_free_bulk(pool, count, blocks);
		}
		EXPECT_EQ(rig.unlocks, unlocks);
	}
}
