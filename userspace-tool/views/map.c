// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "map.h"
#include "support/text.h"
#include "view.h"

static void add_to_totals(struct map_totals *totals, const struct chunk *chunk)
{
	totals->bytes[chunk->state] += chunk->size;
	if (CHUNK_FREE_STATES & 1U << chunk->state) {
		totals->free += chunk->size;
		totals->free_chunks++;
		totals->largest_free = MAX(totals->largest_free, chunk->size);
	}
}

static void add_to_runs(GArray *runs, const struct chunk *chunk)
{
	struct map_run run = { chunk->offset, chunk->size, 1, chunk->state };

	if (runs->len) {
		struct map_run *last = &g_array_index(runs, struct map_run, runs->len - 1);

		if (last->state == chunk->state && last->chunk_size == chunk->size &&
		    last->offset + last->count * last->chunk_size == chunk->offset) {
			last->count++;
			return;
		}
	}
	g_array_append_val(runs, run);
}

static struct map_heap *add_heap(struct map *map, uint64_t number, const json_object *heaps)
{
	struct map_heap heap = { .number = number };
	const char *arena = json_get_text(heaps_find(heaps, number), "arena");

	/* A busy pool may have mapped the heap since. */
	heap.arena = g_strdup(*arena ? arena : "?");
	heap.draining = json_get_number(heaps_find(heaps, number), "draining");
	heap.runs = g_array_new(FALSE, FALSE, sizeof(struct map_run));
	g_array_append_val(map->heaps, heap);
	return &g_array_index(map->heaps, struct map_heap, map->heaps->len - 1);
}

void map_load(struct map *map, const char *pool)
{
	json_object *heaps = read_heaps(pool);
	struct map_heap *heap = NULL;
	struct pool_file file;
	struct chunk chunk;

	*map = (struct map){ .pool = pool };
	map->heaps = g_array_new(FALSE, FALSE, sizeof(struct map_heap));
	pool_file_open(&file, pool, "chunks");
	while (chunk_next(&file, &chunk)) {
		uint64_t end = (uint64_t)chunk.offset + chunk.size + FENCEPOST_BYTES;

		if (!heap || heap->number != chunk.heap)
			heap = add_heap(map, chunk.heap, heaps);
		if (end > heap->totals.size) {
			map->totals.size += end - heap->totals.size;
			heap->totals.size = end;
		}
		add_to_totals(&heap->totals, &chunk);
		add_to_totals(&map->totals, &chunk);
		add_to_runs(heap->runs, &chunk);
	}
	pool_file_close(&file);
	json_object_put(heaps);
}

void map_unload(struct map *map)
{
	for (guint i = 0; i < map->heaps->len; i++) {
		g_free(map_heap(map, i)->arena);
		g_array_unref(map_heap(map, i)->runs);
	}
	g_array_unref(map->heaps);
}

uint64_t map_scale(const struct map *map, unsigned int columns, unsigned int rows, uint64_t least)
{
	uint64_t scale = least;

	while (scale * columns * rows < map->totals.size)
		scale *= 2;
	return scale;
}

GArray *map_cells(const struct map_heap *heap, uint64_t scale)
{
	GArray *cells = g_array_new(FALSE, TRUE, sizeof(struct map_cell));

	g_array_set_size(cells, (heap->totals.size - FENCEPOST_BYTES + scale - 1) / scale);
	for (guint i = 0; i < heap->runs->len; i++) {
		const struct map_run *run = &g_array_index(heap->runs, struct map_run, i);
		uint64_t end = run->offset + (uint64_t)run->count * run->chunk_size;

		for (uint64_t at = run->offset; at < end;) {
			struct map_cell *cell = &g_array_index(cells, struct map_cell, at / scale);
			uint64_t bytes = MIN(end - at, scale - at % scale);

			cell->bytes[run->state] += bytes;
			at += bytes;
		}
	}
	return cells;
}

char *map_caption(const struct map *map)
{
	const struct map_totals *totals = &map->totals;

	return g_strdup_printf("%s in %u heap%s: %s used, %s cached, %s free in %" PRIu64
			       " chunk%s, the largest %s",
			       size_rounded(totals->size).text, map->heaps->len,
			       plural(map->heaps->len),
			       size_rounded(totals->bytes[CHUNK_USED]).text,
			       size_rounded(totals->bytes[CHUNK_CACHE]).text,
			       size_rounded(totals->free).text, totals->free_chunks,
			       plural(totals->free_chunks),
			       size_rounded(totals->largest_free).text);
}

static void set_totals(json_object *object, const struct map_totals *totals)
{
	json_object *bytes = json_object_new_object();

	json_set_number(object, "size", totals->size);
	json_set_number(object, "free", totals->free);
	json_set_number(object, "free_chunks", totals->free_chunks);
	json_set_number(object, "largest_free", totals->largest_free);
	for (int state = 0; state < CHUNK_STATES; state++)
		json_set_number(bytes, chunk_styles[state].name, totals->bytes[state]);
	json_object_object_add(object, "bytes", bytes);
}

static void print_json(const struct map *map, const struct view *view)
{
	json_object *object = view_json(view);
	json_object *heaps;

	set_totals(object, &map->totals);
	heaps = json_set_array(object, "heaps");
	for (guint i = 0; i < map->heaps->len; i++) {
		json_object *heap = json_append_object(heaps);

		json_set_number(heap, "heap", map_heap(map, i)->number);
		json_set_text(heap, "arena", map_heap(map, i)->arena);
		json_set_bool(heap, "draining", map_heap(map, i)->draining);
		set_totals(heap, &map_heap(map, i)->totals);
	}
	json_print(object, view->out);
}

int view_map(const struct view *view)
{
	struct map map;

	map_load(&map, view->pool);
	if (view->json)
		print_json(&map, view);
	else if (view->svg)
		map_draw_svg(&map, view->out);
	else
		map_draw_text(&map, view->out);
	map_unload(&map);
	return EXIT_SUCCESS;
}
