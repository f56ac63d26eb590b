/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_ARENA_H
#define PTPOOL_CORE_ARENA_H

/**
 * DOC: Arenas
 *
 * An arena is ptmalloc over a chain of heaps: fastbins, the unsorted bin, small
 * and large bins, the binmap, and top. It takes no lock and gets no memory; the
 * caller serialises every call and adds a heap when an allocation fails.
 *
 * A classic arena defers work without limit, as glibc does, and calls relax()
 * between batches of it. Any other caps its fast and unsorted chunks when they
 * are freed, so no call inherits a backlog: each does a fixed number of list
 * operations and of descents of a large bin's trie.
 *
 * Metadata lies beside users' data, so nothing read from a heap is followed
 * before it is verified. A step that meets damage records it and declines; the
 * call then starts a repair (repair.c), and leaves a finding for its caller.
 */

#include "fault.h"

#define PT_DEFAULT_MAX_FAST 128U
#define PT_MAX_FAST 256U
#define PT_NR_FASTBINS (PT_MAX_FAST / PT_ALIGN + 1)

/* Bins are numbered as in glibc. */
#define PT_UNSORTED_BIN 1U
#define PT_FIRST_LARGE_BIN (PT_MIN_LARGE / PT_ALIGN)
#define PT_LAST_BIN 126U
#define PT_NR_BINS (PT_LAST_BIN + 1)

/* Subbins divide the large bins: see large.h. */
#define PT_LARGE_ORDER 10U
#define PT_SUBBIN_BITS 6U
#define PT_NR_SUBBINS ((32 - PT_LARGE_ORDER) << PT_SUBBIN_BITS)

/* One for each small bin, and then one for each subbin. */
#define PT_BINMAP_BITS (PT_FIRST_LARGE_BIN + PT_NR_SUBBINS)
#define PT_BINMAP_WORDS (PT_BINMAP_BITS / 64 + 1)

static_assert(PT_MIN_LARGE == 1U << PT_LARGE_ORDER && PT_FIRST_LARGE_BIN == 64);

/* One for each power of two that a heap's size can have. */
#define PT_NR_EMPTY_LISTS (32 - PT_PAGE_SHIFT)

/* How hard an allocation tries before it gives up. */
enum pt_effort {
	PT_QUICK, /* leaves the fastbins alone, and pads an aligned block */
	PT_BOUNDED, /* tries a few candidates for an aligned block */
	PT_THOROUGH, /* may sleep, and leaves out only what a new heap does better */
	PT_EXHAUSTIVE, /* may sleep, and tries everything, since no heap can be added */
};

struct pt_arena_config {
	u32 max_fast; /* 0 for no fastbins */
	bool classic;
	bool cached; /* the chunks of its active heaps may go to caches */
	u32 largest_empty_top; /* see empty.h */
	bool poison; /* free memory holds POISON_FREE, but for the metadata in use */
	/* Lets others use the arena for a moment. */
	void (*relax)(struct pt_arena *arena, bool may_sleep);
};

/* Apart from the arena, so that one with no heap is small. */
struct pt_bin_heads {
	struct pt_chunk *subbins[PT_NR_SUBBINS]; /* the root of each */
	struct list_head small[PT_FIRST_LARGE_BIN]; /* oldest first */
	struct list_head empty[PT_NR_EMPTY_LISTS]; /* heaps, newest first */
	u32 count[PT_NR_BINS]; /* of the small and large bins */
};

/* How far a repair has come. See repair.c. */
struct pt_repair {
	unsigned int heaps_left; /* 0 unless a repair is under way */
	unsigned int count; /* of repairs so far */
	struct pt_heap *heap; /* the one that is being swept */
	u32 offset; /* the first chunk that is not swept */
	u32 end; /* chunks from here on need no sweep */
	u32 scanned; /* if the header at offset was bad: the bytes known to hold no other */
	s64 unseen_used; /* what the heap's counters have and the sweep has not met */
	s64 unseen_aside;
	struct pt_chunk *looked_free; /* the heap's largest damaged chunk that ends in a footer */
};

struct pt_arena {
	const struct pt_space *space;
	u64 tag_key; /* a copy, one load nearer */
	struct pt_arena_config config;
	u32 fast_cap;
	u32 unsorted_cap;
	u32 unsorted_below; /* see pt_file() */

	struct pt_chunk *top; /* NULL, or the end of the heap that was last put to use */
	struct pt_heap *top_heap;
	struct pt_chunk *last_remainder; /* only ever compared */
	struct pt_bin_heads *heads; /* lent by the caller for as long as there is a heap */
	struct list_head unsorted; /* oldest first */
	u64 binmap[PT_BINMAP_WORDS];
	size_t binmap_words; /* those that a chunk of the largest heap so far can be in */
	u32 fast_chunks;
	u32 unsorted_chunks;

	/* What the latest call did. The caller clears effects and takes the finding. */
	enum ptpool_step step;
	u32 effects;
	struct pt_finding finding;
	struct pt_damage damage; /* none between calls */
	struct pt_repair repair;

	size_t used; /* live and cached chunks */
	size_t set_aside;
	size_t isolated; /* a part of the free bytes */
	size_t capacity; /* of all heaps */
	size_t heap_bytes[PT_NR_HEAP_STATES];
	unsigned int epoch; /* the caller's clock, by which empty heaps age */
	unsigned int nr_heaps;
	struct list_head heaps; /* in the order of their ids */
	struct list_head isolated_heaps; /* that may have chunks to put back, next to serve first */

