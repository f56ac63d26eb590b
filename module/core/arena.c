// SPDX-License-Identifier: GPL-2.0
/* An arena's chain of heaps. */
#include "cut.h"
#include "empty.h"
#include "repair.h"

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

/* The arena has its heads, and @heap is in the page map and has the highest id so far. */
static void chain_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	size_t last_bit = PT_FIRST_LARGE_BIN + pt_subbin_of(heap->capacity);

	pt_chunk_init(arena->tag_key, pt_heap_fence(heap), PT_FENCE_SIZE, PT_FENCE);
	heap->used = 0;
	heap->set_aside = 0;
	heap->repairs = arena->repair.count;
	INIT_LIST_HEAD(&heap->idle_link);
	INIT_LIST_HEAD(&heap->isolated);
	list_add_tail(&heap->link, &arena->heaps);
	arena->binmap_words = max(arena->binmap_words, last_bit / 64 + 1);
	arena->nr_heaps++;
	arena->capacity += heap->capacity;
	arena->effects |= PTPOOL_DID_GROW;
	WRITE_ONCE(heap->arena, arena);
}

/* Add @heap as an empty one. It is poisoned if the arena poisons. */
void pt_arena_add_heap(struct pt_arena *arena, struct pt_heap *heap, unsigned int emptied_at)
{
	chain_heap(arena, heap);
	heap->emptied_at = emptied_at;
	pt_add_empty(arena, heap);
}

/* Add @heap as one live chunk, whose block keeps the bytes that it has. */
struct pt_chunk *pt_arena_add_single_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	chain_heap(arena, heap);
	pt_heap_set_state(arena, heap, PT_HEAP_SINGLE);
	pt_chunk_init(arena->tag_key, heap->base, heap->capacity, PT_LIVE);
	pt_add_used(arena, heap, heap->capacity);
	arena->step = PTPOOL_STEP_OWN_HEAP;
	return heap->base;
}

static void mark_detached(struct pt_arena *arena, struct pt_heap *heap)
{
	pt_heap_set_state(arena, heap, PT_HEAP_DETACHED);
	WRITE_ONCE(heap->arena, NULL);
}

bool pt_arena_heap_is_empty(const struct pt_arena *arena, const struct pt_heap *heap)
{
	enum pt_state state = pt_chunk_state(arena->tag_key, heap->base, heap->capacity);

	return pt_chunk_size(heap->base) == heap->capacity &&
	       (state == PT_TOP || pt_state_in_bin(state));
}

static void unchain_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	/* The same pages may return at the same address, inside a larger heap. */
	pt_retire_header(arena, pt_heap_fence(heap), PT_FENCE);
	list_del_init(&heap->idle_link);
	list_del_init(&heap->link);
	arena->nr_heaps--;
	arena->capacity -= heap->capacity;
	mark_detached(arena, heap);
}

/* Detach a heap from pt_empty_to_release(). Return: false if a repair is in the way. */
bool pt_arena_remove_heap(struct pt_arena *arena, struct pt_heap *heap)
{
	enum pt_state state = heap->base == arena->top ? PT_TOP : PT_ISOLATED;
	u32 size;

	if (pt_heap_awaits_repair(arena, heap) || heap->used || heap->set_aside)
		return false;
	if (state == PT_ISOLATED)
		pt_claim_free(arena, heap->base, state, heap->capacity, &size);
	else
		pt_top_size(arena);
	if (pt_repair_if_damaged(arena))
		return false;
	if (state == PT_TOP)
		arena->top = NULL;
	pt_retire_header(arena, heap->base, state);
	unchain_heap(arena, heap);
	return true;
}

/* Detach a heap that is one chunk, which the caller has claimed. May sleep. */
void pt_arena_remove_single_heap(struct pt_arena *arena, struct pt_heap *heap)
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
	unsigned int epoch = arena->epoch;
	struct pt_heap *heap;

	list_for_each_entry(heap, &arena->heaps, link) {
		if (heap->used)
			heap->emptied_at = epoch;
		mark_detached(arena, heap);
	}
	list_splice(&arena->heaps, heaps);
	pt_arena_init(arena, arena->space, &config);
	arena->tag_key = tag_key;
	arena->epoch = epoch;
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

	for (unsigned int i = 0; i < PT_LARGEST_TRIES; i++) {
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
 * The largest chunk that the bins, top or an empty heap could give now, outside the heap @except,
 * which may be NULL. Of a long unsorted bin it sees a batch.
 */
u32 pt_arena_largest_free(struct pt_arena *arena, const struct pt_heap *except)
{
	const struct list_head *home = &arena->unsorted, *link = home->prev;
	u32 top = pt_top_size(arena), largest = largest_binned(arena, except);

	largest = max(largest, pt_empty_largest_free(arena, except));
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
