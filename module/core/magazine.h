/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_MAGAZINE_H
#define PTPOOL_CORE_MAGAZINE_H

/**
 * DOC: Magazines and size classes
 *
 * A magazine is a stack of freed chunks of one class. They count as used, and may
 * belong to any arena of the pool. Only the magazine's owner touches it, so a push
 * or a pop needs no arena's lock.
 *
 * Up to 1,040 bytes each chunk size is a class. From there to 64 KiB there are
 * eight medium classes in each power of two, and the chunks of one may differ in
 * size. A request takes the newest chunk if that is large enough.
 */

#include "stack.h"

#define PT_MAX_SMALL_CLASS_SIZE 1040U
#define PT_FIRST_CLASS (PT_MIN_CHUNK / PT_ALIGN)
#define PT_FIRST_MEDIUM_CLASS (PT_MAX_SMALL_CLASS_SIZE / PT_ALIGN + 1)
#define PT_NR_CLASSES (PT_FIRST_MEDIUM_CLASS + 48)

/* The size to which a medium class rounds. It holds a power of two, or a number of eighths more. */
#define PT_MEDIUM_SIZE(n) (((9U + (n) % 8) << (7 + (n) / 8)) + PT_ALIGN)

#define PT_MAX_CACHED_REQUEST 65536U
/* A chunk is 16 bytes larger than asked for where the rest could not stand alone. */
#define PT_MAX_CACHED_CHUNK (PT_MEDIUM_SIZE(47) + PT_ALIGN)

#define PT_MAGAZINE_MAX_CHUNKS 128U
/* Chunks that go back to the arenas in one call. Their merges are what bounds its time. */
#define PT_FLUSH_CHUNKS 6U

/* Zeroed, it is empty and has no room. */
struct pt_magazine {
	struct pt_chunk *top;
	s32 room; /* in bytes */
	u32 limit;
};

/* Chunks that have left a magazine, for the caller to free; and the damage that was met. */
struct pt_flush {
	unsigned int count;
	struct pt_chunk *chunks[PT_FLUSH_CHUNKS];
	struct pt_damage damage;
	u32 lost; /* the bytes that the damage has cut off, which are never seen again */
};

static inline void pt_flush_init(struct pt_flush *flush)
{
	flush->count = 0;
	flush->damage.fault = PT_FAULT_NONE;
}

/* A copy of what a magazine holds, newest first. */
struct pt_magazine_view {
	struct pt_listed {
		struct pt_place place;
		u32 size;
	} *chunks; /* set by the caller: NULL, or room for PT_MAGAZINE_MAX_CHUNKS */
	u32 bytes;
	unsigned int count;
	size_t class;
	struct pt_finding finding; /* the damage that ended the list */
};

/* By size / PT_ALIGN: the class that serves a size, and the one that a freed chunk joins. */
extern const u8 pt_alloc_classes[PT_MAX_CACHED_CHUNK / PT_ALIGN];
extern const u8 pt_free_classes[PT_MAX_CACHED_CHUNK / PT_ALIGN + 1];

static __always_inline size_t pt_alloc_class(size_t size)
{
	return pt_alloc_classes[size / PT_ALIGN];
}

static __always_inline size_t pt_free_class(size_t size)
{
	return pt_free_classes[size / PT_ALIGN];
}

static inline bool pt_class_is_small(size_t class)
{
	return class < PT_FIRST_MEDIUM_CLASS;
}

static inline u32 pt_class_size(size_t class)
{
	return pt_class_is_small(class) ? class * PT_ALIGN :
					  PT_MEDIUM_SIZE(class - PT_FIRST_MEDIUM_CLASS);
}

static inline u32 pt_magazine_bytes(const struct pt_magazine *magazine)
{
	return magazine->limit - magazine->room;
}

static inline void pt_magazine_set_limit(struct pt_magazine *magazine, u32 limit)
{
	magazine->room += limit - magazine->limit;
	magazine->limit = limit;
}

/* @chunk is PT_CACHED, and has @size. Return: false if there is no room. */
static __always_inline bool pt_magazine_push(const struct pt_space *space,
					     struct pt_magazine *magazine, struct pt_chunk *chunk,
					     u32 size)
{
	s32 room = magazine->room - (s32)size;

	if (unlikely(room < 0))
		return false;
	magazine->room = room;
	pt_stack_push(space, &magazine->top, chunk, size);
	return true;
}

/*
 * Return: the newest chunk, now in @state; or NULL if there is none, it is damaged,
 * or it cannot hold a block of @bytes.
 */
static __always_inline struct pt_chunk *pt_magazine_pop(const struct pt_space *space,
							struct pt_magazine *magazine, size_t bytes,
							enum pt_state state)
{
	struct pt_chunk *chunk = magazine->top;
	size_t size;

	if (unlikely(!chunk))
		return NULL;
	size = pt_chunk_size(chunk);
	/* Or the compiler keeps it in two widths. */
	OPTIMIZER_HIDE_VAR(size);
	if (unlikely(size - PT_HEADER < bytes || !pt_stack_pop(space, &magazine->top, size)))
		return NULL;
	magazine->room += size;
	/* Walks read the tag meanwhile, and either state will do for them. */
	data_race(chunk->tag += pt_retag(0, PT_CACHED, state));
	return chunk;
}

void pt_magazine_flush(const struct pt_space *space, struct pt_magazine *magazine, size_t class,
		       unsigned int count, struct pt_flush *flush);
void pt_magazine_view(const struct pt_space *space, const struct pt_magazine *magazine,
		      struct pt_magazine_view *view);

#endif
