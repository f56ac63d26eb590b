/* SPDX-License-Identifier: GPL-2.0 */
/* What made a pool's requests fail, and what would help the pool most. */
#ifndef PTPOOLCTL_REMEDY_H
#define PTPOOLCTL_REMEDY_H

#include "usage.h"

/* An array with counter, count, setting, value and cause; the most frequent first. */
json_object *remedy_failures(const struct usage *usage);
/* An object with action, which is a word for scripts, and text. */
json_object *remedy_best(const struct usage *usage);

#endif
