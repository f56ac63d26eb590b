// SPDX-License-Identifier: GPL-2.0
/* The files leaks and leaks_by_heap: live blocks, grouped by the stack that allocated them. */
#include <linux/ctype.h>
#include <linux/fs.h>
#include <linux/kallsyms.h>
#include <linux/list_sort.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "../pool/debug.h"
#include "debugfs.h"

struct site {
	struct list_head link;
	depot_stack_handle_t stack;
	u64 heap;
	size_t bytes;
	size_t blocks;
};

struct live_block {
	struct ptpool_record record;
	u64 heap;
};

/* Taken at open, so that reading needs nothing of the pool. */
struct census {
	const struct ptpool *pool;
	bool tracked;
	bool by_heap;
	struct xarray by_stack; /* the newest site of each stack */
	struct list_head sites;
	size_t nr_sites;
	unsigned int count;
	struct live_block batch[PT_BATCH];
	char symbol[KSYM_SYMBOL_LEN];
};

static void copy_record(const struct pt_visit *visit, void *data)
{
	struct census *census = data;
	struct live_block *block = &census->batch[census->count];

	if (!pt_state_is_live(visit->state) ||
	    !ptpool_debug_record(census->pool, visit->chunk, &block->record))
		return;
	block->heap = census->by_heap ? pt_place_in(visit->heap, visit->chunk).heap : 0;
	census->count++;
}

/* The walk finishes a heap before it starts the next, so an earlier heap's site is complete. */
static int count_block(struct census *census, const struct live_block *block)
{
	struct site *site = xa_load(&census->by_stack, block->record.stack);

	if (!site || site->heap != block->heap) {
		site = kzalloc(sizeof(*site), GFP_KERNEL_ACCOUNT);
		if (!site)
			return -ENOMEM;
		site->stack = block->record.stack;
		site->heap = block->heap;
		list_add_tail(&site->link, &census->sites);
		census->nr_sites++;
		if (xa_is_err(xa_store(&census->by_stack, site->stack, site, GFP_KERNEL_ACCOUNT)))
			return -ENOMEM;
	}
	site->bytes += block->record.size;
	site->blocks++;
	return 0;
}

static int count_arena(struct census *census, struct ptpool_arena *arena)
{
	struct pt_cursor cursor = {};
	bool more;

	do {
		census->count = 0;
		more = ptpool_arena_walk(arena, &cursor, copy_record, census);
		for (unsigned int i = 0; i < census->count; i++)
			if (count_block(census, &census->batch[i]))
				return -ENOMEM;
	} while (more);
	return 0;
}

static int most_bytes_first(void *unused, const struct list_head *a, const struct list_head *b)
{
	return list_entry(a, struct site, link)->bytes < list_entry(b, struct site, link)->bytes;
}

static int take_census(struct census *census, struct ptpool *pool)
{
	struct ptpool_arena *arena;

	census->pool = pool;
	census->tracked = pool->flags & PTPOOL_TRACK;
	xa_init(&census->by_stack);
	INIT_LIST_HEAD(&census->sites);
	if (!census->tracked)
		return 0;

	ptpool_for_each_arena(arena, pool)
		if (count_arena(census, arena))
			return -ENOMEM;
	list_sort(NULL, &census->sites, most_bytes_first);
	return 0;
}

static int leaks_show(struct seq_file *m, void *link)
{
	struct census *census = m->private;
	const struct site *site = list_entry(link, struct site, link);
	unsigned long *frames;
	unsigned int count;

	if (!census->tracked) {
		seq_puts(m, "# this pool was not created with PTPOOL_TRACK\n");
		return 0;
	}
	if (link == PTPOOL_END_RECORD)
		return ptpool_show_end(m);

	seq_printf(m, "bytes=%zu blocks=%zu", site->bytes, site->blocks);
	if (census->by_heap)
		seq_printf(m, " heap=%llu", site->heap);
	seq_putc(m, '\n');
	count = ptpool_stack_frames(site->stack, &frames);
	for (unsigned int i = 0; i < count; i++) {
		/* Where %pS finds no symbol, as in a module that is gone, it prints the address. */
		bool known = sprint_symbol(census->symbol, frames[i]) && !isdigit(*census->symbol);

		seq_printf(m, "  %s\n", known ? census->symbol : "?");
	}
	return 0;
}

static void *leaks_start(struct seq_file *m, loff_t *position)
{
	struct census *census = m->private;

	if (!census->tracked)
		return *position ? NULL : SEQ_START_TOKEN;
	if (*position && *position == census->nr_sites)
		return PTPOOL_END_RECORD;
	return seq_list_start(&census->sites, *position);
}

static void *leaks_next(struct seq_file *m, void *link, loff_t *position)
{
	struct census *census = m->private;

	if (!census->tracked || link == PTPOOL_END_RECORD) {
		++*position;
		return NULL;
	}
	return seq_list_next(link, &census->sites, position) ?: PTPOOL_END_RECORD;
}

static int leaks_release(struct inode *inode, struct file *file)
{
	struct census *census = ((struct seq_file *)file->private_data)->private;
	struct site *site, *next;

	list_for_each_entry_safe(site, next, &census->sites, link)
		kfree(site);
	xa_destroy(&census->by_stack);
	return seq_release_private(inode, file);
}

static int open_census(struct inode *inode, struct file *file, bool by_heap)
{
	static const struct seq_operations operations = {
		.start = leaks_start,
		.next = leaks_next,
		.stop = ptpool_seq_stop,
		.show = leaks_show,
	};
	struct census *census = __seq_open_private(file, &operations, sizeof(*census));
	int err;

	if (!census)
		return -ENOMEM;
	census->by_heap = by_heap;
	err = take_census(census, inode->i_private);
	if (err)
		leaks_release(inode, file);
	return err;
}

static int leaks_open(struct inode *inode, struct file *file)
{
	return open_census(inode, file, false);
}

static int leaks_by_heap_open(struct inode *inode, struct file *file)
{
	return open_census(inode, file, true);
}

const struct file_operations ptpool_leaks_fops = {
	.owner = THIS_MODULE,
	.open = leaks_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = leaks_release,
};

const struct file_operations ptpool_leaks_by_heap_fops = {
	.owner = THIS_MODULE,
	.open = leaks_by_heap_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = leaks_release,
};
