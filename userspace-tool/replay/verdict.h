/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a pool would serve recorded kmalloc traffic better than kmalloc did. */
#ifndef PTPOOLCTL_VERDICT_H
#define PTPOOLCTL_VERDICT_H

#include "advice.h"

struct verdict {
	const char *choice; /* "ptpool", "kmalloc" or "undecided" */
	char reason[160];
};

/* Whether every request of the replay said what kmalloc took for it. */
bool verdict_is_possible(const struct replay *replay);
struct verdict verdict_reach(const struct replay *replay, const struct advice *advice);
/* The command that times @file beside kmalloc. */
char *verdict_bench_command(const char *file);

#endif
