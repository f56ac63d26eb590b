/* SPDX-License-Identifier: GPL-2.0 */
/* The logs that glibc's mtrace() writes. A block's address serves as its ID. */
#ifndef PTPOOLCTL_MTRACE_H
#define PTPOOLCTL_MTRACE_H

#include "op.h"
#include "support/message.h"

#define ADDRESS_TEXT_BYTES sizeof("0x0123456789abcdef")

struct mtrace {
	bool in_realloc; /* between a '<' line and its '>' */
	bool has_at_signs; /* a caller has come with '@' */
	char old_id[ADDRESS_TEXT_BYTES];
	char id[ADDRESS_TEXT_BYTES];
};

bool mtrace_recognises(const char *line);
/* Takes @line apart in place and fills in a zeroed @op. */
bool mtrace_parse(struct mtrace *mtrace, char *line, struct op *op, struct problem *problem);

#endif
