/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NATIVE_LINUX_OVERFLOW_H
#define NATIVE_LINUX_OVERFLOW_H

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

#define array_size size_mul
#define struct_size(p, member, count) size_add(sizeof(*(p)), size_mul(sizeof(*(p)->member), count))

#endif
