/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_REPORT_H
#define PTPOOL_POOL_REPORT_H

#include "pool.h"

/* For a place's heap and offset. */
#define PT_PLACE_FORMAT "%llu+0x%x"

/* These count, and log within a rate limit. Any context. */
void ptpool_report_fault(struct ptpool *pool, struct pt_finding finding, unsigned long caller);
void ptpool_report_wrong_pool(struct ptpool *pool, const struct ptpool *owner,
			      struct pt_place place, unsigned long caller);
void ptpool_report_owner(struct ptpool *pool, struct pt_place place, const unsigned long *frames,
			 unsigned int count);
void ptpool_report_no_pool(unsigned long caller);
void ptpool_report_check(struct ptpool *pool, const char *what, const struct pt_place *place,
			 unsigned long caller);

bool ptpool_count_failure(struct ptpool *pool, const struct ptpool_request *request);
void ptpool_print_failure(struct ptpool *pool, const struct ptpool_request *request, u32 largest);

void ptpool_report_init(struct ptpool *pool);

#endif
