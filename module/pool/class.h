/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_CLASS_H
#define PTPOOL_POOL_CLASS_H

/**
 * DOC: Size classes
 *
 * Up to 1,040 bytes each chunk size is a class. From there to 64 KiB there are
 * eight medium classes in each power of two, and the chunks of one may differ in size.
 */

#include "../core/chunk.h"

#define PTPOOL_MAX_SMALL_CHUNK 1040U
#define PTPOOL_FIRST_CLASS (PT_MIN_CHUNK / PT_ALIGN)
#define PTPOOL_FIRST_MEDIUM_CLASS (PTPOOL_MAX_SMALL_CHUNK / PT_ALIGN + 1)
#define PTPOOL_NR_CLASSES (PTPOOL_FIRST_MEDIUM_CLASS + 48)

/* The largest size that a medium class serves. It holds a power of two, or some eighths more. */
#define PTPOOL_MEDIUM_SIZE(n) (((9U + (n) % 8) << (7 + (n) / 8)) + PT_ALIGN)

#define PTPOOL_MAX_CACHED_REQUEST 65536U
/* A chunk is 16 bytes larger than asked for where the rest could not stand alone. */
#define PTPOOL_MAX_CACHED_CHUNK (PTPOOL_MEDIUM_SIZE(47) + PT_ALIGN)

/* By size / PT_ALIGN: the class that serves a size, and the one that a freed chunk joins. */
extern const u8 ptpool_alloc_classes[PTPOOL_MAX_CACHED_CHUNK / PT_ALIGN];
extern const u8 ptpool_free_classes[PTPOOL_MAX_CACHED_CHUNK / PT_ALIGN + 1];

/*
 * The callers have checked @size. With an index in place of the sum, UBSAN_BOUNDS, which
 * distributions turn on, would add a call that makes every cache hit save its registers.
 */
static __always_inline size_t ptpool_alloc_class(size_t size)
{
	return *(ptpool_alloc_classes + size / PT_ALIGN);
}

static __always_inline size_t ptpool_free_class(size_t size)
{
	return *(ptpool_free_classes + size / PT_ALIGN);
}

static inline bool ptpool_class_is_small(size_t class)
{
	return class < PTPOOL_FIRST_MEDIUM_CLASS;
}

static inline u32 ptpool_class_size(size_t class)
{
	if (ptpool_class_is_small(class))
		return class * PT_ALIGN;
	return PTPOOL_MEDIUM_SIZE(class - PTPOOL_FIRST_MEDIUM_CLASS);
}

#endif
