/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The singly linked lists of the fastbins and the cache. There is no back link to
 * check a link against, so each is masked with the pool's secret and sealed. The
 * seal covers the chunk's tag too, so that one multiplication verifies both.
 */
#ifndef PTPOOL_CORE_STACK_H
#define PTPOOL_CORE_STACK_H

#include "fault.h"

static inline unsigned long pt_link_seal(const struct pt_space *space, const struct pt_chunk *chunk,
					 u32 tag, unsigned long masked_next)
{
	return (masked_next + (unsigned long)chunk + tag) * space->link_key;
}

/* @tag is the one that @chunk has. */
static __always_inline void pt_stack_push(const struct pt_space *space, struct pt_chunk **top,
					  struct pt_chunk *chunk, u32 tag)
{
	unsigned long masked_next = (unsigned long)*top ^ space->link_key;

	chunk->masked_next = masked_next;
	chunk->link_seal = pt_link_seal(space, chunk, tag, masked_next);
	*top = chunk;
}

/* Return: whether the link in @chunk is intact and was sealed with @tag. If so, @next has it. */
static __always_inline bool pt_stack_follow(const struct pt_space *space,
					    const struct pt_chunk *chunk, u32 tag,
					    struct pt_chunk **next)
{
	unsigned long masked_next = chunk->masked_next;

	if (unlikely(chunk->link_seal != pt_link_seal(space, chunk, tag, masked_next)))
		return false;
	*next = (struct pt_chunk *)(masked_next ^ space->link_key);
	return !*next || likely(pt_heap_find(space, *next));
}

/* For a chunk whose header is verified. */
static inline bool pt_stack_next(const struct pt_space *space, const struct pt_chunk *chunk,
				 struct pt_chunk **next)
{
	return pt_stack_follow(space, chunk, chunk->tag, next);
}

/* Say what is wrong with a listed chunk, or read its link into @next. */
static inline enum pt_fault pt_stack_inspect(const struct pt_space *space,
					     const struct pt_chunk *chunk, u32 size,
					     enum pt_state state, struct pt_chunk **next)
{
	if (pt_chunk_size(chunk) != size || !pt_chunk_is(space->tag_key, chunk, size, state))
		return PT_FAULT_HEADER;
	return pt_stack_next(space, chunk, next) ? PT_FAULT_NONE : PT_FAULT_LINK;
}

/* Unlist the chunk at @top, which must exist. Return: false, with nothing done, for damage. */
static __always_inline bool pt_stack_pop(const struct pt_space *space, struct pt_chunk **top,
					 u32 size)
{
	struct pt_chunk *chunk = *top, *next;
	/* Zero unless the size is wrong; the low bit is the neighbour's to change. */
	u32 size_error = (READ_ONCE(chunk->head) ^ size) >> 1;

	if (!pt_stack_follow(space, chunk, chunk->tag + size_error, &next))
		return false;
	*top = next;
	/* An uninitialised block must not give the secret away. */
	chunk->masked_next = 0;
	chunk->link_seal = 0;
	return true;
}

#endif
