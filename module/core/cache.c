// SPDX-License-Identifier: GPL-2.0
#include "cache.h"

/* A small class holds this part of the arena, within these bounds. */
#define SMALL_DIVISOR 32
#define SMALL_MIN_BYTES 4096U
#define SMALL_MAX_BYTES 8192U
#define SMALL_MIN_CHUNKS 8U

/* A medium class holds up to this much, while all together stay within a part of the arena. */
#define MEDIUM_BYTES (40U << 10)
#define MEDIUM_MIN_CHUNKS 2U
#define MEDIUM_DIVISOR 16
static_assert(MEDIUM_BYTES + MEDIUM_MIN_CHUNKS * PT_MAX_CACHED_CHUNK <= U16_MAX * PT_ALIGN);

/* The misses that are rounded up once a medium class has shown more than one size. */
#define ROUNDED_MISSES 32

/* These bound the time of a refill: searches of the bins, and chunks. */
#define REFILL_RUNS 8
#define REFILL_ORDER 5

/* Other CPUs call this too, for an estimate. */
size_t pt_cache_bytes(const struct pt_cache *cache)
{
	size_t bytes = 0;

	for (size_t class = PT_FIRST_CLASS; class < PT_NR_CLASSES; ++class) {
		const struct pt_magazine *magazine = &cache->magazines[class];

		/* Its CPU may be changing both, and an estimate will do. */
		bytes += max_t(s32, data_race(magazine->limit - magazine->room), 0);
	}
	return bytes;
}

/* Move all chunks to @lists. The medium classes remember whether they round. Return: the bytes. */
size_t pt_cache_detach(struct pt_cache *cache, struct pt_detached *lists)
{
	size_t bytes = 0;

	for (size_t class = PT_FIRST_CLASS; class < PT_NR_CLASSES; ++class) {
		struct pt_magazine *magazine = &cache->magazines[class];

		lists->tops[class] = magazine->top;
		lists->units[class] = pt_magazine_bytes(magazine) / PT_ALIGN;
		bytes += pt_magazine_bytes(magazine);
		*magazine = (struct pt_magazine){};
	}
	memset(cache->misses, 0, PT_FIRST_MEDIUM_CLASS);
	cache->medium_limit = 0;
	return bytes;
}

static __always_inline void raise_small_limit(struct pt_magazine *magazine,
					      const struct pt_arena *arena, u32 size)
{
	u32 bytes = clamp_t(size_t, arena->capacity / SMALL_DIVISOR, SMALL_MIN_BYTES,
			    SMALL_MAX_BYTES);

	bytes = clamp(bytes, SMALL_MIN_CHUNKS * size, PT_MAGAZINE_MAX_CHUNKS * size);
	pt_magazine_set_limit(magazine, max(magazine->limit, bytes));
}

/* Return: whether the magazine's limit could be raised enough for a chunk of @size. */
static bool raise_limit(struct pt_cache *cache, const struct pt_arena *arena, size_t class,
			u32 size)
{
	struct pt_magazine *magazine = &cache->magazines[class];
	u32 limit = pt_magazine_bytes(magazine) + size, extra = limit - magazine->limit;

	if (pt_class_is_small(class)) {
		raise_small_limit(magazine, arena, size);
		return magazine->room >= (s32)size;
	}
	if (limit > max(MEDIUM_BYTES, MEDIUM_MIN_CHUNKS * (pt_class_size(class) + PT_ALIGN)) ||
	    cache->medium_limit + extra > arena->capacity / MEDIUM_DIVISOR)
		return false;
	pt_magazine_set_limit(magazine, limit);
	cache->medium_limit += extra;
	return true;
}

/*
 * Cache a claimed chunk of @arena whose magazine may be full. A small class that finds
 * no room in the depot moves a batch to @flush. Return: false if the chunk is left out.
 */
bool pt_cache_push(struct pt_cache *cache, const struct pt_arena *arena, struct pt_depot *depot,
		   struct pt_chunk *chunk, struct pt_flush *flush)
{
	u32 size = pt_chunk_size(chunk);
	size_t class = pt_free_class(size);
	struct pt_magazine *magazine = &cache->magazines[class];

