// SPDX-License-Identifier: GPL-2.0
/*
 * Bursts hide a leak in the peaks of the live bytes, but not in their lows. The series is cut into
 * equal parts, and is rising if each has a higher low than the one before. Lows that only wander
 * come out in that order once in 8! = 40,320 times.
 */
#include <glib.h>

#include "trend.h"

#define PARTS 8
#define FEWEST_VALUES 16

void trend_add(struct trend *trend, uint64_t value)
{
	uint64_t slot;

	if (trend->count >> trend->shift == TREND_SLOTS) {
		for (size_t i = 0; i < TREND_SLOTS / 2; i++)
			trend->lowest[i] = MIN(trend->lowest[2 * i], trend->lowest[2 * i + 1]);
		trend->shift++;
	}
	slot = trend->count >> trend->shift;
	if (trend->count++ == slot << trend->shift || value < trend->lowest[slot])
		trend->lowest[slot] = value;
}

bool trend_is_rising(const struct trend *trend)
{
	uint64_t slots, before = 0;

	if (trend->count < FEWEST_VALUES)
		return false;
	slots = ((trend->count - 1) >> trend->shift) + 1;
	for (uint64_t part = 0; part < PARTS; part++) {
		uint64_t lowest = UINT64_MAX;

		for (uint64_t i = slots * part / PARTS; i < slots * (part + 1) / PARTS; i++)
			lowest = MIN(lowest, trend->lowest[i]);
		if (part && lowest <= before)
			return false;
		before = lowest;
	}
	return true;
}
