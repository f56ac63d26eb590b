// SPDX-License-Identifier: GPL-2.0
/* The XArray, as a radix tree. Nodes stay until xa_destroy(), so readers need no lock. */
#include <stdlib.h>

#include "internal.h"

#define SLOT_BITS 6
#define SLOTS BIT(SLOT_BITS)

struct xa_node {
	unsigned int shift;
	unsigned long entries; /* in and below it */
	void *slots[SLOTS];
};

static bool covers(const struct xa_node *root, unsigned long index)
{
	return root && index >> root->shift < SLOTS;
}

static void **slot_of(struct xa_node *node, unsigned long index)
{
	return &node->slots[(index >> node->shift) % SLOTS];
}

static struct xa_node *new_node(unsigned int shift)
{
	struct xa_node *node = calloc(1, sizeof(*node));

	if (!node)
		sim_panic("out of memory");
	node->shift = shift;
	return node;
}

void *xa_load(struct xarray *xa, unsigned long index)
{
	struct xa_node *node = smp_load_acquire(&xa->root);

	if (!covers(node, index))
		return NULL;
	while (node && node->shift)
		node = smp_load_acquire(slot_of(node, index));
	return node ? smp_load_acquire(slot_of(node, index)) : NULL;
}

static void add_level(struct xarray *xa)
{
	struct xa_node *old = xa->root, *root = new_node(old ? old->shift + SLOT_BITS : 0);

	root->slots[0] = old;
	root->entries = old ? old->entries : 0;
	smp_store_release(&xa->root, root);
}

static void *store(struct xarray *xa, unsigned long index, void *entry, bool replace)
{
	struct xa_node *node;
	unsigned long flags;
	void *old;

	spin_lock_irqsave(&xa->lock, flags);
	old = xa_load(xa, index);
	if (old ? replace : !!entry) {
		while (!covers(xa->root, index))
			add_level(xa);
		for (node = xa->root;; node = *slot_of(node, index)) {
			WRITE_ONCE(node->entries, node->entries + !!entry - !!old);
			if (!node->shift)
				break;
			if (!*slot_of(node, index))
				smp_store_release(slot_of(node, index),
						  new_node(node->shift - SLOT_BITS));
		}
		smp_store_release(slot_of(node, index), entry);
	}
	spin_unlock_irqrestore(&xa->lock, flags);
	return old;
}

void *xa_store(struct xarray *xa, unsigned long index, void *entry, gfp_t gfp)
{
	might_alloc(gfp);
	if (entry && !xa_load(xa, index) && sim_slab_fails())
		return ERR_PTR(-ENOMEM);
	return store(xa, index, entry, true);
}

int xa_insert(struct xarray *xa, unsigned long index, void *entry, gfp_t gfp)
{
	might_alloc(gfp);
	if (sim_slab_fails())
		return -ENOMEM;
	return store(xa, index, entry, false) ? -EBUSY : 0;
}

void *xa_erase(struct xarray *xa, unsigned long index)
{
	return store(xa, index, NULL, true);
}

/* Return: the first entry of @node at or after *@index, which lies in @node's range. */
static void *find(struct xa_node *node, unsigned long *index)
{
	unsigned long at = *index;

	if (!READ_ONCE(node->entries))
		return NULL;
	do {
		void *entry = smp_load_acquire(slot_of(node, at));

		if (entry && node->shift)
			entry = find(entry, &at);
		if (entry) {
			*index = at;
			return entry;
		}
		at = (at | (BIT(node->shift) - 1)) + 1;
	} while (slot_of(node, at) != node->slots);
	return NULL;
}

void *xa_find(struct xarray *xa, unsigned long *index, unsigned long last, int filter)
{
	struct xa_node *root = smp_load_acquire(&xa->root);
	unsigned long at = *index;
	void *entry = covers(root, at) ? find(root, &at) : NULL;

	if (!entry || at > last)
		return NULL;
	*index = at;
	return entry;
}

static void free_node(struct xa_node *node)
{
	for (unsigned int i = 0; node && node->shift && i < SLOTS; i++)
		free_node(node->slots[i]);
	free(node);
}

void xa_destroy(struct xarray *xa)
{
	free_node(xchg(&xa->root, NULL));
}