	if (magazine->room < (s32)size && !raise_limit(cache, arena, class, size) &&
	    !pt_depot_put(depot, arena->capacity, class, magazine)) {
		if (pt_class_is_small(class)) {
			cache->misses[class] = 0;
			pt_magazine_flush(arena->space, magazine, class, PT_FLUSH_CHUNKS, flush);
		}
		pt_depot_note_flush(depot, class, max(flush->count, 1U));
	}
	return pt_magazine_push(arena->space, magazine, chunk, size);
}

/* Move one chunk of at least @size to @flush, from the cache or the depot, which may be NULL. */
void pt_cache_flush_larger(struct pt_cache *cache, const struct pt_arena *arena,
			   struct pt_depot *depot, u32 size, struct pt_flush *flush)
{
	for (size_t class = PT_NR_CLASSES - 1; class >= pt_alloc_class(size); --class) {
		struct pt_magazine *magazine = &cache->magazines[class];

		if (magazine->top ||
		    (depot && depot->classes[class].slot && pt_depot_get(depot, class, magazine))) {
			pt_magazine_flush(arena->space, magazine, class, 1, flush);
			return;
		}
	}
}

/* Rounding lets a chunk serve its whole class. A class that has shown one size does without. */
static u32 size_for_miss(struct pt_cache *cache, size_t class, u32 size)
{
	if (pt_class_is_small(class))
		return size;
	if (!cache->misses[class])
		return pt_free_class(size) == class ? size : size + PT_ALIGN;
	cache->misses[class]--;
	return pt_class_size(class);
}

static noinline struct pt_chunk *load_and_pop(struct pt_cache *cache, const struct pt_arena *arena,
					      struct pt_depot *depot, u32 *size,
					      struct pt_flush *flush)
{
	size_t class = pt_alloc_class(*size);
	struct pt_magazine *magazine = &cache->magazines[class];
	struct pt_chunk *chunk;

	if (!magazine->top)
		pt_depot_get(depot, class, magazine);
	chunk = pt_magazine_pop(arena->space, magazine, *size - PT_HEADER, PT_LIVE);
	if (chunk)
		return chunk;
	pt_magazine_flush(arena->space, magazine, class, 1, flush);
	if (flush->count && !pt_class_is_small(class))
		cache->misses[class] = ROUNDED_MISSES;
	*size = size_for_miss(cache, class, *size);
	return NULL;
}

/*
 * Serve a miss from the depot, which may be NULL. A chunk that is in the way, because
 * it is too small or damaged, moves to @flush.
 * Return: a live chunk; or NULL, with the size to ask of the arena in @size.
 */
struct pt_chunk *pt_cache_reload(struct pt_cache *cache, const struct pt_arena *arena,
				 struct pt_depot *depot, u32 *size, struct pt_flush *flush)
{
	size_t class = pt_alloc_class(*size);
	const struct pt_magazine *magazine = &cache->magazines[class];

	if (magazine->top || (depot && depot->classes[class].slot))
		return load_and_pop(cache, arena, depot, size, flush);
	*size = size_for_miss(cache, class, *size);
	if (depot)
		pt_depot_note_miss(depot, class, magazine->limit);
	return NULL;
}

/*
 * A small class has just missed, and @arena has served @size. Each miss in a row
 * fetches twice as many chunks ahead, so a size that is rare wastes nothing.
 */
void pt_cache_refill(struct pt_cache *cache, struct pt_arena *arena, u32 size)
{
	struct pt_magazine *magazine = &cache->magazines[size / PT_ALIGN];
	u8 *misses = &cache->misses[size / PT_ALIGN];
	unsigned int wanted = (1U << *misses) / 4;

	*misses += wanted < 1U << REFILL_ORDER;
	if (!wanted || magazine->top)
		return;
	if (magazine->limit < SMALL_MAX_BYTES)
		raise_small_limit(magazine, arena, size);
	wanted = min(wanted, magazine->limit / size / 2);

	for (unsigned int runs = 0; wanted && runs < REFILL_RUNS; runs++) {
		unsigned int count = wanted;
		struct pt_chunk *run = pt_alloc_run(arena, size, &count);

		if (!run)
			break;
		wanted -= count;
		/* The last is pushed first, so that they are handed out in address order. */
		while (count--) {
			struct pt_chunk *chunk = pt_chunk_at(run, count * size);

			pt_chunk_change(chunk, PT_LIVE, PT_CACHED);
			pt_magazine_push(arena->space, magazine, chunk, size);
		}
	}
}
