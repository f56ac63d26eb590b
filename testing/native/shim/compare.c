// SPDX-License-Identifier: GPL-2.0
#include "compare.h"

char shim_log[TEXT_MAX];

int *ptpool_shim_errno(void)
{
	return &errno;
}

void ptpool_shim_log(const char *text, size_t length)
{
	EXPECT_LE(strlen(shim_log) + length, TEXT_MAX - 1);
	strncat(shim_log, text, length);
}

/* Of any length, and often next to a power of two, where each type has its limits. */
u64 random_integer(struct dice *dice)
{
	u64 value = dice_noise(dice) >> dice_below(dice, 64);

	if (dice_one_in(dice, 8))
		return 0;
	if (dice_one_in(dice, 3))
		value = (128ULL << 8 * dice_below(dice, 8) << dice_below(dice, 2)) + value % 3 - 1;
	return dice_one_in(dice, 3) ? -value : value;
}

/* Few enough that they meet, with some that are letters or spaces only in Latin-1. */
void add_random_chars(struct dice *dice, char *text, unsigned int most)
{
	static const char chars[] = "aAbBfgxXzZ0189 \t\n+-^]%\xa0\xc3\xe3";

	for (unsigned int n = dice_below(dice, most + 1); n; n--)
		strncat(text, &chars[dice_below(dice, sizeof(chars) - 1)], 1);
}

/* A number as people write it, or nearly. */
void add_random_number(struct dice *dice, char *text)
{
	strcat(text, PICK(dice, "", "", " ", "\t\n\v\f\r ", "\xa0"));
	strcat(text, PICK(dice, "", "", "", "+", "-", "-", "+-", "- "));
	strcat(text, PICK(dice, "", "", "", "0", "0x", "0X", "00x", "0b"));
	if (!dice_one_in(dice, 8))
		sprintf(strchr(text, '\0'), PICK(dice, "%llu", "%llu", "%llo", "%llx", "%llX"),
			random_integer(dice));
	add_random_chars(dice, text, dice_below(dice, 3));
}
