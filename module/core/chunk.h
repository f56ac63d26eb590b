/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_CHUNK_H
#define PTPOOL_CORE_CHUNK_H

/**
 * DOC: Chunks
 *
 * Chunks tile a heap. A chunk's address is 16 bytes below its block, but the
 * first eight of those bytes still belong to the chunk before it, which repeats
 * its size there while it is free. A block therefore costs eight bytes:
 *
 *   head  the size and PT_PREV_IN_USE, written only under the arena's lock
 *   tag   a keyed hash of the address and the size, plus the chunk's state
 *
 * The tag lets a header be trusted without a lock, and lets the cache change a
 * chunk's state without writing the word that its neighbours update.
 */

#include "bounds.h"
#include "seam.h"

#define PT_ALIGN 16U
#define PT_HEADER 8U
#define PT_BLOCK_OFFSET 16U
#define PT_MIN_CHUNK 32U
#define PT_MIN_LARGE 1024U
#define PT_PREV_IN_USE 1U

/* These keep a request with its alignment, and any heap, within 32 bits. */
#define PT_MAX_REQUEST 0x7ffff000U
#define PT_MAX_ALIGN 0x40000000U

enum pt_state {
	PT_LIVE,
	PT_LIVE_SG, /* live, and ptpool_to_sg() has handed out its pages */
	PT_PAGES_HELD, /* freed, but not to be reused while others hold those pages */
	PT_CACHED, /* in a magazine, or claimed by a call that is at work on it */
	PT_FAST, /* in a fastbin, or free and waiting for a repair to reach it */
	PT_SET_ASIDE,
	PT_FENCE,
	PT_TOP,
	PT_UNSORTED,
	PT_BINNED,
	PT_ISOLATED, /* free, on the list of a heap that is not active */
	PT_MERGED, /* no longer a chunk; kept to recognise a double free */
	PT_INVALID, /* this and above: not a header that we wrote */
};

struct pt_chunk {
	u64 prev_size;
	u32 head;
	u32 tag;
	union {
		unsigned long stamp[2]; /* in a cache: shows a write after the free */
		struct { /* PT_FAST: see stack.h */
			unsigned long masked_next;
			unsigned long link_seal;
		};
		struct list_head link; /* PT_UNSORTED, PT_BINNED and PT_ISOLATED */
	};
	/* Only in a large bin: see large.c. */
	struct pt_chunk **slot;
	struct pt_chunk *child[2];
};

static_assert(offsetof(struct pt_chunk, link) == PT_BLOCK_OFFSET);
static_assert(offsetof(struct pt_chunk, slot) <= PT_MIN_CHUNK);

static inline u32 pt_request_to_size(size_t request)
{
	if (unlikely(request <= PT_ALIGN - PT_HEADER))
		return PT_MIN_CHUNK;
	return (request + PT_HEADER + PT_ALIGN - 1) & ~(PT_ALIGN - 1);
}

static inline void *pt_chunk_block(struct pt_chunk *chunk)
{
	return (void *)((unsigned long)chunk + PT_BLOCK_OFFSET);
}

static inline struct pt_chunk *pt_block_chunk(const void *block)
{
	return (struct pt_chunk *)((unsigned long)block - PT_BLOCK_OFFSET);
}

static inline struct pt_chunk *pt_chunk_at(struct pt_chunk *chunk, u32 offset)
{
	return (struct pt_chunk *)((char *)chunk + offset);
}

static inline u32 pt_chunk_size(const struct pt_chunk *chunk)
{
	return READ_ONCE(chunk->head) & ~PT_PREV_IN_USE;
}

static inline u32 pt_chunk_usable(const struct pt_chunk *chunk)
{
	return pt_chunk_size(chunk) - PT_HEADER;
}

static inline bool pt_prev_in_use(const struct pt_chunk *chunk)
{
	return chunk->head & PT_PREV_IN_USE;
}

static inline void pt_mark_prev_in_use(struct pt_chunk *chunk)
{
	WRITE_ONCE(chunk->head, chunk->head | PT_PREV_IN_USE);
}

static inline void pt_mark_prev_free(struct pt_chunk *chunk, u32 prev_size)
{
	chunk->prev_size = prev_size;
	WRITE_ONCE(chunk->head, chunk->head & ~PT_PREV_IN_USE);
}

/* States lie far apart in a tag, so that no stray byte turns one into another. */
#define PT_STATE_STRIDE 0x9e3779b9U
#define PT_STATE_STRIDE_INVERSE 0x144cbc89U
static_assert(((u64)PT_STATE_STRIDE * PT_STATE_STRIDE_INVERSE & U32_MAX) == 1);

static inline u32 pt_tag(u64 key, const struct pt_chunk *chunk, u32 size, enum pt_state state)
{
	u64 place = (u64)(unsigned long)chunk * 8 + size;

	return (u32)((place * key) >> 32) + state * PT_STATE_STRIDE;
}

/* The tag that says @to where @tag says @from. */
static inline u32 pt_retag(u32 tag, enum pt_state from, enum pt_state to)
{
	return tag + ((u32)to - (u32)from) * PT_STATE_STRIDE;
}

static inline bool pt_chunk_is(u64 key, const struct pt_chunk *chunk, u32 size, enum pt_state state)
{
	return READ_ONCE(chunk->tag) == pt_tag(key, chunk, size, state);
}

/* Return: PT_INVALID or more unless the header is intact and gives @size. */
static inline enum pt_state pt_chunk_state(u64 key, const struct pt_chunk *chunk, u32 size)
{
	return (READ_ONCE(chunk->tag) - pt_tag(key, chunk, size, PT_LIVE)) *
	       PT_STATE_STRIDE_INVERSE;
}

/* A damaged tag stays damaged. */
static inline void pt_chunk_change(struct pt_chunk *chunk, enum pt_state from, enum pt_state to)
{
	WRITE_ONCE(chunk->tag, pt_retag(chunk->tag, from, to));
}

/* Write the header of a chunk whose predecessor is in use. */
static inline void pt_chunk_init(u64 key, struct pt_chunk *chunk, u32 size, enum pt_state state)
{
	WRITE_ONCE(chunk->head, size | PT_PREV_IN_USE);
	WRITE_ONCE(chunk->tag, pt_tag(key, chunk, size, state));
}

static inline void pt_chunk_resize(u64 key, struct pt_chunk *chunk, u32 size, enum pt_state state)
{
	WRITE_ONCE(chunk->head, size | (chunk->head & PT_PREV_IN_USE));
	WRITE_ONCE(chunk->tag, pt_tag(key, chunk, size, state));
}

static inline bool pt_state_is_live(enum pt_state state)
{
	return state <= PT_LIVE_SG;
}

/* Whether a chunk counts in the used bytes of its heap. */
static inline bool pt_state_is_used(enum pt_state state)
{
	return state <= PT_CACHED;
}

/* Whether a chunk is on a doubly linked list, from which a merge can take it. */
static inline bool pt_state_in_bin(enum pt_state state)
{
	return state >= PT_UNSORTED && state <= PT_ISOLATED;
}

static inline bool pt_state_is_chunk(enum pt_state state)
{
	return state < PT_MERGED;
}

/* Whether a header that gives @state and @size is that of a chunk within @room bytes. */
static inline bool pt_is_sound_chunk(enum pt_state state, u32 size, u32 room)
{
	return pt_state_is_chunk(state) && size >= PT_MIN_CHUNK && IS_ALIGNED(size, PT_ALIGN) &&
	       size <= room;
}

#endif
