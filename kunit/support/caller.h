/* SPDX-License-Identifier: GPL-2.0 */
/* The driver API through functions of known names, which reports must give as the caller. */
#ifndef PTPOOL_KUNIT_CALLER_H
#define PTPOOL_KUNIT_CALLER_H

#include <linux/ptpool.h>

void *caller_alloc(struct ptpool *pool, size_t size, gfp_t gfp);
void *caller_realloc(struct ptpool *pool, void *block, size_t size);
void caller_free(struct ptpool *pool, void *block);
size_t caller_usable_size(struct ptpool *pool, void *block);
int caller_check(struct ptpool *pool);
void caller_trim(struct ptpool *pool);
void caller_destroy(struct ptpool *pool);

#endif
