/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What module/core/seam.h takes from the kernel, for one thread in userspace.
 * It is given with -include and has the same guard, so the other is left out.
 */
#ifndef PTPOOL_CORE_SEAM_H
#define PTPOOL_CORE_SEAM_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <linux/ptpool.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

#define U32_MAX UINT32_MAX
#define GOLDEN_RATIO_32 0x61c88647
#define POISON_FREE 0x6b

#define noinline __attribute__((__noinline__))
#define __cold __attribute__((__cold__))
#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define ____cacheline_aligned __aligned(64)
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

#undef static_assert
#define static_assert(condition) _Static_assert(condition, #condition)

#define READ_ONCE(x) (*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value) ((void)(*(volatile typeof(x) *)&(x) = (value)))
/* With one thread there is nothing to order. */
#define smp_store_release(p, value) WRITE_ONCE(*(p), value)
#define data_race(x) (x) /* nor does anything race */
#define pt_rcu_dereference(p) READ_ONCE(p)
#define __rcu

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define IS_ALIGNED(x, to) (!((x) & ((typeof(x))(to)-1)))
#define container_of(p, type, member) ((type *)((uintptr_t)(p)-offsetof(type, member)))

#define min(a, b)                              \
	({                                     \
		__auto_type min_a = (a);       \
		__auto_type min_b = (b);       \
		min_a < min_b ? min_a : min_b; \
	})
#define max(a, b)                              \
	({                                     \
		__auto_type max_a = (a);       \
		__auto_type max_b = (b);       \
		max_a > max_b ? max_a : max_b; \
	})
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp(x, low, high) min(max(x, low), high)

static inline int fls(u32 word)
{
	return word ? 32 - __builtin_clz(word) : 0;
}

static inline unsigned int __fls(unsigned long word)
{
	return (8 * sizeof(word) - 1) ^ __builtin_clzl(word);
}

static inline int fls64(u64 word)
{
	return word ? 64 - __builtin_clzll(word) : 0;
}

static inline unsigned int __ffs64(u64 word)
{
	return __builtin_ctzll(word);
}

#include "list.h"

#endif
