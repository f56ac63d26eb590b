// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's input chooses a pool, the calls on it, and the damage between them. */
#include "model/damage.h"

#define MAX_BLOCKS 3000

int LLVMFuzzerTestOneInput(const u8 *input, size_t bytes);

static struct model_config pick_config(struct dice *dice)
{
	u32 flags = dice_below(dice, 256);
	struct model_config config = {
		.pool.classic = flags & 1,
		.pool.no_cache = flags & 2,
		.pool.no_fastbins = flags & 4,
		.pool.poison = (flags & 24) == 24,
		.pool.max_fast = flags & 32 ? PT_MAX_FAST : 0,
		.intruders = flags & 64,
	};

	flags = dice_below(dice, 256);
	config.interrupts = (flags & 3) == 3;
	config.pool.cpus = flags & 4 ? 3 : 1;
	config.pool.heap_size = PAGE_SIZE << dice_below(dice, 7);
	config.pool.limit = flags & 128 ? 2 * config.pool.heap_size : 4 << 20;
	config.pool.reserve = (flags & 24) == 24 ? config.pool.heap_size : 0;
	config.slots = 8 << dice_below(dice, 6);
	config.size_bits = 10 + dice_below(dice, 8);
	return config;
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t bytes)
{
	struct dice start = { .input = input, .left = bytes };
	struct model_config config = pick_config(&start);
	struct model *model = model_begin(&config, start);
	struct dice *dice = &model->dice;

	model_audit(model);
	while (dice->left && model->serials < MAX_BLOCKS) {
		if (dice_one_in(dice, 64)) {
			enum field field = dice_below(dice, NR_FIELDS);

			model_damage(model, field, dice_below(dice, NR_HARMS));
			verdict_on_pool();
		}
		model_step(model);
	}
	model_recover(model);
	model_end(model);
	return 0;
}
