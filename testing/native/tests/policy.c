// SPDX-License-Identifier: GPL-2.0
/* The policy alone, on random arenas that are only numbers. */
#include "pool/heap.h"
#include "pool/policy.h"
#include "tests.h"

#define STATES 30000
#define MOST_HEAPS 12

struct sketch {
	s64 room;
	size_t reserve;
	u32 wanted;
	size_t usual_heap;
	unsigned int nr_heaps;
	struct sketch_heap {
		size_t bytes, used;
		u32 largest;
		enum pt_heap_state state;
		unsigned int age;
	} heaps[MOST_HEAPS];
};

static struct sketch_heap empty_heap(size_t bytes)
{
	return (struct sketch_heap){ .bytes = bytes,
				     .largest = bytes - PT_FENCE_SIZE - PT_MIN_CHUNK,
				     .state = PT_HEAP_ACTIVE };
}

static struct sketch random_sketch(struct dice *dice)
{
	size_t scale = random_size(dice, 2 * PAGE_SIZE, 8 << 20);
	struct sketch sketch = {
		.room = round_down(dice_below(dice, 3 * scale), PAGE_SIZE),
		.usual_heap = PAGE_ALIGN(random_size(dice, PAGE_SIZE, 4 << 20)),
		.nr_heaps = dice_below(dice, MOST_HEAPS / 2),
	};

	if (dice_one_in(dice, 8))
		sketch.room = dice_one_in(dice, 2) ? -sketch.room : S64_MAX / 2;
	if (dice_one_in(dice, 2))
		sketch.reserve = PAGE_ALIGN(scale);
	else if (dice_one_in(dice, 2))
		sketch.wanted = pt_request_to_size(dice_below(dice, scale));
	sketch.nr_heaps += !!sketch.reserve;
	for (unsigned int i = 0; i < sketch.nr_heaps; i++) {
		struct sketch_heap *heap = &sketch.heaps[i];
		bool pinned = sketch.reserve && !i;

		*heap = empty_heap(pinned ? sketch.reserve :
					    PAGE_ALIGN(random_size(dice, scale / 8, 4 * scale)));
		heap->state = pinned ? PT_HEAP_PINNED : PT_HEAP_ACTIVE;
		if (dice_one_in(dice, 2 + pinned * 4))
			continue;
		heap->used = 1 + (dice_below(dice, heap->largest) >> dice_below(dice, 6));
		heap->largest = dice_below(dice, heap->largest - heap->used + 1);
	}
	return sketch;
}

/* @heap may be NULL. */
static struct ptpool_decision decide(const struct sketch *sketch, const struct sketch_heap *heap,
				     enum ptpool_occasion occasion)
{
	struct ptpool_state state = {
		.occasion = occasion,
		.room = sketch->room,
		.reserve = sketch->reserve,
		.wanted = sketch->wanted,
		.usual_heap = sketch->usual_heap,
		.may_drain = !sketch->reserve,
	};

	for (const struct sketch_heap *at = sketch->heaps; at < sketch->heaps + sketch->nr_heaps;
	     at++) {
		size_t free = at->bytes - PT_FENCE_SIZE - at->used;

		state.used += at->used;
		state.free += free;
		if (at->state == PT_HEAP_DRAINING)
			continue;
		state.spare += at->used ? free : 0;
		state.largest = max(state.largest, at->largest);
		if (at != heap)
			state.heap.largest_outside = max(state.heap.largest_outside, at->largest);
	}
	if (heap) {
		state.heap.bytes = heap->bytes;
		state.heap.used = heap->used;
		state.heap.state = heap->state;
		state.heap.empty = !heap->used;
		state.heap.age = heap->age;
	}
	return ptpool_decide(&state);
}

static void release(struct sketch *sketch, struct sketch_heap *heap)
{
	sketch->room += heap->bytes;
	*heap = sketch->heaps[--sketch->nr_heaps];
}

/* Each step returns the number of its changes. */
static unsigned int release_empty(struct sketch *sketch, enum ptpool_occasion occasion)
{
	unsigned int changes = 0;

	for (unsigned int i = sketch->nr_heaps; i--;) {
		struct sketch_heap *heap = &sketch->heaps[i];
		enum ptpool_verdict verdict = decide(sketch, heap, occasion).heap;

		if (verdict == PTPOOL_KEEP || verdict == PTPOOL_DRAIN)
			continue;
		EXPECT(!heap->used && heap->state != PT_HEAP_PINNED);
		if (verdict == PTPOOL_RELEASE)
			release(sketch, heap);
		else
			heap->age += occasion == PTPOOL_ON_TICK;
		changes++;
	}
	return changes;
}

static unsigned int drain_sparse(struct sketch *sketch)
{
	unsigned int changes = 0;

	for (unsigned int i = sketch->nr_heaps; i--;) {
		struct sketch_heap *heap = &sketch->heaps[i];

		if (decide(sketch, heap, PTPOOL_ON_TICK).heap != PTPOOL_DRAIN)
			continue;
		EXPECT(heap->used && heap->state == PT_HEAP_ACTIVE);
		heap->state = PT_HEAP_DRAINING;
		changes++;
	}
	return changes;
}

/* Return: 2 if a chunk of @largest makes the reserve whole, 1 if it serves half, and else 0. */
static int grade(const struct sketch *sketch, u32 largest)
{
	return (largest >= sketch->reserve / 4 * 3) +
	       (largest >= pt_request_to_size(sketch->reserve / 2));
}

static u32 largest_free(const struct sketch *sketch)
{
	u32 largest = 0;

	for (unsigned int i = 0; i < sketch->nr_heaps; i++)
		largest = max(largest, sketch->heaps[i].largest);
	return largest;
}

