// SPDX-License-Identifier: GPL-2.0
/* Each barrier prevents a tail call, which would leave no trace of the function. */
#include "caller.h"

void *caller_alloc(struct ptpool *pool, size_t size, gfp_t gfp)
{
	void *block = ptpool_alloc(pool, size, gfp);

	barrier();
	return block;
}

void *caller_realloc(struct ptpool *pool, void *block, size_t size)
{
	block = ptpool_realloc(pool, block, size, GFP_KERNEL);
	barrier();
	return block;
}

void caller_free(struct ptpool *pool, void *block)
{
	ptpool_free(pool, block);
	barrier();
}

size_t caller_usable_size(struct ptpool *pool, void *block)
{
	size_t size = ptpool_usable_size(pool, block);

	barrier();
	return size;
}

int caller_check(struct ptpool *pool)
{
	int err = ptpool_check(pool);

	barrier();
	return err;
}

void caller_destroy(struct ptpool *pool)
{
	ptpool_destroy(pool);
	barrier();
}

void caller_trim(struct ptpool *pool)
{
	ptpool_trim(pool);
	barrier();
}
