/* SPDX-License-Identifier: GPL-2.0 */
/* The C library's malloc, for loops.h. */
#ifndef BENCH_NATIVE_SUBJECT_H
#define BENCH_NATIVE_SUBJECT_H

#include <linux/kernel.h>
#include <linux/ptpool.h>
#include <stdlib.h>

enum subject_kind {
	SUBJECT_MALLOC,
};

struct subject;

static inline void *subject_alloc(struct subject *subject, enum subject_kind kind, size_t size)
{
	return malloc(size);
}

static inline void subject_free(struct subject *subject, enum subject_kind kind, void *ptr,
				size_t size)
{
	free(ptr);
}

static inline void *subject_realloc(struct subject *subject, enum subject_kind kind, void *ptr,
				    size_t old_size, size_t size)
{
	return realloc(ptr, size);
}

#endif
