// SPDX-License-Identifier: GPL-2.0
/* The files through which root changes a pool. They can be read too, so that "cp -r" works. */
#include <linux/module.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "debugfs.h"

#define LONGEST_WRITE 80

struct setting {
	size_t bytes;
	bool given;
};

static struct ptpool *pool_of_file(const struct file *file)
{
	const struct seq_file *m = file->private_data;

	return m->private;
}

static int parse_setting(struct setting *setting, const char *number)
{
	unsigned long bytes;
	int err;

	if (!number || setting->given)
		return -EINVAL;
	err = kstrtoul(number, 10, &bytes);
	if (!err)
		*setting = (struct setting){ .bytes = bytes, .given = true };
	return err;
}

/* "reserve=BYTES", "limit=BYTES", or both. */
static int parse_limits(char *text, struct setting *reserve, struct setting *limit)
{
	int err = 0;

	while (text && !err) {
		char *value = strsep(&text, " \t\r\n");
		const char *key = strsep(&value, "=");

		if (!strcmp(key, "reserve"))
			err = parse_setting(reserve, value);
		else if (!strcmp(key, "limit"))
			err = parse_setting(limit, value);
		else if (*key || value)
			err = -EINVAL;
	}
	return err ?: reserve->given || limit->given ? 0 : -EINVAL;
}

static ssize_t limits_write(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	struct ptpool *pool = pool_of_file(file);
	/* Only the device's pools have a quota. A driver relies on the reserve that it asked for. */
	bool may_lower = pool->backing.quota;
	struct setting reserve = {}, limit = {};
	char text[LONGEST_WRITE + 1] = "";
	int err;

	if (count > LONGEST_WRITE)
		return -EINVAL;
	if (copy_from_user(text, from, count))
		return -EFAULT;
	err = strlen(text) == count ? parse_limits(text, &reserve, &limit) : -EINVAL;
	if (!err)
		err = ptpool_adjust_limits(pool, reserve.given ? &reserve.bytes : NULL,
					   limit.given ? &limit.bytes : NULL, may_lower);
	return err ?: (ssize_t)count;
}

static int limits_show(struct seq_file *m, void *unused)
{
	const struct ptpool *pool = m->private;

	seq_printf(m, "reserve=%zu limit=%zu\n", READ_ONCE(pool->reserve_size),
		   ptpool_limit_setting(pool));
	return 0;
}

static int limits_open(struct inode *inode, struct file *file)
{
	return single_open(file, limits_show, inode->i_private);
}

const struct file_operations ptpool_limits_fops = {
	.owner = THIS_MODULE,
	.open = limits_open,
	.read = seq_read,
	.write = limits_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static ssize_t trim_write(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	ptpool_trim(pool_of_file(file));
	return count;
}

static int trim_show(struct seq_file *m, void *unused)
{
	return 0;
}

static int trim_open(struct inode *inode, struct file *file)
{
	return single_open(file, trim_show, inode->i_private);
}

const struct file_operations ptpool_trim_fops = {
	.owner = THIS_MODULE,
	.open = trim_open,
	.read = seq_read,
	.write = trim_write,
	.llseek = seq_lseek,
	.release = single_release,
};
