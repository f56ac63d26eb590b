/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_OP_H
#define BENCH_OP_H

#include <linux/types.h>

/* A packed trace is an array of these. No slot is as high as the array's length. */
struct bench_op {
	__u32 slot;
	__u32 size; /* 0 frees the slot; any other size fills it, or resizes its block */
};

#endif
