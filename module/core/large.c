// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Large bins
 *
 * glibc keeps a large bin sorted, and walks a list of its distinct sizes, of
 * which there can be thousands. Here that size list is a bitwise trie, so a
 * search visits no more nodes than a size has bits. Unlike an rbtree it needs no
 * rebalancing, and each link can be verified as it is followed.
 *
 * The first chunk of each size is a node. Its slot is the address of the pointer
 * to it, in the arena or in its parent. Chunks of equal size form a ring with it,
 * in glibc's order; in the others, slot points to itself.
 */
#include "bins.h"

#define KEY_BITS 32

static struct pt_chunk **trie_root(struct pt_arena *arena, unsigned int index)
{
	return &arena->tries[index - PT_FIRST_LARGE_BIN];
}

/* The bits in which the sizes of a bin differ, highest first. Keys sort as sizes do. */
static inline u32 trie_key(unsigned int index, u32 size)
{
	unsigned int exponent;

	if (index <= 96)
		return size << (KEY_BITS - 6);
	if (index <= 111)
		return size << (KEY_BITS - 9);
	if (index <= 119)
		return size << (KEY_BITS - 12);
	if (index <= 123)
		return size << (KEY_BITS - 15);
	if (index < PT_LAST_BIN)
		return size << (KEY_BITS - 18);

	/* Thirteen powers of two share the last bin: spend four levels on them, not 13. */
	exponent = fls(size);
	return (exponent - 20) << (KEY_BITS - 4) | (size << (KEY_BITS - exponent) << 1) >> 4;
}

/* Return: the node in @slot, a child slot of @parent that is not empty, or NULL. */
static __always_inline struct pt_chunk *child_in(struct pt_arena *arena, struct pt_chunk *parent,
						 struct pt_chunk **slot)
{
	struct pt_chunk *child = *slot;

	if (likely(pt_arena_heap(arena, child) && child->slot == slot))
		return child;
	pt_blame_link(arena, parent, child);
	return NULL;
}

/* Return: the root of a bin's trie, or NULL. Its slot must match, or a cycle could pass. */
static __always_inline struct pt_chunk *root_in(struct pt_arena *arena, struct pt_chunk **slot)
{
	struct pt_chunk *root = *slot;

	if (!root || likely(root->slot == slot))
		return root;
	pt_blame(arena, PT_FAULT_LINK, root);
	return NULL;
}

static void insert_second(struct pt_arena *arena, struct pt_chunk *first, struct pt_chunk *chunk)
{
	if (!pt_links_sound(arena, first, &first->link))
		return;
	chunk->slot = (struct pt_chunk **)&chunk->slot;
	pt_list_insert(chunk, &first->link, first->link.next);
}

/* Damage leaves @chunk out of the bin, for the salvage to find. */
void pt_large_insert(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	unsigned int index = pt_large_index(size);
	struct pt_chunk **slot = trie_root(arena, index);

	pt_bin_gained(arena, index);
	chunk->child[0] = NULL;
	chunk->child[1] = NULL;

	if (*slot) {
		struct pt_chunk *node = root_in(arena, slot);

		for (u32 key = trie_key(index, size);; key <<= 1) {
			if (unlikely(!node))
				return;
			if (pt_chunk_size(node) == size) {
				insert_second(arena, node, chunk);
				return;
			}
			slot = &node->child[key >> (KEY_BITS - 1)];
			if (!*slot)
				break;
			node = child_in(arena, node, slot);
		}
	}
	chunk->link.next = &chunk->link;
	chunk->link.prev = &chunk->link;
	chunk->slot = slot;
	*slot = chunk;
}

static __always_inline bool slot_sound(struct pt_arena *arena, struct pt_chunk *node,
				       unsigned int index)
{
	struct pt_chunk **slot = node->slot;
	/* A parent is large, so its slots are within a lookup's reach. */
	const struct pt_chunk *near = (void *)((unsigned long)slot & ~(PT_ALIGN - sizeof(*slot)));

	if (unlikely(slot != trie_root(arena, index) && !pt_arena_heap(arena, near))) {
		pt_blame(arena, PT_FAULT_LINK, node);
		return false;
	}
	if (likely(*slot == node))
		return true;
	pt_blame(arena, PT_FAULT_LINK, node);
	return false;
}

static __always_inline bool children_sound(struct pt_arena *arena, struct pt_chunk *node)
{
	return (!node->child[0] || child_in(arena, node, &node->child[0])) &&
	       (!node->child[1] || child_in(arena, node, &node->child[1]));
}

static bool has_child(const struct pt_chunk *node)
{
	return (unsigned long)node->child[0] | (unsigned long)node->child[1];
}

/* Detach a leaf below @node, whose own children are verified. Any leaf can take its place. */
static struct pt_chunk *detach_leaf(struct pt_arena *arena, struct pt_chunk *node)
{
	struct pt_chunk *leaf = node->child[!!node->child[1]];

