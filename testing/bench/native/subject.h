/* SPDX-License-Identifier: GPL-2.0 */
/* The allocators that are compared natively. The environment decides whose malloc it is. */
#ifndef BENCH_NATIVE_SUBJECT_H
#define BENCH_NATIVE_SUBJECT_H

#include <stdbool.h>
#include <stdlib.h>

enum subject_kind {
	SUBJECT_EMPTY,
	SUBJECT_CORE,
	SUBJECT_MALLOC,
};

/* core.c, a file of its own so that these are real calls, as those to malloc are. */
struct subject;
struct subject *core_open(void);
void *core_alloc(struct subject *subject, size_t size);
void *core_realloc(struct subject *subject, void *ptr, size_t size);
void core_free(struct subject *subject, void *ptr);

static __always_inline void *nothing(void *ptr)
{
	asm volatile("" : "+r"(ptr));
	return ptr;
}

static __always_inline void *subject_alloc(struct subject *subject, enum subject_kind kind,
					   size_t size)
{
	if (kind == SUBJECT_EMPTY)
		return nothing(subject);
	return kind == SUBJECT_CORE ? core_alloc(subject, size) : malloc(size);
}

static __always_inline void subject_free(struct subject *subject, enum subject_kind kind, void *ptr,
					 size_t size)
{
	if (kind == SUBJECT_EMPTY)
		nothing(ptr);
	else if (kind == SUBJECT_CORE)
		core_free(subject, ptr);
	else
		free(ptr);
}

static __always_inline void *subject_realloc(struct subject *subject, enum subject_kind kind,
					     void *ptr, size_t old_size, size_t size)
{
	if (kind == SUBJECT_EMPTY)
		return nothing(ptr);
	return kind == SUBJECT_CORE ? core_realloc(subject, ptr, size) : realloc(ptr, size);
}

#endif
