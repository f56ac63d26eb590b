// SPDX-License-Identifier: GPL-2.0
/* The views that look for a driver's mistakes: check and leaks. */
#include <inttypes.h>
#include <stdlib.h>

#include "support/text.h"
#include "view.h"

static void print_safely(const char *indent, const char *line, FILE *out)
{
	char *safe = text_printable(line);

	fprintf(out, "%s%s\n", indent, safe);
	g_free(safe);
}

int view_check(const struct view *view)
{
	json_object *problems = read_problems(view->pool);
	bool sound = !problems;
	json_object *problem;

	problems = problems ?: json_object_new_array();
	if (view->json) {
		json_object *object = view_json(view);

		json_object_object_add(object, "problems", problems);
		json_set_bool(object, "ok", sound);
		json_print(object, view->out);
	} else {
		json_for_each(problem, problems)
			print_safely("", json_object_get_string(problem), view->out);
		fputs(sound ? "ok\n" : "damaged\n", view->out);
		json_object_put(problems);
	}
	return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void print_sites(const json_object *sites, FILE *out)
{
	size_t count = json_object_array_length(sites);

	if (!count)
		fputs("no live blocks\n", out);
	for (size_t i = 0; i < count; i++) {
		const json_object *site = json_object_array_get_idx(sites, i);
		const json_object *stack = json_object_object_get(site, "stack");
		uint64_t blocks = json_get_number(site, "blocks");

		fprintf(out, "%s%" PRIu64 " bytes in %" PRIu64 " block%s\n", i ? "\n" : "",
			json_get_number(site, "bytes"), blocks, plural(blocks));
		for (size_t j = 0; j < json_object_array_length(stack); j++)
			print_safely("  ",
				     json_object_get_string(json_object_array_get_idx(stack, j)),
				     out);
	}
}

int view_leaks(const struct view *view)
{
	json_object *stats = require_stats(view->pool);
	json_object *object, *sites;

	if (!stats_has_flag(stats, "track"))
		die("the pool '%s' does not track its blocks; create it with PTPOOL_TRACK, or --track",
		    view->pool);
	json_object_put(stats);

	object = view_json(view);
	sites = read_sites(view->pool, "leaks");
	json_object_object_add(object, "sites", sites);
	if (view->json) {
		json_print(object, view->out);
	} else {
		print_sites(sites, view->out);
		json_object_put(object);
	}
	return EXIT_SUCCESS;
}
