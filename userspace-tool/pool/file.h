/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a pool's files; docs/debugfs.md describes them. */
#ifndef PTPOOLCTL_FILE_H
#define PTPOOLCTL_FILE_H

#include "support/reader.h"

#define END_MARK "# end"

struct pool_file {
	int fd;
	char *path;
	bool has_end_mark; /* as the last line so far */
	struct reader reader;
};

/* These exit on errors. Blank lines and the end mark are left out, and NULL is the end. */
void pool_file_open(struct pool_file *file, const char *pool, const char *name);
char *pool_file_line(struct pool_file *file);
void pool_file_close(struct pool_file *file);

#endif
