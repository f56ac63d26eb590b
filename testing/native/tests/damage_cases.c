// SPDX-License-Identifier: GPL-2.0
/* Particular bugs of a driver: what is reported, and how much memory each costs. */
#include <linux/slab.h>

#include "core/bins.h"
#include "tests.h"

static void expect_repaired(size_t set_aside)
{
	struct verdict verdict = verdict_on_pool();

	expect_no_problem(&verdict);
	EXPECT_EQ(verdict.set_aside, !!set_aside);
	EXPECT_EQ(arena->set_aside, set_aside);
}

TEST(overflow_into_a_live_block)
{
	struct pt_chunk *victim;

	begin((struct rig_config){ .classic = true });
	take(64);
	victim = take_pinned(20000);
	memset(&victim->head, 'A', PT_HEADER);
	give(victim);
	expect_finding(PT_FAULT_HEADER, victim);
	expect_repaired(20000);
	give(victim);
	expect_finding(PT_FAULT_HEADER, victim);
}

TEST(overflow_into_top_costs_a_page)
{
	struct pt_chunk *top;

	begin((struct rig_config){ .classic = true });
	top = pt_chunk_at(take(64), 64);
	top->head = U32_MAX;
	EXPECT(take(64) == pt_chunk_at(top, PAGE_SIZE));
	expect_finding(PT_FAULT_HEADER, top);
	expect_repaired(PAGE_SIZE);
}

TEST(write_to_a_large_free_block_costs_a_page)
{
	struct pt_chunk *victim;

	begin((struct rig_config){ .classic = true });
	victim = take_pinned(100000);
	give(victim);
	victim->link.next = NULL;
	take(64);
	expect_finding(PT_FAULT_LINK, victim);
	expect_repaired(PAGE_SIZE);
}

TEST(request_is_served_from_what_is_repaired)
{
	struct pt_chunk *victim;

	begin((struct rig_config){ .classic = true });
	victim = take_pinned(100000);
	take(pt_chunk_size(arena->top) - PT_MIN_CHUNK);
	give(victim);
	sort_unsorted();
	victim->link.prev = NULL;
	EXPECT(rig_core_alloc(2048, 0, PT_QUICK) == pt_chunk_at(victim, PAGE_SIZE));
}

TEST(free_reports_a_damaged_neighbour)
{
	struct pt_chunk *chunk, *next;

	begin((struct rig_config){ .classic = true });
	chunk = take(256);
	next = take_pinned(512);
	next->tag++;
	give(chunk);
	expect_finding(PT_FAULT_HEADER, next);
	expect_repaired(512);

	begin((struct rig_config){ .classic = true });
	chunk = take(256);
	next = take_pinned(512);
	give(next);
	pt_chunk_at(next, 512)->prev_size = 0;
	give(chunk);
	expect_finding(PT_FAULT_HEADER, next);
	expect_repaired(512);
}

TEST(header_overwritten_during_a_free)
{
	struct pt_chunk *chunk;

	begin((struct rig_config){ .classic = true });
	chunk = take_pinned(256);
	pt_chunk_change(chunk, PT_LIVE, PT_CACHED);
	chunk->head += 1U << 20;
	pt_free(rig_lock(), arena->top_heap, chunk);
	rig_unlock();
	expect_finding(PT_FAULT_HEADER, chunk);
	expect_repaired(256);
}

TEST(list_initialised_in_a_free_block)
{
	struct pt_chunk *victim;

	begin((struct rig_config){ .classic = true });
	victim = take_pinned(512);
	give(victim);
	INIT_LIST_HEAD(&victim->link);
	EXPECT(take(512) != victim);
	expect_finding(PT_FAULT_LINK, victim);
	expect_repaired(512);
}

TEST(root_of_a_trie_made_to_look_like_a_second)
{
	struct pt_chunk *root, *second;

	begin((struct rig_config){ .classic = true });
	root = take_pinned(2048);
	take(PT_MIN_CHUNK);
	second = take_pinned(2048);
	give(root);
	give(second);
	sort_unsorted();
	root->slot = (struct pt_chunk **)&root->slot;
	give(pt_chunk_at(root, 2048));
	consolidate();
	expect_finding(PT_FAULT_LINK, root);
	expect_repaired(2048);
}

