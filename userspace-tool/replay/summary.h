/* SPDX-License-Identifier: GPL-2.0 */
/* What a replay came to. */
#ifndef PTPOOLCTL_SUMMARY_H
#define PTPOOLCTL_SUMMARY_H

#include "replay.h"
#include "support/output.h"

json_object *summary_json(const struct replay *replay);
void summary_print(const struct replay *replay);

#endif
