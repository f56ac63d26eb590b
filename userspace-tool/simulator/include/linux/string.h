/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_STRING_H
#define SIMULATOR_LINUX_STRING_H

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <linux/math.h>

#define scnprintf(to, size, ...) min_t(size_t, snprintf(to, size, __VA_ARGS__), (size) - 1)

static inline ssize_t strscpy(char *to, const char *from, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		to[i] = from[i];
		if (!to[i])
			return i;
	}
	to[size - 1] = '\0';
	return -E2BIG;
}

static inline ssize_t strscpy_pad(char *to, const char *from, size_t size)
{
	return strscpy(memset(to, 0, size), from, size);
}

static inline void strreplace(char *text, char from, char to)
{
	while ((text = strchr(text, from)))
		*text++ = to;
}

static inline void *memchr_inv(const void *start, int value, size_t bytes)
{
	for (const u8 *byte = start; bytes--; byte++)
		if (*byte != (u8)value)
			return (void *)byte;
	return NULL;
}

int kstrtoul(const char *text, unsigned int base, unsigned long *result);

#define memzero_explicit explicit_bzero

#endif
