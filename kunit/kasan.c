// SPDX-License-Identifier: GPL-2.0
/* KASAN reports a driver's bad access where it happens. */
#include <linux/vmalloc.h>

#include "support/log.h"

static noinline void touch_byte(u8 *byte)
{
	OPTIMIZER_HIDE_VAR(byte);
	WRITE_ONCE(*byte, READ_ONCE(*byte));
}

static noinline u8 read_byte(const u8 *byte)
{
	OPTIMIZER_HIDE_VAR(byte);
	return READ_ONCE(*byte);
}

static void need_kasan(struct kunit *test)
{
	if (!IS_ENABLED(CONFIG_KASAN_GENERIC) || !IS_ENABLED(CONFIG_KASAN_VMALLOC))
		kunit_skip(test, "needs generic KASAN with KASAN_VMALLOC");
}

static struct rig *create_if_kasan(struct kunit *test, unsigned int flags)
{
	struct rig *rig;

	need_kasan(test);
	rig = rig_create(test, .flags = flags, .heap_size = SZ_128K);
	/* A report can take seconds, in which a tick would drain the cache and free the heap. */
	inside_stop_worker(rig->pool);
	return rig;
}

static bool logged(struct rig *rig, const char *text)
{
	size_t length;

	while (kmsg_dump_get_line(&rig->log, false, rig->line, sizeof(rig->line), &length))
		if (strnstr(rig->line, text, length))
			return true;
	return false;
}

/* KUnit fails the case that it finds running during a report. */
static void set_running_case(struct kunit *test)
{
#ifdef CONFIG_KUNIT
	current->kunit_test = test;
#endif
}

static void expect_report(struct rig *rig, const char *kind, const u8 *byte)
{
	char title[80], access[64];

	snprintf(title, sizeof(title), "BUG: KASAN: %s in read_byte", kind);
	snprintf(access, sizeof(access), "Read of size 1 at addr %0*lx", BITS_PER_LONG / 4,
		 (unsigned long)byte);
	pr_info("expect-report: %s\n", title);
	log_skip(rig);

	set_running_case(NULL);
	read_byte(byte);
	set_running_case(rig->test);
	KUNIT_EXPECT_TRUE(rig->test, logged(rig, title));
	KUNIT_EXPECT_TRUE(rig->test, logged(rig, access));
}

static const struct target {
	const char *name;
	size_t size;
	unsigned int flags;
} targets[] = {
	{ "small, odd size", 13 },	  { "fills its chunk", 2040 },
	{ "heap of its own", 200001 },	  { "fast", 64, PTPOOL_CLASSIC },
	{ "debugged", 100, DEBUG_FLAGS },
};

KUNIT_ARRAY_PARAM_DESC(targets, targets, name);

static void overflow_by_one_byte(struct kunit *test)
{
	const struct target *target = test->param_value;
	struct rig *rig = create_if_kasan(test, target->flags);
	u8 *block;

	/* A small block then comes from the cache. */
	ptpool_free(rig->pool, rig_alloc(rig, target->size + 4 * (target->size < 20)));
	block = rig_alloc(rig, target->size);
	rig_alloc(rig, 24);
	touch_byte(block);
	touch_byte(block + target->size - 1);
	expect_report(rig, "vmalloc-out-of-bounds", block + target->size);
}

static void use_after_free(struct kunit *test)
{
	const struct target *target = test->param_value;
	struct rig *rig = create_if_kasan(test, target->flags);
	u8 *block = rig_alloc(rig, target->size);

	ptpool_free(rig->pool, block);
	expect_report(rig, "use-after-free", block + (target->size % 2 ? target->size - 1 : 0));
}

static void cached_medium_block_is_freed_and_gets_new_bounds(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);
	u8 *block = rig_alloc(rig, 6100);

	ptpool_free(rig->pool, block);
	KUNIT_ASSERT_GT(test, rig_stats(rig)->cached, 6100);
	expect_report(rig, "use-after-free", block + 3000);

	KUNIT_ASSERT_PTR_EQ(test, rig_alloc(rig, 5803), (void *)block);
	touch_byte(block + 5802);
	expect_report(rig, "vmalloc-out-of-bounds", block + 5803);
}

static void growth_by_remapping_moves_the_bounds(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);
	u8 *block = ptpool_realloc(rig->pool, rig_alloc(rig, 200000), 300001, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, block);
	touch_byte(block);
	touch_byte(block + 200000);
	touch_byte(block + 300000);
	expect_report(rig, "vmalloc-out-of-bounds", block + 300001);
}

static void underflow_by_one_byte(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);

	rig_alloc(rig, 24);
	expect_report(rig, "vmalloc-out-of-bounds", rig_alloc(rig, 24) - 1);
}

