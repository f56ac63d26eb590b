// SPDX-License-Identifier: GPL-2.0
/* The command lines of the commands that change a pool. */
#include <errno.h>
#include <stdlib.h>

#include "commands.h"
#include "options.h"
#include "pool/control.h"
#include "pool/debugfs.h"
#include "support/text.h"

enum {
	OPT_RESERVE = 0x100,
	OPT_LIMIT,
};

struct control {
	const char *pool;
	struct limits_change change;
};

static const struct argp_option set_options[] = {
	{ "reserve", OPT_RESERVE, "SIZE", 0, "The new reserve; a driver's can only be raised" },
	{ "limit", OPT_LIMIT, "SIZE", 0, "The new limit, with the reserve; 0 for none" },
	{},
};

static error_t parse_pool(int key, char *arg, struct argp_state *state)
{
	struct control *control = state->input;

	if (key != ARGP_KEY_ARG || control->pool)
		return ARGP_ERR_UNKNOWN;
	control->pool = arg;
	return 0;
}

/* In the shell argp_error() returns, so these do not count on an exit. */
static error_t take_size(struct argp_state *state, const char *option, const char *text,
			 uint64_t *size)
{
	const char *cause = parse_size(text, size);

	if (cause)
		argp_error(state, "%s: '%s' %s", option, text, cause);
	return cause ? EINVAL : 0;
}

static error_t parse_set(int key, char *arg, struct argp_state *state)
{
	struct limits_change *change = &((struct control *)state->input)->change;
	bool empty = !change->has_reserve && !change->has_limit;

	switch (key) {
	case OPT_RESERVE:
		change->has_reserve = true;
		return take_size(state, "--reserve", arg, &change->reserve);
	case OPT_LIMIT:
		change->has_limit = true;
		return take_size(state, "--limit", arg, &change->limit);
	case ARGP_KEY_END:
		if (empty)
			argp_error(state, "give --reserve, --limit or both");
		return empty ? EINVAL : 0;
	default:
		return parse_pool(key, arg, state);
	}
}

static const struct argp set_argp = {
	.options = set_options,
	.parser = parse_set,
	.args_doc = "[POOL]",
	.doc = "Change the reserve or the limit of a pool that is in use.\vA refusal changes nothing. POOL may be left out if there is only one.",
};

int cmd_set(int argc, char **argv)
{
	g_autofree char *pool = NULL;
	struct control control = {};
	struct problem problem;

	options_parse(&set_argp, argc, argv, &control);
	pool = debugfs_find_pool(control.pool);
	if (!control_set(pool, &control.change, &problem))
		die("%s", problem.text);
	return EXIT_SUCCESS;
}

bool shell_set(const char *pool, int argc, char **argv, struct problem *problem)
{
	struct control control = { .pool = pool };

	if (!options_try(&set_argp, argc, argv, &control))
		return refuse(problem, "write: set [--reserve SIZE] [--limit SIZE]");
	return control_set(pool, &control.change, problem);
}

int cmd_trim(int argc, char **argv)
{
	static const struct argp argp = {
		.parser = parse_pool,
		.args_doc = "[POOL]",
		.doc = "Empty a pool's caches, and give back its empty heaps.\vPOOL may be left out if there is only one.",
	};
	g_autofree char *pool = NULL;
	struct control control = {};
	struct problem problem;

	options_parse(&argp, argc, argv, &control);
	pool = debugfs_find_pool(control.pool);
	if (!control_trim(pool, &problem))
		die("%s", problem.text);
	return EXIT_SUCCESS;
}
