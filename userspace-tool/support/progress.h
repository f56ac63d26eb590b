/* SPDX-License-Identifier: GPL-2.0 */
/* A status line on standard error, shown only on a terminal and only once a job is slow. */
#ifndef PTPOOLCTL_PROGRESS_H
#define PTPOOLCTL_PROGRESS_H

#include <glib.h>

void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_clear(void);

#endif
