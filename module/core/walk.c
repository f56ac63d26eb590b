// SPDX-License-Identifier: GPL-2.0
#include "bins.h"
#include "walk.h"

/* Find the cursor's heap, or else the next one, to which it moves the cursor. */
enum pt_walk_result pt_walk_heap(const struct pt_arena *arena, struct pt_cursor *cursor,
				 struct pt_heap **found)
{
	struct pt_heap *heap = pt_arena_heap(arena, cursor->heap_base);
	unsigned int tries = PT_SCAN_BATCH;

	*found = heap;
	if (heap && heap->id == cursor->heap)
		return PT_WALK_FOUND;

	/* Unless its heap has been released, the hint is the heap before the one wanted. */
	if (!heap || heap->id > cursor->heap)
		heap = list_first_entry(&arena->heaps, struct pt_heap, link);
	list_for_each_entry_from(heap, &arena->heaps, link) {
		cursor->heap_base = heap->base;
		if (heap->id >= cursor->heap) {
			*cursor = (struct pt_cursor){ .heap_base = heap->base, .heap = heap->id };
			*found = heap;
			return PT_WALK_FOUND;
		}
		if (!--tries)
			return PT_WALK_PAUSE;
	}
	return PT_WALK_END;
}

void pt_walk_skip_heap(struct pt_cursor *cursor)
{
	*cursor = (struct pt_cursor){ .heap_base = cursor->heap_base, .heap = cursor->heap + 1 };
}

static bool read_chunk(const struct pt_arena *arena, struct pt_heap *heap, u32 offset,
		       struct pt_visit *visit)
{
	visit->heap = heap;
	visit->chunk = pt_chunk_at(heap->base, offset);
	visit->size = pt_chunk_size(visit->chunk);
	visit->state = pt_chunk_state(arena->tag_key, visit->chunk, visit->size);
	return pt_is_sound_chunk(visit->state, visit->size, heap->capacity - offset);
}

/* Move the cursor to a chunk or to the heap's end. Return: false if that takes more calls. */
static bool seek_chunk(const struct pt_arena *arena, struct pt_heap *heap, struct pt_cursor *cursor,
		       struct pt_visit *visit)
{
	for (u32 tries = PT_SCAN_BATCH; cursor->offset < heap->capacity;
	     cursor->offset += PT_ALIGN) {
		if (read_chunk(arena, heap, cursor->offset, visit))
			return true;
		if (pt_heap_offset(heap, arena->top) <= cursor->offset)
			cursor->offset = heap->capacity - PT_ALIGN;
		else if (!--tries)
			return false;
	}
	return true;
}

/* Judge the header at @offset now, while it is known that a chunk must start there. */
static void advance(const struct pt_arena *arena, struct pt_heap *heap, struct pt_cursor *cursor,
		    u32 offset)
{
	struct pt_visit ahead;

	cursor->offset = offset;
	cursor->damage_start = offset;
	cursor->in_damage = offset < heap->capacity && !read_chunk(arena, heap, offset, &ahead);
}

/* Visit the next chunk in address order. The lock may be dropped between calls. */
enum pt_walk_result pt_walk_next(const struct pt_arena *arena, struct pt_cursor *cursor,
				 struct pt_visit *visit)
{
	enum pt_walk_result result;
	struct pt_heap *heap;

	result = pt_walk_heap(arena, cursor, &heap);
	if (result != PT_WALK_FOUND)
		return result;
	if (!cursor->offset)
		advance(arena, heap, cursor, 0);
	if (!seek_chunk(arena, heap, cursor, visit))
		return PT_WALK_PAUSE;

	if (cursor->in_damage && cursor->offset > cursor->damage_start) {
		*visit = (struct pt_visit){
			.heap = heap,
			.chunk = pt_chunk_at(heap->base, cursor->damage_start),
			.size = cursor->offset - cursor->damage_start,
			.state = PT_INVALID,
		};
		cursor->in_damage = false;
		return PT_WALK_FOUND;
	}
	if (cursor->offset == heap->capacity) {
		pt_walk_skip_heap(cursor);
		return PT_WALK_PAUSE;
	}
	advance(arena, heap, cursor, cursor->offset + visit->size);
	return PT_WALK_FOUND;
}

