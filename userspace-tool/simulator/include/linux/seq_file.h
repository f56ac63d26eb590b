/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_SEQ_FILE_H
#define SIMULATOR_LINUX_SEQ_FILE_H

#include <linux/fs.h>
#include <unistd.h>

#define SEQ_START_TOKEN ((void *)1)

struct seq_file {
	FILE *out;
	const struct seq_operations *operations;
	int (*show)(struct seq_file *m, void *record); /* of a file that is one record */
	void *private;
};

struct seq_operations {
	void *(*start)(struct seq_file *m, loff_t *position);
	void *(*next)(struct seq_file *m, void *record, loff_t *position);
	void (*stop)(struct seq_file *m, void *record);
	int (*show)(struct seq_file *m, void *record);
};

void *__seq_open_private(struct file *file, const struct seq_operations *operations, size_t size);
int single_open(struct file *file, int (*show)(struct seq_file *m, void *record), void *data);
int seq_release_private(struct inode *inode, struct file *file);
/* Stands for all the reads of an open file. Returns 0 or a negative errno value. */
int seq_write_all(struct seq_file *m, int fd);

#define single_release seq_release_private
#define seq_read NULL
#define seq_lseek NULL

#define DEFINE_SHOW_ATTRIBUTE(name)                                      \
	static int name##_open(struct inode *inode, struct file *file)   \
	{                                                                \
		return single_open(file, name##_show, inode->i_private); \
	}                                                                \
	static const struct file_operations name##_fops = {              \
		.open = name##_open,                                     \
		.release = seq_release_private,                          \
	}

void seq_printf(struct seq_file *m, const char *format, ...);
#define seq_puts(m, text) fputs(text, (m)->out)
#define seq_putc(m, c) fputc(c, (m)->out)
#define seq_has_overflowed(m) false

const char *seq_cpu_list(const struct cpumask *mask);
#define cpumask_pr_args(mask) 0, seq_cpu_list(mask)

struct list_head *seq_list_start(struct list_head *head, loff_t position);
struct list_head *seq_list_next(void *record, struct list_head *head, loff_t *position);

#endif
