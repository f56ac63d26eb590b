// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"
#include "view.h"

static const char *heap_state(const json_object *heap)
{
	if (json_get_number(heap, "empty"))
		return "empty";
	return json_get_number(heap, "draining") ? "draining" : "in use";
}

static void add_rows(const json_object *arena, GPtrArray *arena_table, GPtrArray *heap_table)
{
	const json_object *heaps = json_object_object_get(arena, "heaps");
	const char *name = json_get_text(arena, "arena");
	const char *cpus = json_get_text(arena, "cpus");

	table_add(arena_table, "%s\t%s\t%s\t%zu\t%s\t%s\t%s", name, json_get_text(arena, "node"),
		  *cpus ? cpus : "-", json_object_array_length(heaps),
		  size_rounded(json_get_number(arena, "mapped")).text,
		  size_rounded(json_get_number(arena, "used")).text,
		  size_rounded(json_get_number(arena, "free")).text);

	for (size_t i = 0; i < json_object_array_length(heaps); i++) {
		const json_object *heap = json_object_array_get_idx(heaps, i);

		table_add(heap_table, "%s\t%s\t%s\t%s", json_get_text(heap, "heap"), name,
			  size_rounded(json_get_number(heap, "size")).text, heap_state(heap));
	}
}

static void print_tables(const json_object *arenas, FILE *out)
{
	GPtrArray *arena_table = table_new("ARENA\tNODE\tCPUS\tHEAPS\tMAPPED\tUSED\tFREE");
	GPtrArray *heap_table = table_new("HEAP\tARENA\tSIZE\tSTATE");

	for (size_t i = 0; i < json_object_array_length(arenas); i++)
		add_rows(json_object_array_get_idx(arenas, i), arena_table, heap_table);
	table_print(arena_table, "lrlrrrr", out);
	fputc('\n', out);
	table_print(heap_table, "llrl", out);
}

int view_arenas(const struct view *view)
{
	json_object *object = view_json(view);
	json_object *arenas = read_arenas(view->pool);

	json_object_object_add(object, "arenas", arenas);
	if (view->json) {
		json_print(object, view->out);
	} else {
		print_tables(arenas, view->out);
		json_object_put(object);
	}
	return EXIT_SUCCESS;
}
