/* SPDX-License-Identifier: GPL-2.0 */
/* The allocators that are compared in the kernel. */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include <linux/genalloc.h>
#include <linux/mm.h>
#include <linux/ptpool.h>
#include <linux/slab.h>
#include <linux/version.h>

enum subject_kind {
	SUBJECT_EMPTY, /* calls nothing, and so measures the loop */
	SUBJECT_PTPOOL,
	SUBJECT_KMALLOC,
	SUBJECT_KVMALLOC,
	SUBJECT_GEN_POOL,
};

struct subject {
	enum subject_kind kind;
	struct ptpool *pool;
	struct gen_pool *gen_pool;
	void *gen_pool_memory;
	char nothing ____cacheline_aligned; /* the empty subject's one block */
};

int subject_open(struct subject *subject, const char *name, size_t capacity);
void subject_close(struct subject *subject);

/* Calls an inline @loop, in a copy of its own for each kind. */
#define subject_run(loop, subject, ...)                                                       \
	((subject)->kind == SUBJECT_PTPOOL   ? loop(subject, SUBJECT_PTPOOL, __VA_ARGS__) :   \
	 (subject)->kind == SUBJECT_KMALLOC  ? loop(subject, SUBJECT_KMALLOC, __VA_ARGS__) :  \
	 (subject)->kind == SUBJECT_KVMALLOC ? loop(subject, SUBJECT_KVMALLOC, __VA_ARGS__) : \
	 (subject)->kind == SUBJECT_GEN_POOL ? loop(subject, SUBJECT_GEN_POOL, __VA_ARGS__) : \
					       loop(subject, SUBJECT_EMPTY, __VA_ARGS__))

static __always_inline void *subject_alloc(struct subject *subject, enum subject_kind kind,
					   size_t size)
{
	void *ptr = &subject->nothing;

	switch (kind) {
	case SUBJECT_PTPOOL:
		return ptpool_alloc(subject->pool, size, GFP_KERNEL);
	case SUBJECT_KMALLOC:
		return kmalloc(size, GFP_KERNEL);
	case SUBJECT_KVMALLOC:
		return kvmalloc(size, GFP_KERNEL);
	case SUBJECT_GEN_POOL:
		ptr = (void *)gen_pool_alloc(subject->gen_pool, size);
		/* The others do this themselves. */
		if (want_init_on_alloc(GFP_KERNEL) && ptr)
			memset(ptr, 0, size);
		return ptr;
	default:
		OPTIMIZER_HIDE_VAR(ptr);
		return ptr;
	}
}

static __always_inline void subject_free(struct subject *subject, enum subject_kind kind, void *ptr,
					 size_t size)
{
	switch (kind) {
	case SUBJECT_PTPOOL:
		ptpool_free(subject->pool, ptr);
		break;
	case SUBJECT_KMALLOC:
		kfree(ptr);
		break;
	case SUBJECT_KVMALLOC:
		kvfree(ptr);
		break;
	case SUBJECT_GEN_POOL:
		if (want_init_on_free())
			memset(ptr, 0, size);
		gen_pool_free(subject->gen_pool, (unsigned long)ptr, size);
		break;
	default:
		barrier();
	}
}

/* Traces are played on ptpool and kvmalloc only. */
static __always_inline void *subject_realloc(struct subject *subject, enum subject_kind kind,
					     void *ptr, size_t old_size, size_t size)
{
	switch (kind) {
	case SUBJECT_PTPOOL:
		return ptpool_realloc(subject->pool, ptr, size, GFP_KERNEL);
	case SUBJECT_KVMALLOC:
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
		return kvrealloc(ptr, size, GFP_KERNEL);
#else
		return kvrealloc(ptr, old_size, size, GFP_KERNEL);
#endif
	case SUBJECT_EMPTY:
		OPTIMIZER_HIDE_VAR(ptr);
		return ptr;
	default:
		return NULL;
	}
}

#endif
