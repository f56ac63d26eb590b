// SPDX-License-Identifier: GPL-2.0
/*
 * A handle is one pointer. It cannot move, so in the pool it would keep a whole heap mapped.
 * Handles therefore have pages of their own, each of which is freed with its last handle.
 */
#include <linux/bitmap.h>
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/ptpool.h>
#include <linux/sched.h>

#include "handles.h"

struct handle_page {
	struct list_head link;
	struct list_head partial_link;
	unsigned int refs; /* one for each handle in use, and for each walk that is here */
	DECLARE_BITMAP(used, PAGE_SIZE / sizeof(struct handle));
	struct handle handles[];
};

#define HANDLES_PER_PAGE ((PAGE_SIZE - sizeof(struct handle_page)) / sizeof(struct handle))

void handle_table_init(struct handle_table *table)
{
	init_rwsem(&table->move_lock);
	spin_lock_init(&table->lock);
	INIT_LIST_HEAD(&table->pages);
	INIT_LIST_HEAD(&table->partial);
	table->nr_pages = 0;
}

/* Pages are left only if handles were leaked. ptpool_destroy() reports their blocks. */
void handle_table_destroy(struct handle_table *table)
{
	struct handle_page *page, *next;

	list_for_each_entry_safe(page, next, &table->pages, link)
		free_page((unsigned long)page);
}

static void add_handle_page(struct handle_table *table, struct handle_page *page)
{
	memset(page, 0, sizeof(*page));
	list_add_tail(&page->link, &table->pages);
	list_add(&page->partial_link, &table->partial);
	WRITE_ONCE(table->nr_pages, table->nr_pages + 1);
}

static void put_handle_page(struct handle_table *table, struct handle_page *page)
{
	lockdep_assert_held(&table->lock);
	if (--page->refs)
		return;
	list_del(&page->link);
	list_del(&page->partial_link);
	WRITE_ONCE(table->nr_pages, table->nr_pages - 1);
	free_page((unsigned long)page);
}

/* Return: a handle for @block, or NULL. */
struct handle *handle_alloc(struct handle_table *table, void *block, gfp_t gfp)
{
	struct handle_page *page;
	unsigned int index;

	spin_lock(&table->lock);
	if (list_empty(&table->partial)) {
		spin_unlock(&table->lock);
		page = (void *)__get_free_page(gfp & ~(__GFP_HIGHMEM | __GFP_MOVABLE));
		if (!page)
			return NULL;
		spin_lock(&table->lock);
		add_handle_page(table, page);
	}
	page = list_first_entry(&table->partial, struct handle_page, partial_link);
	index = find_first_zero_bit(page->used, HANDLES_PER_PAGE);
	__set_bit(index, page->used);
	page->handles[index].block = block;
	page->refs++;
	if (page->refs >= HANDLES_PER_PAGE && bitmap_full(page->used, HANDLES_PER_PAGE))
		list_del_init(&page->partial_link);
	spin_unlock(&table->lock);
	return &page->handles[index];
}

/* Return: the handle's block, which will not move again. Never sleeps. */
void *handle_free(struct handle_table *table, struct handle *handle)
{
	struct handle_page *page = PTR_ALIGN_DOWN((void *)handle, PAGE_SIZE);
	void *block;

	spin_lock(&table->lock);
	block = handle->block;
	__clear_bit(handle - page->handles, page->used);
	if (list_empty(&page->partial_link))
		list_add_tail(&page->partial_link, &table->partial);
	put_handle_page(table, page);
	spin_unlock(&table->lock);
	return block;
}

/* Readers and writers wait for at most one page's blocks to move, and a free for one block. */
static void relocate_page(struct handle_table *table, struct handle_page *page, struct ptpool *pool)
{
	down_write(&table->move_lock);
	for (unsigned int i = 0; i < HANDLES_PER_PAGE; i++) {
		spin_lock(&table->lock);
		if (test_bit(i, page->used))
			page->handles[i].block = ptpool_relocate(pool, page->handles[i].block);
		spin_unlock(&table->lock);
	}
	up_write(&table->move_lock);
}

/* Offer every block to ptpool_relocate(). Sleeps. */
void handle_table_relocate(struct handle_table *table, struct ptpool *pool)
{
	struct handle_page *page, *next;

	spin_lock(&table->lock);
	page = list_first_entry(&table->pages, struct handle_page, link);
	for (; !list_entry_is_head(page, &table->pages, link); page = next) {
		page->refs++;
		spin_unlock(&table->lock);
		relocate_page(table, page, pool);
		cond_resched();
		spin_lock(&table->lock);
		next = list_next_entry(page, link);
		put_handle_page(table, page);
	}
	spin_unlock(&table->lock);
}
