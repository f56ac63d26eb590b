// SPDX-License-Identifier: GPL-2.0
/* Damaged metadata is noticed before it is followed, and set aside. */
#include "support/blocks.h"
#include "support/faults.h"
#include "support/raw.h"
#include "support/scene.h"

/* A member of a chunk, counted from its block. */
#define AT(member) ((int)offsetof(struct pt_chunk, member) - (int)PT_BLOCK_OFFSET)

/* The check finds the damage first, and leaves it for a call to meet. */
static void expect_check_fails(struct rig *rig)
{
	rig->damaged = true;
	KUNIT_EXPECT_EQ(rig->test, caller_check(rig->pool), -EUCLEAN);
	KUNIT_EXPECT_TRUE(rig->test, strstarts(log_next(rig) ?: "", "check failed: damaged "));
	log_expect_end(rig);
}

static void expect_recovery(struct scene *s, size_t size, const void *damaged)
{
	KUNIT_EXPECT_GT(s->test, rig_stats(s->rig)->set_aside, 0);
	KUNIT_EXPECT_LE(s->test, rig_stats(s->rig)->set_aside, 2 * PAGE_SIZE);
	expect_serving(s->rig, size, damaged);
	ptpool_trim(s->rig->pool);
	KUNIT_EXPECT_TRUE(s->test, pattern_holds(scene_block(s, 'z'), 0x18));
	ptpool_free(s->rig->pool, scene_block(s, 'z'));
}

static void any_damaged_byte_of_a_live_header_is_caught(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	struct blocks *neighbours = blocks_create(rig, PT_HEADER + 1);
	u8 *victims[PT_HEADER];

	/* It could meet the damage first. */
	inside_stop_worker(rig->pool);
	inside_unlimit_reports(rig->pool);
	blocks_add(neighbours, 0x98, GFP_KERNEL);
	for (unsigned int i = 0; i < PT_HEADER; i++) {
		victims[i] = rig_alloc(rig, 0x48 << i % 2 * 5);
		blocks_add(neighbours, 0x500, GFP_KERNEL);
	}
	rig->damaged = true;
	for (unsigned int i = 0; i < PT_HEADER; i++) {
		struct pt_place place = rig_place(rig, victims[i]);

		raw_flip(victims[i] - PT_HEADER + i, 0x10);
		expect_fault(rig, PT_FAULT_HEADER, place, offer(rig, i % NR_TAKERS, victims[i]));
	}
	blocks_free(neighbours);
	expect_serving(rig, 0x48, victims[0]);
}

static void overflow_into_a_live_header_is_caught_from_the_chunk_before(struct kunit *test)
{
	struct scene *s = scene_create_uncached(test, "a:800 b:800 z:20");
	struct pt_place place = rig_place(s->rig, scene_block(s, 'b'));

	raw_fill(scene_block(s, 'a'), 'A', 0x800);
	expect_check_fails(s->rig);
	caller_free(s->rig->pool, scene_block(s, 'a'));
	expect_fault(s->rig, PT_FAULT_HEADER, place, caller_free);
	expect_recovery(s, 0x7f8, scene_block(s, 'b'));
	KUNIT_EXPECT_TRUE(test, pattern_holds(scene_block(s, 'b'), 0x7f8));
}

static void overflow_into_top_is_caught(struct kunit *test)
{
	static const u8 fills[] = { 0, 0xff };

	for (unsigned int i = 0; i < ARRAY_SIZE(fills); i++) {
		struct scene *s = scene_create_uncached(test, "z:20 a:800");
		u8 *top = scene_block(s, 'a') + 0x800;

		raw_fill(top - PT_HEADER, fills[i], sizeof(u32));
		expect_check_fails(s->rig);
		KUNIT_EXPECT_NOT_NULL(test, caller_alloc(s->rig->pool, 0x1000, GFP_ATOMIC));
		expect_fault(s->rig, PT_FAULT_HEADER, (struct pt_place){ .offset = 0x820 },
			     caller_alloc);
		KUNIT_EXPECT_EQ(test, rig_stats(s->rig)->heaps, 1);
		expect_recovery(s, 0x7f8, top);
	}
}

static void overflow_into_a_fencepost_is_caught(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_64K);
	u8 *block;

	inside_disable_caches(rig->pool);
	block = scene_block(scene_on(rig, "a:3fff0"), 'a');
	raw_fill(block + SZ_256K - 24, 'A', PT_HEADER);
	KUNIT_EXPECT_EQ(test, caller_check(rig->pool), -EUCLEAN);
	log_expect(rig, caller_check, "check failed: damaged header at 0+0x3fff0, caller");
	caller_free(rig->pool, block);
	expect_fault(rig, PT_FAULT_HEADER, (struct pt_place){ .offset = 0x3fff0 }, caller_free);
	expect_serving(rig, 1000, NULL);
}

