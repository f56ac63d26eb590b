// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "syntax.h"
#include "workload.h"

static void start_reading(struct workload *workload)
{
	workload->kind = WORKLOAD_UNDECIDED;
	workload->torn_lines = 0;
	workload->mtrace = (struct mtrace){};
	workload->reader = (struct reader){ .read = input_read, .source = &workload->input };
}

struct workload *workload_new(int fd)
{
	struct workload *workload = g_new0(struct workload, 1);

	input_init(&workload->input, fd);
	start_reading(workload);
	return workload;
}

void workload_free(struct workload *workload)
{
	input_end(&workload->input);
	g_free(workload);
}

bool workload_rewind(struct workload *workload, struct problem *problem)
{
	start_reading(workload);
	return input_rewind(&workload->input, problem);
}

static bool parse_log_line(struct workload *workload, char *line, struct op *op,
			   struct problem *problem)
{
	if (mtrace_parse(&workload->mtrace, line, op, problem))
		return true;
	/* glibc buffers the log, so that of a program that was killed stops anywhere. */
	workload->cut_short = workload->reader.unterminated && op->line > 1;
	if (workload->cut_short)
		return true;
	/* A parent and its child each write their own buffer to the one file. */
	g_strlcat(problem->text, "; a fork tears lines like this, and --lenient skips them",
		  sizeof(problem->text));
	workload->torn_lines++;
	return workload->lenient;
}

static bool parse_line(struct workload *workload, char *line, struct op *op,
		       struct problem *problem)
{
	if (workload->kind == WORKLOAD_UNDECIDED && mtrace_recognises(line))
		workload->kind = WORKLOAD_MTRACE;

	if (workload->kind == WORKLOAD_MTRACE)
		return parse_log_line(workload, line, op, problem);

	if (!syntax_parse(line, op, problem))
		return false;
	if (op->verb != VERB_NONE && op->verb != VERB_REMARK)
		workload->kind = WORKLOAD_VERBS;
	return true;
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
