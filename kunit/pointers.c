// SPDX-License-Identifier: GPL-2.0
/* Pointers that never were blocks of the pool are refused. */
#include <linux/vmalloc.h>

#include "support/blocks.h"
#include "support/faults.h"
#include "support/raw.h"
#include "support/scene.h"

KUNIT_DEFINE_ACTION_WRAPPER(release_vmalloc, vfree, const void *);

static void expect_foreign(struct rig *rig, const void *pointer)
{
	expect_refused(rig, (void *)pointer, PT_FAULT_FOREIGN, (struct pt_place){});
}

static void other_memory_is_foreign_and_left_alone(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	u8 *slab = kunit_kzalloc(test, 256, GFP_KERNEL), *pages = vzalloc(PAGE_SIZE);
	static u8 data[64] __aligned(16);
	u8 stack[64] = {};

	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_vmalloc, pages), 0);
	KUNIT_ASSERT_TRUE(test, slab && pages);
	rig_alloc(rig, 100);

	expect_foreign(rig, slab);
	/* Its header would lie in a guard page. */
	expect_foreign(rig, pages);
	expect_foreign(rig, pages + 16);
	expect_foreign(rig, data + 32);
	expect_foreign(rig, PTR_ALIGN(stack + 32, 16));
	KUNIT_EXPECT_FALSE(test, memchr_inv(slab, 0, 256) || memchr_inv(pages, 0, PAGE_SIZE) ||
					 memchr_inv(data, 0, 64) || memchr_inv(stack, 0, 64));
	expect_serving(rig, 100, NULL);
}

static void wild_values_are_foreign_and_not_read(struct kunit *test)
{
	const unsigned long values[] = {
		17,
		PAGE_SIZE,
		0x40000010,
		-ENOMEM,
		-EBUSY,
		-PAGE_SIZE,
		REPEAT_BYTE(POISON_FREE) & ~15UL,
		(unsigned long)LIST_POISON1,
	};
	struct rig *fresh = rig_create(test), *used = rig_create(test);

	rig_alloc(used, 100);
	for (unsigned int i = 0; i < ARRAY_SIZE(values); i++) {
		expect_fault(fresh, PT_FAULT_FOREIGN, (struct pt_place){},
			     offer(fresh, BY_FREE, (void *)values[i]));
		expect_foreign(used, (void *)values[i]);
	}
	expect_serving(fresh, 100, NULL);
}

static void addresses_just_outside_a_heap_are_foreign(struct kunit *test)
{
	struct scene *s = scene_on(rig_create(test, .heap_size = SZ_64K), "a:100");
	u8 *heap = scene_block(s, 'a') - 16;

	expect_foreign(s->rig, heap);
	expect_foreign(s->rig, heap - 16);
	expect_foreign(s->rig, heap + SZ_64K + 16);
	expect_serving(s->rig, 100, scene_block(s, 'a'));
}

static void expect_refused_inside(struct rig *rig, u8 *block, u32 offset, enum pt_fault fault)
{
	struct pt_place place = rig_place(rig, block);

	place.offset += offset;
	expect_refused(rig, block + offset, fault, place);
}

static void interior_pointer_is_refused(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	u8 *block = scene_block(scene_on(rig, ". a:2000 ."), 'a');

	expect_refused_inside(rig, block, 16, PT_FAULT_INTERIOR);
	expect_refused_inside(rig, block, SZ_4K, PT_FAULT_INTERIOR);
	expect_refused_inside(rig, block, 0x1ff0, PT_FAULT_INTERIOR);
	expect_serving(rig, 0x1000, block);
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 0x1ff8));
	ptpool_free(rig->pool, block);
}

static void interior_pointer_is_refused_far_into_a_heap_and_at_its_end(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_64K);
	u8 *block = rig_alloc(rig, 5 * SZ_256K - 24);

	expect_refused_inside(rig, block, SZ_1M + SZ_4K, PT_FAULT_INTERIOR);
	expect_refused_inside(rig, block, 5 * SZ_256K - 32, PT_FAULT_INTERIOR);
	ptpool_free(rig->pool, block);
	rig_expect_all_returns(rig);
}

static void copy_of_a_real_header_makes_no_block(struct kunit *test)
{
	struct scene *s = scene_on(rig_create(test), "a:50 b:50 c:400 .");
	u8 *model = scene_block(s, 'a'), *block = scene_block(s, 'c');

	for (int offset = -16; offset < 0x50; offset += sizeof(void *))
		raw_write_pointer(block + 0x100 + offset, raw_read_pointer(model + offset));
	expect_refused_inside(s->rig, block, 0x100, PT_FAULT_INTERIOR);
	expect_serving(s->rig, 0x48, block + 0x100);
}

static void stale_pointer_into_a_newer_block_is_refused(struct kunit *test)
{
	struct scene *s = scene_create_uncached(test, "a:800 b:800 .");
	u8 *block;

	scene_free_all(s, "ba");
	block = ptpool_zalloc(s->rig->pool, 0xff8, GFP_KERNEL);
	KUNIT_ASSERT_PTR_EQ(test, (void *)block, scene_block(s, 'a'));
	expect_refused_inside(s->rig, block, 0x800, PT_FAULT_INTERIOR);
	expect_serving(s->rig, 0x7f8, scene_block(s, 'b'));
}

static void misaligned_pointer_is_refused(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	u8 *block = scene_block(scene_on(rig, ". a:50 ."), 'a');

	expect_refused_inside(rig, block, 1, PT_FAULT_MISALIGNED);
	expect_refused_inside(rig, block, 8, PT_FAULT_MISALIGNED);
	expect_refused_inside(rig, block, 47, PT_FAULT_MISALIGNED);
	expect_serving(rig, 0x48, block);
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 0x48));
	ptpool_free(rig->pool, block);
}

static void another_pools_pointer_is_refused_and_stays_live(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	struct rig *owner = rig_create(test, .name = "owner");
	u8 *block = scene_block(scene_on(owner, ". a:50"), 'a');

	rig_alloc(rig, 0x48);
	for (enum taker taker = 0; taker < NR_TAKERS; taker++)
		log_expect(rig, offer(rig, taker, block),
			   "another pool's pointer at 0+0x%x of owner, caller",
			   rig_place(owner, block).offset);
	expect_counted(rig, PT_FAULT_WRONG_POOL, NR_TAKERS);
	expect_serving(rig, 0x48, block);
	expect_serving(owner, 0x48, block);
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 0x48));
	ptpool_free(owner->pool, block);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(other_memory_is_foreign_and_left_alone, pool_kinds_gen_params),
	KUNIT_CASE(wild_values_are_foreign_and_not_read),
	KUNIT_CASE(addresses_just_outside_a_heap_are_foreign),
	KUNIT_CASE_PARAM(interior_pointer_is_refused, pool_kinds_gen_params),
	KUNIT_CASE(interior_pointer_is_refused_far_into_a_heap_and_at_its_end),
	KUNIT_CASE(copy_of_a_real_header_makes_no_block),
	KUNIT_CASE(stale_pointer_into_a_newer_block_is_refused),
	KUNIT_CASE_PARAM(misaligned_pointer_is_refused, pool_kinds_gen_params),
	KUNIT_CASE_PARAM(another_pools_pointer_is_refused_and_stays_live, pool_kinds_gen_params),
	{}
};

DEFINE_SUITE("pointers", cases);
