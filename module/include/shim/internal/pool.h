/* SPDX-License-Identifier: GPL-2.0 */
/* The pool and the flags that the user has chosen, and the entry points under private names. */
#ifndef PTPOOL_SHIM_INTERNAL_POOL_H
#define PTPOOL_SHIM_INTERNAL_POOL_H

#include "base.h"
#include "errno.h"
#include "exports.h"

#ifndef PTPOOL_SHIM_POOL
#error "define PTPOOL_SHIM_POOL as the name of a global struct ptpool *"
#endif

#ifndef PTPOOL_SHIM_GFP
#define PTPOOL_SHIM_GFP GFP_KERNEL
#endif

/* A file that has already included a kernel header has no use for the isolation. */
#ifdef _LINUX_TYPES_H
#include <linux/ptpool.h>
#define PTPOOL_SHIM_FLAG_LOCAL(flag)
#else
#define PTPOOL_SHIM_FLAG_LOCAL(flag) \
	__attribute__((__unused__)) const unsigned int flag = ptpool_shim_constants.of_##flag;
#endif

extern struct ptpool *PTPOOL_SHIM_POOL;

void *ptpool_shim_alloc(struct ptpool *pool, size_t size, unsigned int gfp) __asm__("ptpool_alloc");
void *ptpool_shim_zalloc(struct ptpool *pool, size_t size,
			 unsigned int gfp) __asm__("ptpool_zalloc");
void *ptpool_shim_alloc_aligned(struct ptpool *pool, size_t size, size_t align,
				unsigned int gfp) __asm__("ptpool_alloc_aligned");
void *ptpool_shim_realloc(struct ptpool *pool, void *ptr, size_t size,
			  unsigned int gfp) __asm__("ptpool_realloc");
void ptpool_shim_free(struct ptpool *pool, void *ptr) __asm__("ptpool_free");
size_t ptpool_shim_usable_size(struct ptpool *pool, const void *ptr) __asm__("ptpool_usable_size");
size_t ptpool_shim_trim(struct ptpool *pool) __asm__("ptpool_trim");

/* The flags' names exist only inside this function, as variables. */
static inline unsigned int ptpool_shim_gfp(void)
{
	PTPOOL_SHIM_FLAGS(PTPOOL_SHIM_FLAG_LOCAL)

	return (__force unsigned int)(PTPOOL_SHIM_GFP);
}

static inline void *ptpool_shim_result(void *block)
{
	if (!block)
		ptpool_shim_set_errno(ENOMEM);
	return block;
}

/* An overflow gives a size that every pool refuses. */
static inline size_t ptpool_shim_product(size_t n, size_t size)
{
	size_t bytes;

	return __builtin_mul_overflow(n, size, &bytes) ? SIZE_MAX : bytes;
}

#endif
