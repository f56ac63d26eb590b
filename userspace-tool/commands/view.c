// SPDX-License-Identifier: GPL-2.0
/* The command lines of the commands that only look. */
#include <string.h>

#include "commands.h"
#include "options.h"
#include "pool/chunk.h"
#include "support/text.h"
#include "views/view.h"

enum {
	OPT_JSON = 0x100,
	OPT_SVG,
	OPT_STATE,
	OPT_MIN_SIZE,
	OPT_MAX_SIZE,
};

#define JSON_OPTION "json", OPT_JSON, NULL, 0, "Print one JSON object"

static const struct argp_option plain_options[] = { { JSON_OPTION }, {} };

static const struct argp_option map_options[] = { { JSON_OPTION },
						  { "svg", OPT_SVG, NULL, 0,
						    "Print an SVG picture" },
						  {} };

static const struct argp_option chunks_options[] = {
	{ JSON_OPTION },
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

static int show_pool(int argc, char **argv, int (*show)(const struct view *view),
		     const struct argp_option *options, const char *purpose)
{
	char *doc = g_strconcat(purpose, "\vPOOL may be left out if there is only one.", NULL);
	const struct argp argp = { options, parse_option, "[POOL]", doc };
	struct view view = { .out = stdout };
	char *pool;
	int status;

	argp_parse(&argp, argc, argv, 0, NULL, &view);
	pool = debugfs_find_pool(view.pool);
	view.pool = pool;
	status = show(&view);
	g_free(pool);
	g_free(doc);
	return status;
}

int cmd_list(int argc, char **argv)
{
	const struct argp argp = { plain_options, parse_option, NULL, "List the pools." };
	/* With a name in place already, an argument is one too many. */
	struct view view = { .pool = "", .out = stdout };

	argp_parse(&argp, argc, argv, 0, NULL, &view);
	return view_list(&view);
}

int cmd_stats(int argc, char **argv)
{
	return show_pool(argc, argv, view_stats, plain_options,
			 "Show a pool's settings and counters.");
}

int cmd_arenas(int argc, char **argv)
{
	return show_pool(argc, argv, view_arenas, plain_options, "Show a pool's arenas and heaps.");
}

int cmd_bins(int argc, char **argv)
{
	return show_pool(argc, argv, view_bins, plain_options,
			 "Show a pool's free chunks, bin by bin.");
}

int cmd_chunks(int argc, char **argv)
{
	return show_pool(argc, argv, view_chunks, chunks_options,
			 "List a pool's chunks in address order.");
}

int cmd_leaks(int argc, char **argv)
{
	return show_pool(
		argc, argv, view_leaks, plain_options,
		"Group the live blocks of a tracking pool by the stack that allocated them.");
}

int cmd_check(int argc, char **argv)
{
	return show_pool(
		argc, argv, view_check, plain_options,
		"Verify a pool's chunks and lists. The exit status is 1 if it is damaged.");
}

int cmd_map(int argc, char **argv)
{
	return show_pool(argc, argv, view_map, map_options, "Draw a pool's heaps.");
}
