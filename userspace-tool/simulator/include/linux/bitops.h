/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_BITOPS_H
#define SIMULATOR_LINUX_BITOPS_H

#include <linux/compiler.h>

#define BITS_PER_LONG (8 * __SIZEOF_LONG__)
#define BITS_TO_LONGS(bits) (((bits) + BITS_PER_LONG - 1) / BITS_PER_LONG)
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define GENMASK(high, low) ((~0UL << (low)) & (~0UL >> (BITS_PER_LONG - 1 - (high))))
#define BIT_WORD(n) ((n) / BITS_PER_LONG)
#define BIT_MASK(n) BIT((n) % BITS_PER_LONG)
#define DECLARE_BITMAP(name, bits) unsigned long name[BITS_TO_LONGS(bits)]

static inline int fls(u32 word)
{
	return word ? 32 - __builtin_clz(word) : 0;
}

static inline int fls64(u64 word)
{
	return word ? 64 - __builtin_clzll(word) : 0;
}

static inline unsigned long __fls(unsigned long word)
{
	return (BITS_PER_LONG - 1) ^ __builtin_clzl(word);
}

static inline unsigned long __ffs(unsigned long word)
{
	return __builtin_ctzl(word);
}

static inline unsigned int __ffs64(u64 word)
{
	return __builtin_ctzll(word);
}

#define ilog2(n) (63 - __builtin_clzll(n))
#define order_base_2(n) ((n) > 1 ? ilog2((n) - 1) + 1 : 0)
#define roundup_pow_of_two(n) (1UL << order_base_2(n))

static inline bool is_power_of_2(unsigned long n)
{
	return n && !(n & (n - 1));
}

static inline bool test_bit(unsigned long n, const unsigned long *map)
{
	return READ_ONCE(map[BIT_WORD(n)]) & BIT_MASK(n);
}

static inline bool test_and_set_bit(unsigned long n, unsigned long *map)
{
	return __atomic_fetch_or(&map[BIT_WORD(n)], BIT_MASK(n), __ATOMIC_SEQ_CST) & BIT_MASK(n);
}

static inline bool test_and_clear_bit(unsigned long n, unsigned long *map)
{
	return __atomic_fetch_and(&map[BIT_WORD(n)], ~BIT_MASK(n), __ATOMIC_SEQ_CST) & BIT_MASK(n);
}

#define set_bit(n, map) ((void)test_and_set_bit(n, map))
#define clear_bit(n, map) ((void)test_and_clear_bit(n, map))

static inline unsigned long find_next_bit(const unsigned long *map, unsigned long bits,
					  unsigned long n)
{
	for (; n < bits; n = (BIT_WORD(n) + 1) * BITS_PER_LONG) {
		unsigned long rest = map[BIT_WORD(n)] >> n % BITS_PER_LONG;

		if (rest)
			return n + __ffs(rest) < bits ? n + __ffs(rest) : bits;
	}
	return bits;
}

#define for_each_set_bit(n, map, bits) \
	for ((n) = 0; (n) = find_next_bit(map, bits, n), (n) < (bits); (n)++)

#endif
