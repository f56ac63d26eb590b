// SPDX-License-Identifier: GPL-2.0
/* The validator: each chunk against its neighbours, then the bins and counters against all. */
#include "bins.h"
#include "check.h"
#include "repair.h"

static void complain(struct pt_check *check, const char *what, const struct pt_place *place)
{
	check->problems++;
	check->problem(check, what, place);
}

static void complain_of(struct pt_check *check, struct pt_damage damage)
{
	struct pt_finding finding = pt_finding_of(damage);

	complain(check, pt_fault_name(damage.fault), damage.chunk ? &finding.place : NULL);
}

/* The boundary tags agree, and no two chunks that could merge lie side by side. */
static void check_boundary(struct pt_arena *arena, const struct pt_visit *visit)
{
	struct pt_chunk *next = pt_chunk_at(visit->chunk, visit->size);
	enum pt_state next_state = pt_chunk_state(arena->tag_key, next, pt_chunk_size(next));
	bool mergeable = pt_state_in_bin(visit->state) || visit->state == PT_TOP;

	if ((mergeable || visit->chunk == visit->heap->base) && !pt_prev_in_use(visit->chunk))
		pt_note_damage(arena, PT_FAULT_HEADER, visit->chunk);
	else if (next == pt_heap_fence(visit->heap) && next_state != PT_FENCE)
		pt_note_damage(arena, PT_FAULT_HEADER, next);
	else if (!pt_state_is_chunk(next_state))
		return; /* the walk reports it next */
	else if (pt_state_in_bin(visit->state))
		pt_footer_sound(arena, visit->heap, visit->chunk, visit->size);
	else if (!pt_prev_in_use(next))
		pt_note_damage(arena, PT_FAULT_HEADER, next);
}

static void check_top(struct pt_arena *arena, const struct pt_visit *visit)
{
	bool is_last = pt_chunk_at(visit->chunk, visit->size) == pt_heap_fence(visit->heap);

	if (visit->chunk == arena->top ? visit->state != PT_TOP || !is_last :
					 visit->state == PT_TOP)
		pt_note_damage(arena, PT_FAULT_HEADER, visit->chunk);
}

static void check_links(struct pt_arena *arena, const struct pt_visit *visit)
{
	struct pt_chunk *chunk = visit->chunk, *next;

	if (visit->state == PT_FAST && pt_stack_inspect(arena->space, chunk, PT_FAST, &next))
		pt_note_damage(arena, PT_FAULT_LINK, chunk);
	else if (visit->state == PT_UNSORTED)
		pt_links_sound(arena, chunk, &arena->unsorted);
	else if (visit->state == PT_ISOLATED && list_empty(&chunk->link))
		pt_note_damage(arena, PT_FAULT_LINK,
			       chunk); /* its list has no count to show this */
	else if (visit->state == PT_ISOLATED)
		pt_links_sound(arena, chunk, &visit->heap->isolated);
	else if (visit->state == PT_BINNED && pt_is_small(visit->size))
		pt_links_sound(arena, chunk, pt_small_bin(arena, visit->size / PT_ALIGN));
	else if (visit->state == PT_BINNED)
		pt_large_sound(arena, chunk, visit->size);
}

static void count_chunk(struct pt_check *check, const struct pt_visit *visit)
{
	if (visit->chunk == visit->heap->base)
		check->heap_free = 0;
	if (pt_state_is_used(visit->state))
		check->used += visit->size;
	else if (visit->state == PT_SET_ASIDE)
		check->set_aside += visit->size;
	else
		check->heap_free += visit->size;
	check->capacity += visit->size;
	check->isolated += visit->state == PT_ISOLATED ? visit->size : 0;
	check->tops += visit->state == PT_TOP;
	check->fast_chunks += visit->state == PT_FAST;
	check->free_chunks += visit->state == PT_FAST || visit->state == PT_UNSORTED ||
			      visit->state == PT_BINNED;

	if (pt_chunk_at(visit->chunk, visit->size) == pt_heap_fence(visit->heap) &&
	    !check->disturbed && !check->problems &&
	    check->heap_free != pt_heap_free_bytes(visit->heap))
		complain(check, "wrong counter", NULL);
}

