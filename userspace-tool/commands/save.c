// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "commands.h"
#include "options.h"
#include "pool/debugfs.h"
#include "pool/save.h"

struct save {
	const char *pool;
	const char *folder;
};

static const struct argp_option save_options[] = {
	{ "output", 'o', "DIR", 0, "The new folder (default ptpool-DATE-TIME)" },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct save *save = state->input;

	if (key == 'o')
		save->folder = arg;
	else if (key == ARGP_KEY_ARG && !save->pool)
		save->pool = arg;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp save_argp = {
	.options = save_options,
	.parser = parse_option,
	.args_doc = "[POOL]",
	.doc = "Copy the dumps of one pool, or of all, into a new folder.\vThe copy holds no kernel address and nothing of the blocks' contents.",
};

int cmd_save(int argc, char **argv)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *dated = g_date_time_format(now, "ptpool-%Y%m%d-%H%M%S");
	struct save save = { .folder = dated };
	g_autofree char *pool = NULL;

	options_parse(&save_argp, argc, argv, &save);
	if (save.pool)
		pool = debugfs_find_pool(save.pool);
	save_pools(pool, save.folder);
	return EXIT_SUCCESS;
}
