/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The C library's allocation calls on a pool, for third-party code that is built
 * into a module unchanged. Put this folder on its include path, and define:
 *
 *   PTPOOL_SHIM_POOL  the name of a global struct ptpool * that you create
 *   PTPOOL_SHIM_GFP   the flags for every call; GFP_KERNEL if you do not
 *
 * The calls keep C's meaning where kmalloc() differs.
 */
#ifndef PTPOOL_SHIM_STDLIB_H
#define PTPOOL_SHIM_STDLIB_H

#include "internal/pool.h"

/* C code may compare the pointers of empty blocks, so none is ZERO_SIZE_PTR. */
static inline void *malloc(size_t size)
{
	return ptpool_shim_result(
		ptpool_shim_alloc(PTPOOL_SHIM_POOL, size ?: 1, ptpool_shim_gfp()));
}

static inline void *calloc(size_t n, size_t size)
{
	size = ptpool_shim_product(n, size) ?: 1;
	return ptpool_shim_result(ptpool_shim_zalloc(PTPOOL_SHIM_POOL, size, ptpool_shim_gfp()));
}

static inline void *aligned_alloc(size_t align, size_t size)
{
	void *block = ptpool_shim_alloc_aligned(PTPOOL_SHIM_POOL, size ?: 1, align,
						ptpool_shim_gfp());

	if (!block)
		ptpool_shim_set_errno(!align || align & (align - 1) ? EINVAL : ENOMEM);
	return block;
}

/* A failure changes neither *@result nor errno. */
static inline int posix_memalign(void **result, size_t align, size_t size)
{
	void *block;

	if (align < sizeof(void *) || align & (align - 1))
		return EINVAL;
	block = ptpool_shim_alloc_aligned(PTPOOL_SHIM_POOL, size ?: 1, align, ptpool_shim_gfp());
	if (!block)
		return ENOMEM;
	*result = block;
	return 0;
}

static inline void *valloc(size_t size)
{
	return aligned_alloc(ptpool_shim_constants.page_size, size);
}

static inline void free(void *ptr)
{
	ptpool_shim_free(PTPOOL_SHIM_POOL, ptr);
}

/* Size 0 frees the block and returns NULL, as in glibc. */
static inline void *realloc(void *ptr, size_t size)
{
	if (ptr && !size) {
		free(ptr);
		return NULL;
	}
	ptr = ptpool_shim_realloc(PTPOOL_SHIM_POOL, ptr, size ?: 1, ptpool_shim_gfp());
	return ptpool_shim_result(ptr);
}

static inline void *reallocarray(void *ptr, size_t n, size_t size)
{
	return realloc(ptr, ptpool_shim_product(n, size));
}

#define PTPOOL_SHIM_STRTO(type, name, max, is_signed)                      \
	static inline type name(const char *text, char **end, int base)    \
	{                                                                  \
		return ptpool_shim_strto(text, end, base, max, is_signed); \
	}

PTPOOL_SHIM_STRTO(long, strtol, LONG_MAX, true)
PTPOOL_SHIM_STRTO(long long, strtoll, LLONG_MAX, true)
PTPOOL_SHIM_STRTO(unsigned long, strtoul, ULONG_MAX, false)
PTPOOL_SHIM_STRTO(unsigned long long, strtoull, ULLONG_MAX, false)

/* The kernel's bsearch() is C's, and its sort() is a heapsort, which needs no memory. */
void *bsearch(const void *key, const void *items, size_t n, size_t size,
	      int (*compare)(const void *key, const void *item));
void ptpool_shim_sort(void *items, size_t n, size_t size,
		      int (*compare)(const void *a, const void *b),
		      void (*exchange)(void *a, void *b, int size)) __asm__("sort");

static inline void qsort(void *items, size_t n, size_t size,
			 int (*compare)(const void *a, const void *b))
{
	ptpool_shim_sort(items, n, size, compare, NULL);
}

/* The kernel's macro of this name may have come first. */
#ifndef abs
static inline int abs(int value)
{
	return value < 0 ? -value : value;
}
#endif

/* A module has no environment. */
static inline char *getenv(const char *name)
{
	return NULL;
}

void arc4random_buf(void *bytes, size_t size) __asm__("get_random_bytes");

/* Libraries call it when memory runs out, which a kernel must survive. */
void exit(int status) __compiletime_error("a module cannot exit; make the library return errors");

/* The kernel's abort() is a BUG(). */
void abort(void);

#endif
