/* SPDX-License-Identifier: GPL-2.0 */
/* Reads operations from a workload or an mtrace log; the first line that counts tells which. */
#ifndef PTPOOLCTL_WORKLOAD_H
#define PTPOOLCTL_WORKLOAD_H

#include "mtrace.h"
#include "op.h"
#include "reader.h"

enum workload_kind {
	WORKLOAD_UNDECIDED,
	WORKLOAD_VERBS,
	WORKLOAD_MTRACE,
};

struct workload {
	enum workload_kind kind;
	bool cut_short; /* a log ended in the middle of a call, which was left out */
	struct mtrace mtrace;
	struct reader reader;
};

/* Free it with g_free(). The file stays open. */
struct workload *workload_new(int fd);
/* Reads one line, so @op may have VERB_NONE. */
enum read_result workload_next(struct workload *workload, struct op *op, struct problem *problem);

#endif
