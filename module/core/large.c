// SPDX-License-Identifier: GPL-2.0
/* The tries of the subbins that hold more than one size. */
#include "large.h"

#define KEY_BITS 32

u8 pt_subbin_bins[PT_NR_SUBBINS] __ro_after_init;
u32 pt_large_max_sizes[PT_NR_BINS - PT_FIRST_LARGE_BIN] __ro_after_init;

/* Call once, before any arena is used. */
void __init pt_large_init(void)
{
	for (u32 size = PT_MIN_LARGE, next; size; size = next) {
		unsigned int bin = pt_large_index(size);

		next = size + (1U << pt_subbin_width(size));
		pt_subbin_bins[pt_subbin_of(size)] = bin;
		pt_large_max_sizes[bin - PT_FIRST_LARGE_BIN] = next - 1;
	}
}

/* The bits in which the sizes of a subbin differ, highest first. */
static __always_inline u32 trie_key(u32 size)
{
	return size << (KEY_BITS - pt_subbin_width(size));
}

/* Return: the node in @slot, a child slot of @parent that is not empty, or NULL. */
static __always_inline struct pt_chunk *child_in(struct pt_arena *arena, struct pt_chunk *parent,
						 struct pt_chunk **slot)
{
	struct pt_chunk *child = *slot;

	if (likely(pt_arena_heap(arena, child) && child->slot == slot))
		return child;
	pt_note_bad_link(arena, parent, child);
	return NULL;
}

/* Return: the root of a subbin, or NULL. Its slot must match, or a cycle could pass. */
static __always_inline struct pt_chunk *root_in(struct pt_arena *arena, struct pt_chunk **slot)
{
	struct pt_chunk *root = *slot;

	if (!root || likely(root->slot == slot))
		return root;
	pt_note_damage(arena, PT_FAULT_LINK, root);
	return NULL;
}

static noinline void insert_second(struct pt_arena *arena, struct pt_chunk *first,
				   struct pt_chunk *chunk)
{
	if (!pt_links_sound(arena, first, &first->link))
		return;
	chunk->slot = (struct pt_chunk **)&chunk->slot;
	pt_list_insert(chunk, &first->link, first->link.next);
}

void pt_trie_insert(struct pt_arena *arena, struct pt_chunk *chunk, u32 size,
		    struct pt_chunk **root)
{
	struct pt_chunk *node = root_in(arena, root);

	for (u32 key = trie_key(size); likely(node); key <<= 1) {
		struct pt_chunk **slot = &node->child[key >> (KEY_BITS - 1)];

		if (pt_chunk_size(node) == size) {
			insert_second(arena, node, chunk);
			return;
		}
		if (!*slot) {
			pt_large_link(chunk, slot);
			return;
		}
		node = child_in(arena, node, slot);
	}
}

static __always_inline bool slot_sound(struct pt_arena *arena, struct pt_chunk *node, size_t subbin)
{
	struct pt_chunk **slot = node->slot;
	/* A parent is large, so its slots are within a lookup's reach. */
	const struct pt_chunk *near = (void *)((unsigned long)slot & ~(PT_ALIGN - sizeof(*slot)));

	if (unlikely(slot != &arena->heads->subbins[subbin] && !pt_arena_heap(arena, near))) {
		pt_note_damage(arena, PT_FAULT_LINK, node);
		return false;
	}
	if (likely(*slot == node))
		return true;
	pt_note_damage(arena, PT_FAULT_LINK, node);
	return false;
}

static __always_inline bool children_sound(struct pt_arena *arena, struct pt_chunk *node)
{
	return (!node->child[0] || child_in(arena, node, &node->child[0])) &&
	       (!node->child[1] || child_in(arena, node, &node->child[1]));
}

/* Detach a leaf below @node, whose own children are verified. Any leaf can take its place. */
static struct pt_chunk *detach_leaf(struct pt_arena *arena, struct pt_chunk *node)
{
	struct pt_chunk *leaf = node->child[!!node->child[1]];

	while (pt_large_has_child(leaf)) {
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
	} else if (!pt_list_unlink(arena, node, &node->link)) {
		return false;
	}

