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

void *checked_alloc(struct subject *subject, size_t size)
{
	void *ptr = subject_alloc(subject, subject->kind, size);

	if (!ptr)
		return NULL;
	if (want_init_on_alloc(GFP_KERNEL) && memchr_inv(ptr, 0, size))
		host_die("a block of %zu bytes is not zeroed", size);
	return fill(ptr, size);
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
