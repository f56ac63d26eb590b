// SPDX-License-Identifier: GPL-2.0
/* Changes to the page map, which core/heap.h describes. Any context. */
#include <linux/slab.h>

#include "internal.h"

#define LEAF_BYTES (1UL << PT_LEAF_SHIFT)

/* For the chains of leaves and their counts. An entry belongs to the heap that has its page. */
static DEFINE_SPINLOCK(leaves_lock);
/* kmalloc would nearly double a leaf. */
static struct kmem_cache *leaf_slab;

/* Count a heap in the leaf at @index. If there is none, @spare becomes it, unless that is NULL. */
static struct pt_leaf *get_leaf(unsigned long index, struct pt_leaf *spare)
{
	struct pt_leaf *leaf;
	unsigned long flags;

	spin_lock_irqsave(&leaves_lock, flags);
	leaf = pt_leaf_find(index);
	if (!leaf && spare) {
		leaf = spare;
		leaf->index = index;
		hlist_add_head_rcu(&leaf->node, pt_leaf_bucket(index));
	}
	if (leaf)
		leaf->nr_heaps++;
	spin_unlock_irqrestore(&leaves_lock, flags);
	return leaf;
}

static struct pt_leaf *get_or_create_leaf(unsigned long index, gfp_t gfp)
{
	struct pt_leaf *leaf = get_leaf(index, NULL), *spare;

	if (leaf)
		return leaf;
	spare = kmem_cache_zalloc(leaf_slab, gfp);
	leaf = get_leaf(index, spare);
	if (spare && leaf != spare)
		kmem_cache_free(leaf_slab, spare);
	return leaf;
}

static void free_leaf(struct rcu_head *head)
{
	kmem_cache_free(leaf_slab, container_of(head, struct pt_leaf, rcu));
}

/* Set the entries from @start to @end, or to the leaf's end. Return: where that has stopped. */
static unsigned long set_entries(struct pt_leaf *leaf, unsigned long start, unsigned long end,
				 struct pt_heap *heap)
{
	unsigned long bytes = min(end - start, LEAF_BYTES - start % LEAF_BYTES);
	struct pt_heap **entry = leaf->heaps + (start % LEAF_BYTES >> PT_PAGE_SHIFT);

	for (unsigned long pages = bytes >> PT_PAGE_SHIFT; pages; pages--)
		WRITE_ONCE(*entry++, heap);
	return start + bytes;
}

static void remove_range(unsigned long start, unsigned long end)
{
	while (start != end) {
		struct pt_leaf *leaf;
		unsigned long flags;

		spin_lock_irqsave(&leaves_lock, flags);
		leaf = pt_leaf_find(start >> PT_LEAF_SHIFT);
		start = set_entries(leaf, start, end, NULL);
		if (!--leaf->nr_heaps) {
			hlist_del_rcu(&leaf->node);
			call_rcu(&leaf->rcu, free_leaf);
		}
		spin_unlock_irqrestore(&leaves_lock, flags);
	}
}

int ptpool_pagemap_add(struct pt_heap *heap, gfp_t gfp)
{
	unsigned long base = (unsigned long)heap->base, end = base + pt_heap_bytes(heap);

	/* A lookup that sees an entry must see the descriptor. */
	smp_wmb();
	for (unsigned long start = base; start != end;) {
		struct pt_leaf *leaf = get_or_create_leaf(start >> PT_LEAF_SHIFT, gfp);

		if (!leaf) {
			remove_range(base, start);
			return -ENOMEM;
		}
		start = set_entries(leaf, start, end, heap);
	}
	return 0;
}

/* Lookups may use @heap until a grace period has passed. */
void ptpool_pagemap_remove(struct pt_heap *heap)
{
	remove_range((unsigned long)heap->base, (unsigned long)heap->base + pt_heap_bytes(heap));
}

int __init ptpool_pagemap_init(void)
{
	leaf_slab = kmem_cache_create("ptpool_leaf", sizeof(struct pt_leaf), 0, SLAB_HWCACHE_ALIGN,
				      NULL);
	return leaf_slab ? 0 : -ENOMEM;
}

void ptpool_pagemap_exit(void)
{
	rcu_barrier();
	kmem_cache_destroy(leaf_slab);
}
