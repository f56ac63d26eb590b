// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/modules gives a module's size, but since Linux 6.4 its code and data lie apart. So the
 * ranges come from /proc/kallsyms, where each symbol reaches up to the next one.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "callers.h"
#include "support/reader.h"
#include "support/text.h"

#define KALLSYMS "/proc/kallsyms"
#define MODULES "/sys/module"

struct symbol {
	uint64_t address;
	enum kmem_caller caller;
};

struct callers {
	char *tag; /* "[MODULE]" */
	char *state_file; /* which only a loaded module has */
	nlink_t modules;
	GArray *symbols; /* sorted by address */
};

/* A folder's links count the folders in it. */
static nlink_t count_modules(void)
{
	struct stat status;

	return stat(MODULES, &status) ? 0 : status.st_nlink;
}

static gint by_address(gconstpointer a, gconstpointer b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

/* "ffffffffc0a01000 t rx_poll [driver]" */
static struct symbol parse_symbol(char *line, const char *tag)
{
	struct symbol symbol = { g_ascii_strtoull(line, &line, 16), CALLER_OTHER };
	const char *type = next_word(&line) ?: "";
	const char *name = next_word(&line) ?: "";
	const char *owner = next_word(&line);

	if (!g_strcmp0(owner, tag) && strpbrk(type, "tTwW"))
		symbol.caller = CALLER_WANTED;
	else if (!owner && strstr(name, "krealloc"))
		symbol.caller = CALLER_KREALLOC;
	return symbol;
}

/* Keeps the symbols that it has, and returns false, if it finds no address in the module. */
static bool read_symbols(struct callers *callers)
{
	g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
	int fd = open(KALLSYMS, O_RDONLY | O_CLOEXEC);
	struct reader reader = { .read = reader_read_fd, .source = &fd };
	struct problem problem = {};
	bool found = false;
	char *line;

	if (fd < 0)
		die("cannot read " KALLSYMS ": %s; the kernel needs CONFIG_KALLSYMS",
		    strerror(errno));
	callers->modules = count_modules();
	while (reader_next(&reader, &line, &problem) == READ_OK) {
		struct symbol symbol = parse_symbol(line, callers->tag);

		found |= symbol.caller == CALLER_WANTED && symbol.address;
		g_array_append_val(symbols, symbol);
	}
	close(fd);
	if (*problem.text)
		die(KALLSYMS ": %s", problem.text);
	if (!found)
		return false;
	g_array_sort(symbols, by_address);
	g_clear_pointer(&callers->symbols, g_array_unref);
	callers->symbols = g_steal_pointer(&symbols);
	return true;
}

struct callers *callers_new(const char *module)
{
	g_autofree char *name = g_strdelimit(g_path_get_basename(module), "-", '_');
	struct callers *callers = g_new0(struct callers, 1);

	/* As insmod and modprobe take it. */
	*(strstr(name, ".ko") ?: name + strlen(name)) = '\0';
	callers->tag = g_strdup_printf("[%s]", name);
	callers->state_file = g_build_filename(MODULES, name, "initstate", NULL);
	if (access(callers->state_file, F_OK))
		die("the module '%s' is not loaded, or is built into the kernel; lsmod lists those that can be recorded",
		    name);
	if (!read_symbols(callers))
		die(KALLSYMS
		    " shows no code of '%s'; run as root, with kernel.kptr_restrict under 2",
		    name);
	return callers;
}

void callers_free(struct callers *callers)
{
	g_array_unref(callers->symbols);
	g_free(callers->state_file);
	g_free(callers->tag);
	g_free(callers);
}

bool callers_update(struct callers *callers)
{
	if (access(callers->state_file, F_OK))
		return false;
	/* A new module may lie right behind the last function, and would count as a part of it. */
	if (count_modules() != callers->modules)
		read_symbols(callers);
	return true;
}

/* A call site is the address after the call, so the symbol that counts is the last one below it. */
enum kmem_caller callers_find(const struct callers *callers, uint64_t address)
{
	const struct symbol *symbols = (const struct symbol *)callers->symbols->data;
	guint low = 0, high = callers->symbols->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (symbols[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? symbols[low - 1].caller : CALLER_OTHER;
}
