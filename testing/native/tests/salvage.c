// SPDX-License-Identifier: GPL-2.0
/* Particular bugs of a driver: what is reported, and how much memory each costs. */
#include "core/bins.h"
#include "model/memory.h"
#include "tests.h"

static void expect_salvaged(size_t set_aside)
{
	struct verdict verdict = verdict_on(&pool);

	expect_no_problem(&pool, &verdict);
	EXPECT_EQ(verdict.set_aside, !!set_aside);
	EXPECT_EQ(pool.arena.set_aside, set_aside);
}

static void overflow_into_a_live_block(void)
{
	struct pt_chunk *victim;

	begin((struct native_config){ .classic = true });
	take(64);
	victim = take_pinned(20000);
	memset(&victim->head, 'A', PT_HEADER);
	give(victim);
	expect_finding(PT_FAULT_HEADER, victim);
	expect_salvaged(20000);
	give(victim);
	expect_finding(PT_FAULT_HEADER, victim);
}

static void overflow_into_top_costs_a_page(void)
{
	struct pt_chunk *top;

	begin((struct native_config){ .classic = true });
	top = pt_chunk_at(take(64), 64);
	top->head = U32_MAX;
	EXPECT(take(64) == pt_chunk_at(top, NATIVE_PAGE));
	expect_finding(PT_FAULT_HEADER, top);
	expect_salvaged(NATIVE_PAGE);
}

static void write_to_a_large_free_block_costs_a_page(void)
{
	struct pt_chunk *victim;

	begin((struct native_config){ .classic = true });
	victim = take_pinned(100000);
	give(victim);
	victim->link.next = NULL;
	take(64);
	expect_finding(PT_FAULT_LINK, victim);
	expect_salvaged(NATIVE_PAGE);
}

static void request_is_served_from_what_is_salvaged(void)
{
	struct pt_chunk *victim;

	begin((struct native_config){ .classic = true });
	victim = take_pinned(100000);
	take(pt_chunk_size(pool.arena.top) - PT_MIN_CHUNK);
	give(victim);
	sort_unsorted();
	victim->link.prev = NULL;
	EXPECT(pt_alloc(&pool.arena, 2048, PT_QUICK) == pt_chunk_at(victim, NATIVE_PAGE));
}

static void free_reports_a_damaged_neighbour(void)
{
	struct pt_chunk *chunk, *next;

	begin((struct native_config){ .classic = true });
	chunk = take(256);
	next = take_pinned(512);
	next->tag++;
	give(chunk);
	expect_finding(PT_FAULT_HEADER, next);
	expect_salvaged(512);

	begin((struct native_config){ .classic = true });
	chunk = take(256);
	next = take_pinned(512);
	give(next);
	pt_chunk_at(next, 512)->prev_size = 0;
	give(chunk);
	expect_finding(PT_FAULT_HEADER, next);
	expect_salvaged(512);
}

static void header_overwritten_during_a_free(void)
{
	struct pt_chunk *chunk;

	begin((struct native_config){ .classic = true });
	chunk = take_pinned(256);
	pt_chunk_change(chunk, PT_LIVE, PT_CACHED);
	chunk->head += 1U << 20;
	native_free_uncached(&pool, chunk, pt_arena_heap(&pool.arena, chunk));
	expect_finding(PT_FAULT_HEADER, chunk);
	expect_salvaged(256);
}

static void list_initialised_in_a_free_block(void)
{
	struct pt_chunk *victim;

	begin((struct native_config){ .classic = true });
	victim = take_pinned(512);
	give(victim);
	INIT_LIST_HEAD(&victim->link);
	EXPECT(take(512) != victim);
	expect_finding(PT_FAULT_LINK, victim);
	expect_salvaged(512);
}

static void root_of_a_trie_made_to_look_like_a_second(void)
{
	struct pt_chunk *root, *second;

	begin((struct native_config){ .classic = true });
	root = take_pinned(2048);
	take(PT_MIN_CHUNK);
	second = take_pinned(2048);
	give(root);
	give(second);
	sort_unsorted();
	root->slot = (struct pt_chunk **)&root->slot;
	give(pt_chunk_at(root, 2048));
	pt_consolidate(&pool.arena, true);
	native_leave(&pool);
	expect_finding(PT_FAULT_LINK, root);
	expect_salvaged(2048);
}

static void stale_slot_in_the_root_of_a_trie(void)
{
	struct pt_chunk *parent, *child, **slot;

	begin((struct native_config){ .classic = true });
	parent = take_pinned(2048);
	child = take_pinned(2064);
	give(parent);
	give(child);
	sort_unsorted();
	slot = child->slot;
	EXPECT(take(2048) == parent);
	child->slot = slot;
	give(pt_chunk_at(child, 2064));
	pt_consolidate(&pool.arena, true);
	native_leave(&pool);
	expect_finding(PT_FAULT_LINK, child);
	expect_salvaged(2064);
}

