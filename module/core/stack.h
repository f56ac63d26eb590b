/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The singly linked lists of the fastbins. There is no back link
 * to check a link against, so each is masked with the pool's secret and sealed. The
 * seal covers the chunk's size and tag too, so one multiplication verifies all three.
 */
#ifndef PTPOOL_CORE_STACK_H
#define PTPOOL_CORE_STACK_H

#include "fault.h"

/* The size and the tag come apart: one load of both would wait for the store of a new tag. */
static __always_inline unsigned long pt_link_seal(const struct pt_space *space,
						  const struct pt_chunk *chunk, size_t size,
						  u32 tag, unsigned long masked_next)
{
	unsigned long sum = ((unsigned long)tag << (BITS_PER_LONG - 32)) + size + masked_next;

	/* The compiler would add these up in another order, and run out of registers. */
	OPTIMIZER_HIDE_VAR(sum);
	return (sum + (unsigned long)chunk) * space->link_key;
}

static __always_inline void pt_stack_push(const struct pt_space *space, struct pt_chunk **top,
					  struct pt_chunk *chunk, u32 size)
{
	unsigned long masked_next = (unsigned long)*top ^ space->link_key;

	chunk->link_seal = pt_link_seal(space, chunk, size, READ_ONCE(chunk->tag), masked_next);
	chunk->masked_next = masked_next;
	*top = chunk;
}

/* Return: whether the link in @chunk was sealed with @size and @tag. If so, @next has it. */
static __always_inline bool pt_stack_follow(const struct pt_space *space,
					    const struct pt_chunk *chunk, size_t size, u32 tag,
					    struct pt_chunk **next)
{
	unsigned long masked_next = chunk->masked_next;

	if (unlikely(chunk->link_seal != pt_link_seal(space, chunk, size, tag, masked_next)))
		return false;
	/* Loading the key again is cheaper than a register to keep it in. */
	*next = (struct pt_chunk *)(masked_next ^ READ_ONCE(space->link_key));
	return true;
}

/* Say what is wrong with a listed chunk, or read its link into @next. */
static inline enum pt_fault pt_stack_inspect(const struct pt_space *space,
					     const struct pt_chunk *chunk, enum pt_state state,
					     struct pt_chunk **next)
{
	if (!pt_chunk_is(space->tag_key, chunk, pt_chunk_size(chunk), state))
		return PT_FAULT_HEADER;
	if (!pt_stack_follow(space, chunk, pt_chunk_size(chunk), READ_ONCE(chunk->tag), next) ||
	    (*next && !pt_heap_find(space, *next)))
		return PT_FAULT_LINK;
	return PT_FAULT_NONE;
}

/* Unlist the chunk at @top, whose header gives @size. Return: false, with nothing done, for damage. */
static __always_inline bool pt_stack_pop(const struct pt_space *space, struct pt_chunk **top,
					 size_t size)
{
	struct pt_chunk *chunk = *top;

	if (!pt_stack_follow(space, chunk, size, READ_ONCE(chunk->tag), top))
		return false;
	/* An uninitialised block must not give the secret away. */
	chunk->masked_next = 0;
	chunk->link_seal = 0;
	return true;
}

#endif
