// SPDX-License-Identifier: GPL-2.0
/* The functions of <string.h> that the kernel lacks, or has with other results than C's. */
#include "text.h"

/* On 32-bit x86 the kernel's writes a second NUL after a short string, which may not fit. */
char *ptpool_shim_strncat(char *to, const char *from, size_t size)
{
	size_t length = strnlen(from, size);
	char *end = to + strlen(to);

	memcpy(end, from, length);
	end[length] = '\0';
	return to;
}
EXPORT_SYMBOL_GPL(ptpool_shim_strncat);

/* The newest kernels have no strncpy(). */
char *ptpool_shim_strncpy(char *to, const char *from, size_t size)
{
	size_t length = strnlen(from, size);

	memset(to + length, '\0', size - length);
	return memcpy(to, from, length);
}
EXPORT_SYMBOL_GPL(ptpool_shim_strncpy);

/* On arm64 the kernel's does not find the terminating NUL. */
char *ptpool_shim_strrchr(const char *text, int c)
{
	return (char)c ? strrchr(text, c) : (char *)text + strlen(text);
}
EXPORT_SYMBOL_GPL(ptpool_shim_strrchr);

/* The kernel's folds the letters of Latin-1 too, and so finds different UTF-8 strings equal. */
int ptpool_shim_strncasecmp(const char *a, const char *b, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		int difference = tolower((u8)a[i]) - tolower((u8)b[i]);

		if (difference || !a[i])
			return difference;
	}
	return 0;
}
EXPORT_SYMBOL_GPL(ptpool_shim_strncasecmp);

int ptpool_shim_strcasecmp(const char *a, const char *b)
{
	return ptpool_shim_strncasecmp(a, b, SIZE_MAX);
}
EXPORT_SYMBOL_GPL(ptpool_shim_strcasecmp);
