/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_SLOWPATH_H
#define PTPOOL_POOL_SLOWPATH_H

#include "arena.h"

struct pt_chunk *ptpool_alloc_slowpath(struct ptpool_arena *own, struct ptpool_request *request);
void ptpool_report_failure(struct ptpool *pool, const struct ptpool_request *request);
void ptpool_request_refill(struct ptpool *pool);

#endif
