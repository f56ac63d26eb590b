// SPDX-License-Identifier: GPL-2.0
/* Red zones, poison, allocating stacks, and the blocks that outlive their pool. */
#include <linux/poison.h>

#include "support/blocks.h"
#include "support/faults.h"
#include "support/raw.h"
#include "support/scene.h"

static void red_zone_catches_an_overflow_of_any_size_by_one_byte(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_RED_ZONE);
	u8 *block;

	inside_unlimit_reports(rig->pool);
	rig->damaged = true;
	for (size_t size = 1; size <= 200000; size = size < 17 ? size + 1 : size * 22) {
		struct pt_place place;

		block = rig_alloc(rig, size);
		place = rig_place(rig, block);
		KUNIT_EXPECT_EQ(test, ptpool_usable_size(rig->pool, block), size);
		raw_fill(block, 0, size + 1);
		caller_free(rig->pool, block);
		expect_fault(rig, PT_FAULT_RED_ZONE, place, caller_free);
	}
	expect_serving(rig, 100, block);
}

static void red_zone_is_seen_by_the_check_and_by_realloc(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_RED_ZONE);
	u8 *block = rig_alloc(rig, 100), *moved;

	pattern_write(block, 0, 100);
	raw_fill(block + 110, 0, 1);
	KUNIT_EXPECT_EQ(test, caller_check(rig->pool), -EUCLEAN);
	log_expect(rig, caller_check, "check failed: red zone overwritten at 0+0x0, caller");

	rig->damaged = true;
	moved = caller_realloc(rig->pool, block, 1000);
	expect_fault(rig, PT_FAULT_RED_ZONE, (struct pt_place){}, caller_realloc);
	KUNIT_EXPECT_TRUE(test, moved && pattern_holds(moved, 100));
	expect_serving(rig, 100, block);
}

static void expect_overflow_is_seen(struct rig *rig)
{
	KUNIT_EXPECT_EQ(rig->test, caller_check(rig->pool), -EUCLEAN);
	log_expect(rig, caller_check, "check failed: red zone overwritten at 0+0x0, caller");
}

static void red_zone_is_seen_by_the_check_during_an_allocation(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_RED_ZONE);

	raw_fill(rig_alloc(rig, 333) + 333, 0, 1);
	rig->damaged = true;
	rig->before_map = expect_overflow_is_seen;
	rig_alloc(rig, SZ_256K);
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->maps), 2);
}

static void red_zone_follows_a_block_that_shrinks(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_RED_ZONE);
	u8 *block = rig_alloc(rig, 1000);

	raw_fill(block + 1000, 0, 1);
	KUNIT_ASSERT_PTR_EQ(test, caller_realloc(rig->pool, block, 10), (void *)block);
	expect_fault(rig, PT_FAULT_RED_ZONE, (struct pt_place){}, caller_realloc);

	rig->damaged = true;
	raw_fill(block + 10, 0, 1);
	caller_free(rig->pool, block);
	expect_fault(rig, PT_FAULT_RED_ZONE, (struct pt_place){}, caller_free);
}

static void underflow_by_one_byte_is_caught(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_RED_ZONE);
	u8 *block = rig_alloc(rig, 100);

	rig_alloc(rig, 100);
	rig->damaged = true;
	raw_flip(block - 1, 1);
	caller_free(rig->pool, block);
	expect_fault(rig, PT_FAULT_HEADER, (struct pt_place){}, caller_free);
	expect_serving(rig, 100, block);
}

/* Past the links, whose damage has a name of its own. */
static const struct late_write {
	size_t size;
	size_t offset;
	bool beside_top;
} late_writes[] = {
	{ 24, 16 },	{ 24, 23 },	      { 100, 0, true }, { 100, 99 },
	{ 5000, 2500 }, { 5000, 4999, true }, { 70000, 66001 },
};

DEFINE_PARAMS(late_writes, "byte %zu of %zu%s", p->offset, p->size,
	      p->beside_top ? ", in top" : "");

static void write_after_free_is_caught_by_the_check_and_on_reuse(struct kunit *test)
{
	const struct late_write *write = test->param_value;
	struct rig *rig = rig_create(test, .flags = PTPOOL_POISON, .heap_size = SZ_128K);
	struct pt_place place;
	u8 *block;

	rig_alloc(rig, 24);
	block = rig_alloc(rig, write->size);
	place = rig_place(rig, block);
	if (!write->beside_top)
		rig_alloc(rig, 24);
	ptpool_free(rig->pool, block);
	KUNIT_EXPECT_EQ(test, ptpool_check(rig->pool), 0);
	raw_fill(block + write->offset, 0, 1);
	KUNIT_EXPECT_EQ(test, caller_check(rig->pool), -EUCLEAN);
	log_expect(rig, caller_check, "check failed: write after free at %llu+0x%x, caller",
		   place.heap, place.offset);

	rig->damaged = true;
	KUNIT_EXPECT_NOT_NULL(test, caller_alloc(rig->pool, write->size, GFP_KERNEL));
	expect_fault(rig, PT_FAULT_POISON, place, caller_alloc);
	expect_serving(rig, write->size, block + write->offset);
}

static void poison_replaces_the_contents(struct kunit *test)
{
	struct scene *s = scene_on(rig_create(test, .flags = PTPOOL_POISON), "a:100 .");

	scene_free_all(s, "a");
	for (size_t offset = 16; offset < 0xf8; offset += sizeof(void *))
		KUNIT_EXPECT_EQ(test, (unsigned long)raw_read_pointer(scene_block(s, 'a') + offset),
				REPEAT_BYTE(POISON_FREE));
}

