/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SHIM_STRING_H
#define PTPOOL_SHIM_STRING_H

#include "stdlib.h"

#ifdef _LINUX_TYPES_H

#include <linux/string.h>

#undef strncat
#define strncat ptpool_shim_strncat
#undef strncpy
#define strncpy ptpool_shim_strncpy
#undef strrchr
#define strrchr ptpool_shim_strrchr

#else

/* The kernel's functions of these names give C's results, as KUnit checks on x86 and arm64. */
void *memchr(const void *memory, int c, size_t size);
int memcmp(const void *a, const void *b, size_t size);
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *memory, int c, size_t size);
char *strcat(char *to, const char *from);
char *strchr(const char *text, int c);
int strcmp(const char *a, const char *b);
char *strcpy(char *to, const char *from);
size_t strcspn(const char *text, const char *reject);
size_t strlen(const char *text);
int strncmp(const char *a, const char *b, size_t size);
size_t strnlen(const char *text, size_t size);
char *strpbrk(const char *text, const char *accept);
char *strsep(char **text, const char *separators);
size_t strspn(const char *text, const char *accept);
char *strstr(const char *text, const char *part);

/* Not macros, since <linux/string.h> may follow and define functions of these names. */
char *strncat(char *to, const char *from, size_t size) __asm__("ptpool_shim_strncat");
char *strncpy(char *to, const char *from, size_t size) __asm__("ptpool_shim_strncpy");
char *strrchr(const char *text, int c) __asm__("ptpool_shim_strrchr");

#endif

#define strcasecmp ptpool_shim_strcasecmp
#define strncasecmp ptpool_shim_strncasecmp
#define strerror ptpool_shim_strerror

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
