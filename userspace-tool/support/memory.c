// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "progress.h"

/* It allocates nothing, unlike die(). */
static _Noreturn void die_of_no_memory(void)
{
	fflush(stdout);
	progress_clear();
	fputs("ptpoolctl: out of memory: the input has more blocks than this process can hold\n",
	      stderr);
	exit(EXIT_FAILURE);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *text, void *data)
{
	if (strstr(text, "failed to allocate"))
		die_of_no_memory();
	g_log_default_handler(domain, level, text, data);
}

void memory_init(void)
{
	/* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the values are flags. */
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
}

/* After a small allocation has failed, GLib has no memory to reach its log handler with. */
void *memory_alloc(size_t size)
{
	void *memory = g_try_malloc0(size);

	if (!memory)
		die_of_no_memory();
	return memory;
}
