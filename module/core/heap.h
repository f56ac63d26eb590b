/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_HEAP_H
#define PTPOOL_CORE_HEAP_H

/**
 * DOC: Heaps and the heap map
 *
 * A module cannot get aligned vmalloc memory, so an address does not lead to
 * its heap by masking. Each pool has a hash table instead, with an entry for
 * every 32 KiB granule that a heap touches. A lookup reads only the table and
 * the descriptors, which lie outside the heaps, so it can vet any pointer.
 *
 * Lookups run under RCU. The owner of the map serialises changes to it.
 */

#include "chunk.h"

/* A heap ends in a fencepost: a header that is never free. */
#define PT_FENCE_SIZE 16U
#define PT_HEAP_ALIGN 4096U
#define PT_GRANULE_SHIFT 15

struct pt_arena;

struct pt_heap {
	struct pt_chunk *base;
	unsigned long reach; /* every chunk starts less than this above base */
	u32 capacity; /* the bytes that chunks cover */
	bool cacheable; /* its chunks may go to the per-CPU caches */
	bool permanent; /* never given back */
	u64 id;
	struct pt_arena *arena; /* NULL while it joins or leaves one */

	/* Under the arena's lock, and off the line that every lookup reads. */
	struct list_head link ____cacheline_aligned;
	struct list_head emptied_link;
	unsigned int age; /* counted by the owner; reset whenever the heap falls empty */
};

struct pt_map {
	u32 shift; /* 32 less the bits of a slot's index */
	u32 live; /* entries of heaps */
	u32 filled; /* those, and tombstones */
	struct pt_heap *slots[];
};

/* What the arenas and caches of one pool share. */
struct pt_space {
	struct pt_map __rcu *map;
	u64 tag_key; /* secret and odd */
	unsigned long link_key; /* secret and odd */
};

/* The place of a chunk as people see it. */
struct pt_place {
	u64 heap;
	u32 offset;
};

/* An unused slot. It holds no address, which saves lookups a test. */
extern struct pt_heap pt_no_heap;

static inline size_t pt_map_home(const struct pt_map *map, unsigned long granule)
{
	return (size_t)((u32)granule * GOLDEN_RATIO_32) >> map->shift;
}

static inline size_t pt_map_next(const struct pt_map *map, size_t index)
{
	return (index + 1) & (U32_MAX >> map->shift);
}

static inline unsigned long pt_heap_offset(const struct pt_heap *heap, const void *address)
{
	return (unsigned long)address - (unsigned long)heap->base;
}

/* Return: the heap in which a chunk could start at @address, or NULL. */
static __always_inline struct pt_heap *pt_heap_find(const struct pt_space *space,
						    const void *address)
{
	const struct pt_map *map = pt_rcu_dereference(space->map);
	size_t index = pt_map_home(map, (unsigned long)address >> PT_GRANULE_SHIFT);

	for (;; index = pt_map_next(map, index)) {
		struct pt_heap *heap = READ_ONCE(map->slots[index]);

		/* Spares every caller a test that the kernel's compiler flags would keep. */
		if (!heap)
			__builtin_unreachable();
		if (likely(pt_heap_offset(heap, address) < heap->reach))
			return heap;
		if (heap == &pt_no_heap)
			return NULL;
	}
}

/* As pt_heap_find(), for an address that may be misaligned too. */
static __always_inline struct pt_heap *pt_chunk_heap(const struct pt_space *space,
						     const struct pt_chunk *chunk)
{
	return likely(IS_ALIGNED((unsigned long)chunk, PT_ALIGN)) ? pt_heap_find(space, chunk) :
								    NULL;
}

static inline bool pt_heap_holds(const struct pt_heap *heap, const struct pt_chunk *chunk, u32 size)
{
	return (u64)pt_heap_offset(heap, chunk) + size <= heap->capacity;
}

static inline size_t pt_heap_bytes(const struct pt_heap *heap)
{
	return (size_t)heap->capacity + PT_FENCE_SIZE;
}

static inline struct pt_chunk *pt_heap_fence(const struct pt_heap *heap)
{
	return pt_chunk_at(heap->base, heap->capacity);
}

static inline struct pt_place pt_place_in(const struct pt_heap *heap, const struct pt_chunk *chunk)
{
	return (struct pt_place){ .heap = heap->id, .offset = pt_heap_offset(heap, chunk) };
}

size_t pt_heap_to_hold(u32 span, size_t page);
size_t pt_heap_usual_size(size_t capacity, u32 span, size_t page);
void pt_heap_init(struct pt_heap *heap, void *memory, size_t bytes);

size_t pt_map_bytes(unsigned int bits);
unsigned int pt_map_bits_for(const struct pt_map *map, const struct pt_heap *extra);
bool pt_map_has_room(const struct pt_map *map, const struct pt_heap *heap);
void pt_map_init(struct pt_map *map, unsigned int bits, const struct pt_map *old);
void pt_map_add(struct pt_map *map, struct pt_heap *heap);
void pt_map_remove(struct pt_map *map, struct pt_heap *heap);

#endif
