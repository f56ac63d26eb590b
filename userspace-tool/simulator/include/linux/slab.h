/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_SLAB_H
#define SIMULATOR_LINUX_SLAB_H

#include <linux/gfp.h>
#include <linux/kernel.h>

#define ZERO_SIZE_PTR ((void *)16)
#define ZERO_OR_NULL_PTR(p) ((unsigned long)(p) <= (unsigned long)ZERO_SIZE_PTR)

void *kmalloc(size_t size, gfp_t gfp);
void kfree(const void *p);

#define kzalloc(size, gfp) kmalloc(size, (gfp) | __GFP_ZERO)
#define kcalloc(n, size, gfp) kzalloc(size_mul(n, size), gfp)
#define kmalloc_node(size, gfp, node) ((void)(node), kmalloc(size, gfp))
#define kvfree kfree

struct kmem_cache {
	size_t size;
};

#define kmem_cache_create(name, size, align, flags, constructor) \
	({                                                       \
		static struct kmem_cache cache_ = { size };      \
		&cache_;                                         \
	})
#define KMEM_CACHE(type, flags) kmem_cache_create(#type, sizeof(struct type), 0, flags, NULL)
#define kmem_cache_zalloc(cache, gfp) kzalloc((cache)->size, gfp)
#define kmem_cache_destroy(cache) ((void)(cache))
#define kmem_cache_alloc_node(cache, gfp, node) kmalloc_node((cache)->size, gfp, node)
#define kmem_cache_free(cache, p) kfree(p)

#endif
