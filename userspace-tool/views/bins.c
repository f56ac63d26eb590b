// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "pool/chunk.h"
#include "support/text.h"
#include "view.h"

/* The file is made for people to read, so it is shown as it is. */
static void print_bins(const struct view *view)
{
	bool colour = colour_wanted(view->out);
	struct pool_file file;
	bool empty = true;

	pool_file_open(&file, view->pool, "bins");
	for (char *line = pool_file_line(&file); line; line = pool_file_line(&file)) {
		char *safe = text_printable(line);
		char *kind = g_strndup(safe, strcspn(safe, " "));
		enum chunk_state state = chunk_state_in(kind);

		if (colour && state != CHUNK_STATES)
			fprintf(view->out, "%s%s" COLOUR_RESET "%s\n", chunk_styles[state].ansi,
				kind, safe + strlen(kind));
		else
			fprintf(view->out, "%s\n", safe);
		g_free(kind);
		g_free(safe);
		empty = false;
	}
	if (empty)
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
	json_object_object_add(object, "bins", read_bins(view->pool));
	json_print(object, view->out);
	return EXIT_SUCCESS;
}
