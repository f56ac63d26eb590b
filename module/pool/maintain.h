/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_MAINTAIN_H
#define PTPOOL_POOL_MAINTAIN_H

#include "pool.h"

void ptpool_worker(struct work_struct *work);
void ptpool_print_deferred_failure(struct ptpool *pool);

#endif