static const unsigned int debug_flags[] = {
	PTPOOL_RED_ZONE,
	PTPOOL_POISON,
	PTPOOL_TRACK,
	DEBUG_FLAGS | PTPOOL_CLASSIC,
};

DEFINE_PARAMS(debug_flags, "flags %#x", *p);

static void honest_traffic_raises_no_alarm(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = *(const unsigned int *)test->param_value);
	struct blocks *blocks = blocks_create(rig, 64);

	for (unsigned int step = 0; step < 1000; step++) {
		unsigned int slot = rig_random(rig, blocks->capacity);
		size_t size = 1 + rig_random(rig, 16 << rig_random(rig, 9));
		void *block;

		if (slot < blocks->count) {
			blocks_free_one(blocks, slot);
			continue;
		}
		block = ptpool_alloc_aligned(rig->pool, 1 + rig_random(rig, 2 * size),
					     1 << rig_random(rig, 9), GFP_KERNEL);
		block = ptpool_realloc(rig->pool, block, size, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, blocks_adopt(blocks, block, size));
	}
	KUNIT_EXPECT_EQ(test, ptpool_check(rig->pool), 0);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
	log_expect_end(rig);
}

static depot_stack_handle_t stack_of(struct rig *rig, void *block)
{
	KUNIT_ASSERT_NOT_NULL(rig->test, block);
	return inside_stack(rig->pool, block);
}

static void one_call_site_has_one_stack_whichever_step_serves_it(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_TRACK);
	depot_stack_handle_t stacks[16];
	unsigned int count = ARRAY_SIZE(stacks);

	/* An unrolled loop would be many call sites. */
	OPTIMIZER_HIDE_VAR(count);
	for (unsigned int i = 0; i < count; i++)
		stacks[i] = stack_of(rig, caller_alloc(rig->pool, 8 << i, GFP_KERNEL));
	KUNIT_EXPECT_NE(test, stacks[0], 0);
	for (unsigned int i = 1; i < ARRAY_SIZE(stacks); i++)
		KUNIT_EXPECT_EQ(test, stacks[i], stacks[0]);
	KUNIT_EXPECT_NE(test, stack_of(rig, caller_alloc(rig->pool, 8, GFP_KERNEL)), stacks[0]);
}

static void destroy(struct rig *rig)
{
	caller_destroy(rig->pool);
	rig->pool = NULL;
	KUNIT_EXPECT_EQ(rig->test, atomic_long_read(&rig->mapped), 0);
}

static void destroy_is_silent_about_free_and_cached_chunks(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .reserve = SZ_64K);

	for (size_t size = 72; size < SZ_8K; size *= 4)
		ptpool_free(rig->pool, rig_alloc(rig, size));
	/* This leaves work pending too. */
	rig->only_worker_maps = true;
	ptpool_free(rig->pool, ptpool_alloc(rig->pool, 60000, GFP_QUIET_ATOMIC));
	destroy(rig);
	log_expect_end(rig);
}

static void destroy_reports_and_frees_live_blocks(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_128K);

	inside_disable_caches(rig->pool);
	scene_free_all(scene_on(rig, "a:50 b:800 c:30 d:1000"), "bc");
	move_to_cpu(test, 1);
	rig_alloc(rig, SZ_256K - 24);
	destroy(rig);
	log_expect(rig, caller_destroy, "destroyed with 3 live blocks (266280 bytes), caller");
	log_expect(rig, NULL, "leaked 72 bytes at 0+0x0");
	log_expect(rig, NULL, "leaked 4088 bytes at 0+0x880");
	log_expect(rig, NULL, "leaked 262120 bytes at 1+0x0");
	log_expect_end(rig);
}

static void destroy_counts_many_live_blocks_without_a_flood(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_128K);

	blocks_add_many(blocks_create(rig, 1000), 1000, 24, GFP_KERNEL);
	destroy(rig);
	log_expect(rig, caller_destroy, "destroyed with 1000 live blocks (24000 bytes), caller");
	KUNIT_EXPECT_LE(test, log_count(rig), 20);
}

static void destroy_names_who_allocated_a_tracked_block(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = PTPOOL_TRACK);

	caller_alloc(rig->pool, 100, GFP_KERNEL);
	destroy(rig);
	log_expect(rig, caller_destroy, "destroyed with 1 live block (100 bytes), caller");
	log_expect(rig, caller_alloc, "leaked 100 bytes at 0+0x0, allocated by");
	log_expect_end(rig);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(red_zone_catches_an_overflow_of_any_size_by_one_byte),
	KUNIT_CASE(red_zone_is_seen_by_the_check_and_by_realloc),
	KUNIT_CASE(red_zone_is_seen_by_the_check_during_an_allocation),
	KUNIT_CASE(red_zone_follows_a_block_that_shrinks),
	KUNIT_CASE(underflow_by_one_byte_is_caught),
	KUNIT_CASE_PARAM(write_after_free_is_caught_by_the_check_and_on_reuse,
			 late_writes_gen_params),
	KUNIT_CASE(poison_replaces_the_contents),
	KUNIT_CASE_PARAM(honest_traffic_raises_no_alarm, debug_flags_gen_params),
	KUNIT_CASE(one_call_site_has_one_stack_whichever_step_serves_it),
	KUNIT_CASE_PARAM(destroy_is_silent_about_free_and_cached_chunks, pool_kinds_gen_params),
	KUNIT_CASE(destroy_reports_and_frees_live_blocks),
	KUNIT_CASE(destroy_counts_many_live_blocks_without_a_flood),
	KUNIT_CASE(destroy_names_who_allocated_a_tracked_block),
	{}
};

DEFINE_SUITE("debugging", cases);
