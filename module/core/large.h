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
 * The bins are divided into subbins, 64 for each power of two, and each subbin has
 * its bit in the binmap. Most subbins hold one size at most. If there are more,
 * they form a bitwise trie, which unlike an rbtree needs no rebalancing and lets
 * each link be verified as it is followed.
 *
 * The first chunk of each size is a node. Its slot is the address of the pointer
 * to it, in a subbin or in its parent. Chunks of equal size form a ring with it, in
 * glibc's order; in the others, slot points to itself.
 */

#include "links.h"

/* The large bin that each subbin is a part of, and the largest size of each large bin. */
extern u8 pt_subbin_bins[PT_NR_SUBBINS];
extern u32 pt_large_max_sizes[PT_NR_BINS - PT_FIRST_LARGE_BIN];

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

/* The sizes in a subbin differ only in this many low bits. */
static __always_inline unsigned int pt_subbin_width(u32 size)
{
	return __fls(size) - PT_SUBBIN_BITS;
}

static __always_inline size_t pt_subbin_of(u32 size)
{
	size_t order = __fls(size);

	/* In this form the constant folds into the address of a table. */
	return (order << PT_SUBBIN_BITS) + ((size_t)size >> (order - PT_SUBBIN_BITS)) -
	       ((PT_LARGE_ORDER + 1) << PT_SUBBIN_BITS);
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

static __always_inline void pt_large_link(struct pt_chunk *chunk, struct pt_chunk **slot)
{
	chunk->link.next = &chunk->link;
	chunk->link.prev = &chunk->link;
	chunk->slot = slot;
	*slot = chunk;
}

void pt_trie_insert(struct pt_arena *arena, struct pt_chunk *chunk, u32 size,
		    struct pt_chunk **root);
bool pt_trie_remove(struct pt_arena *arena, struct pt_chunk *chunk, u32 size);
struct pt_chunk *pt_trie_at_least(struct pt_arena *arena, size_t subbin, u32 size);
struct pt_chunk *pt_trie_smallest(struct pt_arena *arena, size_t subbin);

/* Damage leaves @chunk out of the bin, for the repair to find. */
static __always_inline void pt_large_insert(struct pt_arena *arena, struct pt_chunk *chunk,
					    u32 size)
{
	struct pt_chunk **roots = arena->heads->subbins;
	size_t subbin = pt_subbin_of(size);

	arena->heads->count[pt_subbin_bins[subbin]]++;
	chunk->child[0] = NULL;
	chunk->child[1] = NULL;
	if (roots[subbin]) {
		pt_trie_insert(arena, chunk, size, &roots[subbin]);
	} else {
		pt_large_link(chunk, &roots[subbin]);
		pt_binmap_flip(arena, PT_FIRST_LARGE_BIN + subbin);
	}
}

static __always_inline bool pt_large_remove(struct pt_arena *arena, struct pt_chunk *chunk,
					    u32 size)
{
	struct pt_chunk **roots = arena->heads->subbins;
	size_t subbin = ((unsigned long)chunk->slot - (unsigned long)roots) / sizeof(chunk);

	if (subbin >= PT_NR_SUBBINS || pt_large_has_child(chunk) ||
	    chunk->link.next != &chunk->link ||
	    unlikely(chunk->link.prev != &chunk->link || roots[subbin] != chunk))
		return pt_trie_remove(arena, chunk, size);

	roots[subbin] = NULL;
	chunk->slot = NULL;
	arena->heads->count[pt_subbin_bins[subbin]]--;
	pt_binmap_flip(arena, PT_FIRST_LARGE_BIN + subbin);
	return true;
}

/*
 * Searches return the first chunk of a size, or NULL. They verify the links that
 * they follow, but not the header that they arrive at.
 */
static __always_inline struct pt_chunk *pt_subbin_smallest(struct pt_arena *arena, size_t subbin)
{
	struct pt_chunk *root = arena->heads->subbins[subbin];

	return pt_large_has_child(root) ? pt_trie_smallest(arena, subbin) : root;
}

/* @subbin is that of @size, and is not empty. */
static __always_inline struct pt_chunk *pt_subbin_at_least(struct pt_arena *arena, size_t subbin,
							   u32 size)
{
	struct pt_chunk *root = arena->heads->subbins[subbin];

	if (pt_large_has_child(root))
		return pt_trie_at_least(arena, subbin, size);
	return pt_chunk_size(root) >= size ? root : NULL;
}

struct pt_chunk *pt_large_at_most(struct pt_arena *arena, u32 size);
bool pt_large_sound(struct pt_arena *arena, struct pt_chunk *chunk, u32 size);

#endif
