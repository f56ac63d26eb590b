// SPDX-License-Identifier: GPL-2.0
/* The native pool's memory, after grow.c and heaps.c in module/pool/. */
#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "pool.h"

static void *guarded_map(size_t bytes)
{
	char *area = mmap(NULL, bytes + 2 * NATIVE_PAGE, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (area == MAP_FAILED)
		return NULL;
	if (!mprotect(area + NATIVE_PAGE, bytes, PROT_READ | PROT_WRITE))
		return area + NATIVE_PAGE;
	munmap(area, bytes + 2 * NATIVE_PAGE);
	return NULL;
}

static void guarded_unmap(void *memory, size_t bytes)
{
	munmap((char *)memory - NATIVE_PAGE, bytes + 2 * NATIVE_PAGE);
}

static const struct native_backing guarded = { .map = guarded_map, .unmap = guarded_unmap };

static void *or_exit(void *memory)
{
	if (!memory)
		error(EXIT_FAILURE, errno, "no memory for a pool's metadata");
	return memory;
}

static void resize_map(struct native_pool *pool, const struct pt_heap *extra)
{
	struct pt_map *old = pool->space.map;
	unsigned int bits = pt_map_bits_for(old, extra);

	pool->space.map = or_exit(malloc(pt_map_bytes(bits)));
	pt_map_init(pool->space.map, bits, old);
	free(old);
}

static void keep_going(struct pt_arena *arena, bool may_sleep)
{
}

static u64 secret(u64 seed)
{
	seed = (seed + 1) * 0x9e3779b97f4a7c15ULL;
	seed = (seed ^ seed >> 31) * 0xd1342543de82ef95ULL;
	return (seed ^ seed >> 29) | 1;
}

void native_init(struct native_pool *pool, const struct native_config *config)
{
	const struct pt_arena_config arena = {
		.max_fast = config->no_fastbins ? 0 :
			    config->max_fast	?:
						  PT_DEFAULT_MAX_FAST,
		.classic = config->classic,
		.poison = config->poison,
		.relax = config->relax ?: keep_going,
	};

	*pool = (struct native_pool){ .config = *config, .effort = PT_THOROUGH };
	pool->config.limit = config->limit ?: SIZE_MAX;
	pool->config.backing = config->backing ?: &guarded;
	pool->space.tag_key = secret(config->seed);
	pool->space.link_key = secret(pool->space.tag_key);
	if (!config->classic && !config->poison && !config->no_cache) {
		pool->cache_max_request = PT_CACHE_MAX_REQUEST;
		pool->cache_max_chunk = PT_CACHE_MAX_CHUNK;
	}
	resize_map(pool, NULL);
	pt_cache_init(&pool->cache);
	pt_arena_init(&pool->arena, &pool->space, &arena);
	pt_shelves_init(&pool->shelves);
	pool->arena.shelves = &pool->shelves;
}

static void destroy_heap(struct native_pool *pool, struct pt_heap *heap)
{
	pt_map_remove(pool->space.map, heap);
	pool->mapped -= pt_heap_bytes(heap);
	pool->config.backing->unmap(heap->base, pt_heap_bytes(heap));
	free(heap);
}

void native_destroy(struct native_pool *pool)
{
	while (!list_empty(&pool->arena.heaps)) {
		struct pt_heap *heap = list_first_entry(&pool->arena.heaps, struct pt_heap, link);

		list_del_init(&heap->link);
		destroy_heap(pool, heap);
	}
	free(pool->space.map);
}

/* Return: the bytes given back. */
size_t native_release_empty(struct native_pool *pool)
{
	struct pt_arena *arena = native_enter(pool);
	size_t before = pool->mapped;

	while (!list_empty(&arena->emptied)) {
		struct pt_heap *heap = list_first_entry(&arena->emptied, struct pt_heap,
							emptied_link);

		if (pt_arena_confirm_empty(arena, heap) && pt_arena_remove_heap(arena, heap))
			destroy_heap(pool, heap);
		native_leave(pool);
	}
	if (pt_map_bits_for(pool->space.map, NULL) + 3 <= 32 - pool->space.map->shift)
		resize_map(pool, NULL);
	return before - pool->mapped;
}

static struct pt_heap *create_heap(struct native_pool *pool, size_t bytes)
{
	void *memory = pool->config.backing->map(bytes);
	struct pt_heap *heap;

	if (!memory)
		return NULL;
	heap = or_exit(aligned_alloc(_Alignof(struct pt_heap), sizeof(*heap)));
	pt_heap_init(heap, memory, bytes);
	heap->id = pool->heap_maps++;
	heap->cacheable = pool->cache_max_chunk;
	if (pool->config.poison)
		memset(memory, POISON_FREE, bytes);
	if (!pt_map_has_room(pool->space.map, heap))
		resize_map(pool, heap);
	pt_map_add(pool->space.map, heap);
	pool->mapped += bytes;
	pool->peak_mapped = max(pool->peak_mapped, pool->mapped);
	return heap;
}

static size_t whole_pages(size_t bytes)
{
	return (bytes + NATIVE_PAGE - 1) & ~(NATIVE_PAGE - 1);
}

/* Add a heap for a request that the arena has failed, and serve it. */
struct pt_chunk *native_grow_for(struct native_pool *pool, u32 size, u32 align, u32 headroom)
{
	u32 span = pt_aligned_span(size, align);
	size_t usual = pool->config.heap_size ?:
			       pt_heap_usual_size(pool->arena.capacity, span, NATIVE_PAGE);
	size_t least = pt_heap_to_hold(span, NATIVE_PAGE), wanted, room;
	struct pt_arena *arena;
	struct pt_chunk *chunk;
	struct pt_heap *heap;
	bool own;

	native_release_empty(pool);
	room = (max(pool->config.limit, pool->mapped) - pool->mapped) & ~(NATIVE_PAGE - 1);
	own = align <= PT_ALIGN && least > min(usual, room);
	wanted = own ? whole_pages((size_t)span + PT_FENCE_SIZE + headroom) : max(least, usual);
	if (own)
		least = whole_pages((size_t)span + PT_FENCE_SIZE);
	heap = least <= room ? create_heap(pool, min(wanted, room)) : NULL;
	if (!heap)
		return NULL;

	arena = native_enter(pool);
	if (own)
		return pt_arena_add_own_heap(arena, heap);
	pt_arena_add_heap(arena, heap);
	chunk = align > PT_ALIGN ? pt_alloc_aligned(arena, size, align, PT_THOROUGH) :
				   pt_alloc(arena, size, PT_THOROUGH);
	native_leave(pool);
	return chunk;
}
