/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_OP_H
#define BENCH_OP_H

#include <linux/types.h>

/* A packed trace is an array of these. No slot is as high as the array's length. */
struct bench_op {
	__u32 slot;
	__u32 size; /* 0 frees the slot; any other size fills it, or resizes its block */
};

/* A trace that is played for its footprint, and not timed, may have these in place of a slot. */
enum bench_directive {
	BENCH_CPU = 0x7ffffff0, /* move to the CPU in size */
	BENCH_PAUSE, /* for size milliseconds */
	BENCH_TRIM,
	BENCH_ATOMIC, /* size says whether the calls that follow are atomic */
};

#define bench_is_directive(op) ((op)->slot >= BENCH_CPU)

#endif
