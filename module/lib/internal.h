/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_LIB_INTERNAL_H
#define PTPOOL_LIB_INTERNAL_H

#include <linux/errno.h>
#include <linux/ptpool.h>
#include <linux/slab.h>

/*
 * Return: 0 if the range lies in a live block, else -ERANGE or -EINVAL. The pool
 * reports a bad pointer. ZERO_SIZE_PTR is a block with no bytes.
 */
static inline int ptpool_check_range(struct ptpool *pool, const void *block, size_t offset,
				     size_t len)
{
	size_t size = ptpool_usable_size(pool, block);

	if (!size && block != ZERO_SIZE_PTR)
		return -EINVAL;
	return offset <= size && len <= size - offset ? 0 : -ERANGE;
}

void ptpool_shim_errno_exit(void);

#endif
