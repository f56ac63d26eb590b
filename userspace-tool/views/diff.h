/* SPDX-License-Identifier: GPL-2.0 */
/* What has grown between two dumps of a pool. */
#ifndef PTPOOLCTL_DIFF_H
#define PTPOOLCTL_DIFF_H

#include "support/output.h"

/* A pool's live blocks, by size and by stack. */
struct holdings;

/* Reads from the folder that debugfs_read_from() has chosen. Exits if the dump is not whole. */
struct holdings *holdings_read(const char *pool);
void holdings_free(struct holdings *holdings);

/* The object that --json prints for one pool. */
json_object *diff_json(const struct holdings *old, const struct holdings *new);
void diff_print(const json_object *diff, FILE *out);

#endif
