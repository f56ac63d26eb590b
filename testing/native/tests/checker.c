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
	arena->heads->count[pt_bin_index(256)]++;
	expect_problem("damaged link", small);
	arena->heads->count[pt_bin_index(2048)]++;
	expect_problem("damaged link", large);
	arena->unsorted_chunks--;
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
	arena->heads->subbins[pt_subbin_of(2048)] = NULL;
	expect_problem("damaged link", large);
}

TEST(free_neighbours_left_unmerged)
{
	struct pt_chunk *pin;

	begin_with_every_bin();
	pin = pt_chunk_at(small, 256);
	pt_chunk_change(pin, PT_LIVE, PT_UNSORTED);
	pt_list_append(&arena->unsorted, pin);
	pt_mark_prev_free(large, PT_MIN_CHUNK);
	expect_problem("damaged header", pin);
}

TEST(empty_heap_left_unlisted)
{
	struct pt_chunk *first;

	begin((struct rig_config){ .classic = true });
	first = take(700000);
	take(700000);
	give(first);
	pt_heap_set_state(arena, pt_heap_at(first), PT_HEAP_ISOLATED);
	expect_problem("unlisted empty heap", NULL);
}

static int expected_verdict;
static unsigned int checks;

static void check_in_flight(void)
{
	EXPECT_EQ(ptpool_check(pool), expected_verdict);
	checks++;
}

/* A check runs whenever an allocation drops its lock, when the new block has no guard yet. */
TEST(red_zones_are_checked_while_calls_are_in_flight)
{
	struct dice dice = next_dice();
	size_t size = random_size(&dice, 1, 20000);
	u8 *block;

	begin((struct rig_config){ .red_zone = true });
	block = rig_alloc(size, 0, SLEEPING);
	for (int overflowed = 0; overflowed < 2; overflowed++) {
		expected_verdict = overflowed ? -EUCLEAN : 0;
		block[size] ^= overflowed;
		checks = 0;
		rig.after_unlock = check_in_flight;
		for (int i = 0; i < 20; i++)
			EXPECT(rig_alloc(random_size(&dice, 1, 20000), 0, SLEEPING));
		rig.after_unlock = NULL;
		EXPECT_LE(20, checks);
	}
}

TEST(poison_is_checked_to_the_end_of_a_large_chunk)
{
	struct dice dice = next_dice();

	for (int i = 0; i < 20; i++) {
		size_t size = random_size(&dice, 256, 500 << 10);
		u8 *block, *byte;

		begin((struct rig_config){ .poison = true });
		block = rig_alloc(size, 0, SLEEPING);
		EXPECT(rig_alloc(1, 0, SLEEPING));
		ptpool_free(pool, block);
		EXPECT_EQ(ptpool_check(pool), 0);
		byte = block + size - 32 - (i % 2 ? 0 : dice_below(&dice, size - 128));
		*byte ^= 1;
		EXPECT_EQ(ptpool_check(pool), -EUCLEAN);
	}
}

TEST(corruption_warns_only_on_request)
{
	struct pt_chunk *chunk;

	begin((struct rig_config){});
	chunk = take(64);
	give(chunk);
	give(chunk);
	expect_finding(PT_FAULT_DOUBLE_FREE, chunk);
	EXPECT_EQ(sim_counters.warnings, 0);
	*(bool *)sim_param("warn_on_corruption") = true;
	give(chunk);
	EXPECT_EQ(sim_counters.warnings, 1);
	sim_counters.warnings = 0;
}
