// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "chunk.h"
#include "support/text.h"

/* Blue is in use, warm colours are free, and the hues stay apart for the colour-blind. */
const struct chunk_style chunk_styles[CHUNK_STATES] = {
	[CHUNK_USED] = { "used", "\033[34m", "#33669e" },
	[CHUNK_CACHE] = { "cache", "\033[36m", "#7fc8ec" },
	[CHUNK_FAST] = { "fast", "\033[32m", "#19a37f" },
	[CHUNK_UNSORTED] = { "unsorted", "\033[35m", "#d48bb5" },
	[CHUNK_SMALL] = { "small", "\033[33m", "#f3d84a" },
	[CHUNK_LARGE] = { "large", "\033[33m", "#ee9a2b" },
	[CHUNK_TOP] = { "top", "\033[2m", "#dfe2e6" },
	[CHUNK_DAMAGED] = { "damaged", "\033[1;31m", "#c4161c" },
};

enum chunk_state chunk_state_named(const char *name)
{
	enum chunk_state state = CHUNK_USED;

	while (state < CHUNK_STATES && strcmp(name, chunk_styles[state].name) != 0)
		state++;
	return state;
}

enum chunk_state chunk_state_in(const char *kind)
{
	return strcmp(kind, "depot") ? chunk_state_named(kind) : CHUNK_CACHE;
}

const char *scan_place(const char *text, uint64_t *heap, uint64_t *offset)
{
	char *end;

	*heap = strtoull(text, &end, 10);
	if (end == text || *end != '+')
		return NULL;
	*offset = strtoull(end + 1, &end, 16);
	return end;
}

static bool parse_chunk(char *line, struct chunk *chunk)
{
	const char *place = next_word(&line);
	const char *size_word = next_word(&line);
	const char *state = next_word(&line);
	uint64_t offset, size;

	if (!state || !scan_place(place, &chunk->heap, &offset) ||
	    !parse_number(size_word, &size) || size > UINT32_MAX || offset > UINT32_MAX - size)
		return false;
	chunk->offset = offset;
	chunk->size = size;
	chunk->isolated = strstr(line, "isolated=1");
	chunk->state = chunk_state_named(state);
	return chunk->state != CHUNK_STATES;
}

bool chunk_next(struct pool_file *file, struct chunk *chunk)
{
	for (char *line = pool_file_line(file); line; line = pool_file_line(file))
		if (parse_chunk(line, chunk))
			return true;
	return false;
}
