/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The singly linked lists of the fastbins and the cache. There is no back link
 * to check a link against, so each is masked and sealed with the pool's secret.
 */
#ifndef PTPOOL_CORE_STACK_H
#define PTPOOL_CORE_STACK_H

#include "fault.h"

static inline unsigned long pt_link_seal(unsigned long key, const struct pt_chunk *chunk,
					 unsigned long masked_next)
{
	return (masked_next + (unsigned long)chunk) * key;
}

static __always_inline void pt_stack_push(const struct pt_space *space, struct pt_chunk **top,
					  struct pt_chunk *chunk)
{
	unsigned long key = space->link_key;
	unsigned long masked_next = (unsigned long)*top ^ key;

	chunk->masked_next = masked_next;
	chunk->link_seal = pt_link_seal(key, chunk, masked_next);
	*top = chunk;
}

/* Return: whether the link in @chunk is intact. If so, @next has it. */
static __always_inline bool pt_stack_next(const struct pt_space *space,
					  const struct pt_chunk *chunk, struct pt_chunk **next)
{
	unsigned long key = space->link_key;
	unsigned long masked_next = chunk->masked_next;

	*next = (struct pt_chunk *)(masked_next ^ key);
	return likely(chunk->link_seal == pt_link_seal(key, chunk, masked_next)) &&
	       (!*next || likely(pt_heap_find(space, *next)));
}

/* Verify a listed chunk, and read its link into @next. */
static __always_inline enum pt_fault pt_stack_inspect(const struct pt_space *space,
						      const struct pt_chunk *chunk, u32 size,
						      enum pt_state state, struct pt_chunk **next)
{
	if (unlikely(pt_chunk_size(chunk) != size ||
		     !pt_chunk_is(space->tag_key, chunk, size, state)))
		return PT_FAULT_HEADER;
	return pt_stack_next(space, chunk, next) ? PT_FAULT_NONE : PT_FAULT_LINK;
}

/* Unlist the chunk at @top, which must exist, or leave all as it is and return why not. */
static __always_inline enum pt_fault
pt_stack_pop(const struct pt_space *space, struct pt_chunk **top, u32 size, enum pt_state state)
{
	struct pt_chunk *chunk = *top, *next;
	enum pt_fault fault = pt_stack_inspect(space, chunk, size, state, &next);

	if (unlikely(fault))
		return fault;
	*top = next;
	/* An uninitialised block must not give the secret away. */
	chunk->masked_next = 0;
	chunk->link_seal = 0;
	return PT_FAULT_NONE;
}

#endif
