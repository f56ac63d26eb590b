/* SPDX-License-Identifier: GPL-2.0 */
/* Pages and their cgroup. The native build replaces backing.c and memcg.c. */
#ifndef PTPOOL_POOL_BACKING_H
#define PTPOOL_POOL_BACKING_H

#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/types.h>

/* An area that is a multiple of this size can have huge pages. */
#define PTPOOL_HUGE_PAGE (PAGE_SIZE / sizeof(u64) * PAGE_SIZE)

struct mem_cgroup;
struct ptpool_memcg_token;
struct shrinker;

/* A cap on pages that several pools share. The device and the tests have one. Any context. */
struct ptpool_quota {
	/* Return: 0 or -errno. */
	int (*charge)(struct ptpool_quota *quota, size_t bytes);
	void (*uncharge)(struct ptpool_quota *quota, size_t bytes);
};

/* Who pays for a pool's memory. Zeroed, nobody does. */
struct ptpool_backing {
	struct ptpool_quota *quota;
	gfp_t gfp; /* __GFP_ACCOUNT or 0, for all that the pool allocates */
	struct mem_cgroup *memcg;
	struct ptpool_memcg_token *token;
};

enum ptpool_area_kind {
	PTPOOL_AREA_VMAP, /* pages that we allocate and map; only these can be mapped again */
	PTPOOL_AREA_VMALLOC, /* huge pages, or small ones for a caller that cannot sleep */
	PTPOOL_AREA_LINEAR, /* a run of pages in the direct map, for a caller that cannot sleep */
};

struct ptpool_area {
	void *start;
	size_t bytes;
	size_t borrowed; /* the pages up to here belong to another area */
	enum ptpool_area_kind kind;
};

/* An area to map. It gets @least bytes by every means, and up to @wanted if they are at hand. */
struct ptpool_mapping {
	size_t least;
	size_t wanted;
	int node;
	gfp_t gfp;
	bool charge_nowait; /* the caller may sleep, but not for the cgroup's sake */
	const struct ptpool_area *old; /* NULL, or an area whose pages the new one starts with */
};

/* The flags for what is charged to the cgroup. */
static inline gfp_t ptpool_charge_gfp(const struct ptpool_mapping *mapping)
{
	return mapping->charge_nowait ? mapping->gfp & ~__GFP_DIRECT_RECLAIM : mapping->gfp;
}

/* Keep the caller's limits on reclaim. Only a caller that must not fail may wake the OOM killer. */
static inline gfp_t ptpool_backing_gfp(gfp_t gfp)
{
	if (!(gfp & (__GFP_NORETRY | __GFP_NOFAIL)))
		gfp |= __GFP_RETRY_MAYFAIL;
	gfp &= GFP_KERNEL | GFP_ATOMIC | __GFP_NORETRY | __GFP_RETRY_MAYFAIL | __GFP_NOMEMALLOC;
	return gfp | __GFP_NOWARN;
}

/* backing.c */
void *ptpool_backing_alloc(const struct ptpool_backing *backing, size_t bytes, gfp_t gfp, int node);
int ptpool_backing_map(const struct ptpool_backing *backing, const struct ptpool_mapping *mapping,
		       struct ptpool_area *area);
void ptpool_backing_unmap(const struct ptpool_backing *backing, const struct ptpool_area *area);
struct page *ptpool_page_at(const void *address);
bool ptpool_pages_are_held(const void *start, size_t bytes);

/* memcg.c */
void ptpool_backing_account(struct ptpool_backing *backing);
void ptpool_backing_copy(struct ptpool_backing *backing, const struct ptpool_backing *from);
void ptpool_backing_exit(struct ptpool_backing *backing);
int ptpool_backing_add_shrinker(struct ptpool_backing *backing, struct shrinker *shrinker);
void ptpool_backing_remove_shrinker(struct ptpool_backing *backing);
int ptpool_backing_slab_init(void);
void ptpool_backing_slab_exit(void);

#endif
