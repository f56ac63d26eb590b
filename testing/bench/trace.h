/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_TRACE_H
#define BENCH_TRACE_H

#include "bench.h"

struct trace {
	struct bench_op *ops;
	size_t count;
	struct bench_block *blocks;
	size_t slots;
	bool has_directives;
};

/* Whatever the result, release the trace. */
int trace_read(struct trace *trace, const char *path);
void trace_release(struct trace *trace);

#endif
