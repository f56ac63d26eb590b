/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the place of module/lib/shim/kernel.h, whose guard it has. */
#ifndef PTPOOL_LIB_SHIM_KERNEL_H
#define PTPOOL_LIB_SHIM_KERNEL_H

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <linux/compiler.h>
#include <linux/math.h>
#include <linux/overflow.h>

#define __scanf(text, first) __attribute__((__format__(__scanf__, text, first)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define EXPORT_SYMBOL_GPL(symbol) static_assert(sizeof(#symbol))

static inline u64 div_u64_rem(u64 dividend, u32 divisor, u32 *remainder)
{
	*remainder = dividend % divisor;
	return dividend / divisor;
}

#endif
