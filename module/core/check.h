/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_CHECK_H
#define PTPOOL_CORE_CHECK_H

#include "walk.h"

enum pt_check_stage {
	PT_CHECK_HEAPS,
	PT_CHECK_BINS,
	PT_CHECK_BINMAP,
};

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
	enum pt_check_stage stage;
	struct pt_cursor cursor;
	struct pt_bin_cursor bin;
	size_t used, set_aside, isolated, capacity;
	u32 heap_free; /* in the heap that is being walked */
	size_t free_chunks, listed_chunks, fast_chunks, tops;
};

bool pt_check_batch(struct pt_arena *arena, struct pt_check *check);

#endif
