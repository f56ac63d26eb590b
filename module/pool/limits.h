/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_LIMITS_H
#define PTPOOL_POOL_LIMITS_H

#include "pool.h"

static inline size_t ptpool_round_limit(size_t limit)
{
	return round_down(limit, PAGE_SIZE) ?: SIZE_MAX;
}

int ptpool_set_reserve_and_limit(struct ptpool *pool, size_t reserve, size_t limit);
void ptpool_shrink_pinned(struct ptpool *pool);

#endif
