// SPDX-License-Identifier: GPL-2.0
#include "heap.h"

struct hlist_head pt_page_map[PT_PAGE_MAP_BUCKETS];

void pt_heap_init(struct pt_heap *heap, const struct pt_space *space, void *memory, size_t bytes)
{
	*heap = (struct pt_heap){
		.base = memory,
		.space = space,
		.capacity = bytes - PT_FENCE_SIZE,
		.reach = bytes - PT_FENCE_SIZE - PT_MIN_CHUNK + 1,
	};
}