	while (has_child(leaf)) {
		leaf = child_in(arena, leaf, &leaf->child[!!leaf->child[1]]);
		if (unlikely(!leaf))
			return NULL;
	}
	*leaf->slot = NULL;
	return leaf;
}

/* Give the place of @node to the next of its size, if there is one, or else to a leaf. */
static noinline bool replace_node(struct pt_arena *arena, struct pt_chunk *node)
{
	struct pt_chunk *heir = pt_link_chunk(node->link.next);

	if (!children_sound(arena, node))
		return false;
	if (heir == node) {
		heir = detach_leaf(arena, node);
		if (!heir)
			return false;
	} else if (!pt_list_remove(arena, node, &node->link)) {
		return false;
	}

	heir->slot = node->slot;
	*heir->slot = heir;
	for (unsigned int side = 0; side < 2; side++) {
		heir->child[side] = node->child[side];
		if (heir->child[side])
			heir->child[side]->slot = &heir->child[side];
	}
	return true;
}

bool pt_large_remove(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	unsigned int index = pt_large_index(size);
	bool alone = chunk->link.next == &chunk->link;

	if (unlikely(alone != (chunk->link.prev == &chunk->link))) {
		pt_blame(arena, PT_FAULT_LINK, chunk);
		return false;
	}

	if (!pt_large_is_first(chunk)) {
		if (!pt_list_remove(arena, chunk, &chunk->link))
			return false;
	} else if (!slot_sound(arena, chunk, index)) {
		return false;
	} else if (alone && !has_child(chunk)) {
		*chunk->slot = NULL;
	} else if (!replace_node(arena, chunk)) {
		return false;
	}
	chunk->slot = NULL;
	pt_bin_lost(arena, index);
	return true;
}

/* The side of a node on which its smaller or its larger sizes lie. */
enum side {
	SMALLER,
	LARGER
};

static __always_inline bool further(u32 size, u32 than, enum side side)
{
	return side == LARGER ? size > than : size < than;
}

/* The node that is furthest to @side among @best, which may be NULL, and the trie at @node. */
static __always_inline struct pt_chunk *extreme(struct pt_arena *arena, struct pt_chunk *node,
						struct pt_chunk *best, enum side side)
{
	while (likely(node)) {
		if (!best || further(pt_chunk_size(node), pt_chunk_size(best), side))
			best = node;
		if (!has_child(node))
			return best;
		node = child_in(arena, node, &node->child[node->child[side] ? side : !side]);
	}
	return NULL;
}

/* The node of @size, or else the nearest one on its @side. */
static __always_inline struct pt_chunk *nearest(struct pt_arena *arena, unsigned int index,
						u32 size, enum side side)
{
	struct pt_chunk *node = root_in(arena, trie_root(arena, index));
	struct pt_chunk *best = NULL, *fork = NULL;

	for (u32 key = trie_key(index, size);; key <<= 1) {
		unsigned int way = key >> (KEY_BITS - 1);
		u32 node_size;

		if (!node)
			return NULL;
		node_size = pt_chunk_size(node);
		if (node_size == size)
			return node;
		if (further(node_size, size, side) &&
		    (!best || further(pt_chunk_size(best), node_size, side)))
			best = node;
		/* Of the subtrees that the path passes by, the deepest is the nearest. */
		if (way != side && node->child[side])
			fork = node;
		if (!node->child[way])
			break;
		node = child_in(arena, node, &node->child[way]);
	}
	return fork ? extreme(arena, child_in(arena, fork, &fork->child[side]), best, !side) : best;
}

/*
 * Searches return the first chunk of a size, or NULL. They verify the links but
 * not the header. @size must belong to bin @index.
 */
struct pt_chunk *pt_large_at_least(struct pt_arena *arena, unsigned int index, u32 size)
{
	return nearest(arena, index, size, LARGER);
}

struct pt_chunk *pt_large_at_most(struct pt_arena *arena, unsigned int index, u32 size)
{
	return nearest(arena, index, size, SMALLER);
}

struct pt_chunk *pt_large_smallest(struct pt_arena *arena, unsigned int index)
{
	return extreme(arena, root_in(arena, trie_root(arena, index)), NULL, SMALLER);
}

struct pt_chunk *pt_large_largest(struct pt_arena *arena, unsigned int index)
{
	return extreme(arena, root_in(arena, trie_root(arena, index)), NULL, LARGER);
}

/* Whether the links of @chunk hold, and a search for its size leads to it or to its ring. */
bool pt_large_sound(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	unsigned int index = pt_large_index(size);
	bool first = pt_large_is_first(chunk);
	struct pt_chunk *found;

	if (!pt_links_sound(arena, chunk, &chunk->link))
		return false;
	if (first && (!slot_sound(arena, chunk, index) || !children_sound(arena, chunk)))
		return false;

	found = pt_large_at_least(arena, index, size);
	if (found && pt_chunk_size(found) == size && (found == chunk) == first)
		return true;
	pt_blame(arena, PT_FAULT_LINK, chunk);
	return false;
}
