/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_CLOCK_LOADS_H
#define BENCH_CLOCK_LOADS_H

#include "clock.h"
#include "subject.h"
#include "loops.h"
#include "ring.h"

/* One allocator with its own blocks. Each plays the same random numbers. */
struct player {
	const struct clock_job *job;
	struct subject subject;
	struct bench_load load;
	void **bulk; /* the slots of the bulk calls */
	struct bench_ring ring;
};

size_t load_first_pass(struct player *player);
size_t load_play(struct player *player, size_t steps);

#endif
