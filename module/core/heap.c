// SPDX-License-Identifier: GPL-2.0
/* The sizes of heaps, and their map: open addressing with linear probing, at most half full. */
#include "heap.h"

#define FIRST_HEAP (128UL << 10)
#define LARGEST_USUAL_HEAP (64UL << 20)
/* The last heap is half unused on average, and each wastes a tail: this balances the two. */
#define GROWTH_DIVISOR 32

#define MIN_MAP_BITS 4U
/* A map is at most half full, so this many entries for each slot cover all its pages. */
#define PAGES_PER_SLOT ((1U << (PT_GRANULE_SHIFT - PT_PAGE_SHIFT)) / 2)

struct pt_heap pt_no_heap;
static struct pt_heap tombstone;

/* The smallest heap whose top can give a chunk of @span. */
size_t pt_heap_to_hold(u32 span, size_t page)
{
	return ((size_t)span + PT_MIN_CHUNK + PT_FENCE_SIZE + page - 1) & ~(page - 1);
}

/* The next heap of an arena of @capacity that lacks a chunk of @span, which may not fit in it. */
size_t pt_heap_usual_size(size_t capacity, u32 span, size_t page)
{
	u32 bytes = min_t(size_t, capacity / GROWTH_DIVISOR & ~(page - 1), LARGEST_USUAL_HEAP);

	bytes = max_t(u32, bytes, FIRST_HEAP);
	/* More requests like this one tend to follow, so leave no tail that they cannot use. */
	return span > page && span <= bytes ? pt_heap_to_hold(bytes - bytes % span, page) : bytes;
}

void pt_heap_init(struct pt_heap *heap, void *memory, size_t bytes)
{
	*heap = (struct pt_heap){
		.base = memory,
		.capacity = bytes - PT_FENCE_SIZE,
		.reach = bytes - PT_FENCE_SIZE - PT_MIN_CHUNK + 1,
	};
}

static unsigned long first_granule(const struct pt_heap *heap)
{
	return (unsigned long)heap->base >> PT_GRANULE_SHIFT;
}

static u32 granules(const struct pt_heap *heap)
{
	return ((unsigned long)pt_heap_fence(heap) >> PT_GRANULE_SHIFT) - first_granule(heap) + 1;
}

static u32 slots(const struct pt_map *map)
{
	return (U32_MAX >> map->shift) + 1;
}

size_t pt_map_bytes(unsigned int bits)
{
	return sizeof(struct pt_map) +
	       ((sizeof(struct pt_heap *) + PAGES_PER_SLOT * sizeof(unsigned long)) << bits);
}

/* The size of a new map for the heaps of @map and for @extra; either may be NULL. */
unsigned int pt_map_bits_for(const struct pt_map *map, const struct pt_heap *extra)
{
	u32 entries = (map ? map->live : 0) + (extra ? granules(extra) : 0);

	return max_t(unsigned int, fls(entries * 4), MIN_MAP_BITS);
}

bool pt_map_has_room(const struct pt_map *map, const struct pt_heap *heap)
{
	return map->filled + granules(heap) <= slots(map) / 2;
}

/* Set up a zeroed map of pt_map_bytes(@bits) with the heaps of @old, which may be NULL. */
void pt_map_init(struct pt_map *map, unsigned int bits, const struct pt_map *old)
{
	map->shift = 32 - bits;
	map->page_mask = (PAGES_PER_SLOT << bits) - 1;
	map->slots = (struct pt_heap **)&map->pages[map->page_mask + 1];
	for (u32 i = 0; i < slots(map); i++)
		map->slots[i] = &pt_no_heap;

	for (u32 i = 0; old && i < slots(old); i++) {
		struct pt_heap *heap = old->slots[i];
		size_t index;

		if (!heap->reach)
			continue;
		/* A heap has many entries; add it when the first one is met. */
		index = pt_map_home(map, first_granule(heap));
		while (map->slots[index] != heap && map->slots[index] != &pt_no_heap)
			index = pt_map_next(map, index);
		if (map->slots[index] != heap)
			pt_map_add(map, heap);
	}
}

void pt_map_add(struct pt_map *map, struct pt_heap *heap)
{
	for (u32 i = 0; i < granules(heap); i++) {
		size_t index = pt_map_home(map, first_granule(heap) + i);

		while (map->slots[index]->reach)
			index = pt_map_next(map, index);
		map->filled += map->slots[index] == &pt_no_heap;
		/* A lookup that sees the slot must see the descriptor. */
		smp_store_release(&map->slots[index], heap);
	}
	map->live += granules(heap);
}

/* This also drops other heaps' pages that share an entry. Their next free adds them again. */
void pt_map_remove_pages(struct pt_map *map, const struct pt_heap *heap)
{
	for (size_t offset = 0; offset < pt_heap_bytes(heap); offset += PT_HEAP_ALIGN)
		WRITE_ONCE(map->pages[pt_page_index(map, pt_chunk_at(heap->base, offset))], 0);
}

/* Lookups may use @heap until a grace period has passed. */
void pt_map_remove(struct pt_map *map, struct pt_heap *heap)
{
	for (u32 i = 0; i < granules(heap); i++) {
		size_t index = pt_map_home(map, first_granule(heap) + i);

		while (map->slots[index] != heap)
			index = pt_map_next(map, index);
		WRITE_ONCE(map->slots[index], &tombstone);
	}
	map->live -= granules(heap);
	pt_map_remove_pages(map, heap);
}
