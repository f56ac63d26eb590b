/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_SHRINKER_H
#define PTPOOL_POOL_SHRINKER_H

#include "pool.h"

int ptpool_shrinker_init(struct ptpool *pool);
void ptpool_shrinker_exit(struct ptpool *pool);

#endif
