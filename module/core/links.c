// SPDX-License-Identifier: GPL-2.0
#include "links.h"

/*
 * @chunk links to @target, which does not link back. A link that hits a free
 * chunk is unlikely to be an accident, so then the back link is the bad one.
 */
void pt_note_bad_link(struct pt_arena *arena, struct pt_chunk *chunk, struct pt_chunk *target)
{
	if (pt_arena_heap(arena, target) &&
	    pt_state_in_bin(pt_chunk_state(arena->tag_key, target, pt_chunk_size(target))))
		chunk = target;
	pt_note_damage(arena, PT_FAULT_LINK, chunk);
}

bool pt_list_unlink(struct pt_arena *arena, struct pt_chunk *chunk, const struct list_head *home)
{
	struct list_head *next = chunk->link.next, *prev = chunk->link.prev;

	/* After INIT_LIST_HEAD() on a freed block, its links vouch for each other. */
	if (unlikely(next == &chunk->link)) {
		pt_note_damage(arena, PT_FAULT_LINK, chunk);
		return false;
	}
	if (!pt_links_sound(arena, chunk, home))
		return false;
	next->prev = prev;
	prev->next = next;
	return true;
}
