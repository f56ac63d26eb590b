/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_KERNEL_H
#define SIMULATOR_LINUX_KERNEL_H

#include <limits.h>

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/limits.h>
#include <linux/math.h>
#include <linux/overflow.h>
#include <linux/printk.h>
#include <linux/sizes.h>
#include <linux/string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define container_of(p, type, member) ((type *)((uintptr_t)(p) - offsetof(type, member)))
#define offsetofend(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))
#define lower_32_bits(n) ((u32)(n))
#define upper_32_bits(n) ((u32)((u64)(n) >> 32))

#define ERR_PTR(error) ((void *)(long)(error))
#define PTR_ERR(p) ((long)(p))
#define IS_ERR(p) unlikely((unsigned long)(p) >= -4095UL)
#define IS_ERR_OR_NULL(p) (!(p) || IS_ERR(p))
#define PTR_ERR_OR_ZERO(p) (IS_ERR(p) ? (int)PTR_ERR(p) : 0)

#define POISON_FREE 0x6b
#define SLUB_RED_ACTIVE 0xcc

u64 get_random_u64(void);
#define get_random_long() ((unsigned long)get_random_u64())
#define get_random_u32() ((u32)get_random_u64())

#endif
