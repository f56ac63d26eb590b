// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Repair
 *
 * Once one link or header is known to be bad, no list can be trusted, but the
 * tags still can. So the bins are emptied, and a sweep over the heaps fills them
 * again. What lies between a bad header and the next good one is set aside for
 * good, as is the start of a free chunk that was written to.
 *
 * The sweep runs in pieces, and the arena serves between them: from top, from
 * new heaps and from what has been swept. Ahead of the sweep nothing is merged.
 * A chunk that is freed there becomes PT_FAST, on no list, until the sweep comes.
 * The chunk at which the sweep stands has a good header and is on no list, so
 * that the chunk before it can be freed as usual.
 *
 * Behind a bad header there may be a block that is still in use. So a repair
 * writes only where a header is known to stand, or into a chunk known to be free.
 */
#include "merge.h"
#include "repair.h"

/* Of a large free chunk, only this much is given up. */
#define SUSPECT_BYTES 4096U

/*
 * The size in the header that replaces a bad one until the end of the damage is found. A merge
 * accepts it as a neighbour. No chunk is so small, so a sweep that starts again does not follow it.
 */
#define PLACEHOLDER_SIZE PT_ALIGN

static enum pt_state state_of(const struct pt_arena *arena, const struct pt_chunk *chunk, u32 room)
{
	u32 size = pt_chunk_size(chunk);
	enum pt_state state = pt_chunk_state(arena->tag_key, chunk, size);

	return pt_is_sound_chunk(state, size, room) ? state : PT_INVALID;
}

static bool is_free(enum pt_state state)
{
	return state == PT_FAST || state == PT_TOP || pt_state_in_bin(state);
}

/* Set aside a chunk, or the start of a large free one, whose rest gets the state @rest. */
static u32 give_up(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk, u32 size,
		   enum pt_state rest)
{
	u32 lost = is_free(rest) && size >= 2 * SUSPECT_BYTES ? SUSPECT_BYTES : size;

	pt_chunk_resize(arena->tag_key, chunk, lost, PT_SET_ASIDE);
	if (lost < size)
		pt_chunk_init(arena->tag_key, pt_chunk_at(chunk, lost), size - lost, rest);
	heap->set_aside += lost;
	arena->set_aside += lost;
	return lost;
}

/* Make the chunk at @offset one at which the sweep can stand. The chunk before it is not free. */
static void move_to(struct pt_arena *arena, u32 offset)
{
	struct pt_repair *repair = &arena->repair;
	struct pt_chunk *chunk = pt_chunk_at(repair->heap->base, offset);
	enum pt_state state;

	repair->offset = offset;
	repair->scanned = 0;
	if (offset == repair->heap->capacity)
		pt_chunk_init(arena->tag_key, chunk, PT_FENCE_SIZE, PT_FENCE);
	if (offset == repair->end)
		return;

	state = state_of(arena, chunk, repair->end - offset);
	if (state == PT_INVALID) {
		pt_chunk_init(arena->tag_key, chunk, PLACEHOLDER_SIZE, PT_SET_ASIDE);
		repair->scanned = PT_MIN_CHUNK;
		return;
	}
	pt_mark_prev_in_use(chunk);
	if (arena->config.poison && pt_state_in_bin(state))
		pt_poison_links(chunk, state == PT_BINNED ? pt_chunk_size(chunk) : 0);
	if (is_free(state))
		pt_chunk_change(chunk, state, PT_FAST);
}

static void enter_heap(struct pt_arena *arena, struct pt_heap *heap, u32 end)
{
	struct pt_repair *repair = &arena->repair;

	INIT_LIST_HEAD(&heap->idle_link);
	INIT_LIST_HEAD(&heap->isolated);
	if (heap->state != PT_HEAP_SINGLE)
		pt_heap_set_state(arena, heap, PT_HEAP_ACTIVE);
	repair->heap = heap;
	repair->end = end;
	repair->unseen_used = heap->used;
	repair->unseen_aside = heap->set_aside;
	repair->looked_free = NULL;
	move_to(arena, 0);
}

