// SPDX-License-Identifier: GPL-2.0
/* The map in characters. They tell the states apart without colour too. */
#include <inttypes.h>

#include "map.h"
#include "support/output.h"
#include "support/text.h"

#define COLUMNS 64
#define ROWS 16
#define LEAST_SCALE 16

struct glyph {
	char character;
	enum chunk_state colour;
};

static struct glyph choose_glyph(const struct map_cell *cell)
{
	static const char characters[CHUNK_STATES] = {
		[CHUNK_CACHE] = 'c', [CHUNK_FAST] = 'f',  [CHUNK_UNSORTED] = '.',
		[CHUNK_SMALL] = '.', [CHUNK_LARGE] = '.', [CHUNK_TOP] = '_',
	};
	enum chunk_state most = CHUNK_CACHE;
	uint64_t unused = 0;

	if (cell->bytes[CHUNK_DAMAGED])
		return (struct glyph){ 'X', CHUNK_DAMAGED };
	for (enum chunk_state state = CHUNK_CACHE; state <= CHUNK_TOP; state++) {
		unused += cell->bytes[state];
		if (cell->bytes[state] > cell->bytes[most])
			most = state;
	}
	/* The walk of a busy pool can pass over chunks. */
	if (!cell->bytes[CHUNK_USED] && !unused)
		return (struct glyph){ ' ', CHUNK_TOP };
	/* One small block pins a heap, so it shows at any scale. */
	if (!cell->bytes[CHUNK_USED])
		return (struct glyph){ characters[most], most };
	if (cell->bytes[CHUNK_USED] < unused)
		return (struct glyph){ ':', most };
	return (struct glyph){ unused ? '+' : '#', CHUNK_USED };
}

static void draw_row(const struct map_cell *cells, guint count, bool colour, FILE *out)
{
	enum chunk_state current = CHUNK_STATES;

	for (guint i = 0; i < count; i++) {
		struct glyph glyph = choose_glyph(&cells[i]);

		if (colour && glyph.colour != current)
			fprintf(out, COLOUR_RESET "%s", chunk_styles[glyph.colour].ansi);
		current = glyph.colour;
		fputc(glyph.character, out);
	}
	fputs(colour ? COLOUR_RESET "\n" : "\n", out);
}

static void draw_heap(const struct map_heap *heap, uint64_t scale, FILE *out)
{
	GArray *cells = map_cells(heap, scale);

	fprintf(out, "heap %" PRIu64 ", arena %s: %s, %" PRIu64 "%% used%s\n", heap->number,
		heap->arena, size_rounded(heap->totals.size).text,
		heap->totals.bytes[CHUNK_USED] * 100 / heap->totals.size,
		heap->draining ? ", draining" : "");
	for (guint first = 0; first < cells->len; first += COLUMNS) {
		char offset[24];

		snprintf(offset, sizeof(offset), "0x%" PRIx64, first * scale);
		fprintf(out, "%10s  ", offset);
		draw_row(&g_array_index(cells, struct map_cell, first),
			 MIN(COLUMNS, cells->len - first), colour_wanted(out), out);
	}
	g_array_unref(cells);
}

void map_draw_text(const struct map *map, FILE *out)
{
	uint64_t scale = map_scale(map, COLUMNS, ROWS, LEAST_SCALE);
	char *caption = map_caption(map);

	for (guint i = 0; i < map->heaps->len; i++)
		draw_heap(map_heap(map, i), scale, out);
	if (map->heaps->len)
		fprintf(out,
			"\nIn use:  # all   + more than half   : less than half%s\n"
			"Free:    c in a cache   f in a fastbin   . a hole   _ top, the unused end\n"
			"A character is %s bytes.\n",
			map->totals.bytes[CHUNK_DAMAGED] ? "   X damaged" : "",
			size_exact(scale).text);
	fprintf(out, "%s\n", caption);
	g_free(caption);
}
