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
	struct model *model;

	config.slots = config.slots ?: 160;
	config.size_bits = config.size_bits ?: 17;
	steps |= USUAL_STEPS;
	model = model_begin(&config, next_dice());
	model_audit(model);
	while (model->serials < CALLS || (steps & ~model->steps_seen) ||
	       (config.intruders && model->intrusions < 3)) {
		EXPECT_LE(model->serials, 100 * CALLS);
		model_step(model);
	}
	model_end(model);
}

static void classic(void)
{
	run((struct model_config){ .pool = { .classic = true, .heap_size = 8 << 20 } },
	    STEP(FASTBIN) | STEP(LAST_REMAINDER) | STEP(KEPT) | STEP(INTO_NEXT));
}

static void classic_with_largest_fastbins(void)
{
	run((struct model_config){ .pool = { .classic = true, .max_fast = PT_MAX_FAST } },
	    STEP(FASTBIN));
}

static void classic_without_fastbins(void)
{
	run((struct model_config){ .pool = { .classic = true, .no_fastbins = true } }, 0);
}

static void classic_in_small_heaps(void)
{
	run((struct model_config){ .pool = { .classic = true, .heap_size = 16 << 10 } },
	    STEP(OWN_HEAP) | STEP(INTO_TOP));
}

static void classic_with_intruders(void)
{
	run((struct model_config){ .pool = { .classic = true, .heap_size = 32 << 10 },
				   .slots = MODEL_SLOTS,
				   .intruders = true },
	    0);
}

static void classic_with_poison(void)
{
	run((struct model_config){ .pool = { .classic = true, .poison = true } }, 0);
}

static void cached(void)
{
	run((struct model_config){}, STEP(FASTBIN) | STEP(KEPT) | STEP(INTO_NEXT));
}

static void cached_in_single_pages(void)
{
	run((struct model_config){ .pool.heap_size = NATIVE_PAGE, .size_bits = 13 },
	    STEP(OWN_HEAP));
}

static void cached_at_the_limit(void)
{
	run((struct model_config){ .pool = { .heap_size = 32 << 10, .limit = 96 << 10 },
				   .size_bits = 14 },
	    0);
}

static void uncached(void)
{
	run((struct model_config){ .pool.no_cache = true }, STEP(FASTBIN) | STEP(LAST_REMAINDER));
}

static void uncached_without_fastbins(void)
{
	run((struct model_config){ .pool = { .no_cache = true, .no_fastbins = true } }, 0);
}

static void uncached_in_one_full_heap(void)
{
	run((struct model_config){ .pool = { .no_cache = true,
					     .heap_size = 64 << 10,
					     .limit = 64 << 10 },
				   .size_bits = 13 },
	    0);
}

static void poison(void)
{
	run((struct model_config){ .pool = { .poison = true, .heap_size = 32 << 10 } },
	    STEP(OWN_HEAP));
}

static void large_blocks(void)
{
	run((struct model_config){ .pool.heap_size = 8 << 20, .slots = 100, .size_bits = 21 }, 0);
}

const struct test model_tests[] = {
	TEST(classic),
	TEST(classic_with_largest_fastbins),
	TEST(classic_without_fastbins),
	TEST(classic_in_small_heaps),
	TEST(classic_with_intruders),
	TEST(classic_with_poison),
	TEST(cached),
	TEST(cached_in_single_pages),
	TEST(cached_at_the_limit),
	TEST(uncached),
	TEST(uncached_without_fastbins),
	TEST(uncached_in_one_full_heap),
	TEST(poison),
	TEST(large_blocks),
	{},
};
