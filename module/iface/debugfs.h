/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_IFACE_DEBUGFS_H
#define PTPOOL_IFACE_DEBUGFS_H

#include <linux/seq_file.h>

#include "../pool/internal.h"

/* Stands in the last line of the stats file. */
#define PTPOOL_DUMP_FORMAT 2

/*
 * The record after the last of a list, which shows that a copy is whole. A list
 * without records has none, because scripts test for an empty file.
 */
#define PTPOOL_END_RECORD SEQ_START_TOKEN

static inline int ptpool_show_end(struct seq_file *m)
{
	seq_puts(m, "# end\n");
	return 0;
}

/* The inode's private data is the pool. It may be gone by the time of release(). */
extern const struct file_operations ptpool_arenas_fops;
extern const struct file_operations ptpool_bins_fops;
extern const struct file_operations ptpool_chunks_fops;
extern const struct file_operations ptpool_leaks_fops;
extern const struct file_operations ptpool_leaks_by_heap_fops;
extern const struct file_operations ptpool_limits_fops;
extern const struct file_operations ptpool_trim_fops;

void ptpool_show_arena_name(struct seq_file *m, const struct ptpool_arena *arena);

/* No dump holds a lock from one record to the next. */
static inline void ptpool_seq_stop(struct seq_file *m, void *record)
{
}

void ptpool_debugfs_init(void);
void ptpool_debugfs_exit(void);

#endif
