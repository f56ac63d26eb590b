// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "debugfs.h"
#include "device.h"
#include "support/message.h"
#include "support/text.h"

#define MOUNT_POINT "/sys/kernel/debug"
#define ROOT_VARIABLE "PTPOOL_DEBUGFS"

static const char *chosen_root(void)
{
	const char *root = getenv(ROOT_VARIABLE);

	return root && *root ? root : NULL;
}

static const char *root(void)
{
	return chosen_root() ?: MOUNT_POINT "/ptpool";
}

const char *debugfs_problem(void)
{
	struct statfs filesystem;

	if (!access(root(), R_OK | X_OK))
		return NULL;
	if (chosen_root())
		return ROOT_VARIABLE " does not name a folder that can be read";
	if (!module_is_loaded())
		return module_missing;
	if (statfs(MOUNT_POINT, &filesystem) || filesystem.f_type != DEBUGFS_MAGIC)
		return "debugfs is not mounted; as root, run 'mount -t debugfs none " MOUNT_POINT
		       "'";
	if (access(root(), R_OK | X_OK) && errno != ENOENT)
		return "no permission to read " MOUNT_POINT "; run as root, for example with sudo";
	return "the module has no folder in debugfs; was the kernel booted with debugfs=off?";
}

void debugfs_require(void)
{
	const char *problem = debugfs_problem();

	if (problem)
		die("%s", problem);
}

bool debugfs_has_pool(const char *pool)
{
	char *path = g_build_filename(root(), pool, "stats", NULL);
	bool found = !access(path, F_OK);

	g_free(path);
	return found;
}

GPtrArray *debugfs_pools(void)
{
	GPtrArray *pools = g_ptr_array_new_with_free_func(g_free);
	struct dirent **entries;
	int count;

	debugfs_require();
	count = scandir(root(), &entries, NULL, versionsort);
	if (count < 0)
		die("cannot read %s: %s", root(), strerror(errno));
	for (int i = 0; i < count; i++) {
		if (debugfs_has_pool(entries[i]->d_name))
			g_ptr_array_add(pools, g_strdup(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return pools;
}

static _Noreturn void die_choosing(GPtrArray *pools, const char *name)
{
	const char *names;

	if (!pools->len)
		die("there are no pools; load a driver that makes one, or try 'ptpoolctl run --hold FILE'");
	g_ptr_array_add(pools, NULL);
	names = g_strjoinv(", ", (char **)pools->pdata);
	if (name)
		die("there is no pool '%s'; there are: %s", name, names);
	die("name one of the pools: %s", names);
}

char *debugfs_find_pool(const char *name)
{
	GPtrArray *pools = debugfs_pools();
	const char *match = !name && pools->len == 1 ? pools->pdata[0] : NULL;
	char *found;

	for (guint i = 0; name && i < pools->len; i++) {
		char *as_listed = text_printable(pools->pdata[i]);

		if (!strcmp(name, pools->pdata[i]) || (!match && !strcmp(name, as_listed)))
			match = pools->pdata[i];
		g_free(as_listed);
	}
	if (!match)
		die_choosing(pools, name);
	found = g_strdup(match);
	g_ptr_array_unref(pools);
	return found;
}

static _Noreturn void die_reading(const char *path, int error)
{
	if (error == EPERM)
		die("cannot read %s: kernel lockdown, which Secure Boot turns on, forbids it",
		    path);
	if (error == EACCES)
		die("no permission to read %s; run as root, for example with sudo", path);
	if (error == EIO || error == ENOENT)
		die("cannot read %s: the pool has been destroyed", path);
	die("cannot read %s: %s", path, strerror(error));
}

void pool_file_open(struct pool_file *file, const char *pool, const char *name)
{
	*file = (struct pool_file){ .path = g_build_filename(root(), pool, name, NULL) };
	file->stream = fopen(file->path, "re");
	if (!file->stream)
		die_reading(file->path, errno);
}

char *pool_file_line(struct pool_file *file)
{
	if (getline(&file->line, &file->capacity, file->stream) >= 0)
		return strcmp(g_strchomp(file->line), "# end") ? file->line : NULL;
	if (ferror(file->stream))
		die_reading(file->path, errno);
	return NULL;
}

void pool_file_close(struct pool_file *file)
{
	fclose(file->stream);
	free(file->line);
	g_free(file->path);
}

void debugfs_set_value(json_object *object, const char *key, const char *value)
{
	char *safe_key = text_printable(key);
	char *safe_value = text_printable(value);
	uint64_t number;

	/* These two only sometimes look like numbers, and a key keeps its type. */
	if (strcmp(key, "cpus") != 0 && strcmp(key, "arena") != 0 && parse_number(value, &number))
		json_set_number(object, safe_key, number);
	else if (!strcmp(value, "-1"))
		json_object_object_add(object, safe_key, json_object_new_int(-1));
	else
		json_set_text(object, safe_key, safe_value);
	g_free(safe_key);
	g_free(safe_value);
}

void debugfs_set_fields(json_object *object, char *text)
{
	for (char *word = next_word(&text); word; word = next_word(&text)) {
		const char *key = strsep(&word, "=");

		if (word)
			debugfs_set_value(object, key, word);
	}
}

json_object *debugfs_stats(const char *pool)
{
	char *path = g_build_filename(root(), pool, "stats", NULL);
	json_object *stats = NULL;
	char *text = NULL;

	if (g_file_get_contents(path, &text, NULL, NULL)) {
		stats = json_object_new_object();
		json_set_text(stats, "pool", pool);
	} else if (debugfs_has_pool(pool)) {
		die_reading(path, access(path, R_OK) ? errno : EPERM);
	}
	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\n");
		const char *key = next_word(&line);

		if (key)
			debugfs_set_value(stats, key, g_strstrip(line));
	}
	g_free(text);
	g_free(path);
	return stats;
}

const char *debugfs_scan_place(const char *text, uint64_t *heap, uint64_t *offset)
{
	char *end;

	*heap = strtoull(text, &end, 10);
	if (end == text || *end != '+')
		return NULL;
	*offset = strtoull(end + 1, &end, 16);
	return end;
}
