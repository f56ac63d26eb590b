// SPDX-License-Identifier: GPL-2.0
/* Each barrier prevents a tail call, which would leave no trace of the function. */
#include "culprit.h"

void *culprit_alloc(struct ptpool *pool, size_t size, gfp_t gfp)
{
	void *block = ptpool_alloc(pool, size, gfp);

	barrier();
	return block;
}

void *culprit_realloc(struct ptpool *pool, void *block, size_t size)
{
	block = ptpool_realloc(pool, block, size, GFP_KERNEL);
	barrier();
	return block;
}

void culprit_free(struct ptpool *pool, void *block)
{
	ptpool_free(pool, block);
	barrier();
}

size_t culprit_usable_size(struct ptpool *pool, void *block)
{
	size_t size = ptpool_usable_size(pool, block);

	barrier();
	return size;
}

int culprit_check(struct ptpool *pool)
{
	int err = ptpool_check(pool);

	barrier();
	return err;
}

void culprit_destroy(struct ptpool *pool)
{
	ptpool_destroy(pool);
	barrier();
}

void culprit_trim(struct ptpool *pool)
{
	ptpool_trim(pool);
	barrier();
}
