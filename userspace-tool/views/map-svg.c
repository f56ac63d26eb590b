// SPDX-License-Identifier: GPL-2.0
/*
 * The map as a picture. Each column of a row is a stack of the states in its
 * bytes, so a colour's area is true to its share however small the chunks are,
 * and the size of the file does not depend on their number.
 */
#include <inttypes.h>
#include <string.h>

#include "map.h"
#include "support/text.h"

#define COLUMNS 256
#define ROWS 24
#define LEAST_SCALE 16

/* In pixels. */
#define COLUMN_WIDTH 3
#define ROW_HEIGHT 18
#define ROW_PITCH 20
#define HEAP_GAP 8
#define MARGIN 16
#define LEFT 200
#define WIDTH (LEFT + COLUMNS * COLUMN_WIDTH + MARGIN)
#define HEADER_HEIGHT 64
#define LEGEND_COLUMNS 2
#define LEGEND_ROWS (CHUNK_STATES / LEGEND_COLUMNS)
#define LEGEND_HEIGHT (LEGEND_ROWS * ROW_PITCH + 44)
#define SWATCH 12

/* Draws @count equal columns. Whatever is there gets at least a pixel. */
static void draw_columns(const struct map_cell *cell, int x, int y, int count, FILE *out)
{
	uint64_t total = 0, below = 0;
	int states_left = 0, filled = 0;

	for (int state = 0; state < CHUNK_STATES; state++) {
		total += cell->bytes[state];
		states_left += !!cell->bytes[state];
	}
	for (int state = 0; state < CHUNK_STATES && total; state++) {
		int level;

		if (!cell->bytes[state])
			continue;
		below += cell->bytes[state];
		states_left--;
		level = (int)((below * ROW_HEIGHT + total / 2) / total);
		level = CLAMP(level, filled + 1, ROW_HEIGHT - states_left);
		fprintf(out, "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>\n", x,
			y + ROW_HEIGHT - level, count * COLUMN_WIDTH, level - filled,
			chunk_styles[state].svg);
		filled = level;
	}
}

static void draw_row(const struct map_cell *cells, int count, int y, FILE *out)
{
	int first = 0;

	for (int i = 1; i <= count; i++) {
		if (i < count && !memcmp(&cells[i], &cells[first], sizeof(*cells)))
			continue;
		draw_columns(&cells[first], LEFT + first * COLUMN_WIDTH, y, i - first, out);
		first = i;
	}
}

static int heap_height(const struct map_heap *heap, uint64_t scale)
{
	uint64_t row_bytes = scale * COLUMNS;

	return (int)((heap->totals.size + row_bytes - 1) / row_bytes) * ROW_PITCH + HEAP_GAP;
}

static void draw_heap(const struct map_heap *heap, uint64_t scale, int y, FILE *out)
{
	char *arena = g_markup_escape_text(heap->arena, -1);
	GArray *cells = map_cells(heap, scale);

	fprintf(out,
		"<text x='%d' y='%d'>heap %" PRIu64 " <tspan fill='#667'>%s%s%s</tspan></text>\n",
		MARGIN, y + ROW_HEIGHT - 5, heap->number, strcmp(arena, "reserve") ? "arena " : "",
		arena, heap->draining ? ", draining" : "");
	for (guint first = 0; first < cells->len; first += COLUMNS, y += ROW_PITCH)
		draw_row(&g_array_index(cells, struct map_cell, first),
			 (int)MIN(COLUMNS, cells->len - first), y, out);
	g_array_unref(cells);
	g_free(arena);
}

static void draw_header(const struct map *map, int height, FILE *out)
{
	char *printable = text_printable(map->pool);
	char *name = g_markup_escape_text(printable, -1);
	char *caption = map_caption(map);

	fprintf(out,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d'\n"
		" font-family='sans-serif' font-size='12' fill='#1c2128' shape-rendering='crispEdges'>\n"
		"<title>The heaps of pool %s</title>\n"
		"<rect width='100%%' height='100%%' fill='#fff'/>\n",
		WIDTH, height, WIDTH, height, name);
	fprintf(out, "<text x='%d' y='28' font-size='16' font-weight='bold'>Pool %s</text>\n",
		MARGIN, name);
	fprintf(out, "<text x='%d' y='48'>%s</text>\n", MARGIN, caption);
	g_free(caption);
	g_free(name);
	g_free(printable);
}

static void draw_legend(const struct map *map, uint64_t scale, int top, FILE *out)
{
	static const char *const meanings[CHUNK_STATES] = {
		[CHUNK_USED] = "blocks that callers hold",
		[CHUNK_CACHE] = "freed, and kept for quick reuse",
		[CHUNK_FAST] = "free, small and not yet merged",
		[CHUNK_UNSORTED] = "free, and not yet sorted by size",
		[CHUNK_SMALL] = "free holes under 1K",
		[CHUNK_LARGE] = "free holes of 1K or more",
		[CHUNK_TOP] = "free, the unused end of a heap",
		[CHUNK_DAMAGED] = "set aside after a fault",
	};

	for (int state = 0; state < CHUNK_STATES; state++) {
		int x = MARGIN + state / LEGEND_ROWS * WIDTH / LEGEND_COLUMNS;
		int y = top + state % LEGEND_ROWS * ROW_PITCH;

		if (state == CHUNK_DAMAGED && !map->totals.bytes[state])
			continue;
		fprintf(out, "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>\n", x, y,
			SWATCH, SWATCH, chunk_styles[state].svg);
		fprintf(out, "<text x='%d' y='%d'>%s %s<tspan fill='#667'>: %s</tspan></text>\n",
			x + SWATCH + 4, y + SWATCH - 2, chunk_styles[state].name,
			size_rounded(map->totals.bytes[state]).text, meanings[state]);
	}
	fprintf(out, "<text x='%d' y='%d' fill='#667'>Addresses run left to right. ", MARGIN,
		top + LEGEND_ROWS * ROW_PITCH + 16);
	fprintf(out,
		"A full row is %s bytes, and each column stacks the states of %s bytes.</text>\n",
		size_exact(scale * COLUMNS).text, size_exact(scale).text);
}

void map_draw_svg(const struct map *map, FILE *out)
{
	uint64_t scale = map_scale(map, COLUMNS, ROWS, LEAST_SCALE);
	int height = HEADER_HEIGHT + LEGEND_HEIGHT;
	int y = HEADER_HEIGHT;

	for (guint i = 0; i < map->heaps->len; i++)
		height += heap_height(map_heap(map, i), scale);
	draw_header(map, height, out);
	for (guint i = 0; i < map->heaps->len; i++) {
		draw_heap(map_heap(map, i), scale, y, out);
		y += heap_height(map_heap(map, i), scale);
	}
	draw_legend(map, scale, y + HEAP_GAP, out);
	fputs("</svg>\n", out);
}
