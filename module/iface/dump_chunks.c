// SPDX-License-Identifier: GPL-2.0
/* The chunks file. It streams: a cursor keeps its place between reads, and no lock does. */
#include <linux/fs.h>
#include <linux/module.h>

#include "../core/bins.h"
#include "../pool/report.h"
#include "debugfs.h"

struct row {
	struct pt_place place;
	u32 size;
	enum pt_state state;
};

struct dump {
	struct ptpool *pool;
	unsigned int nr_arenas; /* at the start, so that a new reserve cannot follow the end mark */
	unsigned int arena;
	struct pt_cursor cursor;
	loff_t first; /* the position of rows[0] */
	unsigned int count;
	struct row rows[PT_BATCH];
};

static void copy_row(const struct pt_visit *visit, void *data)
{
	struct dump *dump = data;

	dump->rows[dump->count++] = (struct row){
		.place = pt_place_in(visit->heap, visit->chunk),
		.size = visit->size,
		.state = visit->state,
	};
}

static void *row_at(struct dump *dump, loff_t position)
{
	if (position < dump->first || !position)
		*dump = (struct dump){ dump->pool, ptpool_all_arenas(dump->pool) };

	while (position >= dump->first + dump->count) {
		if (dump->arena == dump->nr_arenas)
			return position && position == dump->first + dump->count ?
				       PTPOOL_END_RECORD :
				       NULL;
		dump->first += dump->count;
		dump->count = 0;
		if (!ptpool_arena_walk(dump->pool->arenas[dump->arena], &dump->cursor, copy_row,
				       dump)) {
			dump->arena++;
			dump->cursor = (struct pt_cursor){};
		}
	}
	return &dump->rows[position - dump->first];
}

static const char *state_name(const struct row *row)
{
	switch (row->state) {
	case PT_LIVE:
	case PT_LIVE_SG:
	case PT_PAGES_HELD:
		return "used";
	case PT_CACHED:
		return "cache";
	case PT_FAST:
		return "fast";
	case PT_UNSORTED:
		return "unsorted";
	case PT_BINNED:
	case PT_ISOLATED:
		return pt_is_small(row->size) ? "small" : "large";
	case PT_TOP:
		return "top";
	default:
		return "damaged";
	}
}

static int chunks_show(struct seq_file *m, void *data)
{
	const struct row *row = data;

	if (data == PTPOOL_END_RECORD)
		return ptpool_show_end(m);
	seq_printf(m, PT_PLACE_FORMAT " 0x%x %s%s\n", row->place.heap, row->place.offset, row->size,
		   state_name(row), row->state == PT_ISOLATED ? " isolated=1" : "");
	return 0;
}

static void *chunks_start(struct seq_file *m, loff_t *position)
{
	return row_at(m->private, *position);
}

static void *chunks_next(struct seq_file *m, void *row, loff_t *position)
{
	return row_at(m->private, ++*position);
}

static int chunks_open(struct inode *inode, struct file *file)
{
	static const struct seq_operations operations = {
		.start = chunks_start,
		.next = chunks_next,
		.stop = ptpool_seq_stop,
		.show = chunks_show,
	};
	struct dump *dump = __seq_open_private(file, &operations, sizeof(*dump));

	if (!dump)
		return -ENOMEM;
	dump->pool = inode->i_private;
	return 0;
}

const struct file_operations ptpool_chunks_fops = {
	.owner = THIS_MODULE,
	.open = chunks_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};
