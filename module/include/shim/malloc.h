/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_MALLOC_H
#define PTPOOL_SHIM_MALLOC_H

#include "stdlib.h"

/* As in glibc, an alignment that is no power of two is rounded up to one. */
static inline void *memalign(size_t align, size_t size)
{
	size_t power = 1;

	while (power && power < align)
		power <<= 1;
	return aligned_alloc(power, size);
}

static inline void *pvalloc(size_t size)
{
	size_t page = ptpool_shim_constants.page_size;

	return valloc(ptpool_shim_product(size ? (size - 1) / page + 1 : 1, page));
}

static inline size_t malloc_usable_size(void *ptr)
{
	return ptpool_shim_usable_size(PTPOOL_SHIM_POOL, ptr);
}

/*
 * Return: 1 if memory went back. Heaps go back whole, so @pad is ignored. A trim
 * sleeps and may wait for reclaim, so with narrower flags than GFP_KERNEL it does nothing.
 */
static inline int malloc_trim(size_t pad)
{
	unsigned int needed = ptpool_shim_constants.of_GFP_KERNEL;

	return (ptpool_shim_gfp() & needed) == needed && ptpool_shim_trim(PTPOOL_SHIM_POOL);
}

#endif
