/* SPDX-License-Identifier: GPL-2.0 */
/* The driver API through functions of known names, which reports must give as the caller. */
#ifndef PTPOOL_KUNIT_CULPRIT_H
#define PTPOOL_KUNIT_CULPRIT_H

#include <linux/ptpool.h>

void *culprit_alloc(struct ptpool *pool, size_t size, gfp_t gfp);
void *culprit_realloc(struct ptpool *pool, void *block, size_t size);
void culprit_free(struct ptpool *pool, void *block);
size_t culprit_usable_size(struct ptpool *pool, void *block);
int culprit_check(struct ptpool *pool);
void culprit_trim(struct ptpool *pool);
void culprit_destroy(struct ptpool *pool);

#endif
