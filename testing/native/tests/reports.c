// SPDX-License-Identifier: GPL-2.0
/* A report must not make things worse than what it reports. */
#include "model/damage.h"
#include "tests.h"

static unsigned int lines;

/* As netconsole does, through a driver that allocates its frames from the pool. */
static void send_line(void)
{
	void *frame;

	rig.console = NULL;
	frame = ptpool_alloc_aligned(pool, 1500, 64, ATOMIC);
	ptpool_free(pool, frame);
	rig.console = send_line;
	lines++;
}

/* The simulation ends the run if a lock is taken twice. */
TEST(console_may_allocate_from_the_pool)
{
	for (unsigned int trial = 0; trial < 2 * NR_FIELDS; trial++) {
		const struct model_config config = {
			.pool = { .classic = trial % 3 == 1, .poison = trial % 3 == 2 },
			.slots = 96,
			.size_bits = 14,
		};
		struct model *model = model_begin(&config, next_dice());

		model_run(model, 150);
		rig.console = send_line;
		model_damage(model, trial % NR_FIELDS, HARM_NOISE);
		model_run(model, 150);
		EXPECT(!rig_alloc(rig.limit, 0, trial % 2 ? GFP_KERNEL : GFP_ATOMIC));
		sim_advance(0);
		model_recover(model);
		model_end(model);
	}
	EXPECT_LE(3 * NR_FIELDS, lines);
}

TEST(forgotten_pool_is_named_and_leaves_nothing_behind)
{
	struct dice dice = next_dice();

	for (int trial = 0; trial < 8; trial++) {
		struct model_config config = random_shape(&dice);

		model_run(model_begin(&config, next_dice()), 100);
		sim_clear_log();
		pool = NULL;
		/* This unloads the module, and looks for pages, objects and work that are left. */
		rig_end();
		EXPECT(strstr(sim_log(), "pool: never destroyed"));
		rig_boot(&config.pool);
		EXPECT_EQ(sim_shrink(), 0);
	}
}
