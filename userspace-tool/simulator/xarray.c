// SPDX-License-Identifier: GPL-2.0
/* The XArray, as a list. The module uses one only to count a few stacks, within one call. */
#include <linux/slab.h>
#include <linux/xarray.h>

struct xa_node {
	struct xa_node *next;
	unsigned long index;
	void *entry;
};

static struct xa_node *find(const struct xarray *xa, unsigned long index)
{
	struct xa_node *node = xa->first;

	while (node && node->index != index)
		node = node->next;
	return node;
}

void *xa_load(struct xarray *xa, unsigned long index)
{
	const struct xa_node *node = find(xa, index);

	return node ? node->entry : NULL;
}

void *xa_store(struct xarray *xa, unsigned long index, void *entry, gfp_t gfp)
{
	struct xa_node *node = find(xa, index);

	if (!node) {
		node = kmalloc(sizeof(*node), gfp);
		if (!node)
			return ERR_PTR(-ENOMEM);
		*node = (struct xa_node){ xa->first, index };
		xa->first = node;
	}
	swap(node->entry, entry);
	return entry;
}

void xa_destroy(struct xarray *xa)
{
	while (xa->first) {
		struct xa_node *node = xa->first;

		xa->first = node->next;
		kfree(node);
	}
}
