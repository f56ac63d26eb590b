/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a series of any length is still rising at its end, in a fixed amount of memory. */
#ifndef PTPOOLCTL_TREND_H
#define PTPOOLCTL_TREND_H

#include <stdbool.h>
#include <stdint.h>

#define TREND_SLOTS 128

struct trend {
	uint64_t lowest[TREND_SLOTS]; /* of each run of 1 << shift values */
	uint64_t count;
	unsigned int shift;
};

void trend_add(struct trend *trend, uint64_t value);
bool trend_is_rising(const struct trend *trend);

#endif