static struct pt_chunk *next_fast(struct pt_arena *arena, const struct pt_bin_cursor *cursor)
{
	struct pt_chunk *next = arena->fastbins[cursor->index];

	if (cursor->chunk && pt_stack_inspect(arena->space, cursor->chunk, PT_FAST, &next)) {
		pt_note_damage(arena, PT_FAULT_LINK, cursor->chunk);
		return NULL;
	}
	return next;
}

static struct pt_chunk *next_listed(struct pt_arena *arena, const struct pt_bin_cursor *cursor)
{
	const struct list_head *home, *link;

	if (!arena->heads)
		return NULL;
	home = cursor->index == PT_UNSORTED_BIN ? &arena->unsorted :
						  pt_small_bin(arena, cursor->index);
	link = cursor->chunk ? &cursor->chunk->link : home;
	if (cursor->chunk && !pt_links_sound(arena, cursor->chunk, home))
		return NULL;
	return link->next == home ? NULL : pt_link_chunk(link->next);
}

static struct pt_chunk *next_large(struct pt_arena *arena, const struct pt_bin_cursor *cursor)
{
	struct pt_chunk *chunk = cursor->chunk, *next;
	u32 most = U32_MAX;

	if (chunk) {
		if (!pt_links_sound(arena, chunk, &chunk->link))
			return NULL;
		next = pt_link_chunk(chunk->link.next);
		if (!pt_large_is_first(next))
			return next;
		most = cursor->size - PT_ALIGN;
	} else if (cursor->index < PT_LAST_BIN) {
		most = pt_bin_min_size(cursor->index + 1) - PT_ALIGN;
	}
	next = pt_large_at_most(arena, most);
	/* A chunk with a damaged size stays in its subbin, and is counted in its bin. */
	if (next && pt_bin_index(pt_chunk_size(next)) != cursor->index &&
	    cursor->seen == pt_bin_count(arena, cursor->kind, cursor->index))
		return NULL;
	return next;
}

static bool belongs(const struct pt_arena *arena, const struct pt_bin_cursor *cursor,
		    const struct pt_chunk *chunk)
{
	u32 size = pt_chunk_size(chunk);
	enum pt_state state = pt_chunk_state(arena->tag_key, chunk, size);

	if (cursor->kind == PT_BIN_FAST)
		return state == PT_FAST && size == cursor->index * PT_ALIGN;
	if (cursor->index == PT_UNSORTED_BIN)
		return state == PT_UNSORTED;
	return state == PT_BINNED && pt_bin_index(size) == cursor->index;
}

/*
 * Return: the next verified chunk of a bin, or NULL. Large bins come largest first,
 * and the others in the order in which their chunks will be taken.
 */
struct pt_chunk *pt_bin_next(struct pt_arena *arena, struct pt_bin_cursor *cursor)
{
	bool more = cursor->seen < pt_bin_count(arena, cursor->kind, cursor->index);
	struct pt_chunk *next;

	if (cursor->kind == PT_BIN_FAST)
		next = next_fast(arena, cursor);
	else if (cursor->index < PT_FIRST_LARGE_BIN)
		next = next_listed(arena, cursor);
	else
		next = next_large(arena, cursor);

	if (next && !belongs(arena, cursor, next))
		pt_note_damage(arena, PT_FAULT_HEADER, next);
	else if (!!next != more)
		pt_note_damage(arena, PT_FAULT_LINK, cursor->chunk ?: next);

	cursor->damage = pt_take_damage(arena);
	if (cursor->damage.fault || !next)
		return NULL;
	cursor->seen++;
	cursor->chunk = next;
	cursor->size = pt_chunk_size(next);
	return next;
}

/* Return: the size of @chunk if its header is intact and says @state, or else 0. */
u32 pt_walk_size(const struct pt_arena *arena, const struct pt_chunk *chunk, enum pt_state state)
{
	u32 size = pt_chunk_size(chunk);

	return pt_chunk_is(arena->tag_key, chunk, size, state) ? size : 0;
}
