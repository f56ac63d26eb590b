/* SPDX-License-Identifier: GPL-2.0 */
/* The pools' folders in debugfs; docs/debugfs.md describes their files. */
#ifndef PTPOOLCTL_DEBUGFS_H
#define PTPOOLCTL_DEBUGFS_H

#include <stdio.h>

#include "support/output.h"

struct pool_file {
	FILE *stream;
	char *path;
	char *line;
	size_t capacity;
};

/* NULL if the folders can be read; otherwise what the user should do. */
const char *debugfs_problem(void);
/* Exits with that advice. */
void debugfs_require(void);

/* The names of all pools, sorted. */
GPtrArray *debugfs_pools(void);
/* The pool that the user means, which for NULL is the only one. Exits if there is none. */
char *debugfs_find_pool(const char *name);
bool debugfs_has_pool(const char *pool);

/* These exit on errors. A line comes without its line break, and NULL is the end. */
void pool_file_open(struct pool_file *file, const char *pool, const char *name);
char *pool_file_line(struct pool_file *file);
void pool_file_close(struct pool_file *file);

/* The pool's stats file as an object; NULL if the pool has gone. */
json_object *debugfs_stats(const char *pool);

/* Adds a value as a number if it is one. */
void debugfs_set_value(json_object *object, const char *key, const char *value);
/* Adds each key=value word of @text. */
void debugfs_set_fields(json_object *object, char *text);
/* Reads HEAP+0xOFFSET. Returns what follows, or NULL if @text does not start with a place. */
const char *debugfs_scan_place(const char *text, uint64_t *heap, uint64_t *offset);

#endif
