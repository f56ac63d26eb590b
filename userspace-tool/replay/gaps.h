/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Plays what a recording lacks. Nothing says how long a failed request would have lived, so it
 * lives as long as the block allocated before it or, if that is gone, the one after it.
 */
#ifndef PTPOOLCTL_GAPS_H
#define PTPOOLCTL_GAPS_H

#include "replay.h"

struct gaps {
	uint64_t failures;
	unsigned int unattached; /* the latest failures, which wait for the next block */
	struct block *newest; /* NULL once it is freed */
};

/* Allocates blocks that stand for those that were in use before the recording. */
bool gaps_preload(struct replay *replay, uint64_t bytes, struct problem *problem);
/* Takes the place of replay_op(). */
bool gaps_play(struct gaps *gaps, struct replay *replay, const struct op *op,
	       struct problem *problem);

#endif
