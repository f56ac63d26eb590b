/* SPDX-License-Identifier: GPL-2.0 */
/* Formatting, and writing to stdout and stderr, which are the kernel's log. */
#ifndef PTPOOL_SHIM_STDIO_H
#define PTPOOL_SHIM_STDIO_H

#include "internal/files.h"

/* The kernel's functions of these names give other results than C's. */
#define snprintf ptpool_shim_snprintf
#define sprintf ptpool_shim_sprintf
#define sscanf ptpool_shim_sscanf
#define vsnprintf ptpool_shim_vsnprintf
#define vsprintf ptpool_shim_vsprintf
#define vsscanf ptpool_shim_vsscanf

static inline __printf(2, 0) int vfprintf(FILE *file, const char *format, va_list args)
{
	return ptpool_shim_check_file(file) ?: ptpool_shim_vprintf(format, args);
}

static inline __printf(1, 0) int vprintf(const char *format, va_list args)
{
	return vfprintf(stdout, format, args);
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
	length = vprintf(format, args);
	va_end(args);
	return length;
}

static inline size_t fwrite(const void *items, size_t size, size_t n, FILE *file)
{
	if (!size || !n || ptpool_shim_check_file(file))
		return 0;
	ptpool_shim_log(items, size * n);
	return n;
}

static inline int fputc(int c, FILE *file)
{
	unsigned char byte = c;

	return fwrite(&byte, 1, 1, file) ? byte : EOF;
}

static inline int putc(int c, FILE *file)
{
	return fputc(c, file);
}

static inline int putchar(int c)
{
	return fputc(c, stdout);
}

static inline int fputs(const char *text, FILE *file)
{
	return fprintf(file, "%s", text);
}

static inline int puts(const char *text)
{
	return printf("%s\n", text);
}

static inline void perror(const char *what)
{
	const char *message = ptpool_shim_strerror(*ptpool_shim_errno());

	if (what && *what)
		fprintf(stderr, "%s: ", what);
	fprintf(stderr, "%s\n", message);
}

#endif