static void check_chunk(struct pt_arena *arena, struct pt_check *check,
			const struct pt_visit *visit)
{
	struct pt_place place = pt_place_in(visit->heap, visit->chunk);
	enum pt_fault fault;

	if (visit->state == PT_INVALID) {
		complain(check, pt_fault_name(PT_FAULT_HEADER), &place);
		return;
	}
	count_chunk(check, visit);
	if (visit->state == PT_SET_ASIDE)
		complain(check, "memory set aside", &place);
	if (visit->chunk != arena->top && pt_arena_heap_is_empty(arena, visit->heap) &&
	    visit->heap->state != PT_HEAP_EMPTY)
		complain(check, "unlisted empty heap", &place);

	check_boundary(arena, visit);
	check_top(arena, visit);
	check_links(arena, visit);
	fault = check->inspect ? check->inspect(check, visit) : PT_FAULT_NONE;
	if (fault)
		pt_note_damage(arena, fault, visit->chunk);
	if (pt_arena_damaged(arena))
		complain_of(check, pt_take_damage(arena));
}

static void check_heaps(struct pt_arena *arena, struct pt_check *check)
{
	struct pt_visit visit;

	for (unsigned int i = 0; i < PT_CHECK_BATCH; i++) {
		enum pt_walk_result result = pt_walk_next(arena, &check->cursor, &visit);

		if (result == PT_WALK_END)
			check->stage = PT_CHECK_BINS;
		if (result != PT_WALK_FOUND)
			break;
		check_chunk(arena, check, &visit);
	}
}

/* Return: false after the last bin. */
static bool next_bin(struct pt_bin_cursor *bin)
{
	*bin = (struct pt_bin_cursor){ .kind = bin->kind, .index = bin->index + 1 };
	if (bin->kind == PT_BIN_FAST && bin->index == PT_NR_FASTBINS)
		*bin = (struct pt_bin_cursor){ .kind = PT_BIN_REGULAR, .index = PT_UNSORTED_BIN };
	return bin->index < PT_NR_BINS;
}

/* Return: false after the last bin. */
static bool check_bins(struct pt_arena *arena, struct pt_check *check)
{
	for (unsigned int i = 0; i < PT_CHECK_BATCH; i++) {
		if (pt_bin_next(arena, &check->bin)) {
			check->listed_chunks++;
			continue;
		}
		if (check->bin.damage.fault)
			complain_of(check, check->bin.damage);
		if (!next_bin(&check->bin))
			return false;
	}
	return true;
}

static void check_binmap(const struct pt_arena *arena, struct pt_check *check)
{
	u64 expected[PT_BINMAP_WORDS] = {};

	for (size_t bin = PT_UNSORTED_BIN + 1; bin < PT_FIRST_LARGE_BIN; bin++)
		expected[0] |= (u64) !!pt_bin_count(arena, PT_BIN_REGULAR, bin) << bin;
	for (size_t subbin = 0; arena->heads && subbin < PT_NR_SUBBINS; subbin++)
		if (arena->heads->subbins[subbin])
			expected[1 + subbin / 64] |= 1ULL << (subbin % 64);
	if (memcmp(expected, arena->binmap, sizeof(expected)))
		complain(check, "wrong binmap", NULL);
}

static void check_totals(const struct pt_arena *arena, struct pt_check *check)
{
	if (check->listed_chunks != check->free_chunks || check->tops != !!arena->top)
		complain(check, "free chunk in no bin", NULL);
	if (check->used != arena->used || check->set_aside != arena->set_aside ||
	    check->isolated != arena->isolated || check->capacity != arena->capacity ||
	    check->fast_chunks != arena->fast_chunks || (arena->fast_chunks > arena->fast_cap) ||
	    arena->unsorted_chunks > arena->unsorted_cap)
		complain(check, "wrong counter", NULL);
}

/* Do a bounded piece of the check. Return: whether there is more. */
bool pt_check_batch(struct pt_arena *arena, struct pt_check *check)
{
	/* The bins of a half-repaired arena are incomplete on purpose. */
	if (pt_is_repairing(arena)) {
		pt_repair_continue(arena, PT_REPAIR_PIECE);
		return true;
	}

	switch (check->stage) {
	case PT_CHECK_HEAPS:
		check_heaps(arena, check);
		return true;
	case PT_CHECK_BINS:
		/* The totals of a damaged arena would only repeat what has been said. */
		if (!check->disturbed && !check->problems && check_bins(arena, check))
			return true;
		if (!check->disturbed && !check->problems)
			check_totals(arena, check);
		check->stage = PT_CHECK_BINMAP;
		return true;
	default:
		check_binmap(arena, check);
		return false;
	}
}
