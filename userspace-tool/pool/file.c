// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debugfs.h"
#include "file.h"

static ssize_t read_file(void *source, char *buffer, size_t size, struct problem *problem)
{
	const struct pool_file *file = source;
	ssize_t got = read(file->fd, buffer, size);

	if (got < 0)
		refuse(problem, "%s", debugfs_strerror(errno));
	return got;
}

void pool_file_open(struct pool_file *file, const char *pool, const char *name)
{
	*file = (struct pool_file){
		.path = debugfs_path(pool, name),
		.reader = { .read = read_file, .source = file },
	};
	file->fd = debugfs_open(pool, name);
	if (file->fd < 0)
		die("cannot read %s: %s", file->path, debugfs_strerror(errno));
}

char *pool_file_line(struct pool_file *file)
{
	struct problem problem;
	enum read_result result;
	char *line;

	while ((result = reader_next(&file->reader, &line, &problem)) == READ_OK) {
		if (!*g_strchomp(line))
			continue;
		file->has_end_mark = !strcmp(line, END_MARK);
		if (!file->has_end_mark)
			return line;
	}
	if (result == READ_REFUSED)
		die("cannot read %s: %s", file->path, problem.text);
	return NULL;
}

void pool_file_close(struct pool_file *file)
{
	close(file->fd);
	g_free(file->path);
}
