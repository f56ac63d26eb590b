// SPDX-License-Identifier: GPL-2.0
/* An arena's chain of heaps. */
#include "bins.h"

void pt_arena_clear_bins(struct pt_arena *arena)
{
	for (unsigned int i = 0; i < PT_FIRST_LARGE_BIN; i++)
		INIT_LIST_HEAD(&arena->lists[i]);
	if (arena->shelves)
		memset(arena->shelves->root, 0, sizeof(arena->shelves->root));
	memset(arena->count, 0, sizeof(arena->count));
	memset(arena->binmap, 0, sizeof(arena->binmap));
	memset(arena->fastbins, 0, sizeof(arena->fastbins));
	memset(arena->fast_count, 0, sizeof(arena->fast_count));
	arena->fast_chunks = 0;
	arena->have_fast = false;
}

void pt_arena_init(struct pt_arena *arena, const struct pt_space *space,
		   const struct pt_arena_config *config)
{
	memset(arena, 0, sizeof(*arena));
	arena->space = space;
	arena->tag_key = space->tag_key;
	arena->config = *config;
	/* A fast chunk's links would have to be poisoned too. */
	if (config->poison)
		arena->config.max_fast = 0;
	arena->fast_cap = config->classic ? U32_MAX : PT_FAST_CAP;
	arena->unsorted_cap = config->classic ? U32_MAX : PT_UNSORTED_CAP;
	arena->unsorted_below = config->classic ? U32_MAX : PT_DIRECT_SIZE;
	INIT_LIST_HEAD(&arena->heaps);
	INIT_LIST_HEAD(&arena->emptied);
	pt_arena_clear_bins(arena);
}

/* Pause a long call. Afterwards, only chunks that the caller owns are as they were. */
void pt_arena_relax(struct pt_arena *arena, bool may_sleep)
{
	enum ptpool_step step = arena->step;
	u32 effects = arena->effects;

	pt_arena_mend(arena);
	arena->config.relax(arena, may_sleep);
	arena->step = step;
	arena->effects = effects;
}

static void chain_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	size_t last_bit = PT_FIRST_LARGE_BIN + pt_shelf_of(heap->capacity);

	pt_chunk_init(arena->tag_key, pt_heap_fence(heap), PT_FENCE_SIZE, PT_FENCE);
	list_add_tail(&heap->link, &arena->heaps);
	arena->binmap_words = max(arena->binmap_words, last_bit / 64 + 1);
	arena->nr_heaps++;
	arena->capacity += heap->capacity;
	arena->effects |= PTPOOL_DID_GROW;
	WRITE_ONCE(heap->arena, arena);
}

/*
 * Make @heap the new top, and free the old one into the bins. The heap is in the
 * map, has the highest id so far, and is poisoned if the arena poisons. The arena
 * has its shelves.
 */
void pt_arena_add_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	u32 old_size;

	do
		old_size = pt_top_size(arena);
	while (pt_arena_mend(arena));
	if (old_size)
		pt_unsorted_add(arena, arena->top, old_size);

	chain_heap(arena, heap);
	pt_set_top(arena, heap->base, heap->capacity);
	pt_arena_heap_emptied(arena, heap);
	pt_arena_mend(arena);
}

/* Add @heap as one live chunk, so that no small block can lodge in its tail and pin it. */
struct pt_chunk *pt_arena_add_own_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	chain_heap(arena, heap);
	pt_chunk_init(arena->tag_key, heap->base, heap->capacity, PT_LIVE);
	arena->used += heap->capacity;
	arena->step = PTPOOL_STEP_OWN_HEAP;
	return heap->base;
}

void pt_arena_heap_emptied(struct pt_arena *arena, struct pt_heap *heap)
{
	heap->age = 0;
	if (!list_empty(&heap->emptied_link))
		return;
	list_add(&heap->emptied_link, &arena->emptied);
	arena->emptied_bytes += pt_heap_bytes(heap);
}

static void forget_emptied(struct pt_arena *arena, struct pt_heap *heap)
{
	list_del_init(&heap->emptied_link);
	arena->emptied_bytes -= pt_heap_bytes(heap);
}

bool pt_arena_heap_is_empty(const struct pt_arena *arena, const struct pt_heap *heap)
{
	enum pt_state state = pt_chunk_state(arena->tag_key, heap->base, heap->capacity);

	return pt_chunk_size(heap->base) == heap->capacity &&
	       (state == PT_TOP || pt_state_in_bin(state));
}

/* Allocation does not take a heap off the emptied list; this does, if it is in use again. */
bool pt_arena_confirm_empty(struct pt_arena *arena, struct pt_heap *heap)
{
	if (pt_arena_heap_is_empty(arena, heap))
		return true;
	forget_emptied(arena, heap);
	return false;
}

/* Unchain an empty heap. Return: false if damage was found instead. */
bool pt_arena_remove_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	struct pt_chunk *chunk = heap->base;
	enum pt_state state = pt_chunk_state(arena->tag_key, chunk, heap->capacity);

	if (state == PT_TOP) {
		arena->top = NULL;
	} else if (!pt_unlink(arena, chunk, heap->capacity, state)) {
		pt_arena_mend(arena);
		return false;
	}

	/* The same pages may return at the same address, inside a larger heap. */
	pt_retire_header(arena, chunk, state);
	pt_retire_header(arena, pt_heap_fence(heap), PT_FENCE);
	forget_emptied(arena, heap);
	list_del_init(&heap->link);
	arena->nr_heaps--;
	arena->capacity -= heap->capacity;
	WRITE_ONCE(heap->arena, NULL);
	return true;
}

static u32 largest_binned(struct pt_arena *arena)
{
	const struct pt_chunk *chunk = pt_large_at_most(arena,
							min_t(size_t, arena->capacity, U32_MAX));

	if (chunk)
		return pt_chunk_size(chunk);
	return arena->binmap[0] ? (fls64(arena->binmap[0]) - 1) * PT_ALIGN : 0;
}

/* The largest chunk that could be had now. Of a long unsorted bin it sees a batch. */
u32 pt_arena_largest_free(struct pt_arena *arena)
{
	const struct list_head *home = &arena->lists[PT_UNSORTED_BIN], *link = home->prev;
	u32 top = pt_top_size(arena), largest = largest_binned(arena);

	if (top >= 2 * PT_MIN_CHUNK)
		largest = max(largest, top - PT_MIN_CHUNK);
	for (unsigned int seen = 0; link != home && seen < PT_BATCH; seen++, link = link->prev) {
		if (!pt_links_sound(arena, pt_link_chunk(link), home))
			break;
		largest = max(largest, pt_chunk_size(pt_link_chunk(link)));
	}
	pt_arena_mend(arena);
	return largest;
}
