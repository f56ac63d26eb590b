/* SPDX-License-Identifier: GPL-2.0 */
/* Changing a pool, whoever owns it. These print what came of it. */
#ifndef PTPOOLCTL_CONTROL_H
#define PTPOOLCTL_CONTROL_H

#include <stdint.h>

#include "support/message.h"

struct limits_change {
	uint64_t reserve, limit;
	bool has_reserve, has_limit;
};

/* A refusal changes nothing. */
bool control_set(const char *pool, const struct limits_change *change, struct problem *problem);
bool control_trim(const char *pool, struct problem *problem);

#endif
