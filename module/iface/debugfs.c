// SPDX-License-Identifier: GPL-2.0
/* A folder for each pool, and its short files. docs/debugfs.md has the formats. */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "../pool/registry.h"
#include "../pool/report.h"
#include "debugfs.h"

#define PROBLEMS_LISTED 32

static struct dentry *root;

static void show_flags(struct seq_file *m, unsigned long flags)
{
	static const char *const names[] = { "classic", "no-fastbins", "red-zone",
					     "poison",	"track",       "account" };
	const char *separator = " ";
	unsigned int bit;

	static_assert(GENMASK(ARRAY_SIZE(names) - 1, 0) == PTPOOL_ALL_FLAGS);
	seq_puts(m, flags ? "flags" : "flags default");
	for_each_set_bit(bit, &flags, ARRAY_SIZE(names)) {
		seq_printf(m, "%s%s", separator, names[bit]);
		separator = ",";
	}
	seq_putc(m, '\n');
}

#define COUNTER(field) { #field, offsetof(struct ptpool_stats, field) }

static const struct {
	const char *name;
	size_t offset;
} counters[] = {
	COUNTER(mapped),
	COUNTER(in_use),
	COUNTER(cached),
	COUNTER(free),
	COUNTER(overhead),
	COUNTER(peak_mapped),
	COUNTER(set_aside),
	COUNTER(heaps),
	COUNTER(heap_maps),
	COUNTER(reserve_free),
	COUNTER(reserve_lowest),
	COUNTER(failed_limit),
	COUNTER(failed_reserve),
	COUNTER(failed_backing),
	COUNTER(failed_too_large),
	COUNTER(failed_injected),
	COUNTER(fault_double_free),
	COUNTER(fault_foreign),
	COUNTER(fault_wrong_pool),
	COUNTER(fault_interior),
	COUNTER(fault_misaligned),
	COUNTER(fault_header),
	COUNTER(fault_link),
	COUNTER(fault_red_zone),
	COUNTER(fault_poison),
};

static_assert(ARRAY_SIZE(counters) * sizeof(u64) == sizeof(struct ptpool_stats));

static int stats_show(struct seq_file *m, void *unused)
{
	struct ptpool *pool = m->private;
	unsigned long old_failed_limit = READ_ONCE(pool->old_failed_limit);
	unsigned long old_failed_reserve = READ_ONCE(pool->old_failed_reserve);
	struct ptpool_stats stats;

	seq_printf(m, "id %llu\n", pool->id);
	show_flags(m, pool->flags);
	seq_printf(m, "arenas %u\nreserve %zu\nlimit %zu\nheap_size %zu\n", pool->nr_arenas,
		   READ_ONCE(pool->reserve_size), ptpool_limit_setting(pool), pool->heap_size);
	seq_printf(m, "max_fast %u\nmax_request %zu\n", pool->max_fast, pool->max_request);

	ptpool_get_settled_stats(pool, &stats);
	for (unsigned int i = 0; i < ARRAY_SIZE(counters); i++)
		seq_printf(m, "%s %llu\n", counters[i].name,
			   *(u64 *)((void *)&stats + counters[i].offset));
	seq_printf(m, "recent_failed_limit %lu\nrecent_failed_reserve %lu\n",
		   (unsigned long)stats.failed_limit - old_failed_limit,
		   (unsigned long)stats.failed_reserve - old_failed_reserve);
	seq_printf(m, "check_problems %u\n", READ_ONCE(pool->check_problems));
	seq_printf(m, "format %d\n", PTPOOL_DUMP_FORMAT);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

struct problem_list {
	struct seq_file *m;
	unsigned int count;
};

static void show_problem(void *data, const char *what, const struct pt_place *place)
{
	struct problem_list *list = data;

	if (list->count++ >= PROBLEMS_LISTED)
		return;
	if (place)
		seq_printf(list->m, "%s at " PT_PLACE_FORMAT "\n", what, place->heap,
			   place->offset);
	else
		seq_printf(list->m, "%s\n", what);
}

static int check_show(struct seq_file *m, void *unused)
{
	struct problem_list list = { .m = m };
	int err = ptpool_check_each(m->private, show_problem, &list);

	if (list.count > PROBLEMS_LISTED)
		seq_printf(m, "... %u more\n", list.count - PROBLEMS_LISTED);
	seq_puts(m, err ? "damaged\n" : "ok\n");
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(check);

static int fail_nth_get(void *data, u64 *value)
{
	const struct ptpool *pool = data;

	*value = READ_ONCE(pool->fail_nth);
	return 0;
}

static int fail_nth_set(void *pool, u64 value)
{
	if (value > UINT_MAX)
		return -ERANGE;
	ptpool_fail_nth(pool, value);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(fail_nth_fops, fail_nth_get, fail_nth_set, "%llu\n");

static void add_folder(struct ptpool *pool)
{
	struct dentry *folder = debugfs_create_dir(pool->name, root);

	debugfs_create_file("stats", 0400, folder, pool, &stats_fops);
	debugfs_create_file("arenas", 0400, folder, pool, &ptpool_arenas_fops);
	debugfs_create_file("bins", 0400, folder, pool, &ptpool_bins_fops);
	debugfs_create_file("chunks", 0400, folder, pool, &ptpool_chunks_fops);
	debugfs_create_file("check", 0400, folder, pool, &check_fops);
	debugfs_create_file("leaks", 0400, folder, pool, &ptpool_leaks_fops);
	debugfs_create_file("leaks_by_heap", 0400, folder, pool, &ptpool_leaks_by_heap_fops);
	debugfs_create_file("limits", 0600, folder, pool, &ptpool_limits_fops);
	debugfs_create_file("trim", 0600, folder, pool, &ptpool_trim_fops);
	debugfs_create_file_unsafe("fail_nth", 0600, folder, pool, &fail_nth_fops);
	pool->observer_data = folder;
}

/* Waits for the reads that are under way; later ones fail with EIO. */
static void remove_folder(struct ptpool *pool)
{
	debugfs_remove(pool->observer_data);
}

void __init ptpool_debugfs_init(void)
{
	static const struct ptpool_observer observer = {
		.added = add_folder,
		.removing = remove_folder,
	};

	root = debugfs_create_dir("ptpool", NULL);
	ptpool_set_observer(&observer);
}

void ptpool_debugfs_exit(void)
{
	debugfs_remove(root);
}
