/* SPDX-License-Identifier: GPL-2.0 */
/* The string functions that the kernel exports. */
#ifndef PTPOOL_SHIM_INTERNAL_STRING_H
#define PTPOOL_SHIM_INTERNAL_STRING_H

#include "base.h"

#ifdef _LINUX_TYPES_H

#include <linux/string.h>

#include "exports.h"

#undef strncpy
#define strncpy ptpool_shim_strncpy

#else

void *memchr(const void *memory, int c, size_t size);
int memcmp(const void *a, const void *b, size_t size);
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *memory, int c, size_t size);
int strcasecmp(const char *a, const char *b);
char *strcat(char *to, const char *from);
char *strchr(const char *text, int c);
int strcmp(const char *a, const char *b);
char *strcpy(char *to, const char *from);
size_t strcspn(const char *text, const char *reject);
size_t strlen(const char *text);
int strncasecmp(const char *a, const char *b, size_t size);
char *strncat(char *to, const char *from, size_t size);
int strncmp(const char *a, const char *b, size_t size);
char *strncpy(char *to, const char *from, size_t size) __asm__("ptpool_shim_strncpy");
size_t strnlen(const char *text, size_t size);
char *strpbrk(const char *text, const char *accept);
char *strrchr(const char *text, int c);
char *strsep(char **text, const char *separators);
size_t strspn(const char *text, const char *accept);
char *strstr(const char *text, const char *part);

#endif

#endif
