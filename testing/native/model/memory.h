/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_NATIVE_MEMORY_H
#define PTPOOL_NATIVE_MEMORY_H

#include <linux/gfp.h>
#include <linux/sizes.h>

/* Anything larger is left to the simulation. */
#define LARGEST_RECYCLED_HEAP SZ_128M

/* The first @reused bytes are those that @old maps already. Return: NULL on failure. */
void *recycled_memory_map(size_t bytes, gfp_t gfp, int node, const void *old, size_t reused);
void recycled_memory_free(void *memory, size_t from, size_t to);
void recycled_memory_unmap(void *memory);
bool recycled_memory_has(const void *memory);
/* Return: the node that the heap at @memory was asked of. */
int recycled_memory_node(const void *memory);
void recycled_memory_wipe(void);

#endif
