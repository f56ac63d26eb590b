/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_STRING_H
#define PTPOOL_SHIM_STRING_H

#include "internal/string.h"
#include "stdlib.h"

static inline char *strndup(const char *text, size_t most)
{
	size_t length = strnlen(text, most);
	char *copy = malloc(length + 1);

	if (copy) {
		memcpy(copy, text, length);
		copy[length] = '\0';
	}
	return copy;
}

static inline char *strdup(const char *text)
{
	return strndup(text, strlen(text));
}

#endif
