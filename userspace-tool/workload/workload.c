// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "syntax.h"
#include "workload.h"

struct workload *workload_new(int fd)
{
	struct workload *workload = g_new0(struct workload, 1);

	workload->reader.fd = fd;
	return workload;
}

static bool parse_line(struct workload *workload, char *line, struct op *op,
		       struct problem *problem)
{
	if (workload->kind == WORKLOAD_UNDECIDED && mtrace_recognises(line))
		workload->kind = WORKLOAD_MTRACE;

	if (workload->kind != WORKLOAD_MTRACE) {
		if (!syntax_parse(line, op, problem))
			return false;
		if (op->verb != VERB_NONE && op->verb != VERB_REMARK)
			workload->kind = WORKLOAD_VERBS;
		return true;
	}

	if (mtrace_parse(&workload->mtrace, line, op, problem))
		return true;
	/* glibc buffers the log, so that of a program that was killed stops anywhere. */
	workload->cut_short = workload->reader.unterminated && op->line > 1;
	return workload->cut_short;
}

enum read_result workload_next(struct workload *workload, struct op *op, struct problem *problem)
{
	enum read_result result;
	char *line;

	result = reader_next(&workload->reader, &line, problem);
	if (result == READ_END && workload->mtrace.in_realloc)
		workload->cut_short = true;
	if (result != READ_OK)
		return result;

	*op = (struct op){ .line = workload->reader.line };
	return parse_line(workload, line, op, problem) ? READ_OK : READ_REFUSED;
}
