/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOLCTL_WHY_H
#define PTPOOLCTL_WHY_H

#include "support/output.h"

/* What view_why() prints with --json. */
json_object *why_json(const char *pool);

#endif
