/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_NATIVE_MEMORY_H
#define PTPOOL_NATIVE_MEMORY_H

#include <linux/gfp.h>
#include <linux/sizes.h>

/* The heap at @memory is for @node, and starts with the pages of the one at @old, if any. */
void recycled_memory_note(const void *memory, int node, const void *old);
/* Return: the node that the heap at @memory was asked of. */
int recycled_memory_node(const void *memory);
/* From now on, a mapping fails if it would take all that is mapped beyond @bytes. */
void recycled_memory_set_total(size_t bytes);
void recycled_memory_wipe(void);

#endif
