// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "debugfs.h"
#include "device.h"
#include "simulator/simulator.h"
#include "support/message.h"
#include "support/text.h"

#define MOUNT_POINT "/sys/kernel/debug"
#define ROOT_VARIABLE "PTPOOL_DEBUGFS"

static const char *given_root;
static const char *default_pool;

void debugfs_read_from(const char *folder)
{
	given_root = folder;
	default_pool = NULL;
}

void debugfs_set_default(const char *pool)
{
	default_pool = pool;
}

static bool is_simulated(void)
{
	return simulator_cpus() && !given_root;
}

static const char *chosen_root(void)
{
	const char *root = getenv(ROOT_VARIABLE);

	return given_root ?: root && *root ? root : NULL;
}

static const char *root(void)
{
	return chosen_root() ?: MOUNT_POINT "/ptpool";
}

static bool is_in_debugfs(const char *path)
{
	struct statfs filesystem;

	return !statfs(path, &filesystem) && filesystem.f_type == DEBUGFS_MAGIC;
}

bool debugfs_is_copy(void)
{
	return !is_simulated() && chosen_root() && !is_in_debugfs(root());
}

/* People often pass on one pool's folder, and not the folder above it. */
static bool root_is_a_pool(void)
{
	g_autofree char *stats = g_build_filename(root(), "stats", NULL);

	return g_file_test(stats, G_FILE_TEST_IS_REGULAR);
}

const char *debugfs_problem(void)
{
	if (is_simulated() ||
	    (g_file_test(root(), G_FILE_TEST_IS_DIR) && !access(root(), R_OK | X_OK)))
		return NULL;
	if (given_root)
		return "--from does not name a folder that can be read; unpack an archive first";
	if (chosen_root())
		return ROOT_VARIABLE " does not name a folder that can be read";
	if (!module_is_loaded())
		return module_missing;
	if (!is_in_debugfs(MOUNT_POINT))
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

char *debugfs_path(const char *pool, const char *name)
{
	if (is_simulated())
		return g_build_filename(pool, name, NULL);
	return g_build_filename(root(), root_is_a_pool() ? "" : pool, name, NULL);
}

int debugfs_open(const char *pool, const char *name)
{
	g_autofree char *path = debugfs_path(pool, name);
	struct stat status;

	if (is_simulated())
		return simulator_open_file(pool, name);
	/* A dump comes from somebody else, and a FIFO or a device in it could block for ever. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		die("cannot read %s: it is not a regular file", path);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool debugfs_has_file(const char *pool, const char *name)
{
	g_autofree char *path = debugfs_path(pool, name);

	return is_simulated() ? simulator_has_file(pool, name) : !access(path, F_OK);
}

const char *debugfs_strerror(int error)
{
	if (debugfs_is_copy())
		return strerror(error);
	if (error == EPERM)
		return "kernel lockdown, which Secure Boot turns on, forbids it";
	if (error == EACCES)
		return "no permission; run as root, for example with sudo";
	return error == EIO || error == ENOENT ? "the pool has been destroyed" : strerror(error);
}

bool debugfs_write(const char *pool, const char *name, const char *text, int *refusal,
		   struct problem *problem)
{
	g_autofree char *path = debugfs_path(pool, name);
	int fd;

	if (is_simulated()) {
		*refusal = -simulator_write_file(pool, name, text);
		return true;
	}
	if (debugfs_is_copy())
		return refuse(problem, "a saved dump cannot be changed; unset " ROOT_VARIABLE);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT && debugfs_has_file(pool, "stats"))
		return refuse(problem,
			      "the loaded module is too old for this; load 0.3.0 or later");
	if (fd < 0)
		return refuse(problem, "cannot write %s: %s", path, debugfs_strerror(errno));
	*refusal = write(fd, text, strlen(text)) < 0 ? errno : 0;
	close(fd);
	return true;
}

static void add_folders(GPtrArray *pools)
{
	struct dirent **entries;
	int count = scandir(root(), &entries, NULL, versionsort);

	if (count < 0)
		die("cannot read %s: %s", root(), strerror(errno));
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (strcmp(name, "..") != 0 && debugfs_has_file(name, "stats"))
			g_ptr_array_add(pools, g_strdup(name));
		free(entries[i]);
	}
	free(entries);
}

GPtrArray *debugfs_pools(void)
{
	GPtrArray *pools = g_ptr_array_new_with_free_func(g_free);

	debugfs_require();
	if (is_simulated()) {
		for (unsigned int i = 0; simulator_pool(i); i++)
			g_ptr_array_add(pools, g_strdup(simulator_pool(i)));
	} else if (root_is_a_pool()) {
		g_autofree char *path = g_canonicalize_filename(root(), NULL);

		g_ptr_array_add(pools, g_path_get_basename(path));
	} else {
		add_folders(pools);
	}
	if (!pools->len && debugfs_is_copy() && given_root)
		die("%s holds no dump: neither it nor a folder in it has the file 'stats'", root());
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

	name = name ?: default_pool;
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
