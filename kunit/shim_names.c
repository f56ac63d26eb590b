// SPDX-License-Identifier: GPL-2.0
/* A library that has the kernel's names for things of its own. That it builds is half the test. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/time.h>
#include <sys/types.h>
#include <unistd.h>
#include <wchar.h>

#include "shim.h"

#if CHAR_BIT != 8 || SCHAR_MIN != -128 || UCHAR_MAX != 255 || CHAR_MAX - CHAR_MIN != 255 || \
	SHRT_MIN != -32768 || USHRT_MAX != 65535 || INT_MIN != -2147483648 ||               \
	INT_MAX != 2147483647 || UINT_MAX != 4294967295 || LONG_MIN + LONG_MAX != -1 ||     \
	ULONG_MAX / 2 != LONG_MAX || LLONG_MAX != 0x7fffffffffffffff || LLONG_MIN >= 0 ||   \
	ULLONG_MAX != 0xffffffffffffffff
#error "a limit of <limits.h> is wrong in #if"
#endif

#if SIZE_MAX != ULONG_MAX || UINTPTR_MAX != SIZE_MAX || PTRDIFF_MAX != INTPTR_MAX ||   \
	INT8_MIN != -128 || UINT16_MAX != 65535 || INT32_MAX != INT32_C(2147483647) || \
	INT64_MIN != LLONG_MIN || UINT64_MAX != UINT64_C(18446744073709551615) ||      \
	UINTMAX_MAX != UINT_LEAST64_MAX || !true || false
#error "a limit of <stdint.h> is wrong in #if"
#endif

static_assert(SIZE_MAX == (size_t)-1);
static_assert(UINT64_C(1) << 40 == 0x10000000000);
static_assert(__builtin_types_compatible_p(__typeof__(INT64_C(1)), int64_t));
static_assert(__builtin_types_compatible_p(__typeof__(UINT32_C(1)), uint32_t));

/* A macro, a type, a function or a variable of any of these names would clash. */
enum kernel_names {
	ARRAY_SIZE,
	BIT,
	BUG,
	GFP_KERNEL,
	PAGE_SIZE,
	WARN_ON,
	atomic_t,
	barrier,
	clamp,
	container_of,
	gfp_t,
	kfree,
	likely,
	list_add,
	max,
	page,
	printk,
	sort,
	strscpy,
	u8,
	u64,
	uint,
};

struct list_head {
	int values[2];
};

static struct list_head *current;

static int panic(void)
{
	return -errno;
}

static int min(const struct list_head *pair)
{
	return pair->values[0];
}

static void swap(struct list_head *pair)
{
	*pair = (struct list_head){ { pair->values[1], pair->values[0] } };
}

int shim_names_least(int a, int b)
{
	int least;

	current = malloc(sizeof(*current));
	if (!current)
		return panic();
	*current = (struct list_head){ { a, b } };
	if (a > b)
		swap(current);
	least = min(current);
	assert(least <= a && least <= b);
	/* It must not sleep, as this file's calls are atomic. */
	least += malloc_trim(0);
	free(current);
	return least;
}

unsigned int shim_names_gfp(void)
{
	return ptpool_shim_gfp();
}
