/* SPDX-License-Identifier: GPL-2.0 */
/* A packed trace and its slots, kept out of the heap that is being measured. */
#ifndef BENCH_NATIVE_TRACE_H
#define BENCH_NATIVE_TRACE_H

#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subject.h"
#include "../loops.h"

struct trace {
	const struct bench_op *ops;
	size_t count;
	struct bench_block *blocks;
	size_t slots;
};

static inline struct bench_block *blocks_map(size_t slots)
{
	void *blocks = mmap(NULL, slots * sizeof(struct bench_block), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (blocks == MAP_FAILED)
		error(EXIT_FAILURE, errno, "cannot map %zu slots", slots);
	return blocks;
}

static inline void trace_map(struct trace *trace, const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		error(EXIT_FAILURE, errno, "%s", path);
	trace->ops = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (trace->ops == MAP_FAILED)
		error(EXIT_FAILURE, errno, "%s", path);
	close(fd);
	trace->slots = 0;
	trace->count = status.st_size / sizeof(*trace->ops);
	for (size_t i = 0; i < trace->count; i++)
		if (!bench_is_directive(&trace->ops[i]))
			trace->slots = MAX(trace->slots, (size_t)trace->ops[i].slot + 1);
	trace->blocks = blocks_map(trace->slots);
}

#endif
