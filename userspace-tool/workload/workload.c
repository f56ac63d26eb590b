// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "syntax.h"
#include "trace.h"
#include "workload.h"

static void start_reading(struct workload *workload)
{
	workload->kind = WORKLOAD_UNDECIDED;
	workload->torn_lines = 0;
	workload->lost_events = 0;
	g_clear_pointer(&workload->kmem, kmem_free);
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
	g_clear_pointer(&workload->kmem, kmem_free);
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

static bool parse_trace_line(struct workload *workload, char *line, struct problem *problem)
{
	struct kmem_event event = { .line = workload->reader.line };

	workload->lost_events += trace_lost_events(line);
	if (trace_parse(line, &event, problem)) {
		if (event.verb != VERB_NONE)
			kmem_add(workload->kmem, &event);
		return true;
	}
	/* Ctrl-C stops a copy of trace_pipe anywhere. */
	workload->cut_short = workload->reader.unterminated && event.line > 1;
	if (workload->cut_short)
		return true;
	g_strlcat(problem->text, "; --lenient skips such lines", sizeof(problem->text));
	workload->torn_lines++;
	return workload->lenient;
}

static void decide_kind(struct workload *workload, const char *line)
{
	if (mtrace_recognises(line)) {
		workload->kind = WORKLOAD_MTRACE;
	} else if (trace_recognises(line)) {
		workload->kind = WORKLOAD_TRACE;
		workload->kmem = kmem_new();
	} else {
		/* A trace's header is made of comments. */
		workload->lost_events += trace_lost_events(line);
	}
}

static bool parse_line(struct workload *workload, char *line, struct op *op,
		       struct problem *problem)
{
	if (workload->kind == WORKLOAD_UNDECIDED)
		decide_kind(workload, line);

	if (workload->kind == WORKLOAD_TRACE)
		return parse_trace_line(workload, line, problem);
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

	if (workload->kmem && kmem_next(workload->kmem, KMEM_PAIR_DISTANCE, op))
		return READ_OK;
	result = reader_next(&workload->reader, &line, problem);
	if (result == READ_END && workload->kmem && kmem_next(workload->kmem, 0, op))
		return READ_OK;
	if (result == READ_END && workload->mtrace.in_realloc)
		workload->cut_short = true;
	if (result != READ_OK)
		return result;

	*op = (struct op){ .line = workload->reader.line };
	return parse_line(workload, line, op, problem) ? READ_OK : READ_REFUSED;
}
