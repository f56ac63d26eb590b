// SPDX-License-Identifier: GPL-2.0
/* A pool's counters, and the list of pools, which shows the main ones. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "pool/debugfs.h"
#include "pool/verify.h"
#include "support/text.h"
#include "view.h"

static const char *const byte_keys[] = {
	"reserve",   "limit",	     "heap_size",      "max_request", "mapped",
	"in_use",    "cached",	     "free",	       "overhead",    "peak_mapped",
	"set_aside", "reserve_free", "reserve_lowest", NULL,
};

static struct size_text size_of(const json_object *stats, const char *key)
{
	return size_rounded(json_get_number(stats, key));
}

static void print_stats(json_object *stats, const struct view *view)
{
	char *name = text_printable(view->pool);

	fprintf(view->out, "%-21s %12s\n", "pool", name);
	g_free(name);
	json_object_object_del(stats, "pool");

	json_object_object_foreach(stats, key, value) {
		fprintf(view->out, "%-21s %12s", key, json_object_get_string(value));
		if (g_strv_contains(byte_keys, key) && json_object_get_uint64(value) >= 1024)
			fprintf(view->out, " %8s", size_of(stats, key).text);
		fputc('\n', view->out);
	}
	json_object_put(stats);
}

int view_stats(const struct view *view)
{
	json_object *stats = require_stats(view->pool);

	if (view->json)
		json_print(stats, view->out);
	else
		print_stats(stats, view);
	return EXIT_SUCCESS;
}

static void add_pool_row(GPtrArray *table, const char *pool, json_object *stats)
{
	char *name = text_printable(pool);

	table_add(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%s", name,
		  size_of(stats, "mapped").text, size_of(stats, "in_use").text,
		  size_of(stats, "cached").text, size_of(stats, "free").text,
		  size_of(stats, "peak_mapped").text,
		  json_get_number(stats, "limit") ? size_of(stats, "limit").text : "-",
		  stats_sum(stats, "failed_"), stats_faults(stats), json_get_text(stats, "flags"));
	g_free(name);
}

/* A copy's check may have run after its stats were read. A live pool is spared the walk. */
static void add_saved_check(const char *pool, json_object *stats)
{
	json_object *problems;

	if (!debugfs_is_copy() || !debugfs_has_file(pool, "check"))
		return;
	verify_file(pool, "check");
	problems = read_problems(pool);
	if (problems)
		json_set_number(stats, "check_problems",
				MAX(json_get_number(stats, "check_problems"),
				    MAX(json_object_array_length(problems), 1)));
	json_object_put(problems);
}

int view_list(const struct view *view)
{
	GPtrArray *names = debugfs_pools();
	GPtrArray *table =
		table_new("POOL\tMAPPED\tIN USE\tCACHED\tFREE\tPEAK\tLIMIT\tFAILED\tFAULTS\tFLAGS");
	json_object *list = json_object_new_object();
	json_object *pools = json_set_array(list, "pools");

	for (guint i = 0; i < names->len; i++) {
		json_object *stats = read_stats(names->pdata[i]);

		if (!stats)
			continue;
		verify_file(names->pdata[i], "stats");
		add_saved_check(names->pdata[i], stats);
		add_pool_row(table, names->pdata[i], stats);
		json_object_array_add(pools, stats);
	}
	if (view->json) {
		json_print(list, view->out);
		g_ptr_array_unref(table);
	} else {
		table_print(table, "lrrrrrrrrl", view->out);
		json_object_put(list);
	}
	g_ptr_array_unref(names);
	return EXIT_SUCCESS;
}
