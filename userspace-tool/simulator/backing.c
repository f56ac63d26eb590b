// SPDX-License-Identifier: GPL-2.0
/* This stands in for backing.c and memcg.c in module/pool. There are no cgroups, and no nodes' pages. */
#include <sys/mman.h>

#include "internal.h"
#include "pool/backing.h"

/* The page allocator's largest order. */
#define SIM_LARGEST_RUN ((size_t)SZ_4M)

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

void *ptpool_backing_alloc(const struct ptpool_backing *backing, size_t bytes, gfp_t gfp, int node)
{
	return kmalloc(bytes, gfp);
}

/* Return: the bytes that there are pages for. Each call is one request to sim_fail_pages(). */
static size_t bytes_to_map(const struct ptpool_mapping *mapping)
{
	if (gfpflags_allow_blocking(mapping->gfp))
		return mapping->wanted;
	if (sim_atomic_pages_fail() || mapping->least > SIM_LARGEST_RUN)
		return 0;
	return min(mapping->wanted, SIM_LARGEST_RUN);
}

/* Pages that are to be mapped again are copied. */
int ptpool_backing_map(const struct ptpool_backing *backing, const struct ptpool_mapping *mapping,
		       struct ptpool_area *area)
{
	size_t borrowed = mapping->old ? mapping->old->bytes : 0, bytes = bytes_to_map(mapping);
	struct ptpool_quota *quota = backing->quota;
	void *memory;
	int err;

	if (!bytes)
		return -ENOMEM;
	if (quota && quota->charge(quota, bytes - borrowed)) {
		bytes = mapping->least;
		err = quota->charge(quota, bytes - borrowed);
		if (err)
			return err;
	}
	memory = sim_map_pages(bytes, mapping->gfp);
	if (!memory) {
		if (quota)
			quota->uncharge(quota, bytes - borrowed);
		return -ENOMEM;
	}
	sim_count(page_bytes, bytes - borrowed);
	if (borrowed)
		memcpy(memory, mapping->old->start, borrowed);
	*area = (struct ptpool_area){ memory, bytes, borrowed,
				      gfpflags_allow_blocking(mapping->gfp) ? PTPOOL_AREA_VMAP :
									      PTPOOL_AREA_LINEAR };
	return 0;
}

void ptpool_backing_unmap(const struct ptpool_backing *backing, const struct ptpool_area *area)
{
	might_sleep();
	sim_unmap_pages(area->start, area->bytes);
	sim_count(page_bytes, area->borrowed - area->bytes);
	if (backing->quota)
		backing->quota->uncharge(backing->quota, area->bytes - area->borrowed);
}

/* Nothing but the pool knows of these pages. */
bool ptpool_pages_are_held(const void *start, size_t bytes)
{
	return false;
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
