// SPDX-License-Identifier: GPL-2.0
/* The bins file. A line is copied under one hold of the lock, and printed after it. */
#include <linux/fs.h>
#include <linux/module.h>

#include "../core/bins.h"
#include "../pool/cache.h"
#include "../pool/report.h"
#include "debugfs.h"

#define CHUNKS_LISTED 64

enum kind {
	CACHE,
	FAST,
	UNSORTED,
	SMALL,
	LARGE,
	TOP,
	NR_KINDS
};

static const struct {
	const char *name;
	unsigned int first_bin;
	unsigned int bins;
} kinds[NR_KINDS] = {
	[CACHE] = { "cache", 0, PT_CACHE_BINS },
	[FAST] = { "fast", 0, PT_NR_FASTBINS },
	[UNSORTED] = { "unsorted", PT_UNSORTED_BIN, 1 },
	[SMALL] = { "small", PT_UNSORTED_BIN + 1, PT_FIRST_LARGE_BIN - PT_UNSORTED_BIN - 1 },
	[LARGE] = { "large", PT_FIRST_LARGE_BIN, PT_NR_BINS - PT_FIRST_LARGE_BIN },
	[TOP] = { "top", 0, 1 },
};

/* The file's positions number every bin that could exist; the empty ones are skipped. */
struct line {
	struct ptpool *pool;
	enum kind kind;
	unsigned int owner; /* a CPU or an arena */
	unsigned int index;
	bool any_shown;

	unsigned int count;
	unsigned int listed;
	bool damaged;
	struct pt_place places[CHUNKS_LISTED];
	u32 sizes[CHUNKS_LISTED];
};

static void *line_at(struct line *line, loff_t position)
{
	for (line->kind = CACHE; line->kind < NR_KINDS; line->kind++) {
		unsigned int owners = line->kind == CACHE ? nr_cpu_ids :
							    ptpool_all_arenas(line->pool);
		unsigned int bins = kinds[line->kind].bins;

		if (position < owners * bins) {
			line->owner = (unsigned int)position / bins;
			line->index = kinds[line->kind].first_bin + (unsigned int)position % bins;
			return line;
		}
		position -= owners * bins;
	}
	return !position && line->any_shown ? PTPOOL_END_RECORD : NULL;
}

static void copy_cache(struct line *line)
{
	struct ptpool_cache_view view = {
		.size = line->index * PT_ALIGN,
		.most = CHUNKS_LISTED,
		.places = line->places,
	};

	if (view.size < PT_MIN_CHUNK || !cpu_online(line->owner) ||
	    !ptpool_cache_view(line->pool, line->owner, &view))
		return;
	line->count = view.count;
	line->listed = view.listed;
	line->damaged = view.finding.fault;
}

static void list_chunk(struct line *line, const struct pt_arena *core, struct pt_chunk *chunk,
		       u32 size)
{
	line->places[line->listed] = pt_place_in(pt_heap_find(core->space, chunk), chunk);
	line->sizes[line->listed++] = size;
}

static void copy_top(struct line *line, const struct pt_arena *core)
{
	u32 size;

	if (!core->top)
		return;
	size = (void *)pt_heap_fence(pt_heap_find(core->space, core->top)) - (void *)core->top;
	line->count = 1;
	line->damaged = pt_walk_size(core, core->top, PT_TOP) != size;
	list_chunk(line, core, core->top, size);
}

static void copy_bin(struct line *line, struct pt_arena *core)
{
	struct pt_bin_cursor cursor = {
		.kind = line->kind == FAST ? PT_BIN_FAST : PT_BIN_REGULAR,
		.index = line->index,
	};

	line->count = pt_bin_count(core, cursor.kind, cursor.index);
	while (line->listed < CHUNKS_LISTED && pt_bin_next(core, &cursor))
		list_chunk(line, core, cursor.chunk, cursor.size);
	line->damaged = cursor.damage.fault;
}

static void copy_line(struct line *line)
{
	struct ptpool_arena *arena;

	line->count = 0;
	line->listed = 0;
	if (line->kind == CACHE) {
		copy_cache(line);
		return;
	}
	arena = line->pool->arenas[line->owner];
	ptpool_arena_lock_reading(arena);
	if (line->kind == TOP)
		copy_top(line, &arena->core);
	else
		copy_bin(line, &arena->core);
	ptpool_arena_unlock(arena, _RET_IP_);
}

static void show_label(struct seq_file *m, const struct line *line)
{
	u32 past = line->index < PT_LAST_BIN ? pt_bin_min_size(line->index + 1) : 0;

	seq_puts(m, kinds[line->kind].name);
	if (line->kind == LARGE)
		seq_printf(m, " 0x%x-0x%x", pt_bin_min_size(line->index), past - PT_ALIGN);
	else if (line->kind == TOP)
		seq_printf(m, " 0x%x", line->sizes[0]);
	else if (line->kind != UNSORTED)
		seq_printf(m, " 0x%x", line->index * PT_ALIGN);

	if (line->kind == CACHE) {
		seq_printf(m, " cpu=%u", line->owner);
	} else {
		seq_puts(m, " arena=");
		ptpool_show_arena_name(m, line->pool->arenas[line->owner]);
	}
	seq_printf(m, " count=%u:", line->count);
}

static int bins_show(struct seq_file *m, void *data)
{
	struct line *line = data;

	if (data == PTPOOL_END_RECORD)
		return ptpool_show_end(m);
	cond_resched();
	copy_line(line);
	if (!line->count)
		return SEQ_SKIP;

	line->any_shown = true;
	show_label(m, line);
	for (unsigned int i = 0; i < line->listed; i++) {
		seq_printf(m, " " PT_PLACE_FORMAT, line->places[i].heap, line->places[i].offset);
		if (line->kind == UNSORTED || line->kind == LARGE)
			seq_printf(m, "(0x%x)", line->sizes[i]);
	}
	if (line->damaged)
		seq_puts(m, " ... damaged");
	else if (line->listed < line->count)
		seq_printf(m, " ... %u more", line->count - line->listed);
	seq_putc(m, '\n');
	return 0;
}

static void *bins_start(struct seq_file *m, loff_t *position)
{
	struct line *line = m->private;

	if (!*position)
		line->any_shown = false;
	return line_at(line, *position);
}

static void *bins_next(struct seq_file *m, void *record, loff_t *position)
{
	return line_at(m->private, ++*position);
}

static int bins_open(struct inode *inode, struct file *file)
{
	static const struct seq_operations operations = {
		.start = bins_start,
		.next = bins_next,
		.stop = ptpool_seq_stop,
		.show = bins_show,
	};
	struct line *line = __seq_open_private(file, &operations, sizeof(*line));

	if (!line)
		return -ENOMEM;
	line->pool = inode->i_private;
	return 0;
}

const struct file_operations ptpool_bins_fops = {
	.owner = THIS_MODULE,
	.open = bins_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};
