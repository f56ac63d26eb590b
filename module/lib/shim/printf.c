// SPDX-License-Identifier: GPL-2.0
/* The printf() family, into strings and into the kernel's log. */
#include "output.h"

int ptpool_shim_vsnprintf(char *text, size_t size, const char *format, va_list args)
{
	struct shim_output out = { .buffer = text, .size = size ? size - 1 : 0 };
	int length = ptpool_shim_format(&out, format, args);

	if (size)
		text[out.used] = '\0';
	return length;
}
EXPORT_SYMBOL_GPL(ptpool_shim_vsnprintf);

int ptpool_shim_snprintf(char *text, size_t size, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = ptpool_shim_vsnprintf(text, size, format, args);
	va_end(args);
	return length;
}
EXPORT_SYMBOL_GPL(ptpool_shim_snprintf);

int ptpool_shim_vsprintf(char *text, const char *format, va_list args)
{
	return ptpool_shim_vsnprintf(text, SIZE_MAX, format, args);
}
EXPORT_SYMBOL_GPL(ptpool_shim_vsprintf);

int ptpool_shim_sprintf(char *text, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = ptpool_shim_vsprintf(text, format, args);
	va_end(args);
	return length;
}
EXPORT_SYMBOL_GPL(ptpool_shim_sprintf);

int ptpool_shim_vprintf(const char *format, va_list args)
{
	char piece[SHIM_LOG_PIECE];
	struct shim_output out = { .buffer = piece, .size = sizeof(piece), .to_log = true };
	int length = ptpool_shim_format(&out, format, args);

	output_flush(&out);
	return length;
}
EXPORT_SYMBOL_GPL(ptpool_shim_vprintf);
