/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_BACKING_H
#define PTPOOL_POOL_BACKING_H

#include <linux/gfp.h>
#include <linux/types.h>

struct mem_cgroup;
struct ptpool_memcg_token;
struct shrinker;

/* A cap on pages that several pools share. The device and the tests have one. */
struct ptpool_quota {
	/* Return: 0 or -errno. May sleep. */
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

/* Pages to map. The first @reused bytes are those that @old maps already. */
struct ptpool_mapping {
	size_t bytes;
	int node;
	gfp_t gfp;
	const void *old;
	size_t reused;
};

void ptpool_backing_account(struct ptpool_backing *backing);
void ptpool_backing_copy(struct ptpool_backing *backing, const struct ptpool_backing *from);
void ptpool_backing_exit(struct ptpool_backing *backing);

void *ptpool_backing_zalloc(const struct ptpool_backing *backing, size_t bytes, gfp_t gfp,
			    int node);
void *ptpool_backing_map(const struct ptpool_backing *backing,
			 const struct ptpool_mapping *mapping);
void ptpool_backing_free(const struct ptpool_backing *backing, void *memory, size_t from,
			 size_t to);
void ptpool_backing_unmap(void *memory);

int ptpool_backing_add_shrinker(struct ptpool_backing *backing, struct shrinker *shrinker);
void ptpool_backing_remove_shrinker(struct ptpool_backing *backing);
int ptpool_backing_slab_init(void);
void ptpool_backing_slab_exit(void);

#endif
