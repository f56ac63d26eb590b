// SPDX-License-Identifier: GPL-2.0
/* Atomic callers on a machine with many free pages, and no long run of them. */
#include <linux/version.h>

#include "support/blocks.h"

#define RUN_ORDER 3
#define FRAME 1500
#define FRAMES 500

static void free_pinned_pages(void *list)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, (struct list_head *)list, lru) {
		list_del(&page->lru);
		__free_pages(page, compound_order(page));
		cond_resched();
	}
}

/* Keep the first page of a run, so that the others are free and cannot merge. */
static bool break_up_a_run(struct list_head *pinned)
{
	struct page *page = alloc_pages(__GFP_NOWARN, RUN_ORDER);

	if (!page)
		return false;
	split_page(page, RUN_ORDER);
	list_add(&page->lru, pinned);
	for (unsigned int i = 1; i < 1U << RUN_ORDER; i++)
		__free_page(page + i);
	return true;
}

/* Break up a third of the memory, and take whatever is left in runs of twice that length. */
static void fragment_memory(struct kunit *test)
{
	struct list_head *pinned = kunit_kzalloc(test, sizeof(*pinned), GFP_KERNEL);
	gfp_t gfp = __GFP_MEMALLOC | __GFP_COMP | __GFP_NOWARN;
	struct page *page;

	KUNIT_ASSERT_NOT_NULL(test, pinned);
	INIT_LIST_HEAD(pinned);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_pinned_pages, pinned), 0);
	for (unsigned long runs = totalram_pages() / 3 >> RUN_ORDER; runs; runs--) {
		if (!break_up_a_run(pinned))
			kunit_skip(test, "needs a third of the memory to be free, in runs");
		cond_resched();
	}
	while ((page = alloc_pages(gfp, RUN_ORDER + 1))) {
		list_add(&page->lru, pinned);
		cond_resched();
	}
}

static void atomic_callers_are_served_from_what_pages_there_are(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	struct blocks *blocks = blocks_create(rig, FRAMES + 1);

	inside_stop_worker(rig->pool);
	fragment_memory(test);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, FRAMES, FRAME), FRAMES);
	/* A page holds two frames, so heaps of one would take over a third more. */
	KUNIT_EXPECT_LE(test, ptpool_mapped(rig->pool), FRAMES * FRAME * 5 / 4);
	if (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0))
		KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, UNDER_SPINLOCK, 1, SZ_1M), 1);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static struct kunit_case cases[] = { KUNIT_CASE(
					     atomic_callers_are_served_from_what_pages_there_are),
				     {} };

DEFINE_SUITE("fragmented", cases);