/*
 * One word of the free chunk a is overwritten. It is met by a request for a chunk
 * of @request, or, if that is 0, by freeing chunk n.
 */
static const struct corruption {
	const char *name;
	unsigned int flags;
	const char *layout;
	const char *frees;
	bool sorted;
	int offset;
	u32 request;
	enum pt_fault fault;
} corruptions[] = {
	{ "fast header", PTPOOL_CLASSIC, "b:50 a:50 z:20", "ba", false, AT(head), 0x50,
	  PT_FAULT_HEADER },
	{ "fast link", PTPOOL_CLASSIC, "b:50 a:50 z:20", "ba", false, 0, 0x50, PT_FAULT_LINK },
	{ "fast link, consolidated", PTPOOL_CLASSIC, "b:50 a:50 z:20", "ba", false, 0, 0x400,
	  PT_FAULT_LINK },
	{ "unsorted header", PTPOOL_CLASSIC, ". a:800 z:20", "a", false, AT(head), 0x800,
	  PT_FAULT_HEADER },
	{ "unsorted link", PTPOOL_CLASSIC, "a:800 z:20", "a", false, AT(link.next), 0x800,
	  PT_FAULT_LINK },
	{ "unsorted back link, merged", PTPOOL_CLASSIC, "a:800 n:800 z:20", "a", false,
	  AT(link.prev), 0, PT_FAULT_LINK },
	{ "small bin's link", PTPOOL_CLASSIC, "a:90 . b:90 z:20", "ab", true, AT(link.next), 0x90,
	  PT_FAULT_LINK },
	{ "small bin's back link, met from its neighbour", PTPOOL_CLASSIC, "a:90 . b:90 z:20", "ba",
	  true, AT(link.prev), 0x90, PT_FAULT_LINK },
	{ "large header, merged", 0, "n:800 a:800 z:20", "a", true, AT(head), 0, PT_FAULT_HEADER },
	{ "ring of equal sizes", 0, "a:800 . b:800 z:20", "ab", true, AT(link.next), 0x800,
	  PT_FAULT_LINK },
	{ "trie's link to a child", 0, "a:1000 . b:1010 z:20", "ab", true, AT(child[0]), 0x1010,
	  PT_FAULT_LINK },
	{ "trie's link to a parent", 0, "b:1000 . a:1010 z:20", "ba", true, AT(slot), 0x1010,
	  PT_FAULT_LINK },
};

KUNIT_ARRAY_PARAM_DESC(corruptions, corruptions, name);

static void corrupt(struct kunit *test, const struct corruption *corruption, const void *value)
{
	struct rig *rig = rig_create(test, .flags = corruption->flags, .heap_size = SZ_64K);
	struct pt_place place;
	struct scene *s;
	u8 *victim;

	inside_disable_caches(rig->pool);
	s = scene_on(rig, corruption->layout);
	victim = scene_block(s, 'a');
	place = rig_place(rig, victim);
	scene_free_all(s, corruption->frees);
	if (corruption->sorted)
		scene_sort(s);
	raw_write_pointer(victim + corruption->offset, value ?: scene_block(s, 'z'));
	expect_check_fails(s->rig);

	if (corruption->request) {
		void *block = caller_alloc(s->rig->pool, corruption->request - PT_HEADER,
					   GFP_KERNEL);

		KUNIT_EXPECT_NOT_NULL(test, block);
		KUNIT_EXPECT_PTR_NE(test, block, (void *)victim);
	} else {
		caller_free(s->rig->pool, scene_block(s, 'n'));
	}
	expect_fault(s->rig, corruption->fault, place,
		     corruption->request ? (void *)caller_alloc : caller_free);
	expect_recovery(s, (corruption->request ?: 0x800) - PT_HEADER, victim);
}

static void pointer_to_outside_memory_is_not_followed(struct kunit *test)
{
	u8 *decoy = kunit_kzalloc(test, 256, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, decoy);
	corrupt(test, test->param_value, decoy + 64);
	KUNIT_EXPECT_NULL(test, memchr_inv(decoy, 0, 256));
}

static void pointer_to_a_live_block_is_not_followed(struct kunit *test)
{
	corrupt(test, test->param_value, NULL);
}

