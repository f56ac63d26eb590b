/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_CHECK_H
#define PTPOOL_CORE_CHECK_H

#include "walk.h"

/* Set the callbacks, zero the rest, and call pt_check_batch() until it returns false. */
struct pt_check {
	/* @place is NULL for a problem of the whole arena. */
	void (*problem)(struct pt_check *check, const char *what, const struct pt_place *place);
	/* Optional: a further test of each intact chunk. */
	enum pt_fault (*inspect)(struct pt_check *check, const struct pt_visit *visit);
	/*
	 * Set by the caller if others have used the arena between two batches.
	 * Every chunk is still checked, but the totals no longer can be.
	 */
	bool disturbed;

	unsigned int problems;
	bool heaps_done;
	struct pt_cursor cursor;
	struct pt_bin_cursor bin;
	size_t used, set_aside, capacity;
	size_t free_chunks, listed_chunks, fast_chunks, tops;
};

bool pt_check_batch(struct pt_arena *arena, struct pt_check *check);

#endif
