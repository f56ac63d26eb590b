/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The C library's allocation calls on a pool, for third-party code that is built
 * into a module unchanged. Put this folder on its include path, and define:
 *
 *   PTPOOL_SHIM_POOL  the name of a global struct ptpool * that you create
 *   PTPOOL_SHIM_GFP   the flags for every call; GFP_KERNEL if you do not
 *
 * The calls keep C's meaning where kmalloc() differs. There is no errno.
 */
#ifndef PTPOOL_SHIM_STDLIB_H
#define PTPOOL_SHIM_STDLIB_H

#include <linux/ptpool.h>

#ifndef PTPOOL_SHIM_POOL
#error "define PTPOOL_SHIM_POOL as the name of a global struct ptpool *"
#endif

#ifndef PTPOOL_SHIM_GFP
#define PTPOOL_SHIM_GFP GFP_KERNEL
#endif

extern struct ptpool *PTPOOL_SHIM_POOL;

/* C code may compare the pointers of empty blocks, so none is ZERO_SIZE_PTR. */
static inline void *malloc(size_t size)
{
	return ptpool_alloc(PTPOOL_SHIM_POOL, size ?: 1, PTPOOL_SHIM_GFP);
}

static inline void *calloc(size_t n, size_t size)
{
	return ptpool_zalloc(PTPOOL_SHIM_POOL, size_mul(n, size) ?: 1, PTPOOL_SHIM_GFP);
}

static inline void *aligned_alloc(size_t align, size_t size)
{
	return ptpool_alloc_aligned(PTPOOL_SHIM_POOL, size ?: 1, align, PTPOOL_SHIM_GFP);
}

static inline void free(void *ptr)
{
	ptpool_free(PTPOOL_SHIM_POOL, ptr);
}

/* Size 0 frees the block and returns NULL, as in glibc. */
static inline void *realloc(void *ptr, size_t size)
{
	if (ptr && !size) {
		free(ptr);
		return NULL;
	}
	return ptpool_realloc(PTPOOL_SHIM_POOL, ptr, size ?: 1, PTPOOL_SHIM_GFP);
}

static inline void *reallocarray(void *ptr, size_t n, size_t size)
{
	return realloc(ptr, size_mul(n, size));
}

/* Libraries call it when memory runs out, which a kernel must survive. */
void exit(int status) __compiletime_error("a module cannot exit; make the library return errors");

#endif
