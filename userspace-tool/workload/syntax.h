/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a workload file; docs/workloads.md is their manual. */
#ifndef PTPOOLCTL_SYNTAX_H
#define PTPOOLCTL_SYNTAX_H

#include "op.h"
#include "support/message.h"

/* The comments of a recording that are read again. Every release has written them like this. */
#define NOTE_FAILED "failed:"
#define NOTE_IN_USE_BEFORE " bytes were in use before the recording began"

/* Takes @line apart in place and fills in a zeroed @op. */
bool syntax_parse(char *line, struct op *op, struct problem *problem);
const char *verb_name(enum verb verb);

#endif
