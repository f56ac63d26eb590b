/* SPDX-License-Identifier: GPL-2.0 */
/* What made a pool's requests fail, and what would help the pool most. */
#ifndef PTPOOLCTL_REMEDY_H
#define PTPOOLCTL_REMEDY_H

#include "usage.h"

/* An array with counter, count, recent, setting, value and cause; the most frequent first. */
json_object *remedy_failures(const struct usage *usage);
/*
 * An array that is never empty, with the most urgent advice first. Each has action, which is a word
 * for scripts, and text; and saving, if it names one.
 */
json_object *remedy_advice(const struct usage *usage);

#endif
