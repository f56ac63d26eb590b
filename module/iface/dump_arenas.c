// SPDX-License-Identifier: GPL-2.0
/* The arenas file. It streams, as a large pool has a line for each of a great many heaps. */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "debugfs.h"

struct heap_row {
	size_t bytes; /* 0 in the row of the arena itself */
	u32 used;
	bool empty;
	bool isolated;
};

struct dump {
	struct ptpool *pool;
	unsigned int nr_arenas; /* at the start, so that a new reserve cannot follow the end mark */
	loff_t position;
	unsigned int arena;
	struct pt_cursor cursor;
	struct heap_row heap;
};

void ptpool_show_arena_name(struct seq_file *m, const struct ptpool_arena *arena)
{
	if (ptpool_is_reserve(arena))
		seq_puts(m, "reserve");
	else
		seq_printf(m, "%u", arena->index);
}

static int show_arena(struct seq_file *m, struct ptpool_arena *arena)
{
	const struct pt_arena *core = &arena->core;
	size_t capacity, used, free;
	unsigned int cpu, heaps;
	cpumask_var_t users;

	if (!alloc_cpumask_var(&users, GFP_KERNEL))
		return -ENOMEM;
	cpumask_clear(users);
	for_each_online_cpu(cpu)
		if (READ_ONCE(per_cpu_ptr(arena->pool->cpus, cpu)->arena) == arena)
			cpumask_set_cpu(cpu, users);

	ptpool_arena_lock(arena);
	heaps = core->nr_heaps;
	capacity = core->capacity;
	used = core->used;
	free = pt_arena_free_bytes(core);
	ptpool_arena_unlock(arena, _RET_IP_);

	seq_puts(m, "arena ");
	ptpool_show_arena_name(m, arena);
	seq_printf(m, " node=%d cpus=%*pbl heaps=%u mapped=%zu used=%zu free=%zu standby=%u\n",
		   arena->node, cpumask_pr_args(users), heaps, capacity + heaps * PT_FENCE_SIZE,
		   used, free, READ_ONCE(arena->standby));
	free_cpumask_var(users);
	return 0;
}

static int arenas_show(struct seq_file *m, void *data)
{
	const struct dump *dump = m->private;
	const struct heap_row *heap = &dump->heap;
	struct ptpool_arena *arena;

	if (data == PTPOOL_END_RECORD)
		return ptpool_show_end(m);
	arena = dump->pool->arenas[dump->arena];
	if (!heap->bytes)
		return show_arena(m, arena);
	seq_printf(m, "heap %llu arena=", dump->cursor.heap);
	ptpool_show_arena_name(m, arena);
	seq_printf(m, " size=%zu empty=%d used=%u draining=%d\n", heap->bytes, heap->empty,
		   heap->used, heap->isolated);
	return 0;
}

/* Move to the next heap of the arena, or else to the next arena. */
static void advance(struct dump *dump)
{
	struct ptpool_arena *arena = dump->pool->arenas[dump->arena];
	enum pt_walk_result result;
	struct pt_heap *heap;

	if (dump->heap.bytes)
		pt_walk_skip_heap(&dump->cursor);
	ptpool_arena_lock(arena);
	while ((result = pt_walk_heap(&arena->core, &dump->cursor, &heap)) == PT_WALK_PAUSE)
		pt_arena_relax(&arena->core, true);
	if (result == PT_WALK_FOUND)
		dump->heap = (struct heap_row){
			.bytes = pt_heap_bytes(heap),
			.used = heap->used,
			.empty = pt_arena_heap_is_empty(&arena->core, heap),
			.isolated = heap->state == PT_HEAP_ISOLATED,
		};
	ptpool_arena_unlock(arena, _RET_IP_);
	if (result == PT_WALK_END) {
		dump->arena++;
		dump->cursor = (struct pt_cursor){};
		dump->heap.bytes = 0;
	}
	dump->position++;
	cond_resched();
}

static void *row_at(struct dump *dump, loff_t position)
{
	if (position < dump->position || !position)
		*dump = (struct dump){ dump->pool, ptpool_all_arenas(dump->pool) };
	while (dump->position < position && dump->arena < dump->nr_arenas)
		advance(dump);
	if (dump->position < position)
		return NULL;
	return dump->arena < dump->nr_arenas ? dump : PTPOOL_END_RECORD;
}

static void *arenas_start(struct seq_file *m, loff_t *position)
{
	return row_at(m->private, *position);
}

static void *arenas_next(struct seq_file *m, void *row, loff_t *position)
{
	return row_at(m->private, ++*position);
}

static int arenas_open(struct inode *inode, struct file *file)
{
	static const struct seq_operations operations = {
		.start = arenas_start,
		.next = arenas_next,
		.stop = ptpool_seq_stop,
		.show = arenas_show,
	};
	struct dump *dump = __seq_open_private(file, &operations, sizeof(*dump));

	if (!dump)
		return -ENOMEM;
	dump->pool = inode->i_private;
	return 0;
}

const struct file_operations ptpool_arenas_fops = {
	.owner = THIS_MODULE,
	.open = arenas_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};
