/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a workload file; docs/workloads.md is their manual. */
#ifndef PTPOOLCTL_SYNTAX_H
#define PTPOOLCTL_SYNTAX_H

#include "op.h"
#include "support/message.h"

/* Takes @line apart in place and fills in a zeroed @op. */
bool syntax_parse(char *line, struct op *op, struct problem *problem);
bool syntax_find_dump(const char *word, enum dump_kind *kind);
const char *verb_name(enum verb verb);

#endif
