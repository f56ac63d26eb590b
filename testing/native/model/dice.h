/* SPDX-License-Identifier: GPL-2.0 */
/* Where choices come from: a fuzzer's input while it lasts, and otherwise a seed. */
#ifndef PTPOOL_NATIVE_DICE_H
#define PTPOOL_NATIVE_DICE_H

#include <linux/kernel.h>

struct dice {
	u64 state;
	const u8 *input;
	size_t left;
};

/* Never from the input, or the fuzzer would learn to forge tags from the comparisons. */
static inline u64 dice_noise(struct dice *dice)
{
	u64 bits = dice->state += 0x9e3779b97f4a7c15ULL;

	bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93ULL;
	bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93ULL;
	return bits ^ bits >> 32;
}

static inline u32 dice_below(struct dice *dice, u32 bound)
{
	u32 value = 0;

	if (!dice->left)
		return dice_noise(dice) % bound;
	for (u32 range = bound - 1; range && dice->left; range >>= 8, dice->left--)
		value = value << 8 | *dice->input++;
	return value % bound;
}

static inline bool dice_one_in(struct dice *dice, u32 n)
{
	return dice_below(dice, n) == n - 1;
}

#endif
