// SPDX-License-Identifier: GPL-2.0
#include "bins.h"

/*
 * @chunk links to @target, which does not link back. A link that hits a free
 * chunk is unlikely to be an accident, so then the back link is the bad one.
 */
void pt_blame_link(struct pt_arena *arena, struct pt_chunk *chunk, struct pt_chunk *target)
{
	if (pt_arena_heap(arena, target) &&
	    pt_state_in_bin(pt_chunk_state(arena->tag_key, target, pt_chunk_size(target))))
		chunk = target;
	pt_blame(arena, PT_FAULT_LINK, chunk);
}

bool pt_list_unlink(struct pt_arena *arena, struct pt_chunk *chunk, const struct list_head *home)
{
	struct list_head *next = chunk->link.next, *prev = chunk->link.prev;

	/* After INIT_LIST_HEAD() on a freed block, its links vouch for each other. */
	if (unlikely(next == &chunk->link)) {
		pt_blame(arena, PT_FAULT_LINK, chunk);
		return false;
	}
	if (!pt_links_sound(arena, chunk, home))
		return false;
	next->prev = prev;
	prev->next = next;
	return true;
}

/* Move the oldest unsorted chunk, which must exist, to its small or large bin. */
bool pt_sort_oldest(struct pt_arena *arena)
{
	struct pt_chunk *chunk = pt_list_oldest(arena, PT_UNSORTED_BIN);
	u32 size = pt_chunk_size(chunk);

	if (unlikely(!pt_chunk_is(arena->tag_key, chunk, size, PT_UNSORTED))) {
		pt_blame(arena, PT_FAULT_HEADER, chunk);
		return false;
	}
	if (!pt_unsorted_remove(arena, chunk))
		return false;

	pt_chunk_change(chunk, PT_UNSORTED, PT_BINNED);
	pt_bin_insert(arena, chunk, size);
	return true;
}

/* Poison the links of a chunk that has left the bin for @size. */
void pt_poison_links(struct pt_chunk *chunk, u32 size)
{
	size_t end = pt_is_small(size) ? offsetof(struct pt_chunk, slot) : sizeof(*chunk);

	memset(pt_chunk_block(chunk), POISON_FREE, end - PT_BLOCK_OFFSET);
}

/* The smallest size of a small or large bin, by bisection of pt_bin_index(). */
u32 pt_bin_min_size(unsigned int index)
{
	u32 below = 0;

	for (u32 bit = 1U << 31; bit >= PT_ALIGN; bit >>= 1)
		if (pt_bin_index(below | bit) < index)
			below |= bit;
	return below + PT_ALIGN;
}
