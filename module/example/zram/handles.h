/* SPDX-License-Identifier: GPL-2.0 */
/* Handles: names for blocks that stay the same while the blocks move. */
#ifndef PTPOOL_EXAMPLE_HANDLES_H
#define PTPOOL_EXAMPLE_HANDLES_H

#include <linux/list.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>

struct ptpool;

struct handle {
	void *block;
};

/**
 * struct handle_table - All handles of one pool.
 * @move_lock: Held for reading while a block's bytes are in use, and for writing while blocks move.
 * @lock: Nests inside @move_lock. It guards the rest, and keeps a block from being freed while it
 *	moves. A free cannot take @move_lock, as swap frees its slots under a spinlock.
 * @pages: All pages of handles.
 * @partial: Those that have a free handle.
 * @nr_pages: The length of @pages.
 */
struct handle_table {
	struct rw_semaphore move_lock;
	spinlock_t lock;
	struct list_head pages;
	struct list_head partial;
	unsigned long nr_pages;
};

void handle_table_init(struct handle_table *table);
void handle_table_destroy(struct handle_table *table);
void handle_table_relocate(struct handle_table *table, struct ptpool *pool);

struct handle *handle_alloc(struct handle_table *table, void *block, gfp_t gfp);
void *handle_free(struct handle_table *table, struct handle *handle);

/* Return: the block, which stays where it is until handle_unpin(). Both may sleep. */
static inline void *handle_pin(struct handle_table *table, const struct handle *handle)
{
	down_read(&table->move_lock);
	return handle->block;
}

static inline void handle_unpin(struct handle_table *table)
{
	up_read(&table->move_lock);
}

#endif
