// SPDX-License-Identifier: GPL-2.0
/* Copies between blocks and userspace. */
#include <linux/export.h>
#include <linux/uaccess.h>

#include "internal.h"

void *ptpool_memdup_user(struct ptpool *pool, const void __user *src, size_t size)
{
	void *copy = ptpool_alloc(pool, size, GFP_USER | __GFP_NOWARN);

	if (!copy)
		return ERR_PTR(-ENOMEM);
	if (size && copy_from_user(copy, src, size)) {
		ptpool_free(pool, copy);
		return ERR_PTR(-EFAULT);
	}
	return copy;
}
EXPORT_SYMBOL_GPL(ptpool_memdup_user);

int ptpool_copy_from_user(struct ptpool *pool, void *block, size_t offset, const void __user *src,
			  size_t len)
{
	int err = ptpool_check_range(pool, block, offset, len);

	if (err || !len)
		return err;
	return copy_from_user(block + offset, src, len) ? -EFAULT : 0;
}
EXPORT_SYMBOL_GPL(ptpool_copy_from_user);

int ptpool_copy_to_user(struct ptpool *pool, void __user *dst, const void *block, size_t offset,
			size_t len)
{
	int err = ptpool_check_range(pool, block, offset, len);

	if (err || !len)
		return err;
	return copy_to_user(dst, block + offset, len) ? -EFAULT : 0;
}
EXPORT_SYMBOL_GPL(ptpool_copy_to_user);
