// SPDX-License-Identifier: GPL-2.0
#include "cache.h"

/* Searches of the bins in one refill, which bound its time. */
#define REFILL_RUNS 8
/* The part of an arena that its CPU's cache may hold beyond the first depths. */
#define EXTRA_DIVISOR 2

static void reset_bin(struct pt_cache *cache, u32 size, unsigned int extra)
{
	unsigned int depth = pt_cache_depth(size) + extra;

	*pt_cache_bin(cache, size) = (struct pt_cache_bin){ .room = depth, .depth = depth };
	cache->extra_bytes += extra * size;
}

void pt_cache_init(struct pt_cache *cache)
{
	memset(cache, 0, sizeof(*cache));
	for (u32 size = PT_MIN_CHUNK; size <= PT_CACHE_MAX_CHUNK; size += PT_ALIGN)
		reset_bin(cache, size, 0);
}

/* Move all chunks to @detached. The bins lose half their extra depth, so that new sizes can gain it. */
void pt_cache_detach(struct pt_cache *cache, struct pt_cache *detached)
{
	*detached = *cache;
	cache->extra_bytes = 0;
	for (u32 size = PT_MIN_CHUNK; size <= PT_CACHE_MAX_CHUNK; size += PT_ALIGN)
		reset_bin(cache, size,
			  (pt_cache_bin(cache, size)->depth - pt_cache_depth(size)) / 2);
}

bool pt_cache_is_empty(const struct pt_cache *cache)
{
	for (unsigned int index = 0; index < PT_CACHE_BINS; index++)
		if (data_race(cache->bins[index].top)) /* other CPUs ask, for a hint */
			return false;
	return true;
}

size_t pt_cache_bytes(const struct pt_cache *cache)
{
	size_t bytes = 0;

	for (u32 size = PT_MIN_CHUNK; size <= PT_CACHE_MAX_CHUNK; size += PT_ALIGN)
		bytes += pt_cache_count(cache, size) * size;
	return bytes;
}

/* Drop the damaged chunk at the top of a bin. The caller sets it aside. */
struct pt_cache_loss pt_cache_unstick(const struct pt_space *space, struct pt_cache *cache,
				      u32 size)
{
	struct pt_cache_bin *bin = pt_cache_bin(cache, size);
	struct pt_chunk *chunk = bin->top, *next;
	struct pt_cache_loss loss = { .damage.chunk = chunk };

	loss.damage.fault = pt_stack_inspect(space, chunk, size, PT_CACHED, &next);
	if (!loss.damage.fault)
		return loss;

	bin->room++;
	if (pt_stack_follow(space, chunk, pt_tag(space->tag_key, chunk, size, PT_CACHED), &next)) {
		bin->top = next;
	} else {
		loss.bytes = pt_cache_count(cache, size) * size;
		bin->top = NULL;
		bin->room = bin->depth;
	}
	return loss;
}

/* Pop a batch for the caller to free. Return: how many. */
unsigned int pt_cache_evict(const struct pt_space *space, struct pt_cache *cache, u32 size,
			    struct pt_chunk *chunks[PT_CACHE_FLUSH])
{
	struct pt_cache_bin *bin = pt_cache_bin(cache, size);
	unsigned int count;

	bin->misses = 0;
	bin->spilled = min(bin->spilled + PT_CACHE_FLUSH, PT_CACHE_MAX_DEPTH);
	for (count = 0; count < PT_CACHE_FLUSH; count++) {
		chunks[count] = pt_cache_pop(space, cache, size);
		if (!chunks[count])
			break;
	}
	return count;
}

/*
 * A bin that misses after it has spilled serves a size that comes and goes in
 * bursts, and gets the depth that would have held the last one. One burst of frees,
 * or a CPU that only frees, earns nothing.
 */
static void deepen(struct pt_cache *cache, const struct pt_arena *arena, u32 size)
{
	u32 budget = min_t(size_t, arena->capacity / EXTRA_DIVISOR, PT_CACHE_MAX_EXTRA);
	struct pt_cache_bin *bin = pt_cache_bin(cache, size);
	unsigned int extra = min_t(unsigned int, bin->spilled, PT_CACHE_MAX_DEPTH - bin->depth);

	extra = min(extra, (budget - min(budget, cache->extra_bytes)) / size);
	bin->depth += extra;
	bin->room += extra;
	bin->spilled = 0;
	cache->extra_bytes += extra * size;
}

/*
 * The cache has just missed and @arena has served @size. Each miss in a row
 * fetches twice as many chunks ahead, so a size that is rare wastes nothing.
 */
void pt_cache_refill(struct pt_cache *cache, struct pt_arena *arena, u32 size)
{
	struct pt_cache_bin *bin = pt_cache_bin(cache, size);
	unsigned int wanted = min((1U << bin->misses) / 4, pt_cache_depth(size) / 2);

	if (1U << bin->misses < 2 * PT_CACHE_FIRST_DEPTH)
		bin->misses++;
	if (bin->spilled)
		deepen(cache, arena, size);

	for (unsigned int runs = 0; wanted && runs < REFILL_RUNS; runs++) {
		unsigned int count = wanted;
		struct pt_chunk *run = pt_alloc_run(arena, size, &count);

		if (!run)
			break;
		wanted -= count;
		/* Last first, so that they are handed out in address order. */
		while (count--) {
			struct pt_chunk *chunk = pt_chunk_at(run, count * size);

			pt_chunk_change(chunk, PT_LIVE, PT_CACHED);
			pt_cache_push(arena->space, cache, chunk, size);
		}
	}
}
