// SPDX-License-Identifier: GPL-2.0
/* Pages from mmap(), slab memory from malloc(), and failures of both. */
#include <stdlib.h>
#include <sys/mman.h>

#include "internal.h"

#define JUNK 0xa5

static struct injector {
	unsigned long skip;
	unsigned long count;
} page_failures, slab_failures;

static DEFINE_SPINLOCK(injector_lock);
static bool atomic_pages_fail;

void sim_fail_pages(unsigned long skip, unsigned long count)
{
	page_failures = (struct injector){ skip, count };
}

void sim_fail_atomic_pages(bool fail)
{
	WRITE_ONCE(atomic_pages_fail, fail);
}

bool sim_atomic_pages_fail(void)
{
	return READ_ONCE(atomic_pages_fail);
}

void sim_fail_slab(unsigned long skip, unsigned long count)
{
	slab_failures = (struct injector){ skip, count };
}

static bool should_fail(struct injector *injector)
{
	unsigned long flags;
	bool fail = false;

	spin_lock_irqsave(&injector_lock, flags);
	if (injector->skip)
		injector->skip--;
	else if (injector->count)
		fail = injector->count--;
	spin_unlock_irqrestore(&injector_lock, flags);
	if (fail)
		sim_count(injected_failures, 1);
	return fail;
}

static void add_pages(void *memory, size_t bytes, gfp_t gfp)
{
	sim_count(page_maps, 1);
	if (sim_config.dirty_memory && !want_init_on_alloc(gfp))
		memset(memory, JUNK, bytes);
}

void *sim_map_pages(size_t bytes, gfp_t gfp)
{
	void *memory;

	might_alloc(gfp);
	if (should_fail(&page_failures))
		return NULL;
	memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return NULL;
	add_pages(memory, bytes, gfp);
	return memory;
}

void sim_unmap_pages(void *memory, size_t bytes)
{
	WARN_ON(munmap(memory, bytes));
}

void *kmalloc(size_t size, gfp_t gfp)
{
	void *p;

	might_alloc(gfp);
	if (!size)
		return ZERO_SIZE_PTR;
	if (size > INT_MAX || should_fail(&slab_failures) ||
	    posix_memalign(&p, SMP_CACHE_BYTES, size))
		return NULL;
	sim_count(slab_objects, 1);
	if (want_init_on_alloc(gfp))
		memset(p, 0, size);
	else if (sim_config.dirty_memory)
		memset(p, JUNK, size);
	return p;
}

void kfree(const void *p)
{
	if (ZERO_OR_NULL_PTR(p))
		return;
	sim_count(slab_objects, -1);
	free((void *)p);
}

void sim_kmemleak(const void *start, size_t bytes)
{
}
