/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_LEAKS_H
#define PTPOOL_POOL_LEAKS_H

#include "pool.h"

void ptpool_report_leaks(struct ptpool *pool, unsigned long caller);

#endif
