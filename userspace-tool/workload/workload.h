/* SPDX-License-Identifier: GPL-2.0 */
/* Reads operations from a workload, an mtrace log or a kernel trace; its first lines tell which. */
#ifndef PTPOOLCTL_WORKLOAD_H
#define PTPOOLCTL_WORKLOAD_H

#include "input.h"
#include "kmem.h"
#include "mtrace.h"
#include "op.h"
#include "support/reader.h"

enum workload_kind {
	WORKLOAD_UNDECIDED,
	WORKLOAD_VERBS,
	WORKLOAD_MTRACE,
	WORKLOAD_TRACE,
};

struct workload {
	bool lenient; /* skip the lines of a log that are torn */
	enum workload_kind kind;
	bool cut_short; /* a log ended in the middle of a call, which was left out */
	uint64_t torn_lines;
	uint64_t lost_events; /* as a trace reports them */
	struct mtrace mtrace;
	struct kmem *kmem; /* of a trace */
	struct reader reader;
	struct input input;
};

/* The file stays open. */
struct workload *workload_new(int fd);
void workload_free(struct workload *workload);
/* Starts again from the first line. For a pipe, this needs input_keep(). */
bool workload_rewind(struct workload *workload, struct problem *problem);
/* Reads one line at most, so @op may have VERB_NONE. */
enum read_result workload_next(struct workload *workload, struct op *op, struct problem *problem);

#endif
