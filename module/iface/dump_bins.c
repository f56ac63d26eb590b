// SPDX-License-Identifier: GPL-2.0
/* The bins file. A line is copied under one hold of the lock, and printed after it. */
#include <linux/fs.h>
#include <linux/module.h>

#include "../core/bins.h"
#include "../pool/drain.h"
#include "../pool/report.h"
#include "debugfs.h"

#define CHUNKS_LISTED 64

enum kind {
	CACHE,
	DEPOT,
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
	[CACHE] = { "cache", 0, 1 },
	[DEPOT] = { "depot", 0, 1 },
	[FAST] = { "fast", 0, PT_NR_FASTBINS },
	[UNSORTED] = { "unsorted", PT_UNSORTED_BIN, 1 },
	[SMALL] = { "small", PT_UNSORTED_BIN + 1, PT_FIRST_LARGE_BIN - PT_UNSORTED_BIN - 1 },
	[LARGE] = { "large", PT_FIRST_LARGE_BIN, PT_NR_BINS - PT_FIRST_LARGE_BIN },
	[TOP] = { "top", 0, 1 },
};

struct listed_chunk {
	struct pt_place place;
	u32 size;
};

/* The file's positions number every bin that could exist; the empty ones are skipped. */
struct line {
	struct seq_file *m;
	struct ptpool *pool;
	unsigned int nr_arenas; /* at the start, so that a new reserve does not renumber them */
	enum kind kind;
	unsigned int owner; /* a CPU or an arena */
	unsigned int index;
	bool any_shown;

	unsigned int count;
	unsigned int listed;
	bool damaged;
	struct listed_chunk chunks[CHUNKS_LISTED];
};

static void *line_at(struct line *line, loff_t position)
{
	for (line->kind = CACHE; line->kind < NR_KINDS; line->kind++) {
		unsigned int owners = line->kind == CACHE ? nr_cpu_ids : line->nr_arenas;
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

static void list_chunk(struct line *line, struct pt_chunk *chunk, u32 size)
{
	line->chunks[line->listed++] = (struct listed_chunk){ pt_place_in(pt_heap_at(chunk), chunk),
							      size };
}

static void copy_top(struct line *line, const struct pt_arena *core)
{
	u32 size;

	if (!core->top)
		return;
	size = (void *)pt_heap_fence(pt_heap_at(core->top)) - (void *)core->top;
	line->count = 1;
	line->damaged = pt_walk_size(core, core->top, PT_TOP) != size;
	list_chunk(line, core->top, size);
}

static void copy_bin(struct line *line, struct pt_arena *core)
{
	struct pt_bin_cursor cursor = {
		.kind = line->kind == FAST ? PT_BIN_FAST : PT_BIN_REGULAR,
		.index = line->index,
	};

	line->count = pt_bin_count(core, cursor.kind, cursor.index);
	while (line->listed < CHUNKS_LISTED && pt_bin_next(core, &cursor))
		list_chunk(line, cursor.chunk, cursor.size);
	line->damaged = cursor.damage.fault;
}

static void copy_line(struct line *line)
{
	struct ptpool_arena *arena = line->pool->arenas[line->owner];

	line->count = 0;
	line->listed = 0;
	ptpool_arena_lock(arena);
	/* Isolated chunks are in no line, but an empty file would say that nothing is free. */
	line->any_shown |= !!arena->core.isolated;
	if (line->kind == TOP)
		copy_top(line, &arena->core);
	else
		copy_bin(line, &arena->core);
	ptpool_arena_unlock(arena, _RET_IP_);
}

static void show_label(struct seq_file *m, const struct line *line, u32 size)
{
	u32 past = line->index < PT_LAST_BIN ? pt_bin_min_size(line->index + 1) : 0;

	seq_puts(m, kinds[line->kind].name);
	if (line->kind == LARGE)
		seq_printf(m, " 0x%x-0x%x", pt_bin_min_size(line->index), past - PT_ALIGN);
	else if (line->kind != UNSORTED)
		seq_printf(m, " 0x%x", size);

	if (line->kind == CACHE) {
		seq_printf(m, " cpu=%u", line->owner);
	} else {
		seq_puts(m, " arena=");
		ptpool_show_arena_name(m, line->pool->arenas[line->owner]);
	}
	seq_printf(m, " count=%u:", line->count);
}

static void show_line(struct seq_file *m, struct line *line, u32 size)
{
	line->any_shown = true;
	show_label(m, line, size);
	for (unsigned int i = 0; i < line->listed; i++) {
		const struct listed_chunk *chunk = &line->chunks[i];

		seq_printf(m, " " PT_PLACE_FORMAT, chunk->place.heap, chunk->place.offset);
		if (line->kind == UNSORTED || line->kind == LARGE)
			seq_printf(m, "(0x%x)", chunk->size);
	}
	if (line->damaged)
		seq_puts(m, " ... damaged");
	else if (line->listed < line->count)
		seq_printf(m, " ... %u more", line->count - line->listed);
	seq_putc(m, '\n');
}

/* Copy the chunks of @size, newest first. Return: the next larger size in @list, or U32_MAX. */
static u32 copy_cached(struct line *line, const struct ptpool_chunk_list *list, u32 size)
{
	u32 next = U32_MAX;

	line->count = 0;
	line->listed = 0;
	line->damaged = false;
	for (unsigned int i = list->count; i--;) {
		struct ptpool_cached_chunk chunk = ptpool_inspect_cached(list, i);

		if (chunk.size > size)
			next = min(next, chunk.size);
		if (chunk.size != size)
			continue;
		line->count++;
		line->damaged |= !!chunk.finding.fault;
		if (!line->damaged && line->listed < CHUNKS_LISTED)
			line->chunks[line->listed++] = (struct listed_chunk){ chunk.finding.place,
									      size };
	}
	return next;
}

/* A magazine or a batch may hold several sizes, and each gets a line. */
static void show_cached(const struct ptpool_chunk_list *list, void *data)
{
	struct line *line = data;

	for (u32 size = 0, next; size != U32_MAX; size = next) {
		next = copy_cached(line, list, size);
		if (line->count)
			show_line(line->m, line, size);
		cond_resched();
	}
}

static int bins_show(struct seq_file *m, void *data)
{
	struct line *line = data;

	if (data == PTPOOL_END_RECORD)
		return ptpool_show_end(m);
	cond_resched();
	line->m = m;
	if (line->kind == CACHE && cpu_possible(line->owner))
		ptpool_visit_cache(line->pool, line->owner, show_cached, line);
	if (line->kind == DEPOT)
		ptpool_visit_depot(line->pool->arenas[line->owner], show_cached, line);
	if (line->kind == CACHE || line->kind == DEPOT)
		return 0;
	copy_line(line);
	if (line->count)
		show_line(m, line,
			  line->kind == TOP ? line->chunks[0].size : line->index * PT_ALIGN);
	return 0;
}

static void *bins_start(struct seq_file *m, loff_t *position)
{
	struct line *line = m->private;

	if (!*position) {
		line->nr_arenas = ptpool_all_arenas(line->pool);
		line->any_shown = false;
	}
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
