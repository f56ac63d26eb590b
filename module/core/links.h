/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The doubly linked lists of the bins. They are list_heads, but list_add() and
 * list_del() would follow a damaged link, or BUG() on one.
 */
#ifndef PTPOOL_CORE_LINKS_H
#define PTPOOL_CORE_LINKS_H

#include "arena.h"

static inline struct pt_chunk *pt_link_chunk(const struct list_head *link)
{
	return pt_block_chunk(link);
}

/* Only while the arena has its heads, as it does if the bin has a chunk. */
static inline struct list_head *pt_small_bin(const struct pt_arena *arena, size_t index)
{
	return &arena->heads->small[index];
}

/* The oldest chunk of the unsorted bin or of a small bin, which must have one. */
static inline struct pt_chunk *pt_list_oldest(const struct list_head *home)
{
	return pt_link_chunk(home->next);
}

void pt_note_bad_link(struct pt_arena *arena, struct pt_chunk *chunk, struct pt_chunk *target);

/* Whether @link, read from @chunk, is @home or lies in the arena. */
static __always_inline bool pt_link_readable(struct pt_arena *arena, struct pt_chunk *chunk,
					     const struct list_head *link,
					     const struct list_head *home)
{
	if (link == home || likely(pt_arena_heap(arena, pt_link_chunk(link))))
		return true;
	pt_note_damage(arena, PT_FAULT_LINK, chunk);
	return false;
}

/* Whether both neighbours of @chunk link back to it. @home is the list's head. */
static __always_inline bool pt_links_sound(struct pt_arena *arena, struct pt_chunk *chunk,
					   const struct list_head *home)
{
	const struct list_head *next = chunk->link.next, *prev = chunk->link.prev;

	if (!pt_link_readable(arena, chunk, next, home) ||
	    !pt_link_readable(arena, chunk, prev, home))
		return false;
	if (likely(next->prev == &chunk->link && prev->next == &chunk->link))
		return true;
	pt_note_bad_link(arena, chunk, pt_link_chunk(next->prev != &chunk->link ? next : prev));
	return false;
}

static inline void pt_list_insert(struct pt_chunk *chunk, struct list_head *prev,
				  struct list_head *next)
{
	chunk->link.next = next;
	chunk->link.prev = prev;
	prev->next = &chunk->link;
	next->prev = &chunk->link;
}

bool pt_list_unlink(struct pt_arena *arena, struct pt_chunk *chunk, const struct list_head *home);

static __always_inline bool pt_list_remove(struct pt_arena *arena, struct pt_chunk *chunk,
					   struct list_head *home)
{
	/* The only chunk of a list has no link that leads into a heap. */
	if (home->next != home->prev ||
	    unlikely(home->next != &chunk->link || chunk->link.next != home ||
		     chunk->link.prev != home))
		return pt_list_unlink(arena, chunk, home);
	home->next = home;
	home->prev = home;
	return true;
}

static inline void pt_list_append(struct list_head *home, struct pt_chunk *chunk)
{
	pt_list_insert(chunk, home->prev, home);
}

#endif
