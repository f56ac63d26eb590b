// SPDX-License-Identifier: GPL-2.0
/*
 * Aligned allocation. glibc only asks for a padded chunk, which the hole left by
 * an aligned block is too small for, so its heap doubles under such traffic. We
 * first look for a free chunk that holds the block at the address where it lies.
 */
#include "cut.h"
#include "isolate.h"
#include "repair.h"

/* Cut a block out of a binned chunk. The lead and the tail stay free. */
static struct pt_chunk *take_aligned(struct pt_arena *arena, struct pt_chunk *chunk, u32 size,
				     u32 align)
{
	u32 have, lead = pt_aligned_lead(chunk, align);
	struct pt_heap *heap = pt_claim_free(arena, chunk, PT_BINNED, lead + size, &have);

	if (!heap)
		return NULL;
	arena->step = PTPOOL_STEP_ALIGNED_FIT;
	pt_cut(arena, heap, pt_chunk_at(chunk, lead), have - lead, size, size);
	if (lead)
		pt_unsorted_add(arena, chunk, lead);
	return pt_chunk_at(chunk, lead);
}

static noinline struct pt_chunk *first_at_least(struct pt_arena *arena, u32 size)
{
	return pt_binned_at_least(arena, size);
}

/* Return: the next chunk of the same @size, or NULL. */
static struct pt_chunk *next_equal(struct pt_arena *arena, struct pt_chunk *chunk, u32 size)
{
	const struct list_head *home = pt_is_small(size) ? pt_small_bin(arena, size / PT_ALIGN) :
							   &chunk->link;
	struct pt_chunk *next = pt_link_chunk(chunk->link.next);

	if (!pt_links_sound(arena, chunk, home) || &next->link == home)
		return NULL;
	return pt_is_small(size) || !pt_large_is_first(next) ? next : NULL;
}

static bool is_binned(const struct pt_arena *arena, const struct pt_chunk *chunk, u32 size)
{
	return pt_chunk_size(chunk) == size && pt_chunk_is(arena->tag_key, chunk, size, PT_BINNED);
}

/* Try up to @tries binned chunks, from the smallest that could do. */
static struct pt_chunk *search_aligned(struct pt_arena *arena, u32 size, u32 align, size_t tries)
{
	struct pt_chunk *chunk = first_at_least(arena, size);

	while (chunk && !pt_arena_damaged(arena)) {
		u32 have = pt_chunk_size(chunk);

		if (!is_binned(arena, chunk, have)) {
			pt_note_damage(arena, PT_FAULT_HEADER, chunk);
			break;
		}
		if (have >= pt_aligned_lead(chunk, align) + size)
			return take_aligned(arena, chunk, size, align);
		if (!--tries)
			break;
		if (tries % PT_BATCH == 0) {
			pt_arena_relax(arena, true);
			if (!pt_arena_heap(arena, chunk) || !is_binned(arena, chunk, have)) {
				chunk = first_at_least(arena, have);
				continue;
			}
		}
		chunk = next_equal(arena, chunk, have) ?: first_at_least(arena, have + PT_ALIGN);
	}
	return NULL;
}

static struct pt_chunk *take_aligned_top(struct pt_arena *arena, u32 size, u32 align)
{
	u32 top_size = pt_top_size(arena);
	struct pt_chunk *chunk = arena->top;
	u32 lead = top_size ? pt_aligned_lead(chunk, align) : 0;

	if (!pt_top_can_give(top_size, lead + size))
		return NULL;
	arena->step = PTPOOL_STEP_TOP;
	arena->top = pt_chunk_at(chunk, lead);
	pt_cut_top(arena, top_size - lead, size);
	if (lead)
		pt_unsorted_add(arena, chunk, lead);
	return pt_chunk_at(chunk, lead);
}

static void sort_all(struct pt_arena *arena, enum pt_effort effort)
{
	for (u32 left = arena->unsorted_chunks; left && arena->unsorted_chunks;) {
		if (!pt_sort_oldest(arena))
			break;
		if (--left && left % PT_BATCH == 0)
			pt_arena_relax(arena, pt_effort_may_sleep(effort));
	}
}

static struct pt_chunk *alloc_aligned(struct pt_arena *arena, u32 size, u32 align,
				      enum pt_effort effort)
{
	struct pt_chunk *chunk;

	if (arena->fast_chunks && effort != PT_QUICK)
		pt_consolidate(arena, pt_effort_may_sleep(effort));
	sort_all(arena, effort);

	chunk = effort == PT_QUICK ? NULL :
				     search_aligned(arena, size, align, PT_ATOMIC_ALIGNED_TRIES);
	if (chunk)
		return chunk;
	chunk = first_at_least(arena, pt_aligned_span(size, align));
	if (chunk)
		return take_aligned(arena, chunk, size, align);
	chunk = take_aligned_top(arena, size, align);
	if (chunk || !pt_effort_may_sleep(effort))
		return chunk;
	if (effort == PT_THOROUGH && !arena->config.classic)
		return search_aligned(arena, size, align, PT_ALIGNED_TRIES);
	/* There cannot be more free chunks than this, which ends the search under churn. */
	return search_aligned(arena, size, align, arena->capacity / PT_MIN_CHUNK + 1);
}

/* @align is a power of two above PT_ALIGN, and at most PT_MAX_ALIGN. */
struct pt_chunk *pt_alloc_aligned(struct pt_arena *arena, u32 size, u32 align,
				  enum pt_effort effort)
{
	unsigned int batches = 0;

	for (;;) {
		struct pt_chunk *chunk = alloc_aligned(arena, size, align, effort);
		bool damaged = pt_repair_if_damaged(arena);

		if (chunk || (!damaged && !pt_recover(arena, effort, &batches)))
			return chunk;
	}
}
