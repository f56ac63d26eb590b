// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "holes.h"

#define CHUNK_MIN 32U
#define LEAST_ORDER 5
#define FEWEST_GAPS 8
/* ptpool_relocate() leaves a heap alone that is full but for this part. */
#define FULL_DIVISOR 16

struct heap {
	uint64_t number;
	char arena[16];
	uint64_t size, used;
	bool single; /* it belongs to one block, and takes no other */
	/* Where its sizes are in the arrays of struct holes. */
	guint first_block, end_block;
	guint first_hole, end_hole;
};

/* The holes that one alignment could have left, and no smaller one. */
struct gap_class {
	uint64_t bytes;
	uint64_t aligned_bytes, aligned_count; /* of those whose next block has the alignment */
};

struct holes {
	GArray *heaps, *block_sizes, *hole_sizes;
	uint32_t open_hole; /* the free and cached bytes since the last block */
	struct gap_class gaps[PAGE_ORDER + 1];
};

struct holes *holes_new(void)
{
	struct holes *holes = g_new0(struct holes, 1);

	holes->heaps = g_array_new(FALSE, FALSE, sizeof(struct heap));
	holes->block_sizes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	holes->hole_sizes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	return holes;
}

void holes_free(struct holes *holes)
{
	g_array_unref(holes->heaps);
	g_array_unref(holes->block_sizes);
	g_array_unref(holes->hole_sizes);
	g_free(holes);
}

static struct heap *heap_at(const struct holes *holes, guint index)
{
	return &g_array_index(holes->heaps, struct heap, index);
}

static struct heap *heap_for(struct holes *holes, const struct chunk *chunk, const char *arena)
{
	if (!holes->heaps->len || heap_at(holes, holes->heaps->len - 1)->number != chunk->heap) {
		struct heap heap = {
			.number = chunk->heap,
			.first_block = holes->block_sizes->len,
			.first_hole = holes->hole_sizes->len,
		};

		g_strlcpy(heap.arena, arena, sizeof(heap.arena));
		g_array_append_val(holes->heaps, heap);
		holes->open_hole = 0;
	}
	return heap_at(holes, holes->heaps->len - 1);
}

/* A gap must be a whole chunk, so it can be 16 bytes longer than the alignment. */
static void count_gap(struct holes *holes, uint32_t gap, const struct chunk *block)
{
	unsigned int order = LEAST_ORDER;
	struct gap_class *class;

	if (gap > MAX((1U << PAGE_ORDER) + BLOCK_OFFSET, 2 * (uint64_t)block->size))
		return;
	while (order < PAGE_ORDER && gap > (1U << order) + BLOCK_OFFSET)
		order++;
	class = &holes->gaps[order];
	class->bytes += gap;
	if ((block->offset + BLOCK_OFFSET) % (1U << order) == 0) {
		class->aligned_bytes += gap;
		class->aligned_count++;
	}
}

static void add_free(struct holes *holes, uint32_t size)
{
	GArray *sizes = holes->hole_sizes;

	if (!holes->open_hole)
		g_array_set_size(sizes, sizes->len + 1);
	holes->open_hole += size;
	g_array_index(sizes, uint32_t, sizes->len - 1) = holes->open_hole;
}

void holes_add(struct holes *holes, const struct chunk *chunk, const char *arena, bool draining)
{
	struct heap *heap = heap_for(holes, chunk, arena);

	heap->size += chunk->size;
	heap->single |= chunk->isolated && !draining;
	if (chunk->state == CHUNK_USED || chunk->state == CHUNK_DAMAGED) {
		if (holes->open_hole)
			count_gap(holes, holes->open_hole, chunk);
		holes->open_hole = 0;
		heap->used += chunk->size;
		g_array_append_val(holes->block_sizes, chunk->size);
	} else {
		add_free(holes, chunk->size);
	}
	heap->end_block = holes->block_sizes->len;
	heap->end_hole = holes->hole_sizes->len;
}

/* A dump does not say what alignment was asked for. By chance, half at most of a class would have it. */
uint64_t holes_alignment_gaps(const struct holes *holes)
{
	uint64_t bytes = 0;

	for (const struct gap_class *class = holes->gaps; class <= &holes->gaps[PAGE_ORDER];
	     class ++)
		if (class->aligned_count >= FEWEST_GAPS &&
		    class->aligned_bytes >= class->bytes - class->bytes / 8)
			bytes += class->aligned_bytes;
	return bytes;
}

static gint by_size(gconstpointer a, gconstpointer b)
{
	return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
	       (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

/* @room counts the holes of each size. */
static void count_room(GTree *room, uint32_t size, int change)
{
	guint count = GPOINTER_TO_UINT(g_tree_lookup(room, GUINT_TO_POINTER(size))) + change;

	if (count && size >= CHUNK_MIN)
		g_tree_insert(room, GUINT_TO_POINTER(size), GUINT_TO_POINTER(count));
	else
		g_tree_remove(room, GUINT_TO_POINTER(size));
}

static bool take_best_fit(GTree *room, uint32_t size)
{
	GTreeNode *node = g_tree_lower_bound(room, GUINT_TO_POINTER(size));
	uint32_t hole;

	if (!node)
		return false;
	hole = GPOINTER_TO_UINT(g_tree_node_key(node));
	count_room(room, hole, -1);
	count_room(room, hole - size, 1);
	return true;
}

static bool can_be_emptied(const struct heap *heap)
{
	return heap->size - heap->used > heap->size / FULL_DIVISOR;
}

/*
 * Packs the heaps from @first to before @end, which are those of one arena. Blocks move from the
 * front to the best fit among the heaps at the back, and one more heap is kept whenever there is
 * no fit. Returns the bytes of the heaps that fall empty.
 */
static uint64_t pack_arena(const struct holes *holes, guint first, guint end)
{
	g_autoptr(GTree) room = g_tree_new(by_size);
	uint64_t emptied = 0;

	for (; first < end; first++) {
		const struct heap *source = heap_at(holes, first);
		guint block = source->first_block;

		if (source->single || !source->used || !can_be_emptied(source))
			continue;
		while (block < source->end_block) {
			const struct heap *kept = heap_at(holes, end - 1);

			if (take_best_fit(room,
					  g_array_index(holes->block_sizes, uint32_t, block))) {
				block++;
				continue;
			}
			if (--end == first)
				return emptied;
			if (kept->single || !kept->used)
				continue;
			for (guint i = kept->first_hole; i < kept->end_hole; i++)
				count_room(room, g_array_index(holes->hole_sizes, uint32_t, i), 1);
		}
		emptied += source->size + FENCEPOST_BYTES;
	}
	return emptied;
}

/* Which heaps stay depends on the order of the driver's calls, so assume that the largest do. */
static gint by_arena_and_size(gconstpointer a, gconstpointer b)
{
	const struct heap *first = a, *second = b;

	return strcmp(first->arena, second->arena) ?:
		       (first->size > second->size) - (first->size < second->size);
}

uint64_t holes_relocatable(struct holes *holes)
{
	uint64_t bytes = 0;
	guint first = 0;

	g_array_sort(holes->heaps, by_arena_and_size);
	for (guint end = 1; end <= holes->heaps->len; end++) {
		if (end < holes->heaps->len &&
		    !strcmp(heap_at(holes, end)->arena, heap_at(holes, first)->arena))
			continue;
		bytes += pack_arena(holes, first, end);
		first = end;
	}
	return bytes;
}
