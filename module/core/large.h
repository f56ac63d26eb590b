/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_LARGE_H
#define PTPOOL_CORE_LARGE_H

/**
 * DOC: Large bins
 *
 * glibc keeps a large bin sorted, and walks a list of its distinct sizes, of
 * which there can be thousands. Here that size list is an index, which gives the
 * same chunk in a bounded number of steps.
 *
 * The bins are divided into shelves, 64 for each power of two, and each shelf has
 * its bit in the binmap. Most shelves hold one size at most. If there are more,
 * they form a bitwise trie, which unlike an rbtree needs no rebalancing and lets
 * each link be verified as it is followed.
 *
 * The first chunk of each size is a node. Its slot is the address of the pointer
 * to it, in a shelf or in its parent. Chunks of equal size form a ring with it, in
 * glibc's order; in the others, slot points to itself.
 */

#include "links.h"

/* glibc's number for the bin of a large chunk. */
static inline unsigned int pt_large_index(u32 size)
{
	if (size >> 6 <= 48)
		return 48 + (size >> 6);
	if (size >> 9 <= 20)
		return 91 + (size >> 9);
	if (size >> 12 <= 10)
		return 110 + (size >> 12);
	if (size >> 15 <= 4)
		return 119 + (size >> 15);
	return min(124 + (size >> 18), PT_LAST_BIN);
}

/* The sizes on a shelf differ only in this many low bits. */
static __always_inline unsigned int pt_shelf_width(u32 size)
{
	return __fls(size) - PT_SHELF_BITS;
}

static __always_inline size_t pt_shelf_of(u32 size)
{
	unsigned int order = __fls(size);

	return ((order - PT_LARGE_ORDER - 1) << PT_SHELF_BITS) + (size >> (order - PT_SHELF_BITS));
}

/* Whether @chunk is the first of its size. */
static inline bool pt_large_is_first(const struct pt_chunk *chunk)
{
	return chunk->slot != (struct pt_chunk **)&chunk->slot;
}

static __always_inline bool pt_large_has_child(const struct pt_chunk *node)
{
	return (unsigned long)node->child[0] | (unsigned long)node->child[1];
}

static __always_inline void pt_large_plant(struct pt_chunk *chunk, struct pt_chunk **slot)
{
	chunk->link.next = &chunk->link;
	chunk->link.prev = &chunk->link;
	chunk->slot = slot;
	*slot = chunk;
}

void pt_trie_insert(struct pt_arena *arena, struct pt_chunk *chunk, u32 size,
		    struct pt_chunk **root);
bool pt_trie_remove(struct pt_arena *arena, struct pt_chunk *chunk, u32 size);
struct pt_chunk *pt_trie_at_least(struct pt_arena *arena, size_t shelf, u32 size);
struct pt_chunk *pt_trie_smallest(struct pt_arena *arena, size_t shelf);

/* Damage leaves @chunk out of the bin, for the salvage to find. */
static __always_inline void pt_large_insert(struct pt_arena *arena, struct pt_chunk *chunk,
					    u32 size)
{
	struct pt_shelves *shelves = arena->shelves;
	size_t shelf = pt_shelf_of(size);

	arena->count[shelves->bin[shelf]]++;
	chunk->child[0] = NULL;
	chunk->child[1] = NULL;
	if (shelves->root[shelf]) {
		pt_trie_insert(arena, chunk, size, &shelves->root[shelf]);
	} else {
		pt_large_plant(chunk, &shelves->root[shelf]);
		pt_binmap_flip(arena, PT_FIRST_LARGE_BIN + shelf);
	}
}

static __always_inline bool pt_large_remove(struct pt_arena *arena, struct pt_chunk *chunk,
					    u32 size)
{
	struct pt_shelves *shelves = arena->shelves;
	size_t shelf = ((unsigned long)chunk->slot - (unsigned long)shelves->root) / sizeof(chunk);

	if (shelf >= PT_NR_SHELVES || pt_large_has_child(chunk) ||
	    chunk->link.next != &chunk->link ||
	    unlikely(chunk->link.prev != &chunk->link || shelves->root[shelf] != chunk))
		return pt_trie_remove(arena, chunk, size);

	shelves->root[shelf] = NULL;
	chunk->slot = NULL;
	arena->count[shelves->bin[shelf]]--;
	pt_binmap_flip(arena, PT_FIRST_LARGE_BIN + shelf);
	return true;
}

/*
 * Searches return the first chunk of a size, or NULL. They verify the links that
 * they follow, but not the header that they arrive at.
 */
static __always_inline struct pt_chunk *pt_shelf_smallest(struct pt_arena *arena, size_t shelf)
{
	struct pt_chunk *root = arena->shelves->root[shelf];

	return pt_large_has_child(root) ? pt_trie_smallest(arena, shelf) : root;
}

/* @shelf is that of @size, and is not empty. */
static __always_inline struct pt_chunk *pt_shelf_at_least(struct pt_arena *arena, size_t shelf,
							  u32 size)
{
	struct pt_chunk *root = arena->shelves->root[shelf];

	if (pt_large_has_child(root))
		return pt_trie_at_least(arena, shelf, size);
	return pt_chunk_size(root) >= size ? root : NULL;
}

struct pt_chunk *pt_large_at_most(struct pt_arena *arena, u32 size);
bool pt_large_sound(struct pt_arena *arena, struct pt_chunk *chunk, u32 size);

#endif
