// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: GLIBC_TUNABLES=glibc.malloc.tcache_count=0 span PACKED
 *
 * Plays a trace on the C library's malloc, with one heap and no mmap. The span
 * runs from the first block to the highest byte that any block has reached.
 */
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>

#include "trace.h"

int main(int argc, char **argv)
{
	size_t span = 0, requested = 0, peak_requested = 0;
	uintptr_t origin = 0;
	struct trace trace;

	if (argc != 2)
		error(EXIT_FAILURE, 0, "usage: span PACKED");
	if (!mallopt(M_MMAP_MAX, 0) || !mallopt(M_TOP_PAD, 256 << 20) ||
	    !mallopt(M_TRIM_THRESHOLD, -1))
		error(EXIT_FAILURE, 0, "mallopt failed");
	trace_map(&trace, argv[1]);

	for (size_t i = 0; i < trace.count; i++) {
		const struct bench_op *op = &trace.ops[i];
		struct bench_block *block;

		if (bench_is_directive(op))
			continue;
		block = &trace.blocks[op->slot];
		requested -= block->ptr ? block->size : 0;
		if (!bench_replay(NULL, SUBJECT_MALLOC, trace.blocks, op, 1))
			error(EXIT_FAILURE, 0, "out of memory");
		if (!op->size)
			continue;
		origin = origin ? origin : (uintptr_t)block->ptr;
		requested += op->size;
		span = MAX(span, (uintptr_t)block->ptr - origin + op->size);
		peak_requested = MAX(peak_requested, requested);
	}
	printf("span=%zu peak_live=%zu\n", span, peak_requested);
	return EXIT_SUCCESS;
}
