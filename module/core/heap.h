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
 * In front of it stands a direct-mapped table of the pages whose chunks may be
 * cached. There one comparison vets a pointer, and no descriptor is read.
 *
 * Lookups run under RCU. The owner of the map serialises changes to it.
 */

#include "chunk.h"

/* A heap ends in a fencepost: a header that is never free. */
#define PT_FENCE_SIZE 16U
#define PT_PAGE_SHIFT 12
#define PT_HEAP_ALIGN (1U << PT_PAGE_SHIFT)
#define PT_GRANULE_SHIFT 15

struct pt_arena;

enum pt_heap_state {
	PT_HEAP_DETACHED, /* in no arena: new, or on its way out */
	PT_HEAP_ACTIVE,
	PT_HEAP_PINNED, /* active, and never given back */
	PT_HEAP_DRAINING, /* serves only if the active heaps cannot, so that it falls empty */
};

struct pt_heap {
	struct pt_chunk *base;
	unsigned long reach; /* every chunk starts less than this above base */
	u32 capacity; /* the bytes that chunks cover */
	enum pt_heap_state state; /* changes under the arena's lock */
	u64 id;
	struct pt_arena *arena; /* NULL while it is detached */

	/* The rest is under the arena's lock, and off the line that every lookup reads. */
	u32 used ____cacheline_aligned; /* live and cached chunks */
	u32 set_aside;
	bool own; /* it was mapped for one block */
	unsigned int repairs; /* the arena's count, once the latest repair has passed this heap */
	unsigned int age; /* the owner's; zeroed whenever the heap falls empty */
	u32 block_size; /* likewise: the size asked for, of a block that fills the heap */
	struct list_head link;
	struct list_head emptied_link;
	struct list_head draining_link;
	struct list_head isolated;
};

struct pt_map {
	u32 shift; /* 32 less the bits of a slot's index */
	u32 live; /* entries of heaps */
	u32 filled; /* those, and tombstones */
	unsigned long page_mask;
	struct pt_heap **slots;
	struct rcu_head rcu;
	unsigned long pages[]; /* the slots follow */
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

static __always_inline size_t pt_page_index(const struct pt_map *map, const void *address)
{
	return (unsigned long)address >> PT_PAGE_SHIFT & map->page_mask;
}

/* The page of @chunk, with the bits that show a misaligned one. Never 0, which is no page. */
static __always_inline unsigned long pt_page_key(const struct pt_chunk *chunk)
{
	return (unsigned long)chunk | (PT_HEAP_ALIGN - PT_ALIGN);
}

/* Whether @chunk is aligned, and lies in a page that pt_map_add_page() has named. */
static __always_inline bool pt_map_has_page(const struct pt_space *space,
					    const struct pt_chunk *chunk)
{
	const struct pt_map *map = pt_rcu_dereference(space->map);

	/* The entry is read once, and READ_ONCE() would cost two instructions. */
	return data_race(map->pages[pt_page_index(map, chunk)]) == pt_page_key(chunk);
}

/* The caller owns @chunk, so its heap cannot leave the map meanwhile. */
static inline void pt_map_add_page(const struct pt_space *space, const struct pt_chunk *chunk)
{
	struct pt_map *map = pt_rcu_dereference(space->map);

	if (!pt_map_has_page(space, chunk))
		WRITE_ONCE(map->pages[pt_page_index(map, chunk)], pt_page_key(chunk));
}

static inline bool pt_heap_holds(const struct pt_heap *heap, const struct pt_chunk *chunk, u32 size)
{
	return (u64)pt_heap_offset(heap, chunk) + size <= heap->capacity;
}

static inline size_t pt_heap_bytes(const struct pt_heap *heap)
{
	return (size_t)heap->capacity + PT_FENCE_SIZE;
}

static inline u32 pt_heap_free_bytes(const struct pt_heap *heap)
{
	return heap->capacity - heap->used - heap->set_aside;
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
void pt_map_remove_pages(struct pt_map *map, const struct pt_heap *heap);
void pt_map_remove(struct pt_map *map, struct pt_heap *heap);

#endif
