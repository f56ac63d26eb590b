// SPDX-License-Identifier: GPL-2.0
/*
 * Calls that fill each block and compare it before it goes, to show that both allocators work on
 * this machine. The first byte is left out, as the loops write to it.
 */
#include <linux/hash.h>
#include <linux/mm.h>

#include "clock.h"
#include "subject.h"

static u8 pattern_of(const void *ptr)
{
	return hash_ptr(ptr, 8) ?: 1;
}

static void check_contents(const void *ptr, size_t size, u8 pattern)
{
	if (memchr_inv(ptr + 1, pattern, size - 1))
		host_die("a block of %zu bytes has lost its data", size);
}

static void *fill(void *ptr, size_t size)
{
	return memset(ptr, pattern_of(ptr), size);
}

static void *fill_new(void *ptr, size_t size)
{
	if (want_init_on_alloc(GFP_KERNEL) && memchr_inv(ptr, 0, size))
		host_die("a block of %zu bytes is not zeroed", size);
	return fill(ptr, size);
}

void *checked_alloc(struct subject *subject, size_t size)
{
	void *ptr = subject_alloc(subject, subject->kind, size);

	return ptr ? fill_new(ptr, size) : NULL;
}

void *checked_realloc(struct subject *subject, void *ptr, size_t old_size, size_t size)
{
	u8 pattern = pattern_of(ptr);

	ptr = subject_realloc(subject, subject->kind, ptr, old_size, size);
	if (!ptr)
		return NULL;
	check_contents(ptr, min(old_size, size), pattern);
	return fill(ptr, size);
}

void checked_free(struct subject *subject, void *ptr, size_t size)
{
	check_contents(ptr, size, pattern_of(ptr));
	subject_free(subject, subject->kind, ptr, size);
}

bool checked_alloc_bulk(struct subject *subject, size_t size, size_t count, void **ptrs)
{
	if (!subject_alloc_bulk(subject, subject->kind, size, count, ptrs))
		return false;
	for (size_t i = 0; i < count; i++)
		fill_new(ptrs[i], size);
	return true;
}

void checked_free_bulk(struct subject *subject, size_t size, size_t count, void **ptrs)
{
	for (size_t i = 0; i < count; i++)
		check_contents(ptrs[i], size, pattern_of(ptrs[i]));
	subject_free_bulk(subject, subject->kind, size, count, ptrs);
}
