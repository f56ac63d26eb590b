/* SPDX-License-Identifier: GPL-2.0 */
/* For the cases that give the shim and glibc the same random input. */
#ifndef PTPOOL_NATIVE_SHIM_COMPARE_H
#define PTPOOL_NATIVE_SHIM_COMPARE_H

#include "tests/tests.h"

#define __scanf(text, first) __attribute__((__format__(__scanf__, text, first)))
#include <shim/internal/exports.h>

#define ROUNDS 40000
#define TEXT_MAX 400

#define PICK(dice, ...)                                             \
	({                                                          \
		static const char *const list_[] = { __VA_ARGS__ }; \
		list_[dice_below(dice, ARRAY_SIZE(list_))];         \
	})

/* What the shim has written to the log. It has glibc's errno. */
extern char shim_log[TEXT_MAX];

u64 random_integer(struct dice *dice);
void add_random_chars(struct dice *dice, char *text, unsigned int most);
void add_random_number(struct dice *dice, char *text);

#endif