/* Return all but the start of @chunk, which was set aside whole and has proved to be free. */
static void take_back(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk)
{
	u32 size = pt_chunk_size(chunk), lost;

	if (state_of(arena, chunk, heap->capacity - pt_heap_offset(heap, chunk)) != PT_SET_ASIDE)
		return;
	heap->set_aside -= size;
	arena->set_aside -= size;
	lost = give_up(arena, heap, chunk, size, PT_FAST);
	if (lost < size)
		pt_merge(arena, heap, pt_chunk_at(chunk, lost), size - lost, PT_FAST);
}

/* What the sweep did not meet lay behind a bad header, and has been counted anew. */
static void leave_heap(struct pt_arena *arena)
{
	struct pt_repair *repair = &arena->repair;
	struct pt_heap *heap = repair->heap;

	heap->used -= repair->unseen_used;
	arena->used -= repair->unseen_used;
	heap->set_aside -= repair->unseen_aside;
	arena->set_aside -= repair->unseen_aside;
	heap->repairs = repair->count;
	/* A footer proves nothing, as it may be a live block's last bytes. The counters do. */
	if (repair->looked_free && !repair->unseen_used && !repair->unseen_aside)
		take_back(arena, heap, repair->looked_free);
	if (!--repair->heaps_left)
		return;

	/* Going backwards meets the heaps that were added meanwhile last. */
	do
		heap = list_prev_entry_circular(heap, &arena->heaps, link);
	while (heap->repairs == repair->count);
	enter_heap(arena, heap, heap->capacity);
}

/* Look for the end of the damage at @chunk, and set all of it aside. Return: the work done. */
static unsigned int scan_damage(struct pt_arena *arena, struct pt_chunk *chunk, unsigned int work)
{
	struct pt_repair *repair = &arena->repair;
	u32 room = repair->end - repair->offset, size = repair->scanned;
	const struct pt_chunk *next;
	unsigned int done = 1;

	for (; size < room && state_of(arena, pt_chunk_at(chunk, size), room - size) == PT_INVALID;
	     size += PT_ALIGN) {
		if (++done > work) {
			repair->scanned = size;
			return work;
		}
	}
	next = pt_chunk_at(chunk, size);
	if (!pt_prev_in_use(next) && next->prev_size == size &&
	    (!repair->looked_free || pt_chunk_size(repair->looked_free) < size))
		repair->looked_free = chunk;
	give_up(arena, repair->heap, chunk, size, PT_SET_ASIDE);
	move_to(arena, repair->offset + size);
	return done;
}

/* Pass one chunk. Return: the work done. */
static unsigned int sweep_chunk(struct pt_arena *arena, unsigned int work)
{
	struct pt_repair *repair = &arena->repair;
	struct pt_chunk *chunk = pt_chunk_at(repair->heap->base, repair->offset);
	u32 size = pt_chunk_size(chunk);
	enum pt_state state;

	if (repair->scanned)
		return scan_damage(arena, chunk, work);
	state = state_of(arena, chunk, repair->end - repair->offset);
	if (unlikely(state == PT_INVALID)) {
		/* It was overwritten during a pause, when the chunk before it may have been freed. */
		pt_note_damage(arena, PT_FAULT_HEADER, chunk);
		return work;
	}

	move_to(arena, repair->offset + size);
	if (state == PT_FAST) {
		pt_merge(arena, repair->heap, chunk, size, PT_FAST);
		return PT_REPAIR_MERGE_WORK;
	}
	if (state == PT_SET_ASIDE)
		repair->unseen_aside -= size;
	else
		repair->unseen_used -= size;
	return 1;
}

static void set_aside_if_free(struct pt_arena *arena, struct pt_chunk *chunk)
{
	struct pt_heap *heap = pt_arena_heap(arena, chunk);

	if (heap && is_free(state_of(arena, chunk, heap->capacity - pt_heap_offset(heap, chunk))))
		give_up(arena, heap, chunk, pt_chunk_size(chunk), PT_FAST);
}

