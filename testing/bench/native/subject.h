/* SPDX-License-Identifier: GPL-2.0 */
/* The allocators that are compared natively. The environment decides whose malloc it is. */
#ifndef BENCH_NATIVE_SUBJECT_H
#define BENCH_NATIVE_SUBJECT_H

#include <linux/kernel.h>
#include <linux/ptpool.h>
#include <stdlib.h>

enum subject_kind {
	SUBJECT_EMPTY, /* calls nothing, and so measures the loop */
	SUBJECT_PTPOOL,
	SUBJECT_MALLOC,
	SUBJECT_CALLOC, /* malloc's match for init_on_alloc */
};

struct subject {
	enum subject_kind kind;
	struct ptpool *pool;
	char nothing ____cacheline_aligned; /* the empty subject's one block */
};

/* Calls an inline @loop, in a copy of its own for each kind. */
#define subject_run(loop, subject, ...)                                                   \
	((subject)->kind == SUBJECT_PTPOOL ? loop(subject, SUBJECT_PTPOOL, __VA_ARGS__) : \
	 (subject)->kind == SUBJECT_MALLOC ? loop(subject, SUBJECT_MALLOC, __VA_ARGS__) : \
	 (subject)->kind == SUBJECT_CALLOC ? loop(subject, SUBJECT_CALLOC, __VA_ARGS__) : \
					     loop(subject, SUBJECT_EMPTY, __VA_ARGS__))

static __always_inline void *nothing(void *ptr)
{
	asm volatile("" : "+r"(ptr));
	return ptr;
}

static __always_inline void *subject_alloc(struct subject *subject, enum subject_kind kind,
					   size_t size)
{
	switch (kind) {
	case SUBJECT_PTPOOL:
		return ptpool_alloc(subject->pool, size, GFP_KERNEL);
	case SUBJECT_MALLOC:
		return malloc(size);
	case SUBJECT_CALLOC:
		return calloc(1, size);
	default:
		return nothing(&subject->nothing);
	}
}

static __always_inline void subject_free(struct subject *subject, enum subject_kind kind, void *ptr,
					 size_t size)
{
	if (kind == SUBJECT_EMPTY)
		nothing(ptr);
	else if (kind == SUBJECT_PTPOOL)
		ptpool_free(subject->pool, ptr);
	else
		free(ptr);
}

static __always_inline void *subject_realloc(struct subject *subject, enum subject_kind kind,
					     void *ptr, size_t old_size, size_t size)
{
	if (kind == SUBJECT_EMPTY)
		return nothing(ptr);
	if (kind == SUBJECT_PTPOOL)
		return ptpool_realloc(subject->pool, ptr, size, GFP_KERNEL);
	ptr = realloc(ptr, size);
	if (kind == SUBJECT_CALLOC && ptr && size > old_size)
		memset(ptr + old_size, 0, size - old_size);
	return ptr;
}

#endif
