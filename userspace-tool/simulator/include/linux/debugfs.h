/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_DEBUGFS_H
#define SIMULATOR_LINUX_DEBUGFS_H

#include <linux/seq_file.h>

struct dentry *debugfs_create_file(const char *name, unsigned int mode, struct dentry *parent,
				   void *data, const struct file_operations *fops);
void debugfs_remove(struct dentry *entry);

#define debugfs_create_dir(name, parent) debugfs_create_file(name, 0, parent, NULL, NULL)
#define debugfs_create_file_unsafe debugfs_create_file

/* Such a file is a control, which cannot be opened here. */
#define DEFINE_DEBUGFS_ATTRIBUTE(name, get, set, format) \
	static const struct file_operations name = { .read = (get), .llseek = (set) }

#endif