static void cleared_links_are_caught(struct kunit *test)
{
	static const u32 sizes[] = { 0x50, 0x800 };
	struct scene *s = scene_create_uncached(test, "a:50 b:800 z:20");

	s->rig->damaged = true;
	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		u8 *victim = scene_block(s, 'a' + i);
		struct pt_place place = rig_place(s->rig, victim);

		ptpool_free(s->rig->pool, victim);
		raw_fill(victim, 0, 32);
		KUNIT_EXPECT_NOT_NULL(test, caller_alloc(s->rig->pool, sizes[i] - 8, GFP_ATOMIC));
		expect_fault(s->rig, PT_FAULT_LINK, place, caller_alloc);
	}
	expect_recovery(s, 0x48, scene_block(s, 'a'));
}

static void damaged_footer_is_caught_when_its_chunk_is_taken(struct kunit *test)
{
	struct scene *s = scene_create_uncached(test, ". a:800 z:20");
	struct pt_place place = rig_place(s->rig, scene_block(s, 'a'));

	scene_free_all(s, "a");
	raw_flip(scene_block(s, 'z') + AT(prev_size), 0x20);
	expect_check_fails(s->rig);
	KUNIT_EXPECT_NOT_NULL(test, caller_alloc(s->rig->pool, 0x7f8, GFP_KERNEL));
	expect_fault(s->rig, PT_FAULT_HEADER, place, caller_alloc);
	expect_recovery(s, 0x7f8, scene_block(s, 'a'));
}

/* The footer is made to lead to a free chunk further down, across a live one. */
static void forged_footer_does_not_merge_over_a_live_block(struct kunit *test)
{
	struct scene *s = scene_create_uncached(test, "a:800 z:800 b:800 c:800 .");

	scene_free_all(s, "ab");
	raw_flip(scene_block(s, 'c') + AT(prev_size) + 1, 0x10);
	expect_check_fails(s->rig);
	caller_free(s->rig->pool, scene_block(s, 'c'));
	expect_fault(s->rig, PT_FAULT_HEADER, (struct pt_place){}, caller_free);
	expect_recovery(s, 0x1ff8, scene_block(s, 'z'));
}

/* An overflow by one NUL makes a live chunk look free to the chunk after it. */
static void cleared_in_use_bit_does_not_merge_a_live_block(struct kunit *test)
{
	struct scene *s = scene_create_uncached(test, "z:800 a:800 .");
	u8 *block = scene_block(s, 'a');
	struct pt_place place = rig_place(s->rig, block);

	raw_fill(block + AT(head), 0, 1);
	expect_check_fails(s->rig);
	caller_free(s->rig->pool, block);
	expect_fault(s->rig, PT_FAULT_HEADER, place, caller_free);
	expect_recovery(s, 0xff8, scene_block(s, 'z'));
}

static void fast_links_are_masked_with_each_pools_secret(struct kunit *test)
{
	unsigned long masks[2];

	for (unsigned int i = 0; i < ARRAY_SIZE(masks); i++) {
		struct scene *s = scene_create(test, "a:50 b:50 .");
		u8 *next = scene_block(s, 'a'), *block = scene_block(s, 'b');
		void *stored;

		scene_free_all(s, "ab");
		stored = raw_read_pointer(block);
		masks[i] = (unsigned long)stored ^ (unsigned long)pt_block_chunk(next);
		KUNIT_EXPECT_GT(test, masks[i], 0xff);

		/* Nor does the next owner of the block learn the secret. */
		KUNIT_ASSERT_PTR_EQ(test, rig_alloc(s->rig, 0x48), (void *)block);
		KUNIT_EXPECT_PTR_NE(test, raw_read_pointer(block), stored);
	}
	KUNIT_EXPECT_NE(test, masks[0], masks[1]);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(any_damaged_byte_of_a_live_header_is_caught, pool_kinds_gen_params),
	KUNIT_CASE(overflow_into_a_live_header_is_caught_from_the_chunk_before),
	KUNIT_CASE(overflow_into_top_is_caught),
	KUNIT_CASE(overflow_into_a_fencepost_is_caught),
	KUNIT_CASE_PARAM(pointer_to_outside_memory_is_not_followed, corruptions_gen_params),
	KUNIT_CASE_PARAM(pointer_to_a_live_block_is_not_followed, corruptions_gen_params),
	KUNIT_CASE(cleared_links_are_caught),
	KUNIT_CASE(damaged_footer_is_caught_when_its_chunk_is_taken),
	KUNIT_CASE(forged_footer_does_not_merge_over_a_live_block),
	KUNIT_CASE(cleared_in_use_bit_does_not_merge_a_live_block),
	KUNIT_CASE(fast_links_are_masked_with_each_pools_secret),
	{}
};

DEFINE_SUITE("corruption", cases);
