// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "commands.h"
#include "options.h"
#include "pool/debugfs.h"
#include "views/diff.h"

struct diff {
	const char *old, *new; /* folders */
	const char *pool;
	bool json;
};

enum {
	OPT_JSON = 0x100,
};

static const struct argp_option diff_options[] = {
	{ "json", OPT_JSON, NULL, 0, "Print one JSON object" },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct diff *diff = state->input;
	const char **arguments[] = { &diff->old, &diff->new, &diff->pool };

	if (key == OPT_JSON)
		diff->json = true;
	else if (key == ARGP_KEY_ARG && state->arg_num < G_N_ELEMENTS(arguments))
		*arguments[state->arg_num] = arg;
	else if (key == ARGP_KEY_END && !diff->new)
		argp_error(state, "name two folders that 'ptpoolctl save' made, the older first");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp diff_argp = {
	.options = diff_options,
	.parser = parse_option,
	.args_doc = "OLD NEW [POOL]",
	.doc = "Say which sizes, and on a tracked pool which stacks, have grown between two saved dumps.\vWithout POOL, it compares all the pools that both dumps have.",
};

/* The names of all pools in @folder, or only of the one that @wanted means. */
static GPtrArray *pools_in(const char *folder, const char *wanted)
{
	GPtrArray *pools;

	debugfs_read_from(folder);
	if (debugfs_problem())
		die("%s is not a folder that can be read", folder);
	if (!wanted)
		return debugfs_pools();
	pools = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(pools, debugfs_find_pool(wanted));
	return pools;
}

static json_object *compare(const struct diff *diff, const char *old_name, const char *new_name)
{
	struct holdings *old, *new;
	json_object *result;

	debugfs_read_from(diff->old);
	old = holdings_read(old_name);
	debugfs_read_from(diff->new);
	new = holdings_read(new_name);
	result = diff_json(old, new);
	holdings_free(old);
	holdings_free(new);
	return result;
}

static bool has_pool(GPtrArray *pools, const char *name)
{
	return g_ptr_array_find_with_equal_func(pools, name, g_str_equal, NULL);
}

static void name_unpaired(GPtrArray *pools, GPtrArray *others, const char *folder)
{
	for (guint i = 0; i < pools->len; i++)
		if (!has_pool(others, pools->pdata[i]))
			message("the pool '%s' is only in %s", (char *)pools->pdata[i], folder);
}

static void compare_all(const struct diff *diff, json_object *results)
{
	GPtrArray *old = pools_in(diff->old, diff->pool);
	GPtrArray *new = pools_in(diff->new, diff->pool);

	/* A folder that is one pool's gives the pool its own name, so those names may differ. */
	if (old->len == 1 && new->len == 1) {
		if (!has_pool(old, new->pdata[0]))
			message("comparing the pool '%s' with '%s'", (char *)old->pdata[0],
				(char *)new->pdata[0]);
		json_object_array_add(results, compare(diff, old->pdata[0], new->pdata[0]));
	} else {
		name_unpaired(old, new, diff->old);
		name_unpaired(new, old, diff->new);
		for (guint i = 0; i < new->len; i++)
			if (has_pool(old, new->pdata[i]))
				json_object_array_add(results,
						      compare(diff, new->pdata[i], new->pdata[i]));
	}
	g_ptr_array_unref(old);
	g_ptr_array_unref(new);
	if (!json_object_array_length(results))
		die("%s and %s have no pool in common", diff->old, diff->new);
}

int cmd_diff(int argc, char **argv)
{
	struct diff diff = {};
	json_object *object, *results;

	options_parse(&diff_argp, argc, argv, &diff);
	object = json_object_new_object();
	results = json_set_array(object, "pools");
	compare_all(&diff, results);
	if (diff.json) {
		json_print(object, stdout);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < json_object_array_length(results); i++) {
		if (i)
			putchar('\n');
		diff_print(json_object_array_get_idx(results, i), stdout);
	}
	json_object_put(object);
	return EXIT_SUCCESS;
}
