// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "progress.h"

#define FIRST_DELAY_US (G_USEC_PER_SEC / 2)
#define INTERVAL_US (G_USEC_PER_SEC / 5)

static gint64 next_update;
static int width_shown;

void progress_show(const char *format, ...)
{
	gint64 now = g_get_monotonic_time();
	char text[80];
	va_list args;

	if (!next_update)
		next_update = isatty(STDERR_FILENO) ? now + FIRST_DELAY_US : G_MAXINT64;
	if (now < next_update)
		return;
	next_update = now + INTERVAL_US;

	va_start(args, format);
	g_vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	width_shown = fprintf(stderr, "%-*s\r", width_shown, text) - 1;
}

void progress_clear(void)
{
	if (width_shown > 0)
		fprintf(stderr, "%*s\r", width_shown, "");
	width_shown = 0;
}
