/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_STRING_H
#define PTPOOL_SHIM_STRING_H

#include <linux/string.h>

#include "stdlib.h"

static inline char *strdup(const char *text)
{
	size_t bytes = strlen(text) + 1;
	char *copy = malloc(bytes);

	return copy ? memcpy(copy, text, bytes) : NULL;
}

#endif