static void stale_tag_does_not_make_a_heap_empty(void)
{
	struct pt_chunk *first;
	u32 tag;

	begin((struct native_config){ .classic = true });
	first = take(256);
	give(first);
	tag = first->tag;
	EXPECT(take_pinned(256) == first);
	first->tag = tag;
	EXPECT_EQ(native_trim(&pool), 0);
}

static void chunk_cut_off_from_a_trie_is_met_by_a_merge(void)
{
	struct pt_chunk *root, *child;

	begin((struct native_config){ .classic = true });
	root = take_pinned(2048);
	child = take_pinned(2064);
	give(root);
	give(child);
	sort_unsorted();
	memset(root->child, 0, sizeof(root->child));
	EXPECT(take(2048) == root);
	give(pt_chunk_at(child, 2064));
	pt_consolidate(&pool.arena, true);
	native_leave(&pool);
	expect_finding(PT_FAULT_LINK, child);
	expect_salvaged(2064);
}

static void write_to_poison(void)
{
	struct pt_chunk *victim;

	begin((struct native_config){ .poison = true });
	victim = take_pinned(512);
	give(victim);
	((u8 *)victim)[300] = 0;
	EXPECT(take(512) != victim);
	expect_finding(PT_FAULT_POISON, victim);
	expect_salvaged(512);
}

static void pages_that_return_hold_no_old_header(void)
{
	struct pt_chunk *chunk, *inside;

	begin((struct native_config){
		.classic = true, .heap_size = NATIVE_PAGE, .backing = &recycled_memory });
	chunk = take(256);
	give(chunk);
	EXPECT_EQ(native_trim(&pool), NATIVE_PAGE);
	EXPECT(take(3 * NATIVE_PAGE) == chunk);
	inside = pt_chunk_at(chunk, 2 * NATIVE_PAGE);
	give(inside);
	expect_finding(PT_FAULT_INTERIOR, inside);
}

static void link_into_another_arena_is_not_followed(void)
{
	struct pt_chunk *victim, *stranger;
	struct pt_arena other;

	begin((struct native_config){ .classic = true });
	victim = take_pinned(512);
	stranger = take(2 << 20);
	pt_arena_init(&other, &pool.space, &pool.arena.config);
	pt_heap_find(&pool.space, stranger)->arena = &other;
	give(victim);
	victim->link.next = &stranger->link;
	stranger->link.prev = &victim->link;
	EXPECT(take(512) != victim);
	expect_finding(PT_FAULT_LINK, victim);
	EXPECT(stranger->link.prev == &victim->link);
}

static void heap_that_a_salvage_empties_can_go(void)
{
	struct pt_chunk *fast;

	begin((struct native_config){ .classic = true });
	fast = take(64);
	EXPECT_EQ(native_trim(&pool), 0);
	give(fast);
	pt_salvage(&pool.arena);
	EXPECT(native_trim(&pool));
}

static void foreign_pointers_are_not_read(void)
{
	void *pointers[] = { (void *)1, (void *)NATIVE_PAGE, (void *)-NATIVE_PAGE, &pool, NULL };

	begin((struct native_config){});
	/* One whose heap has gone. */
	pointers[4] = pt_chunk_block(take(2 << 20));
	take(64);
	native_free(&pool, pointers[4]);
	EXPECT(native_trim(&pool));
	for (size_t i = 0; i < ARRAY_SIZE(pointers); i++) {
		native_free(&pool, pointers[i]);
		EXPECT_EQ(pool.findings, i + 1);
		EXPECT_EQ(pool.finding.fault, PT_FAULT_FOREIGN);
	}
	expect_sound(&pool);
}

const struct test salvage_tests[] = {
	TEST(overflow_into_a_live_block),
	TEST(overflow_into_top_costs_a_page),
	TEST(write_to_a_large_free_block_costs_a_page),
	TEST(request_is_served_from_what_is_salvaged),
	TEST(free_reports_a_damaged_neighbour),
	TEST(header_overwritten_during_a_free),
	TEST(list_initialised_in_a_free_block),
	TEST(root_of_a_trie_made_to_look_like_a_second),
	TEST(stale_slot_in_the_root_of_a_trie),
	TEST(stale_tag_does_not_make_a_heap_empty),
	TEST(chunk_cut_off_from_a_trie_is_met_by_a_merge),
	TEST(write_to_poison),
	TEST(pages_that_return_hold_no_old_header),
	TEST(link_into_another_arena_is_not_followed),
	TEST(heap_that_a_salvage_empties_can_go),
	TEST(foreign_pointers_are_not_read),
	{},
};
