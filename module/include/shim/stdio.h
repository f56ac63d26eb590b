/* SPDX-License-Identifier: GPL-2.0 */
/* Formatting, and printing to the kernel's log. There are no files. */
#ifndef PTPOOL_SHIM_STDIO_H
#define PTPOOL_SHIM_STDIO_H

#include "internal/exports.h"
#include "internal/sprintf.h"

typedef struct ptpool_shim_file FILE;

#define EOF (-1)
#define stdout ((FILE *)1)
#define stderr ((FILE *)2)

static inline __printf(2, 0) int vfprintf(FILE *file, const char *format, va_list args)
{
	return ptpool_shim_vprintf(format, args);
}

static inline __printf(2, 3) int fprintf(FILE *file, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vfprintf(file, format, args);
	va_end(args);
	return length;
}

static inline __printf(1, 2) int printf(const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vfprintf(stdout, format, args);
	va_end(args);
	return length;
}

#endif
