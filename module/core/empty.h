/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_EMPTY_H
#define PTPOOL_CORE_EMPTY_H

/**
 * DOC: Empty heaps
 *
 * A heap that falls empty leaves the bins, where best fit would soon put a block
 * into it again. It waits on a list for its size, newest first, and is used only in
 * place of a new heap. So a light load keeps to the same few heaps and the others
 * age, and the caller can refuse a heap that is far too large for its request.
 *
 * A small heap that is top stays top when it falls empty.
 */

#include "arena.h"

typedef bool pt_heap_filter(struct pt_heap *heap, void *data);

struct pt_heap *pt_empty_to_use(struct pt_arena *arena, size_t least, size_t most);
struct pt_heap *pt_empty_to_release(struct pt_arena *arena, pt_heap_filter *may_release,
				    void *data);
u32 pt_empty_largest_free(struct pt_arena *arena, const struct pt_heap *except);

void pt_use_heap(struct pt_arena *arena, struct pt_heap *heap);
struct pt_chunk *pt_use_heap_for_block(struct pt_arena *arena, struct pt_heap *heap, u32 size,
				       u32 align);

static inline bool pt_top_is_empty_heap(const struct pt_arena *arena)
{
	return arena->top && arena->top == arena->top_heap->base;
}

static inline size_t pt_empty_bytes(const struct pt_arena *arena)
{
	return arena->heap_bytes[PT_HEAP_EMPTY] +
	       (pt_top_is_empty_heap(arena) ? pt_heap_bytes(arena->top_heap) : 0);
}

#endif
