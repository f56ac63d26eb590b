// SPDX-License-Identifier: GPL-2.0
/* This stands in for module/pool/backing.c. There are no cgroups, and no nodes' pages. */
#include <sys/mman.h>

#include "internal.h"
#include "pool/backing.h"

void ptpool_backing_account(struct ptpool_backing *backing)
{
	backing->gfp = __GFP_ACCOUNT;
}

void ptpool_backing_copy(struct ptpool_backing *backing, const struct ptpool_backing *from)
{
	*backing = *from;
}

void ptpool_backing_exit(struct ptpool_backing *backing)
{
}

void *ptpool_backing_zalloc(const struct ptpool_backing *backing, size_t bytes, gfp_t gfp, int node)
{
	return kzalloc(bytes, gfp);
}

/* A mapping's size stands in a page before it. Pages that are to be mapped again are copied. */
void *ptpool_backing_map(const struct ptpool_backing *backing, const struct ptpool_mapping *mapping)
{
	struct ptpool_quota *quota = backing->quota;
	size_t added = mapping->bytes - mapping->reused;
	int err = quota ? quota->charge(quota, added) : 0;
	void *memory;

	if (err)
		return ERR_PTR(err);
	memory = sim_map_pages(size_add(PAGE_SIZE, mapping->bytes), mapping->gfp);
	if (!memory) {
		if (quota)
			quota->uncharge(quota, added);
		return ERR_PTR(-ENOMEM);
	}
	sim_count(page_bytes, added);
	*(size_t *)memory = PAGE_SIZE + mapping->bytes;
	if (mapping->reused)
		memcpy(memory + PAGE_SIZE, mapping->old, mapping->reused);
	return memory + PAGE_SIZE;
}

void ptpool_backing_free(const struct ptpool_backing *backing, void *memory, size_t from, size_t to)
{
	/* The addresses stay readable, as the kernel's do, but their contents are gone. */
	WARN_ON(madvise(memory + from, to - from, MADV_DONTNEED));
	sim_count(page_bytes, from - to);
	if (backing->quota)
		backing->quota->uncharge(backing->quota, to - from);
}

void ptpool_backing_unmap(void *memory)
{
	size_t *start = memory - PAGE_SIZE;

	sim_unmap_pages(start, *start);
}

int ptpool_backing_add_shrinker(struct ptpool_backing *backing, struct shrinker *shrinker)
{
	return 0;
}

void ptpool_backing_remove_shrinker(struct ptpool_backing *backing)
{
}

int ptpool_backing_slab_init(void)
{
	return 0;
}

void ptpool_backing_slab_exit(void)
{
}
