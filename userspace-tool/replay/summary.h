/* SPDX-License-Identifier: GPL-2.0 */
/* What a replay came to. */
#ifndef PTPOOLCTL_SUMMARY_H
#define PTPOOLCTL_SUMMARY_H

#include "advice.h"
#include "support/output.h"

struct summary {
	const struct replay *replay;
	const char *file;
	uint64_t torn_lines;
	struct advice advice;
};

json_object *summary_json(const struct summary *summary);
void summary_print(const struct summary *summary);

#endif