	struct pt_chunk *fastbins[PT_NR_FASTBINS];
	u32 fast_count[PT_NR_FASTBINS];
};

static __always_inline void pt_binmap_flip(struct pt_arena *arena, size_t bit)
{
	arena->binmap[bit / 64] ^= 1ULL << (bit % 64);
}

/* Return: the first bit that is set from @bit up, or PT_BINMAP_BITS. */
static __always_inline size_t pt_binmap_next(const struct pt_arena *arena, size_t bit)
{
	u64 bits = arena->binmap[bit / 64] >> (bit % 64);

	if (bits)
		return bit + __ffs64(bits);
	for (size_t word = bit / 64 + 1; word < arena->binmap_words; word++)
		if (arena->binmap[word])
			return word * 64 + __ffs64(arena->binmap[word]);
	return PT_BINMAP_BITS;
}

static inline size_t pt_arena_free_bytes(const struct pt_arena *arena)
{
	return arena->capacity - arena->used - arena->set_aside;
}

static __always_inline void pt_add_used(struct pt_arena *arena, struct pt_heap *heap, u32 bytes)
{
	arena->used += bytes;
	heap->used += bytes;
}

static __always_inline void pt_sub_used(struct pt_arena *arena, struct pt_heap *heap, u32 bytes)
{
	arena->used -= bytes;
	heap->used -= bytes;
}

static inline bool pt_effort_may_sleep(enum pt_effort effort)
{
	return effort >= PT_THOROUGH;
}

/* Return: the heap of this arena in which a chunk could start at @chunk, or NULL. */
static __always_inline struct pt_heap *pt_arena_heap(const struct pt_arena *arena,
						     const struct pt_chunk *chunk)
{
	struct pt_heap *heap = pt_heap_at(chunk);

	return likely(heap && READ_ONCE(heap->arena) == arena && pt_heap_reaches(heap, chunk)) ?
		       heap :
		       NULL;
}

static inline void pt_heap_set_state(struct pt_arena *arena, struct pt_heap *heap,
				     enum pt_heap_state state)
{
	bool cached = state == PT_HEAP_ACTIVE && arena->config.cached;

	arena->heap_bytes[heap->state] -= pt_heap_bytes(heap);
	arena->heap_bytes[state] += pt_heap_bytes(heap);
	WRITE_ONCE(heap->state, state);
	WRITE_ONCE(heap->cache_space, cached ? heap->space : NULL);
}

static inline size_t pt_empty_list(size_t heap_bytes)
{
	return __fls(min_t(size_t, heap_bytes, U32_MAX) >> PT_PAGE_SHIFT);
}

static inline bool pt_arena_damaged(const struct pt_arena *arena)
{
	return unlikely(arena->damage.fault);
}

/* The first damage that a call meets is the one that it reports. */
static inline void pt_note_damage(struct pt_arena *arena, enum pt_fault fault,
				  struct pt_chunk *chunk)
{
	if (!arena->damage.fault)
		arena->damage = (struct pt_damage){ .fault = fault, .chunk = chunk };
}

/* large.c */
void pt_large_init(void);

/* bins.c */
void pt_bin_heads_init(struct pt_bin_heads *heads);

/* arena.c */
void pt_arena_init(struct pt_arena *arena, const struct pt_space *space,
		   const struct pt_arena_config *config);
void pt_arena_relax(struct pt_arena *arena, bool may_sleep);
void pt_arena_add_heap(struct pt_arena *arena, struct pt_heap *heap, unsigned int emptied_at);
struct pt_chunk *pt_arena_add_single_heap(struct pt_arena *arena, struct pt_heap *heap);
bool pt_arena_heap_is_empty(const struct pt_arena *arena, const struct pt_heap *heap);
bool pt_arena_remove_heap(struct pt_arena *arena, struct pt_heap *heap);
void pt_arena_remove_single_heap(struct pt_arena *arena, struct pt_heap *heap);
void pt_arena_remove_all(struct pt_arena *arena, u64 tag_key, struct list_head *heaps);
u32 pt_arena_largest_free(struct pt_arena *arena, const struct pt_heap *except);

/* alloc.c and aligned.c: sizes are chunk sizes, and chunks come back PT_LIVE. */
struct pt_chunk *pt_alloc(struct pt_arena *arena, u32 size, enum pt_effort effort);
void pt_hold(struct pt_chunk *chunk);
struct pt_chunk *pt_alloc_run(struct pt_arena *arena, u32 size, bool from_top, unsigned int *count);
struct pt_chunk *pt_alloc_aligned(struct pt_arena *arena, u32 size, u32 align,
				  enum pt_effort effort);

/* The free chunk that is sure to hold @size at any address. */
static inline u32 pt_aligned_span(u32 size, u32 align)
{
	return align > PT_ALIGN ? size + align + PT_MIN_CHUNK : size;
}

/* The bytes to skip in @chunk for a block at @align. They must be able to stand as a chunk. */
static inline u32 pt_aligned_lead(struct pt_chunk *chunk, u32 align)
{
	u32 lead = -(unsigned long)pt_chunk_block(chunk) & (align - 1);

	return lead && lead < PT_MIN_CHUNK ? lead + align : lead;
}

/* free.c and realloc.c: the caller has verified @chunk and made it PT_CACHED. */
void pt_free(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk);
void pt_consolidate(struct pt_arena *arena, bool may_sleep);
bool pt_resize(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk, u32 size);
bool pt_join(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk, u32 size);

#endif
