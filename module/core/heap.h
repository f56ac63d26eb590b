/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_HEAP_H
#define PTPOOL_CORE_HEAP_H

/**
 * DOC: Heaps and the page map
 *
 * Heaps are not aligned, so an address does not lead to its heap by masking. The
 * page map names the heap of every page that any pool has. It has a leaf for each
 * MiB of address space that holds a heap, and a fixed hash table of the leaves.
 * Adding a heap touches only that heap's leaves and never rebuilds anything, so it
 * can be done in an interrupt.
 *
 * A lookup reads only the map and the descriptors, which lie outside the heaps, so
 * it can validate any pointer. Lookups run under RCU; pool/pagemap.c makes the changes.
 */

#include "chunk.h"

/* A heap ends in a fencepost: a header that is never free. */
#define PT_FENCE_SIZE 16U
#define PT_PAGE_SHIFT 12
#define PT_HEAP_ALIGN (1U << PT_PAGE_SHIFT)

#define PT_LEAF_SHIFT 20
#define PT_LEAF_PAGES (1U << (PT_LEAF_SHIFT - PT_PAGE_SHIFT))
/* Neighbouring leaves get neighbouring buckets, so 16 GiB of heaps can do without a chain. */
#define PT_PAGE_MAP_BUCKETS 16384U

struct pt_arena;

/* Only an active heap has its free chunks in the bins. The others keep theirs isolated. */
enum pt_heap_state {
	PT_HEAP_DETACHED, /* in no arena: new, or on its way out */
	PT_HEAP_ACTIVE,
	PT_HEAP_ISOLATED, /* serves only if the active heaps cannot, so that it falls empty */
	PT_HEAP_EMPTY, /* waits to be used again, or to be released */
	PT_HEAP_SINGLE, /* holds one large block, and takes no other */
	PT_NR_HEAP_STATES
};

/* What the arenas and caches of one pool share. */
struct pt_space {
	u64 tag_key; /* secret and odd */
	unsigned long link_key; /* secret and odd */
};

struct pt_heap {
	/* Lookups read these, under RCU. */
	struct pt_chunk *base;
	unsigned long reach; /* every chunk starts less than this above base */
	const struct pt_space *space;
	const struct pt_space *cache_space; /* the same while its chunks may be cached, else NULL */
	struct pt_arena *arena; /* NULL while it is detached */
	u32 capacity; /* the bytes that chunks cover */
	enum pt_heap_state state; /* changes under the arena's lock */
	u64 id;

	/* The rest is under the arena's lock, and off the line that every lookup reads. */
	u32 used ____cacheline_aligned; /* live and cached chunks */
	u32 set_aside;
	unsigned int repairs; /* the arena's count, once the latest repair has passed this heap */
	unsigned int emptied_at; /* the arena's epoch when the heap last fell empty */
	struct list_head link;
	struct list_head idle_link; /* among the arena's isolated heaps, or its empty ones */
	struct list_head isolated; /* its free chunks that are in no bin */
};

struct pt_leaf {
	struct hlist_node node;
	unsigned long index; /* its addresses, shifted by PT_LEAF_SHIFT */
	unsigned int nr_heaps;
	struct rcu_head rcu;
	struct pt_heap *heaps[PT_LEAF_PAGES];
};

extern struct hlist_head pt_page_map[PT_PAGE_MAP_BUCKETS];

/* The place of a chunk as people see it. */
struct pt_place {
	u64 heap;
	u32 offset;
};

static __always_inline struct hlist_head *pt_leaf_bucket(unsigned long index)
{
	return pt_page_map + index % PT_PAGE_MAP_BUCKETS;
}

static __always_inline struct pt_leaf *pt_leaf_find(unsigned long index)
{
	struct pt_leaf *leaf;

	/* A spinlock, or preemption off, is as good as rcu_read_lock(). */
	hlist_for_each_entry_rcu(leaf, pt_leaf_bucket(index), node, rcu_read_lock_any_held())
		if (likely(leaf->index == index))
			return leaf;
	return NULL;
}

/* Return: the heap, of any pool, that has the page of @address; or NULL. */
static __always_inline struct pt_heap *pt_heap_at(const void *address)
{
	unsigned long page = (unsigned long)address >> PT_PAGE_SHIFT;
	const struct pt_leaf *leaf = pt_leaf_find(page / PT_LEAF_PAGES);

	return likely(leaf) ? READ_ONCE(*(leaf->heaps + page % PT_LEAF_PAGES)) : NULL;
}

static inline unsigned long pt_heap_offset(const struct pt_heap *heap, const void *address)
{
	return (unsigned long)address - (unsigned long)heap->base;
}

/* Whether a chunk could start at @chunk, which lies in @heap. */
static __always_inline bool pt_heap_reaches(const struct pt_heap *heap,
					    const struct pt_chunk *chunk)
{
	return IS_ALIGNED((unsigned long)chunk, PT_ALIGN) &&
	       pt_heap_offset(heap, chunk) < heap->reach;
}

/* Return: the heap of @space in which a chunk could start at @chunk, or NULL. */
static __always_inline struct pt_heap *pt_heap_find(const struct pt_space *space,
						    const struct pt_chunk *chunk)
{
	struct pt_heap *heap = pt_heap_at(chunk);

	return likely(heap && heap->space == space && pt_heap_reaches(heap, chunk)) ? heap : NULL;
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

void pt_heap_init(struct pt_heap *heap, const struct pt_space *space, void *memory, size_t bytes);

#endif
