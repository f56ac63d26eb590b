/* SPDX-License-Identifier: GPL-2.0 */
/* The reserve and the limit that a workload needs. */
#ifndef PTPOOLCTL_ADVICE_H
#define PTPOOLCTL_ADVICE_H

#include "play.h"

struct advice {
	uint64_t reserve;
	uint64_t limit;
	uint64_t peak_mapped; /* with these values; an estimate unless they are confirmed */
	bool confirmed;
	struct problem doubt; /* why a further replay could not be made, or failed; or empty */
};

/* @first has played all of @workload. These play it again as they need to. */
void advice_estimate(struct advice *advice, const struct replay *first, struct workload *workload);
/* Raises the values until the workload plays with them, on a simulated machine in any case. */
void advice_confirm(struct advice *advice, const struct replay *first, struct workload *workload);

#endif
