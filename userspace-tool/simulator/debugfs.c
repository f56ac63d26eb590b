// SPDX-License-Identifier: GPL-2.0
/* debugfs, as a tree of the files that the module creates. */
#include <linux/debugfs.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "simulator.h"

struct dentry {
	struct list_head link;
	struct list_head children;
	const struct file_operations *fops;
	struct inode inode;
	char name[];
};

static struct dentry *root;

struct dentry *debugfs_create_file(const char *name, unsigned int mode, struct dentry *parent,
				   void *data, const struct file_operations *fops)
{
	size_t name_size = strlen(name) + 1;
	struct dentry *entry = IS_ERR(parent) ? NULL : malloc(sizeof(*entry) + name_size);

	if (!entry)
		return ERR_PTR(-ENOMEM);
	INIT_LIST_HEAD(&entry->link);
	INIT_LIST_HEAD(&entry->children);
	entry->fops = fops;
	entry->inode.i_private = data;
	memcpy(entry->name, name, name_size);
	if (parent)
		list_add_tail(&entry->link, &parent->children);
	else
		root = entry;
	return entry;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void debugfs_remove(struct dentry *entry)
{
	struct dentry *child, *next;

	if (IS_ERR_OR_NULL(entry))
		return;
	list_for_each_entry_safe(child, next, &entry->children, link)
		debugfs_remove(child);
	list_del(&entry->link);
	free(entry);
}

static struct dentry *find(struct dentry *folder, const char *name)
{
	struct dentry *entry;

	if (!folder)
		return NULL;
	list_for_each_entry(entry, &folder->children, link)
		if (!strcmp(entry->name, name))
			return entry;
	return NULL;
}

const char *simulator_pool(unsigned int index)
{
	struct dentry *folder;

	list_for_each_entry(folder, &root->children, link)
		if (!index--)
			return folder->name;
	return NULL;
}

bool simulator_has_file(const char *pool, const char *name)
{
	return find(find(root, pool), name);
}

static int write_out(struct dentry *entry, int fd)
{
	struct file file = {};
	int err = entry->fops->open(&entry->inode, &file);

	if (err)
		return err;
	err = seq_write_all(file.private_data, fd);
	entry->fops->release(&entry->inode, &file);
	return err ?: (int)lseek(fd, 0, SEEK_SET);
}

int simulator_open_file(const char *pool, const char *name)
{
	struct dentry *entry = find(find(root, pool), name);
	int fd, err;

	errno = ENOENT;
	if (!entry || !entry->fops->open)
		return -1;
	fd = memfd_create(name, MFD_CLOEXEC);
	if (fd < 0)
		return -1;
	err = write_out(entry, fd);
	if (!err)
		return fd;
	close(fd);
	errno = -err;
	return -1;
}

int kstrtoul(const char *text, unsigned int base, unsigned long *result)
{
	char *end;

	errno = 0;
	*result = strtoul(text, &end, (int)base);
	return isdigit((unsigned char)*text) && !*end ? -errno : -EINVAL;
}

int simulator_write_file(const char *pool, const char *name, const char *text)
{
	struct dentry *entry = find(find(root, pool), name);
	struct file file = {};
	ssize_t result;

	if (!entry || !entry->fops->write)
		return -ENOENT;
	result = entry->fops->open(&entry->inode, &file);
	if (result)
		return (int)result;
	result = entry->fops->write(&file, text, strlen(text), &(loff_t){ 0 });
	entry->fops->release(&entry->inode, &file);
	return result < 0 ? (int)result : 0;
}
