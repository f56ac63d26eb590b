// SPDX-License-Identifier: GPL-2.0
/* Leaks for kmemleak to find, for as long as it is loaded. A script knows each kind by its size. */
#include <linux/module.h>
#include <linux/ptpool.h>
#include <linux/slab.h>

#define EACH 8

enum kind {
	LEAKED_BLOCK,
	BEHIND_FREED_BLOCK,
	BEHIND_LIVE_BLOCK,
	NR_KINDS
};

struct parent {
	u8 before[64]; /* the allocator's own links would overwrite the pointer */
	void *child;
	u8 after[64];
};

static struct ptpool *pool;
static struct parent *live[EACH];
static unsigned long inverted[NR_KINDS][EACH];

static noinline void *remember(enum kind kind, unsigned int i, void *memory)
{
	inverted[kind][i] = ~(unsigned long)memory;
	return memory;
}

static struct parent *make_parent(void *child)
{
	struct parent *parent = ptpool_zalloc(pool, sizeof(*parent), GFP_KERNEL | __GFP_NOFAIL);

	WRITE_ONCE(parent->child, child);
	return parent;
}

static int __init leaks_init(void)
{
	struct parent *freed[EACH];

	pool = ptpool_create(&(struct ptpool_config){ .name = "leaks" });
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	for (unsigned int i = 0; i < EACH; i++) {
		remember(LEAKED_BLOCK, i, ptpool_zalloc(pool, 776, GFP_KERNEL));
		freed[i] = make_parent(remember(BEHIND_FREED_BLOCK, i, kzalloc(2048, GFP_KERNEL)));
		live[i] = make_parent(remember(BEHIND_LIVE_BLOCK, i, kzalloc(512, GFP_KERNEL)));
	}
	for (unsigned int i = 0; i < EACH; i++)
		ptpool_free(pool, freed[i]);
	return 0;
}
module_init(leaks_init);

static void __exit leaks_exit(void)
{
	for (unsigned int i = 0; i < EACH; i++) {
		for (enum kind kind = 0; kind < NR_KINDS; kind++)
			ptpool_kvfree((void *)~inverted[kind][i]);
		ptpool_free(pool, live[i]);
	}
	ptpool_destroy(pool);
}
module_exit(leaks_exit);

MODULE_DESCRIPTION("Leaks in and behind ptpool's blocks, for the end-to-end tests");
MODULE_LICENSE("GPL");
