// SPDX-License-Identifier: GPL-2.0
/* An arena's chain of heaps. */
#include "bins.h"
#include "repair.h"

/* The sizes that are passed over in search of the largest chunk outside a heap. */
#define LARGEST_TRIES 8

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
	pt_clear_bins(arena);
}

/* Pause a long call. Afterwards, only chunks that the caller owns are as they were. */
void pt_arena_relax(struct pt_arena *arena, bool may_sleep)
{
	enum ptpool_step step = arena->step;
	u32 effects = arena->effects;

	pt_repair_if_damaged(arena);
	arena->config.relax(arena, may_sleep);
	arena->step = step;
	arena->effects = effects;
}

static void chain_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	size_t last_bit = PT_FIRST_LARGE_BIN + pt_subbin_of(heap->capacity);

	pt_chunk_init(arena->tag_key, pt_heap_fence(heap), PT_FENCE_SIZE, PT_FENCE);
	heap->own = false;
	heap->used = 0;
	heap->set_aside = 0;
	heap->repairs = arena->repair.count;
	INIT_LIST_HEAD(&heap->emptied_link);
	INIT_LIST_HEAD(&heap->draining_link);
	INIT_LIST_HEAD(&heap->isolated);
	list_add_tail(&heap->link, &arena->heaps);
	arena->binmap_words = max(arena->binmap_words, last_bit / 64 + 1);
	arena->nr_heaps++;
	arena->capacity += heap->capacity;
	arena->effects |= PTPOOL_DID_GROW;
	WRITE_ONCE(heap->state, PT_HEAP_ACTIVE);
	WRITE_ONCE(heap->arena, arena);
}

static void mark_detached(struct pt_heap *heap)
{
	WRITE_ONCE(heap->state, PT_HEAP_DETACHED);
	WRITE_ONCE(heap->arena, NULL);
}

/*
 * Make @heap the new top, and free the old one into the bins. The heap is in the
 * map, has the highest id so far, and is poisoned if the arena poisons. The arena
 * has its heads.
 */
void pt_arena_add_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	u32 old_size;

	do
		old_size = pt_top_size(arena);
	while (pt_repair_if_damaged(arena));
	if (old_size)
		pt_unsorted_add(arena, arena->top, old_size);

	chain_heap(arena, heap);
	arena->top_heap = heap;
	pt_set_top(arena, heap->base, heap->capacity);
	pt_heap_emptied(arena, heap);
	pt_repair_if_damaged(arena);
}

/* Add @heap as one live chunk, so that no small block can lodge in its tail and pin it. */
struct pt_chunk *pt_arena_add_own_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	chain_heap(arena, heap);
	pt_chunk_init(arena->tag_key, heap->base, heap->capacity, PT_LIVE);
	pt_add_used(arena, heap, heap->capacity);
	heap->own = true;
	arena->step = PTPOOL_STEP_OWN_HEAP;
	return heap->base;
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

static void unchain_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	/* The same pages may return at the same address, inside a larger heap. */
	pt_retire_header(arena, pt_heap_fence(heap), PT_FENCE);
	if (!list_empty(&heap->emptied_link))
		forget_emptied(arena, heap);
	list_del_init(&heap->draining_link);
	list_del_init(&heap->link);
	arena->nr_heaps--;
	arena->capacity -= heap->capacity;
	mark_detached(heap);
}

/* Detach an empty heap. Return: false if a repair is in the way. */
bool pt_arena_remove_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	struct pt_chunk *chunk = heap->base;
	enum pt_state state = pt_chunk_state(arena->tag_key, chunk, heap->capacity);

	if (pt_heap_awaits_repair(arena, heap))
		return false;
	if (state == PT_TOP) {
		arena->top = NULL;
	} else if (!pt_unlink(arena, heap, chunk, heap->capacity, state)) {
		pt_repair_if_damaged(arena);
		return false;
	}
	pt_retire_header(arena, chunk, state);
	unchain_heap(arena, heap);
	return true;
}

/* Detach a heap that is one chunk, which the caller has claimed. May sleep. */
void pt_arena_remove_own_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	while (pt_heap_awaits_repair(arena, heap)) {
		pt_repair_continue(arena, PT_REPAIR_PIECE);
		pt_arena_relax(arena, true);
	}
	pt_sub_used(arena, heap, heap->used);
	unchain_heap(arena, heap);
}

/* Move every heap to @heaps, whatever it holds. The new key voids the headers in them. */
void pt_arena_remove_all(struct pt_arena *arena, u64 tag_key, struct list_head *heaps)
{
	struct pt_arena_config config = arena->config;
	struct pt_bin_heads *heads = arena->heads;
	struct pt_heap *heap;

	list_for_each_entry(heap, &arena->heaps, link)
		mark_detached(heap);
	list_splice(&arena->heaps, heaps);
	pt_arena_init(arena, arena->space, &config);
	arena->tag_key = tag_key;
	arena->heads = heads;
	pt_clear_bins(arena);
}

static bool lies_in(const struct pt_heap *heap, const void *address)
{
	return heap && pt_heap_offset(heap, address) < heap->capacity;
}

static u32 largest_binned(struct pt_arena *arena, const struct pt_heap *except)
{
	u32 most = min_t(size_t, arena->capacity, U32_MAX);

	for (unsigned int i = 0; i < LARGEST_TRIES; i++) {
		const struct pt_chunk *chunk = pt_large_at_most(arena, most);

		if (!chunk)
			break;
		if (!lies_in(except, chunk) || !lies_in(except, chunk->link.next))
			return pt_chunk_size(chunk);
		most = pt_chunk_size(chunk) - PT_ALIGN;
	}
	return arena->binmap[0] ? (fls64(arena->binmap[0]) - 1) * PT_ALIGN : 0;
}

/*
 * The largest chunk that the bins or top could give now, outside the heap @except,
 * which may be NULL. Of a long unsorted bin it sees a batch.
 */
u32 pt_arena_largest_free(struct pt_arena *arena, const struct pt_heap *except)
{
	const struct list_head *home = &arena->unsorted, *link = home->prev;
	u32 top = pt_top_size(arena), largest = largest_binned(arena, except);

	if (top >= 2 * PT_MIN_CHUNK && arena->top_heap != except)
		largest = max(largest, top - PT_MIN_CHUNK);
	for (unsigned int seen = 0; link != home && seen < PT_BATCH; seen++, link = link->prev) {
		if (!pt_links_sound(arena, pt_link_chunk(link), home))
			break;
		if (!lies_in(except, link))
			largest = max(largest, pt_chunk_size(pt_link_chunk(link)));
	}
	return pt_repair_if_damaged(arena) ? 0 : largest;
}
