// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "pool/debugfs.h"
#include "support/text.h"
#include "view.h"

json_object *arenas_json(const char *pool)
{
	json_object *arenas = json_object_new_array();
	json_object *heaps = NULL;
	struct pool_file file;

	pool_file_open(&file, pool, "arenas");
	for (char *line = pool_file_line(&file); line; line = pool_file_line(&file)) {
		const char *kind = next_word(&line);
		const char *name = next_word(&line);
		json_object *object;

		if (name && !strcmp(kind, "arena")) {
			object = json_append_object(arenas);
			debugfs_set_value(object, kind, name);
			debugfs_set_fields(object, line);
			/* The list takes the place of the count. */
			heaps = json_set_array(object, "heaps");
		} else if (name && heaps && !strcmp(kind, "heap")) {
			object = json_append_object(heaps);
			debugfs_set_value(object, kind, name);
			debugfs_set_fields(object, line);
			json_set_bool(object, "empty", json_get_number(object, "empty"));
		}
	}
	pool_file_close(&file);
	return arenas;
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
			  size_rounded(json_get_number(heap, "size")).text,
			  json_get_number(heap, "empty") ? "empty" : "in use");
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
	json_object *arenas = arenas_json(view->pool);

	json_object_object_add(object, "arenas", arenas);
	if (view->json) {
		json_print(object, view->out);
	} else {
		print_tables(arenas, view->out);
		json_object_put(object);
	}
	return EXIT_SUCCESS;
}
