// SPDX-License-Identifier: GPL-2.0
/* Plain C, for the driver guide's lines that build a library against the shim. */
#include <stdlib.h>
#include <string.h>

#include "library.h"

char *library_copy(const char *text)
{
	size_t size = strlen(text) + 1;
	char *copy = malloc(size);

	return copy ? memcpy(copy, text, size) : NULL;
}
