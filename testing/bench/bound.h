/* SPDX-License-Identifier: GPL-2.0 */
/* Single atomic calls, timed with interrupts off. */
#ifndef BENCH_BOUND_H
#define BENCH_BOUND_H

#include "bench.h"

enum call {
	CALL_ALLOC,
	CALL_ALIGNED,
	CALL_FREE,
	CALL_GROWTH, /* an allocation of either kind that has added a heap */
	NR_CALLS
};

struct stopwatch {
	u64 overhead;
	u64 worst[NR_CALLS];
	unsigned long calls;
	unsigned long failures;
};

int stopwatch_init(struct stopwatch *watch);
void *stopwatch_alloc(struct stopwatch *watch, struct ptpool *pool, size_t size, size_t align);
void stopwatch_free(struct stopwatch *watch, struct ptpool *pool, void *ptr);
void stopwatch_print(const struct stopwatch *watch, struct seq_file *out);

/* A pool of many small blocks, every other one of them live, for mistakes to be made in. */
#define CROWD_BLOCKS 200000
#define CROWD_SIZE 200

struct crowd {
	struct ptpool *pool;
	void *blocks[CROWD_BLOCKS];
};

struct crowd *crowd_create(void);
void crowd_destroy(struct crowd *crowd);
void crowd_overflow(struct crowd *crowd, struct stopwatch *watch);

#endif
