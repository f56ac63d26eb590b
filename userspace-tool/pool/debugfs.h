/* SPDX-License-Identifier: GPL-2.0 */
/* Where the pools' folders are: in debugfs, in a copy of it, or in the simulator. */
#ifndef PTPOOLCTL_DEBUGFS_H
#define PTPOOLCTL_DEBUGFS_H

#include <glib.h>
#include <stdbool.h>

#include "support/message.h"

/* @folder holds the pools' folders, or is one of them. It overrides PTPOOL_DEBUGFS. */
void debugfs_read_from(const char *folder);
/* The pool that is meant when the user names none. */
void debugfs_set_default(const char *pool);
bool debugfs_is_copy(void);

/* NULL if the folders can be read; otherwise what the user should do. */
const char *debugfs_problem(void);
/* Exits with that advice. */
void debugfs_require(void);

/* The names of all pools, sorted. */
GPtrArray *debugfs_pools(void);
/* The pool that the user means, which for NULL is the only one. Exits if there is none. */
char *debugfs_find_pool(const char *name);
bool debugfs_has_file(const char *pool, const char *name);

char *debugfs_path(const char *pool, const char *name);
/* Returns a file descriptor, or -1 with errno set. */
int debugfs_open(const char *pool, const char *name);
/* Writes to a control file, and sets *@refusal to the module's answer: 0 or an errno value. */
bool debugfs_write(const char *pool, const char *name, const char *text, int *refusal,
		   struct problem *problem);
/* Why a file could not be opened or read. */
const char *debugfs_strerror(int error);

#endif
