// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "pool/chunk.h"
#include "support/text.h"
#include "view.h"

/* "0x50", or "0x1000-0x11f0". Returns the smaller. */
static uint64_t set_size_range(json_object *bin, const char *word)
{
	char *end;
	uint64_t min = strtoull(word, &end, 16);

	json_set_number(bin, "min_size", min);
	json_set_number(bin, "max_size", *end == '-' ? strtoull(end + 1, NULL, 16) : min);
	return min;
}

static void set_chunks(json_object *bin, char *list, uint64_t bin_size)
{
	json_object *chunks = json_set_array(bin, "chunks");
	bool damaged = false;

	for (const char *word = next_word(&list); word; word = next_word(&list)) {
		uint64_t heap, offset;
		const char *end = debugfs_scan_place(word, &heap, &offset);
		json_object *chunk;

		damaged |= !strcmp(word, "damaged");
		if (!end)
			continue;
		chunk = json_append_object(chunks);
		json_set_number(chunk, "heap", heap);
		json_set_number(chunk, "offset", offset);
		json_set_number(chunk, "size",
				*end == '(' ? strtoull(end + 1, NULL, 16) : bin_size);
	}
	json_set_bool(bin, "truncated",
		      json_object_array_length(chunks) < json_get_number(bin, "count"));
	json_set_bool(bin, "damaged", damaged);
}

static void add_bin(json_object *bins, char *line)
{
	char *head = strsep(&line, ":");
	const char *kind = next_word(&head);
	uint64_t size = 0;
	json_object *bin;

	if (!line || !kind || chunk_state_named(kind) == CHUNK_STATES)
		return;
	bin = json_append_object(bins);
	json_set_text(bin, "kind", kind);
	if (g_str_has_prefix(head, "0x"))
		size = set_size_range(bin, next_word(&head));
	debugfs_set_fields(bin, head);
	set_chunks(bin, line, size);
}

json_object *bins_json(const char *pool)
{
	json_object *bins = json_object_new_array();
	struct pool_file file;

	pool_file_open(&file, pool, "bins");
	for (char *line = pool_file_line(&file); line; line = pool_file_line(&file))
		add_bin(bins, line);
	pool_file_close(&file);
	return bins;
}

/* The file is made for people to read, so it is shown as it is. */
static void print_bins(const struct view *view)
{
	bool colour = colour_wanted(view->out);
	struct pool_file file;

	pool_file_open(&file, view->pool, "bins");
	for (char *line = pool_file_line(&file); line; line = pool_file_line(&file)) {
		char *safe = text_printable(line);
		char *kind = g_strndup(safe, strcspn(safe, " "));
		enum chunk_state state = chunk_state_named(kind);

		if (colour && state != CHUNK_STATES)
			fprintf(view->out, "%s%s" COLOUR_RESET "%s\n", chunk_styles[state].ansi,
				kind, safe + strlen(kind));
		else
			fprintf(view->out, "%s\n", safe);
		g_free(kind);
		g_free(safe);
	}
	if (!ftell(file.stream))
		fputs("# every bin is empty\n", view->out);
	pool_file_close(&file);
}

int view_bins(const struct view *view)
{
	json_object *object;

	if (!view->json) {
		print_bins(view);
		return EXIT_SUCCESS;
	}
	object = view_json(view);
	json_object_object_add(object, "bins", bins_json(view->pool));
	json_print(object, view->out);
	return EXIT_SUCCESS;
}
