// SPDX-License-Identifier: GPL-2.0
/* Random calls with an audit after each, in every kind of pool. */
#include "tests.h"

#define CALLS 2500

#define STEP(name) (1U << PTPOOL_STEP_##name)
#define USUAL_STEPS                                                                      \
	(STEP(SMALL_BIN) | STEP(UNSORTED) | STEP(LARGE_BIN) | STEP(BINMAP) | STEP(TOP) | \
	 STEP(ALIGNED_FIT))

/* The run goes on until it has met all of @steps, and fails if it never does. */
static void run(struct model_config config, u32 steps)
{
	/* Blocks are relocated only from one heap to another. */
	bool moves = !config.pool.heap_size;
	struct model *model;

	config.slots = config.slots ?: 160;
	config.size_bits = config.size_bits ?: 17;
	steps |= USUAL_STEPS;
	model = model_begin(&config, next_dice());
	model_audit(model);
	while (model->serials < CALLS || (steps & ~model->steps_seen) ||
	       (config.intruders && model->intrusions < 3) || (moves && !model->relocations)) {
		EXPECT_LE(model->serials, 100 * CALLS);
		model_step(model);
	}
	model_end(model);
}

TEST(classic)
{
	run((struct model_config){ .pool = { .classic = true, .heap_size = 8 << 20 } },
	    STEP(FASTBIN) | STEP(LAST_REMAINDER) | STEP(KEPT) | STEP(INTO_NEXT));
}

TEST(classic_with_largest_fastbins)
{
	run((struct model_config){ .pool = { .classic = true, .max_fast = PT_MAX_FAST } },
	    STEP(FASTBIN));
}

TEST(classic_without_fastbins)
{
	run((struct model_config){ .pool = { .classic = true, .no_fastbins = true } }, 0);
}

TEST(classic_in_small_heaps)
{
	run((struct model_config){ .pool = { .classic = true, .heap_size = 16 << 10 } },
	    STEP(OWN_HEAP) | STEP(INTO_TOP));
}

TEST(classic_with_intruders)
{
	run((struct model_config){ .pool = { .classic = true, .heap_size = 32 << 10 },
				   .slots = 512,
				   .intruders = true },
	    0);
}

TEST(classic_with_poison)
{
	run((struct model_config){ .pool = { .classic = true, .poison = true } }, 0);
}

TEST(cached)
{
	run((struct model_config){}, STEP(FASTBIN) | STEP(KEPT) | STEP(INTO_NEXT));
}

TEST(cached_in_single_pages)
{
	run((struct model_config){ .pool.heap_size = PAGE_SIZE, .size_bits = 13 }, STEP(OWN_HEAP));
}

TEST(cached_at_the_limit)
{
	run((struct model_config){ .pool = { .heap_size = 32 << 10, .limit = 96 << 10 },
				   .size_bits = 14 },
	    0);
}

TEST(uncached)
{
	run((struct model_config){ .pool.no_cache = true }, STEP(FASTBIN) | STEP(LAST_REMAINDER));
}

TEST(uncached_without_fastbins)
{
	run((struct model_config){ .pool = { .no_cache = true, .no_fastbins = true } }, 0);
}

TEST(uncached_in_one_full_heap)
{
	run((struct model_config){ .pool = { .no_cache = true,
					     .heap_size = 64 << 10,
					     .limit = 64 << 10 },
				   .size_bits = 13 },
	    0);
}

TEST(poison)
{
	run((struct model_config){ .pool = { .poison = true, .heap_size = 32 << 10 } },
	    STEP(OWN_HEAP));
}

TEST(large_blocks)
{
	run((struct model_config){ .pool.heap_size = 8 << 20, .slots = 100, .size_bits = 21 }, 0);
}

TEST(cached_with_interrupts)
{
	run((struct model_config){ .interrupts = true }, 0);
}

TEST(classic_with_interrupts)
{
	run((struct model_config){ .pool.classic = true, .interrupts = true }, 0);
}

TEST(several_cpus_and_a_reserve)
{
	run((struct model_config){ .pool = { .cpus = 4, .nodes = 2, .reserve = 64 << 10 },
				   .interrupts = true },
	    0);
}

TEST(several_cpus_at_the_limit)
{
	run((struct model_config){ .pool = { .cpus = 6,
					     .nodes = 2,
					     .arenas = 3,
					     .reserve = 32 << 10,
					     .limit = 320 << 10 },
				   .size_bits = 15,
				   .interrupts = true },
	    0);
}
