/* SPDX-License-Identifier: GPL-2.0 */
/* All pools, with the rates at which their counters move. */
#ifndef PTPOOLCTL_TOP_H
#define PTPOOLCTL_TOP_H

#include "support/output.h"

struct top {
	json_object *pools; /* the stats of each, the largest first */
	json_object *earlier; /* those of the sample before, by the pool's id */
	gint64 time;
	double seconds; /* between the two samples */
};

void top_sample(struct top *top);
void top_free(struct top *top);
json_object *top_json(const struct top *top);
/* Keeps within @lines, unless that is 0. */
void top_print(const struct top *top, unsigned int lines, FILE *out);

#endif
