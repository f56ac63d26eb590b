// SPDX-License-Identifier: GPL-2.0
/* Blocks that start as a copy of kernel memory, or as formatted text. */
#include <linux/export.h>
#include <linux/kernel.h>
#include <linux/ptpool.h>
#include <linux/string.h>

void *ptpool_memdup(struct ptpool *pool, const void *src, size_t size, gfp_t gfp)
{
	void *copy = ptpool_alloc(pool, size, gfp);

	if (copy)
		memcpy(copy, src, size);
	return copy;
}
EXPORT_SYMBOL_GPL(ptpool_memdup);

char *ptpool_strdup(struct ptpool *pool, const char *s, gfp_t gfp)
{
	size_t len;
	char *copy;

	if (!s)
		return NULL;
	len = strlen(s);
	copy = ptpool_memdup(pool, s, len + 1, gfp);
	/* A string such as a task's name may have grown since it was measured. */
	if (copy)
		copy[len] = '\0';
	return copy;
}
EXPORT_SYMBOL_GPL(ptpool_strdup);

char *ptpool_asprintf(struct ptpool *pool, gfp_t gfp, const char *fmt, ...)
{
	va_list args;
	size_t size;
	char *text;

	va_start(args, fmt);
	size = (size_t)vsnprintf(NULL, 0, fmt, args) + 1;
	va_end(args);

	text = ptpool_alloc(pool, size, gfp);
	if (!text)
		return NULL;

	va_start(args, fmt);
	vsnprintf(text, size, fmt, args);
	va_end(args);
	return text;
}
EXPORT_SYMBOL_GPL(ptpool_asprintf);
