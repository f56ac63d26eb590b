/* SPDX-License-Identifier: GPL-2.0 */
/* The allocators that the clock compares, for loops.h. */
#ifndef BENCH_CLOCK_SUBJECT_H
#define BENCH_CLOCK_SUBJECT_H

#include <linux/ptpool.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

enum subject_kind {
	SUBJECT_EMPTY, /* calls nothing, and so measures the loop */
	SUBJECT_PTPOOL,
	SUBJECT_KMALLOC,
	SUBJECT_KVMALLOC, /* for traces, whose blocks may be too large for kmalloc */
	SUBJECT_VMALLOC,
	SUBJECT_KMEM_CACHE, /* for the bulk calls, which kmalloc lacks */
	SUBJECT_CHECKED, /* the subject's own kind, through checked.c */
};

struct subject {
	enum subject_kind kind;
	bool checked;
	struct ptpool *pool;
	struct kmem_cache *cache;
	void *nothing; /* the empty subject's one block */
};

void *checked_alloc(struct subject *subject, size_t size);
void *checked_realloc(struct subject *subject, void *ptr, size_t old_size, size_t size);
void checked_free(struct subject *subject, void *ptr, size_t size);
bool checked_alloc_bulk(struct subject *subject, size_t size, size_t count, void **ptrs);
void checked_free_bulk(struct subject *subject, size_t size, size_t count, void **ptrs);

static __always_inline void *subject_alloc(struct subject *subject, enum subject_kind kind,
					   size_t size)
{
	void *ptr;

	switch (kind) {
	case SUBJECT_PTPOOL:
		return ptpool_alloc(subject->pool, size, GFP_KERNEL);
	case SUBJECT_KMALLOC:
		return kmalloc(size, GFP_KERNEL);
	case SUBJECT_KVMALLOC:
		return kvmalloc(size, GFP_KERNEL);
	case SUBJECT_VMALLOC:
		return vmalloc_huge(size, GFP_KERNEL);
	case SUBJECT_CHECKED:
		return checked_alloc(subject, size);
	default:
		ptr = subject->nothing;
		asm volatile("" : "+r"(ptr) : "r"(size));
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
	case SUBJECT_VMALLOC:
		kvfree(ptr);
		break;
	case SUBJECT_CHECKED:
		checked_free(subject, ptr, size);
		break;
	default:
		asm volatile("" : : "r"(ptr));
	}
}

static __always_inline void *subject_realloc(struct subject *subject, enum subject_kind kind,
					     void *ptr, size_t old_size, size_t size)
{
	switch (kind) {
	case SUBJECT_PTPOOL:
		return ptpool_realloc(subject->pool, ptr, size, GFP_KERNEL);
	case SUBJECT_CHECKED:
		return checked_realloc(subject, ptr, old_size, size);
	case SUBJECT_EMPTY:
		return subject_alloc(subject, kind, size);
	default:
		return kvrealloc(ptr, size, GFP_KERNEL);
	}
}

static __always_inline bool subject_alloc_bulk(struct subject *subject, enum subject_kind kind,
					       size_t size, size_t count, void **ptrs)
{
	switch (kind) {
	case SUBJECT_PTPOOL:
		return ptpool_alloc_bulk(subject->pool, size, GFP_KERNEL, count, ptrs);
	case SUBJECT_KMEM_CACHE:
		return kmem_cache_alloc_bulk(subject->cache, GFP_KERNEL, count, ptrs);
	case SUBJECT_CHECKED:
		return checked_alloc_bulk(subject, size, count, ptrs);
	case SUBJECT_EMPTY:
		while (count--)
			ptrs[count] = subject->nothing;
		return true;
	default:
		return false;
	}
}

static __always_inline void subject_free_bulk(struct subject *subject, enum subject_kind kind,
					      size_t size, size_t count, void **ptrs)
{
	if (kind == SUBJECT_PTPOOL)
		ptpool_free_bulk(subject->pool, count, ptrs);
	else if (kind == SUBJECT_KMEM_CACHE)
		kmem_cache_free_bulk(subject->cache, count, ptrs);
	else if (kind == SUBJECT_CHECKED)
		checked_free_bulk(subject, size, count, ptrs);
}

#endif
