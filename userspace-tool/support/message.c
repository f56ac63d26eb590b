// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "message.h"
#include "progress.h"
#include "text.h"

static void print_line(const char *origin, const char *text)
{
	char *safe_origin = text_printable(origin);
	char *safe_text = text_printable(text);

	fflush(stdout);
	progress_clear();
	fprintf(stderr, "%s: %s\n", safe_origin, safe_text);
	g_free(safe_origin);
	g_free(safe_text);
}

static void G_GNUC_PRINTF(1, 0) print_message(const char *format, va_list args)
{
	char *text = g_strdup_vprintf(format, args);

	print_line("ptpoolctl", text);
	g_free(text);
}

void message(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

bool refuse(struct problem *problem, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_vsnprintf(problem->text, sizeof(problem->text), format, args);
	va_end(args);
	return false;
}

void problem_print(const struct problem *problem, const char *file)
{
	char *origin = g_strdup_printf("%s:%lu", file, problem->line);

	print_line(origin, problem->text);
	g_free(origin);
}
