/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_CHECK_H
#define PTPOOL_POOL_CHECK_H

#include "pool.h"

/* May be called under an arena's lock. @place is NULL for a problem of a whole arena. */
typedef void ptpool_problem_fn(void *data, const char *what, const struct pt_place *place);

int ptpool_check_each(struct ptpool *pool, ptpool_problem_fn *problem, void *data);

#endif
