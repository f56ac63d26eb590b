// SPDX-License-Identifier: GPL-2.0
/* The checker against faults of the allocator itself. damage.c tries it on those of users. */
#include "core/bins.h"
#include "tests.h"

static struct pt_chunk *fast, *unsorted, *small, *large, *live;

static void begin_with_every_bin(void)
{
	begin((struct rig_config){ .classic = true });
	fast = take_pinned(64);
	unsorted = take_pinned(512);
	small = take_pinned(256);
	large = take_pinned(2048);
	live = take_pinned(128);
	give(small);
	give(large);
	sort_unsorted();
	give(unsorted);
	give(fast);
	expect_sound();
}

/* The pool is then set up afresh for the next fault. */
static void expect_problem(const char *what, const struct pt_chunk *chunk)
{
	struct verdict verdict = verdict_on_pool();

	if (!verdict.problems || strcmp(verdict.what, what))
		FAIL("the checker says '%s', not '%s'", verdict.what ?: "", what);
	if (chunk)
		EXPECT_EQ(verdict.place.offset, pt_heap_offset(pt_arena_heap(arena, chunk), chunk));
	begin_with_every_bin();
}

TEST(wrong_counters)
{
	begin_with_every_bin();
	arena->used += PT_ALIGN;
	expect_problem("wrong counter", NULL);
	arena->set_aside += PT_ALIGN;
	expect_problem("wrong counter", NULL);
	arena->isolated += PT_ALIGN;
	expect_problem("wrong counter", NULL);
	arena->top_heap->used += PT_ALIGN;
	expect_problem("wrong counter", NULL);
	arena->capacity -= PT_ALIGN;
	expect_problem("wrong counter", NULL);
	arena->fast_chunks++;
	expect_problem("wrong counter", NULL);
	arena->fast_cap = 0;
	expect_problem("wrong counter", NULL);
	arena->unsorted_cap = 0;
	expect_problem("wrong counter", NULL);
}

TEST(wrong_lengths_of_bins)
{
	begin_with_every_bin();
	arena->count[pt_bin_index(256)]++;
	expect_problem("damaged link", small);
	arena->count[pt_bin_index(2048)]++;
	expect_problem("damaged link", large);
	arena->count[PT_UNSORTED_BIN]--;
	expect_problem("damaged link", unsorted);
	arena->fast_count[64 / PT_ALIGN]--;
	expect_problem("damaged link", fast);
}

TEST(wrong_binmap)
{
	begin_with_every_bin();
	arena->binmap[0] = 0;
	expect_problem("wrong binmap", NULL);
	pt_binmap_flip(arena, PT_BINMAP_BITS - 1);
	expect_problem("wrong binmap", NULL);
}

TEST(chunks_in_the_wrong_place)
{
	begin_with_every_bin();
	EXPECT(pt_fast_pop(arena, 64));
	expect_problem("damaged link", fast);

	EXPECT(pt_small_remove(arena, small, 256));
	INIT_LIST_HEAD(&small->link);
	expect_problem("free chunk in no bin", NULL);

	pt_chunk_change(live, PT_LIVE, PT_TOP);
	expect_problem("damaged header", live);

	list_del_init(&large->link);
	arena->subbins->root[pt_subbin_of(2048)] = NULL;
	expect_problem("damaged link", large);
}

TEST(free_neighbours_left_unmerged)
{
	struct pt_chunk *pin;

	begin_with_every_bin();
	pin = pt_chunk_at(small, 256);
	pt_chunk_change(pin, PT_LIVE, PT_UNSORTED);
	pt_list_append(arena, PT_UNSORTED_BIN, pin);
	pt_mark_prev_free(large, PT_MIN_CHUNK);
	expect_problem("damaged header", pin);
}

TEST(empty_heap_left_unlisted)
{
	begin((struct rig_config){ .classic = true });
	give(take(256));
	list_del_init(arena->emptied.next);
	expect_problem("unlisted empty heap", NULL);
}
