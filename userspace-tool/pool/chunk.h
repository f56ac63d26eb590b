/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a pool's chunks file. */
#ifndef PTPOOLCTL_CHUNK_H
#define PTPOOLCTL_CHUNK_H

#include <stdint.h>

#include "file.h"

#define CHUNK_HEADER_BYTES 8
/* A block starts this far into its chunk. */
#define BLOCK_OFFSET 16
/* Heaps start on a page, so an offset shows no alignment above 1 << 12. */
#define PAGE_ORDER 12
/* The bytes at a heap's end that no chunk covers. */
#define FENCEPOST_BYTES 16

enum chunk_state {
	CHUNK_USED,
	CHUNK_CACHE,
	CHUNK_FAST,
	CHUNK_UNSORTED,
	CHUNK_SMALL,
	CHUNK_LARGE,
	CHUNK_TOP,
	CHUNK_DAMAGED,
	CHUNK_STATES,
};

/* The states that the counter "free" adds up. */
#define CHUNK_FREE_STATES                                                                  \
	(1U << CHUNK_FAST | 1U << CHUNK_UNSORTED | 1U << CHUNK_SMALL | 1U << CHUNK_LARGE | \
	 1U << CHUNK_TOP)

struct chunk {
	uint64_t heap;
	uint32_t offset;
	uint32_t size;
	enum chunk_state state;
	bool isolated; /* free, but in no bin, as its heap is draining, empty or one block's */
};

struct chunk_style {
	const char *name;
	const char *ansi;
	const char *svg;
};

extern const struct chunk_style chunk_styles[CHUNK_STATES];

/* CHUNK_STATES for a name that is not known. */
enum chunk_state chunk_state_named(const char *name);
/* The state of the chunks in a kind of bin; CHUNK_STATES if it is not known. */
enum chunk_state chunk_state_in(const char *kind);
/* Reads HEAP+0xOFFSET. Returns what follows, or NULL if @text does not start with a place. */
const char *scan_place(const char *text, uint64_t *heap, uint64_t *offset);
/* False at the end of the file. */
bool chunk_next(struct pool_file *file, struct chunk *chunk);

#endif
