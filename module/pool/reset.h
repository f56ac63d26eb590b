/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_RESET_H
#define PTPOOL_POOL_RESET_H

#include "pool.h"

void ptpool_empty_heaps(struct ptpool *pool);

#endif