	heir->slot = node->slot;
	*heir->slot = heir;
	for (unsigned int side = 0; side < 2; side++) {
		heir->child[side] = node->child[side];
		if (heir->child[side])
			heir->child[side]->slot = &heir->child[side];
		/* Clear the child pointer, or a stale slot pointer would still look valid. */
		node->child[side] = NULL;
	}
	return true;
}

/* For any chunk but the only one of its subbin, which pt_large_remove() takes itself. */
bool pt_trie_remove(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	size_t subbin = pt_subbin_of(size);
	struct pt_chunk **root = &arena->heads->subbins[subbin];
	bool alone = chunk->link.next == &chunk->link;

	/* Roots are followed without a lookup, so none may leave as if it were not one. */
	if (unlikely(alone != (chunk->link.prev == &chunk->link) ||
		     (*root == chunk) != (chunk->slot == root))) {
		pt_note_damage(arena, PT_FAULT_LINK, chunk);
		return false;
	}

	if (!pt_large_is_first(chunk)) {
		if (!pt_list_unlink(arena, chunk, &chunk->link))
			return false;
	} else if (!slot_sound(arena, chunk, subbin)) {
		return false;
	} else if (alone && !pt_large_has_child(chunk)) {
		*chunk->slot = NULL;
	} else if (!replace_node(arena, chunk)) {
		return false;
	}
	chunk->slot = NULL;
	arena->heads->count[pt_subbin_bins[subbin]]--;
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
		if (!pt_large_has_child(node))
			return best;
		node = child_in(arena, node, &node->child[node->child[side] ? side : !side]);
	}
	return NULL;
}

/* The node of @size, or else the nearest one on its @side. */
static __always_inline struct pt_chunk *nearest(struct pt_arena *arena, size_t subbin, u32 size,
						enum side side)
{
	struct pt_chunk *node = root_in(arena, &arena->heads->subbins[subbin]);
	struct pt_chunk *best = NULL, *fork = NULL;

	for (u32 key = trie_key(size);; key <<= 1) {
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

struct pt_chunk *pt_trie_at_least(struct pt_arena *arena, size_t subbin, u32 size)
{
	return nearest(arena, subbin, size, LARGER);
}

struct pt_chunk *pt_trie_smallest(struct pt_arena *arena, size_t subbin)
{
	return extreme(arena, root_in(arena, &arena->heads->subbins[subbin]), NULL, SMALLER);
}

/* Return: the last bit that is set below @bit, or 0. */
static size_t binmap_prev(const struct pt_arena *arena, size_t bit)
{
	size_t word = bit / 64;
	u64 bits = arena->binmap[word] & ((1ULL << (bit % 64)) - 1);

	while (!bits && word)
		bits = arena->binmap[--word];
	return bits ? word * 64 + fls64(bits) - 1 : 0;
}

/* Return: the first chunk of the largest size that is large and at most @size, or NULL. */
struct pt_chunk *pt_large_at_most(struct pt_arena *arena, u32 size)
{
	struct pt_chunk *chunk;
	size_t bit;

	if (!arena->heads || size < PT_MIN_LARGE)
		return NULL;
	chunk = nearest(arena, pt_subbin_of(size), size, SMALLER);
	bit = binmap_prev(arena, PT_FIRST_LARGE_BIN + pt_subbin_of(size));
	if (chunk || bit < PT_FIRST_LARGE_BIN || pt_arena_damaged(arena))
		return chunk;
	return extreme(arena, root_in(arena, &arena->heads->subbins[bit - PT_FIRST_LARGE_BIN]),
		       NULL, LARGER);
}

/* Whether the links of @chunk hold, and a search for its size leads to it or to its ring. */
bool pt_large_sound(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	size_t subbin = pt_subbin_of(size);
	bool first = pt_large_is_first(chunk);
	struct pt_chunk *found;

	if (!pt_links_sound(arena, chunk, &chunk->link))
		return false;
	if (first && (!slot_sound(arena, chunk, subbin) || !children_sound(arena, chunk)))
		return false;

	found = pt_trie_at_least(arena, subbin, size);
	if (found && pt_chunk_size(found) == size && (found == chunk) == first)
		return true;
	pt_note_damage(arena, PT_FAULT_LINK, chunk);
	return false;
}
