// SPDX-License-Identifier: GPL-2.0
/* A pool may have millions of chunks, so each is printed as it is read. */
#include <inttypes.h>
#include <stdlib.h>

#include "pool/chunk.h"
#include "support/text.h"
#include "view.h"

static bool is_wanted(const struct view *view, const struct chunk *chunk)
{
	return (!view->states || (view->states & 1U << chunk->state)) &&
	       chunk->size >= view->min_size && (!view->max_size || chunk->size <= view->max_size);
}

static void print_row(const struct chunk *chunk, bool colour, FILE *out)
{
	const struct chunk_style *style = &chunk_styles[chunk->state];
	char place[40];

	snprintf(place, sizeof(place), "%" PRIu64 "+0x%x", chunk->heap, chunk->offset);
	fprintf(out, "%-14s %#10x  %s%s%s%s\n", place, chunk->size, colour ? style->ansi : "",
		style->name, colour ? COLOUR_RESET : "", chunk->isolated ? ", isolated" : "");
}

static void print_element(const struct chunk *chunk, bool first, FILE *out)
{
	fprintf(out,
		"%s\n  { \"heap\": %" PRIu64
		", \"offset\": %u, \"size\": %u, \"state\": \"%s\"%s }",
		first ? "" : ",", chunk->heap, chunk->offset, chunk->size,
		chunk_styles[chunk->state].name, chunk->isolated ? ", \"isolated\": true" : "");
}

int view_chunks(const struct view *view)
{
	bool colour = colour_wanted(view->out);
	uint64_t count = 0, bytes = 0;
	struct pool_file file;
	struct chunk chunk;

	pool_file_open(&file, view->pool, "chunks");
	if (view->json) {
		fputs("{ \"pool\": ", view->out);
		json_write(json_text(view->pool), view->out);
		fputs(", \"chunks\": [", view->out);
	} else {
		fprintf(view->out, "%-14s %10s  %s\n", "PLACE", "SIZE", "STATE");
	}

	while (chunk_next(&file, &chunk)) {
		if (!is_wanted(view, &chunk))
			continue;
		if (view->json)
			print_element(&chunk, !count, view->out);
		else
			print_row(&chunk, colour, view->out);
		count++;
		bytes += chunk.size;
	}
	pool_file_close(&file);

	if (view->json)
		fprintf(view->out, "\n], \"count\": %" PRIu64 ", \"bytes\": %" PRIu64 " }\n", count,
			bytes);
	else
		fprintf(view->out, "%" PRIu64 " chunk%s, %" PRIu64 " bytes\n", count, plural(count),
			bytes);
	return EXIT_SUCCESS;
}
