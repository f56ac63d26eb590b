// SPDX-License-Identifier: GPL-2.0
/* Each field of the metadata, overwritten in each way, in pools that are in use. */
#include "model/damage.h"
#include "tests.h"

#define TRIALS 16
#define STEPS 150

static const struct rig_config pools[] = {
	{ .heap_size = 64 << 10, .classic = true },
	{ .heap_size = 64 << 10 },
	{ .heap_size = 16 << 10, .no_cache = true },
	{ .heap_size = 32 << 10, .poison = true },
};

static struct model *begin_used(unsigned int trial)
{
	const struct model_config config = {
		.pool = pools[trial % ARRAY_SIZE(pools)],
		.slots = 96,
		.size_bits = 14,
	};
	struct model *model = model_begin(&config, next_dice());

	model_run(model, STEPS);
	return model;
}

static void expect_service(struct model *model)
{
	u64 served = model->serials;

	model_run(model, STEPS);
	EXPECT(model->serials > served);
	model_recover(model);
}

/* Return: whether the pool had anything to damage in this way. */
static bool survive(unsigned int trial, enum field field, enum harm harm)
{
	struct model *model = begin_used(trial);
	bool damaged = false;

	for (unsigned int tries = 0; tries < 20 && !damaged; tries++)
		damaged = model_damage(model, field, harm);
	if (damaged) {
		if (!ptpool_check(pool))
			FAIL("the checker has missed harm %d in trial %u", harm, trial);
		expect_service(model);
		/* Without a finding, the damage must have been overwritten before it mattered. */
		if (!rig.findings)
			EXPECT_EQ(rig_stats().mapped, 0);
	}
	model_end(model);
	return damaged;
}

static void survive_all(enum field field)
{
	for (enum harm harm = 0; harm < NR_HARMS; harm++) {
		unsigned int damaged = 0;

		for (unsigned int trial = 0; trial < TRIALS || !damaged; trial++) {
			EXPECT_LE(trial, 100 * TRIALS);
			damaged += survive(trial, field, harm);
		}
	}
}

TEST(head)
{
	survive_all(FIELD_HEAD);
}

TEST(tag)
{
	survive_all(FIELD_TAG);
}

TEST(header)
{
	survive_all(FIELD_HEADER);
}

TEST(fence)
{
	survive_all(FIELD_FENCE);
}

TEST(footer)
{
	survive_all(FIELD_FOOTER);
}

TEST(stack_link)
{
	survive_all(FIELD_STACK_LINK);
}

TEST(list_link)
{
	survive_all(FIELD_LIST_LINK);
}

TEST(both_links)
{
	survive_all(FIELD_BOTH_LINKS);
}

TEST(unlinked)
{
	survive_all(FIELD_UNLINKED);
}

TEST(trie_slot)
{
	survive_all(FIELD_TRIE_SLOT);
}

TEST(trie_child)
{
	survive_all(FIELD_TRIE_CHILD);
}

TEST(overrun)
{
	survive_all(FIELD_OVERRUN);
}

TEST(many_at_once)
{
	for (unsigned int trial = 0; trial < 4 * TRIALS; trial++) {
		struct model *model = begin_used(trial);
		struct dice *dice = &model->dice;

		for (unsigned int i = 0; i < 20; i++) {
			model_damage(model, dice_below(dice, NR_FIELDS),
				     dice_below(dice, NR_HARMS));
			verdict_on_pool();
			model_run(model, dice_below(dice, 10));
		}
		expect_service(model);
		EXPECT(rig.findings);
		model_end(model);
	}
}
