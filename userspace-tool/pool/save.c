// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "debugfs.h"
#include "file.h"
#include "parse.h"
#include "save.h"
#include "support/text.h"
#include "verify.h"

#define OPEN_FOLDERS 4

static const char *const names[] = {
	"stats", "arenas", "bins", "chunks", "leaks", "leaks_by_heap", "check",
};

/* Renamed once it is whole. */
static char *unfinished;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
			int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	return remove(path);
}

static void remove_unfinished(void)
{
	if (unfinished)
		nftw(unfinished, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static _Noreturn void die_writing(const char *folder)
{
	die("cannot save in %s: %s", folder, strerror(errno));
}

/* Returns false, with errno set, if it cannot write. */
static bool copy_file(const char *pool, const char *name, const char *to, bool marks)
{
	g_autofree char *path = g_build_filename(to, name, NULL);
	FILE *out = fopen(path, "wxe");
	struct pool_file file;
	bool empty = true, failed;

	if (!out)
		return false;
	pool_file_open(&file, pool, name);
	for (const char *line = pool_file_line(&file); line; line = pool_file_line(&file)) {
		fprintf(out, "%s\n", line);
		empty = false;
	}
	/* The module leaves an empty list unmarked, and then only the counters vouch for it. */
	if (file.has_end_mark || (empty && marks))
		fputs(END_MARK "\n", out);
	pool_file_close(&file);
	failed = ferror(out);
	return !fclose(out) && !failed;
}

static bool copy_pool(const char *pool)
{
	g_autofree char *to = g_build_filename(unfinished, pool, NULL);
	json_object *stats = require_stats(pool);
	bool format_2 = json_get_number(stats, "format") >= 2;

	json_object_put(stats);
	if (mkdir(to, 0777))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!format_2 && !strcmp(names[i], "leaks_by_heap"))
			continue;
		verify_file(pool, names[i]);
		if (!copy_file(pool, names[i], to, format_2))
			return false;
	}
	return true;
}

void save_require_free(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	if (entries ? !!g_dir_read_name(entries) : !access(folder, F_OK))
		die("%s exists already; name a new folder", folder);
}

void save_pools(const char *pool, const char *folder)
{
	g_autoptr(GPtrArray) pools = debugfs_pools();
	g_autofree char *path = g_canonicalize_filename(folder, NULL);
	char *temporary = g_strconcat(path, ".XXXXXX", NULL);
	unsigned int saved = 0;

	save_require_free(folder);
	unfinished = g_mkdtemp_full(temporary, 0777);
	if (!unfinished)
		die_writing(folder);
	atexit(remove_unfinished);

	for (guint i = 0; i < pools->len; i++) {
		if (pool && strcmp(pool, pools->pdata[i]) != 0)
			continue;
		if (!copy_pool(pools->pdata[i]))
			die_writing(folder);
		saved++;
	}
	if (!saved)
		die("there is no pool to save");
	if (rename(unfinished, path))
		die_writing(folder);
	g_clear_pointer(&unfinished, g_free);
	message("saved %u pool%s in %s; the views and 'why' read it with --from", saved,
		plural(saved), folder);
}
