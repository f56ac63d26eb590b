/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_FS_H
#define SIMULATOR_LINUX_FS_H

#include <linux/ioctl.h>
#include <linux/mm.h>

#define THIS_MODULE NULL

struct inode {
	void *i_private;
};

struct file {
	void *private_data;
};

/* Files are read whole, by seq_write_all(), so the members that are void pointers go unused. */
struct file_operations {
	void *owner, *read, *llseek, *compat_ioctl;
	int (*open)(struct inode *inode, struct file *file);
	ssize_t (*write)(struct file *file, const char *from, size_t count, loff_t *position);
	int (*release)(struct inode *inode, struct file *file);
	long (*unlocked_ioctl)(struct file *file, unsigned int command, unsigned long argument);
};

#define nonseekable_open(inode, file) 0

#endif