TEST(stale_slot_in_the_root_of_a_trie)
{
	struct pt_chunk *parent, *child, **slot;

	begin((struct rig_config){ .classic = true });
	parent = take_pinned(2048);
	child = take_pinned(2064);
	give(parent);
	give(child);
	sort_unsorted();
	slot = child->slot;
	EXPECT(take(2048) == parent);
	child->slot = slot;
	give(pt_chunk_at(child, 2064));
	consolidate();
	expect_finding(PT_FAULT_LINK, child);
	expect_repaired(2064);
}

TEST(stale_tag_does_not_make_a_heap_empty)
{
	struct pt_chunk *first;
	u32 tag;

	begin((struct rig_config){ .classic = true });
	first = take(256);
	give(first);
	tag = first->tag;
	EXPECT(take_pinned(256) == first);
	first->tag = tag;
	EXPECT_EQ(ptpool_trim(pool), 0);
}

TEST(chunk_cut_off_from_a_trie_is_met_by_a_merge)
{
	struct pt_chunk *root, *child;

	begin((struct rig_config){ .classic = true });
	root = take_pinned(2048);
	child = take_pinned(2064);
	give(root);
	give(child);
	sort_unsorted();
	memset(root->child, 0, sizeof(root->child));
	EXPECT(take(2048) == root);
	give(pt_chunk_at(child, 2064));
	consolidate();
	expect_finding(PT_FAULT_LINK, child);
	expect_repaired(2064);
}

TEST(write_to_poison)
{
	struct pt_chunk *victim;

	begin((struct rig_config){ .poison = true });
	victim = take_pinned(512);
	give(victim);
	((u8 *)victim)[300] = 0;
	EXPECT(take(512) != victim);
	expect_finding(PT_FAULT_POISON, victim);
	expect_repaired(512);
}

TEST(pages_that_return_hold_no_old_header)
{
	struct pt_chunk *chunk, *inside;

	begin((struct rig_config){ .classic = true, .heap_size = PAGE_SIZE });
	chunk = take(256);
	give(chunk);
	EXPECT_EQ(ptpool_trim(pool), PAGE_SIZE);
	sim_advance(100);
	EXPECT(take(3 * PAGE_SIZE) == chunk);
	inside = pt_chunk_at(chunk, 2 * PAGE_SIZE);
	give(inside);
	expect_finding(PT_FAULT_INTERIOR, inside);
}

TEST(link_into_another_arena_is_not_followed)
{
	struct pt_chunk *victim, *stranger;
	struct pt_arena other;

	begin((struct rig_config){ .classic = true });
	victim = take_pinned(512);
	stranger = take(2 << 20);
	pt_arena_init(&other, arena->space, &arena->config);
	pt_heap_find(arena->space, stranger)->arena = &other;
	give(victim);
	victim->link.next = &stranger->link;
	stranger->link.prev = &victim->link;
	EXPECT(take(512) != victim);
	expect_finding(PT_FAULT_LINK, victim);
	EXPECT(stranger->link.prev == &victim->link);
}

TEST(heap_that_a_repair_empties_can_go)
{
	struct pt_chunk *fast;

	begin((struct rig_config){ .classic = true });
	fast = take(64);
	EXPECT_EQ(ptpool_trim(pool), 0);
	give(fast);
	rig_repair();
	EXPECT(ptpool_trim(pool));
}

TEST(foreign_pointers_are_not_read)
{
	void *pointers[] = { ZERO_SIZE_PTR + 1, (void *)PAGE_SIZE, (void *)-PAGE_SIZE, &pool,
			     NULL };

	begin((struct rig_config){});
	/* One whose heap has gone. */
	pointers[4] = pt_chunk_block(take(2 << 20));
	take(64);
	ptpool_free(pool, pointers[4]);
	EXPECT(ptpool_trim(pool));
	for (size_t i = 0; i < ARRAY_SIZE(pointers); i++) {
		ptpool_free(pool, pointers[i]);
		EXPECT_EQ(rig.findings, i + 1);
		EXPECT_EQ(rig.finding.fault, PT_FAULT_FOREIGN);
	}
	expect_sound();
}
