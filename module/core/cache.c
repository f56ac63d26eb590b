// SPDX-License-Identifier: GPL-2.0
#include "cache.h"

/* Searches of the bins in one refill, which bound its time. */
#define REFILL_RUNS 8

void pt_cache_init(struct pt_cache *cache)
{
	memset(cache, 0, sizeof(*cache));
	for (u32 size = PT_MIN_CHUNK; size <= PT_CACHE_MAX_CHUNK; size += PT_ALIGN)
		pt_cache_bin(cache, size)->room = pt_cache_depth(size);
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
		bin->room = pt_cache_depth(size);
	}
	return loss;
}

/* Pop a batch for the caller to free. Return: how many. */
unsigned int pt_cache_evict(const struct pt_space *space, struct pt_cache *cache, u32 size,
			    struct pt_chunk *chunks[PT_CACHE_FLUSH])
{
	unsigned int count;

	pt_cache_bin(cache, size)->misses = 0;
	for (count = 0; count < PT_CACHE_FLUSH; count++) {
		chunks[count] = pt_cache_pop(space, cache, size);
		if (!chunks[count])
			break;
	}
	return count;
}

/*
 * The cache has just missed and @arena has served @size. Each miss in a row
 * fetches twice as many chunks ahead, so a size that is rare wastes nothing.
 */
void pt_cache_refill(struct pt_cache *cache, struct pt_arena *arena, u32 size)
{
	struct pt_cache_bin *bin = pt_cache_bin(cache, size);
	unsigned int wanted = min_t(unsigned int, (1U << bin->misses) / 4, bin->room / 2);

	if (1U << bin->misses < 2 * PT_CACHE_MAX_DEPTH)
		bin->misses++;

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