/* As in the worker, all empty heaps give way to one that keeps more of the reserve's promise. */
static unsigned int map(struct sketch *sketch)
{
	struct sketch bare = *sketch;
	unsigned int changes = release_empty(&bare, PTPOOL_ON_LAST_RESORT);
	size_t bytes = decide(&bare, NULL, PTPOOL_ON_WAKE).map;

	if (sketch->reserve && decide(sketch, NULL, PTPOOL_ON_WAKE).short_of_room && bytes &&
	    grade(sketch, empty_heap(bytes).largest) > grade(sketch, largest_free(sketch)))
		*sketch = bare;
	else
		changes = 0;
	bytes = decide(sketch, NULL, PTPOOL_ON_WAKE).map;
	if (!bytes)
		return changes;
	EXPECT(PAGE_ALIGNED(bytes) && (s64)bytes <= sketch->room && sketch->nr_heaps < MOST_HEAPS);
	sketch->room -= bytes;
	sketch->heaps[sketch->nr_heaps++] = empty_heap(bytes);
	return changes + 1;
}

static unsigned int top_up(struct sketch *sketch)
{
	unsigned int changes = 0;

	if (decide(sketch, NULL, PTPOOL_ON_WAKE).short_of_room)
		changes = release_empty(sketch, PTPOOL_ON_DEMAND);
	return changes + map(sketch);
}

/* In the order of the worker, which tops a reserve up before and after it releases heaps. */
static unsigned int apply(struct sketch *sketch, enum ptpool_occasion occasion)
{
	unsigned int changes = sketch->reserve ? top_up(sketch) : 0;

	changes += release_empty(sketch, occasion);
	changes += sketch->reserve ? top_up(sketch) : map(sketch);
	return changes + drain_sparse(sketch);
}

static void fail_on(const struct sketch *sketch, const char *what)
{
	fprintf(stderr, "room %lld reserve %zu wanted %u usual %zu\n", sketch->room,
		sketch->reserve, sketch->wanted, sketch->usual_heap);
	for (unsigned int i = 0; i < sketch->nr_heaps; i++)
		fprintf(stderr, "heap of %zu: used %zu, largest %u\n", sketch->heaps[i].bytes,
			sketch->heaps[i].used, sketch->heaps[i].largest);
	FAIL("%s", what);
}

TEST(second_application_changes_nothing)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < STATES; i++) {
		struct sketch start = random_sketch(&dice), sketch = start;

		apply(&sketch, PTPOOL_ON_DEMAND);
		if (apply(&sketch, PTPOOL_ON_DEMAND))
			fail_on(&start, "a second application has changed something");
	}
}

TEST(ticks_come_to_an_end)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < STATES; i++) {
		struct sketch start = random_sketch(&dice), sketch = start;

		/* A heap ages for one, and so may the one that takes its place. */
		for (int tick = 0; tick < 4; tick++)
			apply(&sketch, PTPOOL_ON_TICK);
		for (int occasion = PTPOOL_ON_WAKE; occasion <= PTPOOL_ON_DEMAND; occasion++)
			if (apply(&sketch, occasion))
				fail_on(&start, "four ticks have left something to do");
	}
}

TEST(nothing_is_released_that_would_be_mapped_again)
{
	struct dice dice = next_dice();
	unsigned int replaced = 0;

	for (unsigned int i = 0; i < STATES; i++) {
		struct sketch start = random_sketch(&dice), sketch = start;
		struct sketch_heap *heap = &sketch.heaps[dice_below(&dice, sketch.nr_heaps ?: 1)];
		u32 needed = sketch.reserve / 4 * 3 + sketch.wanted, largest = heap->largest;
		size_t bytes = heap->bytes, again;

		heap->age = 1;
		if (!sketch.nr_heaps ||
		    decide(&sketch, heap, dice_below(&dice, PTPOOL_ON_LAST_RESORT)).heap !=
			    PTPOOL_RELEASE)
			continue;
		release(&sketch, heap);
		again = decide(&sketch, NULL, PTPOOL_ON_WAKE).map;
		replaced += !!again;
		/* Only for a larger heap where this one was too small, or for one of under half. */
		if (again && !(largest < needed && again > bytes) && 2 * again >= bytes)
			fail_on(&start, "a heap is released for one that is no better");
	}
	EXPECT(replaced);
}

TEST(whole_reserve_has_one_definition)
{
	struct dice dice = next_dice();

	for (unsigned int i = 0; i < STATES; i++) {
		struct sketch start = random_sketch(&dice), sketch = start;
		size_t promised = sketch.reserve / 4 * 3;
		struct ptpool_decision decision = decide(&sketch, NULL, PTPOOL_ON_WAKE);
		s64 room = sketch.room;
		bool whole = false;

		if (!sketch.reserve)
			continue;
		for (unsigned int j = 0; j < sketch.nr_heaps; j++) {
			whole |= sketch.heaps[j].largest >= promised;
			room += j && !sketch.heaps[j].used ? sketch.heaps[j].bytes : 0;
		}
		EXPECT_EQ(!decision.map && !decision.short_of_room, whole);

		/* What is whole stays so, and what can be made whole is. */
		apply(&sketch, PTPOOL_ON_DEMAND);
		decision = decide(&sketch, NULL, PTPOOL_ON_WAKE);
		if ((decision.map || decision.short_of_room) &&
		    (room >= (s64)ptpool_heap_to_hold(promised) || (whole && start.room >= 0)))
			fail_on(&start, "the reserve is not whole, though the limit allows it");
	}
}