/* Top's extent is known without its header, so it goes on serving even if it is the damage. */
static void keep_top(struct pt_arena *arena, const struct pt_chunk *damaged)
{
	struct pt_heap *heap = arena->top_heap;
	struct pt_chunk *top = arena->top;
	u32 size = heap->capacity - pt_heap_offset(heap, top), lost;
	bool intact = top != damaged && state_of(arena, top, size) == PT_TOP;

	pt_chunk_init(arena->tag_key, pt_heap_fence(heap), PT_FENCE_SIZE, PT_FENCE);
	pt_chunk_init(arena->tag_key, top, size, PT_TOP);
	if (intact)
		return;
	lost = give_up(arena, heap, top, size, PT_TOP);
	arena->top = lost < size ? pt_chunk_at(top, lost) : NULL;
}

static void restart(struct pt_arena *arena)
{
	struct pt_chunk *damaged = arena->damage.chunk;
	struct pt_heap *heap = list_last_entry(&arena->heaps, struct pt_heap, link);

	if (!arena->finding.fault)
		arena->finding = pt_finding_of(arena->damage);
	arena->damage = (struct pt_damage){};
	pt_clear_bins(arena);
	if (arena->top)
		keep_top(arena, damaged);
	set_aside_if_free(arena, damaged);

	arena->repair.count++;
	arena->repair.heaps_left = arena->nr_heaps;
	if (arena->top)
		enter_heap(arena, arena->top_heap, pt_heap_offset(arena->top_heap, arena->top));
	else
		enter_heap(arena, heap, heap->capacity);
}

/* Sweep on for about @work. Further damage leaves a finding, and starts the sweep again. */
void pt_repair_continue(struct pt_arena *arena, unsigned int work)
{
	struct pt_repair *repair = &arena->repair;
	enum ptpool_step step = arena->step;
	u32 effects = arena->effects;

	while (repair->heaps_left && (work || repair->offset == repair->end)) {
		if (repair->offset == repair->end)
			leave_heap(arena);
		else
			work -= min(work, sweep_chunk(arena, work));
		if (pt_arena_damaged(arena)) {
			restart(arena);
			break;
		}
	}
	arena->step = step;
	arena->effects = effects;
}

/* Start to rebuild the arena around arena->damage, and leave a finding for the caller. */
void pt_repair_begin(struct pt_arena *arena)
{
	restart(arena);
	pt_repair_continue(arena, PT_FIRST_REPAIR_PIECE);
}

/* Leave a freed chunk for the sweep to merge. */
void pt_repair_defer_free(struct pt_arena *arena, struct pt_heap *heap, struct pt_chunk *chunk,
			  u32 size)
{
	pt_chunk_change(chunk, PT_CACHED, PT_FAST);
	if (heap == arena->repair.heap)
		arena->repair.unseen_used -= size;
	arena->step = PTPOOL_STEP_FASTBIN;
}

/*
 * Give up a damaged chunk that is in no bin: a live one, or one that has left a
 * magazine. This leaves a finding, unless a repair has set the chunk aside before.
 */
void pt_set_aside(struct pt_arena *arena, struct pt_heap *heap, struct pt_damage damage)
{
	struct pt_chunk *chunk = damage.chunk;
	u32 size = pt_chunk_size(chunk);
	enum pt_state state = pt_chunk_state(arena->tag_key, chunk, size);
	bool unswept = pt_awaits_repair(arena, heap, chunk);

	if (state == PT_SET_ASIDE)
		return;
	arena->finding = pt_finding_of(damage);
	if (pt_state_is_used(state)) {
		pt_sub_used(arena, heap, size);
		give_up(arena, heap, chunk, size, PT_SET_ASIDE);
		if (unswept && heap == arena->repair.heap) {
			arena->repair.unseen_used -= size;
			arena->repair.unseen_aside += size;
		}
	} else if (!unswept) {
		pt_note_damage(arena, PT_FAULT_HEADER, chunk);
		pt_repair_begin(arena);
	}
}
