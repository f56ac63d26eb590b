/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_OVERFLOW_H
#define SIMULATOR_LINUX_OVERFLOW_H

#include <linux/types.h>

#define check_add_overflow __builtin_add_overflow
#define check_mul_overflow __builtin_mul_overflow

static inline size_t size_add(size_t a, size_t b)
{
	return check_add_overflow(a, b, &a) ? SIZE_MAX : a;
}

static inline size_t size_mul(size_t a, size_t b)
{
	return check_mul_overflow(a, b, &a) ? SIZE_MAX : a;
}

#endif
