// SPDX-License-Identifier: GPL-2.0
/* A block with a heap of its own grows by mapping its pages again. */
#include <linux/vmalloc.h>

#include "support/blocks.h"
#include "support/faults.h"

static const struct growth {
	size_t step;
	size_t end;
} growths[] = { { 1001, 400000 }, { SZ_16K, SZ_2M }, { 700000, 3 * SZ_1M } };

DEFINE_PARAMS(growths, "by %zu to %zu", p->step, p->end);

static void growing_block_keeps_its_pages_and_gets_zeroes(struct kunit *test)
{
	const struct growth *growth = test->param_value;
	struct rig *rig = rig_create(test, .heap_size = SZ_64K);
	size_t size = 150000;
	u8 *block = ptpool_zalloc(rig->pool, size, GFP_KERNEL);
	struct page *first;

	KUNIT_ASSERT_NOT_NULL(test, block);
	first = vmalloc_to_page(block);
	pattern_write(block, 0, size);
	for (; size < growth->end; size += growth->step) {
		block = ptpool_realloc(rig->pool, block, size + growth->step,
				       GFP_KERNEL | __GFP_ZERO);
		KUNIT_ASSERT_NOT_NULL(test, block);
		KUNIT_ASSERT_PTR_EQ(test, vmalloc_to_page(block), first);
		KUNIT_ASSERT_NULL_MSG(test, memchr_inv(block + size, 0, growth->step), "at %zu",
				      size);
		pattern_write(block, size, size + growth->step);
	}
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, size));
	KUNIT_EXPECT_LE(test, atomic_long_read(&rig->peak), size + size / 4);
	ptpool_free(rig->pool, block);
	rig_expect_all_returns(rig);
}

static void block_outlives_a_failed_remapping_and_its_old_address_does_not(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_64K);
	u8 *old = rig_alloc(rig, 200000), *block;

	pattern_write(old, 0, 200000);
	rig_refuse_maps(rig);
	KUNIT_EXPECT_NULL(test, ptpool_realloc(rig->pool, old, 500000, GFP_QUIET));
	KUNIT_EXPECT_TRUE(test, pattern_holds(old, 200000));
	rig_allow_maps(rig);
	block = ptpool_realloc(rig->pool, old, 500000, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, block);
	expect_refused(rig, old, PT_FAULT_FOREIGN, (struct pt_place){});
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 200000));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(growing_block_keeps_its_pages_and_gets_zeroes, growths_gen_params),
	KUNIT_CASE(block_outlives_a_failed_remapping_and_its_old_address_does_not),
	{}
};

DEFINE_SUITE("remap", cases);
