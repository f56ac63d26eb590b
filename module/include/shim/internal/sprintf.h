/* SPDX-License-Identifier: GPL-2.0 */
/* These are the kernel's functions: they have no %f, and read letters after %p. */
#ifndef PTPOOL_SHIM_INTERNAL_SPRINTF_H
#define PTPOOL_SHIM_INTERNAL_SPRINTF_H

#include "base.h"

__printf(2, 3) int sprintf(char *text, const char *format, ...);
__printf(3, 4) int snprintf(char *text, size_t size, const char *format, ...);
__printf(2, 0) int vsprintf(char *text, const char *format, va_list args);
__printf(3, 0) int vsnprintf(char *text, size_t size, const char *format, va_list args);
__scanf(2, 3) int sscanf(const char *text, const char *format, ...);
__scanf(2, 0) int vsscanf(const char *text, const char *format, va_list args);

#endif
