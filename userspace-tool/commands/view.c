// SPDX-License-Identifier: GPL-2.0
/* The command lines of the commands that only look. */
#include <string.h>

#include "commands.h"
#include "options.h"
#include "pool/chunk.h"
#include "pool/debugfs.h"
#include "pool/verify.h"
#include "support/text.h"
#include "views/view.h"

enum {
	OPT_JSON = 0x100,
	OPT_FROM,
	OPT_SVG,
	OPT_STATE,
	OPT_MIN_SIZE,
	OPT_MAX_SIZE,
};

#define JSON_OPTION "json", OPT_JSON, NULL, 0, "Print one JSON object"
#define FROM_OPTION "from", OPT_FROM, "DIR", 0, "Read a saved dump, not the running kernel"

static const struct argp_option plain_options[] = { { JSON_OPTION }, { FROM_OPTION }, {} };

static const struct argp_option map_options[] = {
	{ JSON_OPTION },
	{ FROM_OPTION },
	{ "svg", OPT_SVG, NULL, 0, "Print an SVG picture" },
	{},
};

static const struct argp_option chunks_options[] = {
	{ JSON_OPTION },
	{ FROM_OPTION },
	{ "state", OPT_STATE, "LIST", 0,
	  "Only these states, with commas: used, cache, fast, unsorted, small, large, top, damaged; free is all from fast to top" },
	{ "min-size", OPT_MIN_SIZE, "SIZE", 0, "Only chunks of at least this size" },
	{ "max-size", OPT_MAX_SIZE, "SIZE", 0, "Only chunks of at most this size" },
	{}
};

static unsigned int parse_states(struct argp_state *state, char *list)
{
	unsigned int states = 0;

	for (char *c = list; *c; c++)
		*c = g_ascii_tolower(*c);
	while (list) {
		const char *name = g_strstrip(strsep(&list, ","));

		if (!strcmp(name, "free"))
			states |= CHUNK_FREE_STATES;
		else if (chunk_state_named(name) != CHUNK_STATES)
			states |= 1U << chunk_state_named(name);
		else
			argp_error(
				state,
				"--state: '%s' is none of used, cache, free, fast, unsorted, small, large, top, damaged",
				text_printable(name));
	}
	return states;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct view *view = state->input;

	switch (key) {
	case OPT_JSON:
		view->json = true;
		break;
	case OPT_FROM:
		debugfs_read_from(arg);
		break;
	case OPT_SVG:
		view->svg = true;
		break;
	case OPT_STATE:
		view->states |= parse_states(state, arg);
		break;
	case OPT_MIN_SIZE:
		view->min_size = option_size(state, "--min-size", arg);
		break;
	case OPT_MAX_SIZE:
		view->max_size = option_size(state, "--max-size", arg) ?: 1;
		break;
	case ARGP_KEY_ARG:
		if (view->pool)
			return ARGP_ERR_UNKNOWN;
		view->pool = arg;
		break;
	case ARGP_KEY_END:
		if (view->json && view->svg)
			argp_error(state, "--json and --svg exclude each other");
		if (view->max_size && view->min_size > view->max_size)
			argp_error(state, "--min-size is above --max-size");
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

struct view_command {
	int (*show)(const struct view *view);
	const char *purpose;
	const char *files[3]; /* that it reads, besides stats */
	const struct argp_option *options; /* NULL for the plain ones */
};

static int show_pool(int argc, char **argv, const struct view_command *command)
{
	g_autofree char *doc = g_strconcat(command->purpose,
					   "\vPOOL may be left out if there is only one.", NULL);
	const struct argp argp = { command->options ?: plain_options, parse_option, "[POOL]", doc };
	struct view view = { .out = stdout };
	g_autofree char *pool = NULL;

	options_parse(&argp, argc, argv, &view);
	pool = debugfs_find_pool(view.pool);
	verify_file(pool, "stats");
	for (const char *const *file = command->files; *file; file++)
		verify_file(pool, *file);
	view.pool = pool;
	return command->show(&view);
}

static int cmd_list(int argc, char **argv)
{
	const struct argp argp = { plain_options, parse_option, NULL, "List the pools." };
	/* With a name in place already, an argument is one too many. */
	struct view view = { .pool = "", .out = stdout };

	options_parse(&argp, argc, argv, &view);
	return view_list(&view);
}

static int cmd_why(int argc, char **argv)
{
	static const struct view_command why = {
		view_why,
		"Say what a pool's mapped bytes are for, and what would help most. The exit status is 1 if it is damaged.",
		{ "arenas", "chunks" },
	};

	return show_pool(argc, argv, &why);
}

static int cmd_stats(int argc, char **argv)
{
	static const struct view_command stats = {
		view_stats,
		"Show a pool's settings and counters.",
	};

	return show_pool(argc, argv, &stats);
}

static int cmd_arenas(int argc, char **argv)
{
	static const struct view_command arenas = {
		view_arenas,
		"Show a pool's arenas and heaps.",
		{ "arenas" },
	};

	return show_pool(argc, argv, &arenas);
}

static int cmd_bins(int argc, char **argv)
{
	static const struct view_command bins = {
		view_bins,
		"Show a pool's free chunks, bin by bin.",
		{ "bins" },
	};

	return show_pool(argc, argv, &bins);
}

static int cmd_chunks(int argc, char **argv)
{
	static const struct view_command chunks = {
		view_chunks,
		"List a pool's chunks in address order.",
		{ "arenas", "chunks" },
		chunks_options,
	};

	return show_pool(argc, argv, &chunks);
}

static int cmd_map(int argc, char **argv)
{
	static const struct view_command map = {
		view_map,
		"Draw a pool's heaps.",
		{ "arenas", "chunks" },
		map_options,
	};

	return show_pool(argc, argv, &map);
}

static int cmd_leaks(int argc, char **argv)
{
	static const struct view_command leaks = {
		view_leaks,
		"Group the live blocks of a tracking pool by the stack that allocated them.",
		{ "leaks" },
	};

	return show_pool(argc, argv, &leaks);
}

static int cmd_check(int argc, char **argv)
{
	static const struct view_command check = {
		view_check,
		"Verify a pool's chunks and lists. The exit status is 1 if it is damaged.",
		{ "check" },
	};

	return show_pool(argc, argv, &check);
}

const struct command view_commands[] = {
	{ "why", cmd_why, "Say why a pool is as big as it is, and what would help" },
	{ "list", cmd_list, "List the pools" },
	{ "stats", cmd_stats, "Show a pool's settings and counters" },
	{ "arenas", cmd_arenas, "Show a pool's arenas and heaps" },
	{ "bins", cmd_bins, "Show the free chunks, bin by bin" },
	{ "chunks", cmd_chunks, "List chunks in address order" },
	{ "map", cmd_map, "Draw the heaps, in the terminal or as an SVG" },
	{ "leaks", cmd_leaks, "Group live blocks by the stack that allocated them" },
	{ "check", cmd_check, "Verify a pool's chunks and lists" },
	{ "save", cmd_save, "Copy the pools' dumps into a folder, for --from" },
	{ "diff", cmd_diff, "Say which sizes and stacks have grown between two dumps" },
	{}
};