/* A report shows 256 bytes before the address, whose shadow exists only if they are mapped. */
static void report_on_the_first_block_finds_its_shadow(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);
	u8 *block = rig_alloc(rig, 24);

	KUNIT_ASSERT_EQ(test, rig_place(rig, block).offset, 0);
	KUNIT_ASSERT_NOT_NULL(test, vmalloc_to_page(block - 256));
	expect_report(rig, "vmalloc-out-of-bounds", block - 1);
}

static void realloc_moves_the_bounds(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);
	u8 *block = ptpool_realloc(rig->pool, rig_alloc(rig, 100), 3000, GFP_KERNEL), *moved;

	KUNIT_ASSERT_NOT_NULL(test, block);
	touch_byte(block + 2999);
	KUNIT_ASSERT_PTR_EQ(test, ptpool_realloc(rig->pool, block, 1500, GFP_KERNEL),
			    (void *)block);
	touch_byte(block + 1499);
	expect_report(rig, "vmalloc-out-of-bounds", block + 1500);

	rig_alloc(rig, 2000);
	moved = ptpool_realloc(rig->pool, block, 10000, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, moved);
	touch_byte(moved + 9999);
	expect_report(rig, "use-after-free", block + 100);
}

static void lockless_realloc_moves_the_bounds(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);
	u8 *block = rig_alloc(rig, 38), *cached = rig_alloc(rig, 200);

	KUNIT_ASSERT_PTR_EQ(test, ptpool_realloc(rig->pool, block, 30, GFP_KERNEL), (void *)block);
	expect_report(rig, "vmalloc-out-of-bounds", block + 30);

	ptpool_free(rig->pool, cached);
	KUNIT_ASSERT_PTR_EQ(test, ptpool_realloc(rig->pool, block, 195, GFP_KERNEL),
			    (void *)cached);
	touch_byte(cached + 194);
	expect_report(rig, "vmalloc-out-of-bounds", cached + 195);
	expect_report(rig, "use-after-free", block);
}

static void relocation_moves_the_bounds(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);
	u8 *block = rig_alloc(rig, 1001), *filler = rig_alloc(rig, 100000), *moved;

	rig_alloc(rig, 50000);
	ptpool_free(rig->pool, filler);
	moved = ptpool_relocate(rig->pool, block);
	KUNIT_ASSERT_PTR_NE(test, moved, block);
	touch_byte(moved + 1000);
	expect_report(rig, "vmalloc-out-of-bounds", moved + 1001);
	expect_report(rig, "use-after-free", block + 500);
}

static void bulk_calls_set_the_bounds(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);
	void *blocks[4];

	KUNIT_ASSERT_TRUE(test, ptpool_alloc_bulk(rig->pool, 104, GFP_KERNEL, 4, blocks));
	ptpool_free_bulk(rig->pool, 4, blocks);
	expect_report(rig, "use-after-free", blocks[2] + 50);
	KUNIT_ASSERT_TRUE(test, ptpool_alloc_bulk(rig->pool, 99, GFP_KERNEL, 4, blocks));
	touch_byte(blocks[2] + 98);
	expect_report(rig, "vmalloc-out-of-bounds", blocks[2] + 99);
}

static void heap_in_the_direct_map_has_bounds_too(struct kunit *test)
{
	struct rig *rig = create_if_kasan(test, 0);
	u8 *block = ptpool_alloc(rig->pool, 100, GFP_ATOMIC);

	KUNIT_ASSERT_TRUE(test, block && !is_vmalloc_addr(block));
	touch_byte(block + 99);
	expect_report(rig, "vmalloc-out-of-bounds", block + 100);
	ptpool_free(rig->pool, block);
	expect_report(rig, "use-after-free", block + 50);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(overflow_by_one_byte, targets_gen_params),
	KUNIT_CASE_PARAM(use_after_free, targets_gen_params),
	KUNIT_CASE(cached_medium_block_is_freed_and_gets_new_bounds),
	KUNIT_CASE(growth_by_remapping_moves_the_bounds),
	KUNIT_CASE(underflow_by_one_byte),
	KUNIT_CASE(report_on_the_first_block_finds_its_shadow),
	KUNIT_CASE(realloc_moves_the_bounds),
	KUNIT_CASE(lockless_realloc_moves_the_bounds),
	KUNIT_CASE(relocation_moves_the_bounds),
	KUNIT_CASE(bulk_calls_set_the_bounds),
	KUNIT_CASE(heap_in_the_direct_map_has_bounds_too),
	{},
};

DEFINE_SUITE("kasan", cases);
