/* SPDX-License-Identifier: GPL-2.0 */
/* Says in words how the allocator served a call. */
#ifndef PTPOOLCTL_EXPLAIN_H
#define PTPOOLCTL_EXPLAIN_H

#include <linux/ptpool.h>
#include <stdio.h>

#include "workload/op.h"

/* Such as "0+0x70(0x30) from top, split". The caller frees it. */
char *explain_result(const struct ptpool_ioc_op *result);
/* Prints a line with the operation and its outcome. */
void explain_op(const struct op *op, const char *outcome, FILE *out);

#endif
