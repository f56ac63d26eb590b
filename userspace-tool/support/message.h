/* SPDX-License-Identifier: GPL-2.0 */
/* Errors and warnings. They may quote any bytes: what a terminal would act on is escaped. */
#ifndef PTPOOLCTL_MESSAGE_H
#define PTPOOLCTL_MESSAGE_H

#include <glib.h>
#include <stdbool.h>

#define EXIT_USAGE 2

/* Why a line of input was refused. */
struct problem {
	unsigned long line;
	char text[512];
};

void message(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void die(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Returns false, for the caller to pass on. */
bool refuse(struct problem *problem, const char *format, ...) G_GNUC_PRINTF(2, 3);
void problem_print(const struct problem *problem, const char *file);

#endif
