/* SPDX-License-Identifier: GPL-2.0 */
/* A pool's heaps, ready to be drawn at any scale. */
#ifndef PTPOOLCTL_MAP_H
#define PTPOOLCTL_MAP_H

#include <stdio.h>

#include "pool/chunk.h"

/* Neighbouring chunks in one state and of one size. */
struct map_run {
	uint32_t offset;
	uint32_t chunk_size;
	uint32_t count;
	enum chunk_state state;
};

struct map_totals {
	uint64_t size;
	uint64_t bytes[CHUNK_STATES];
	uint64_t free; /* in the states of CHUNK_FREE_STATES */
	uint64_t free_chunks;
	uint64_t largest_free;
};

struct map_heap {
	uint64_t number;
	char *arena;
	bool draining;
	struct map_totals totals;
	GArray *runs;
};

struct map {
	const char *pool;
	struct map_totals totals;
	GArray *heaps;
};

/* The bytes that each state has in a stretch of a heap. */
struct map_cell {
	uint32_t bytes[CHUNK_STATES];
};

void map_load(struct map *map, const char *pool);
void map_unload(struct map *map);

/* The smallest power of two of bytes per cell at which the heaps fit in about @rows rows. */
uint64_t map_scale(const struct map *map, unsigned int columns, unsigned int rows, uint64_t least);
/* Cuts a heap into cells of @scale bytes. */
GArray *map_cells(const struct map_heap *heap, uint64_t scale);
/* One line on the sizes and the fragmentation. The caller frees it. */
char *map_caption(const struct map *map);

void map_draw_text(const struct map *map, FILE *out);
void map_draw_svg(const struct map *map, FILE *out);

static inline const struct map_heap *map_heap(const struct map *map, guint index)
{
	return &g_array_index(map->heaps, struct map_heap, index);
}

#endif
