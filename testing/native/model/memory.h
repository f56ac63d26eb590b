/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_NATIVE_MEMORY_H
#define PTPOOL_NATIVE_MEMORY_H

/* Return: the node that the heap at @memory was asked of. */
int recycled_memory_node(const void *memory);
void recycled_memory_wipe(void);

#endif
