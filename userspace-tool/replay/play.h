/* SPDX-License-Identifier: GPL-2.0 */
/* Plays a whole workload. */
#ifndef PTPOOLCTL_PLAY_H
#define PTPOOLCTL_PLAY_H

#include "gaps.h"
#include "workload/workload.h"

/* Plays to the end or to the first problem. With @gaps, also a recording's failed requests. */
bool play_workload(struct replay *replay, struct workload *workload, struct gaps *gaps,
		   struct problem *problem);

#endif
