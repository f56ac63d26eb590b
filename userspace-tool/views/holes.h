/* SPDX-License-Identifier: GPL-2.0 */
/* What could be won from the holes between a pool's live blocks. */
#ifndef PTPOOLCTL_HOLES_H
#define PTPOOLCTL_HOLES_H

#include <glib.h>

#include "pool/chunk.h"

struct holes;

struct holes *holes_new(void);
void holes_free(struct holes *holes);
/* Takes the chunks outside the reserve, in the order of the file. */
void holes_add(struct holes *holes, const struct chunk *chunk, const char *arena, bool draining);

/* The bytes of the holes that are there because the next block had to be aligned. */
uint64_t holes_alignment_gaps(const struct holes *holes);
/* The bytes of the heaps that ptpool_relocate() could be expected to empty. */
uint64_t holes_relocatable(struct holes *holes);

#endif
