// SPDX-License-Identifier: GPL-2.0
/* Where the pages of a heap come from, in any context, and how they go back. */
#include <linux/pgtable.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "support/blocks.h"

#define FRAME 1500

static void atomic_burst_is_served_without_a_reserve(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	struct blocks *blocks = blocks_create(rig, 1000 + 2);

	/* Nobody else can have mapped its heaps. */
	inside_stop_worker(rig->pool);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, context_of(test), 1000, FRAME), 1000);
	KUNIT_EXPECT_LE(test, ptpool_mapped(rig->pool), 1000 * FRAME * 5 / 4);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, context_of(test), 2, 200000), 2);
	blocks_expect_disjoint(blocks);
	blocks_free_in(blocks, context_of(test));
	rig_expect_all_returns(rig);
}

static void atomic_burst_leaves_the_reserve_for_last(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);
	struct blocks *blocks = blocks_create(rig, 200);

	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 200, FRAME), 200);
	KUNIT_EXPECT_GT(test, rig_stats(rig)->reserve_lowest, SZ_64K - 64);
}

static void atomic_burst_stops_at_the_limit(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K, .limit = SZ_512K + PAGE_SIZE);
	struct blocks *blocks = blocks_create(rig, 400);
	unsigned int served = blocks_add_in(blocks, context_of(test), 400, FRAME);

	KUNIT_EXPECT_GT(test, served * FRAME, SZ_512K * 15 / 16);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->failed_limit, 1);
	KUNIT_EXPECT_EQ(test, rig->stats.failed_reserve, 0);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static void heaps_of_an_interrupt_go_back_by_themselves(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	struct blocks *blocks = blocks_create(rig, 200);

	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 200, FRAME), 200);
	blocks_free_in(blocks, IN_HARD_IRQ);
	EXPECT_EVENTUALLY(test, !atomic_long_read(&rig->mapped));
}

/* It has no mapping of its own to extend. */
static void large_block_of_an_interrupt_can_grow(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	u8 *block = ptpool_alloc(rig->pool, 100000, GFP_ATOMIC);

	KUNIT_ASSERT_NOT_NULL(test, block);
	pattern_write(block, 0, 100000);
	block = ptpool_realloc(rig->pool, block, 300000, GFP_KERNEL);
	KUNIT_EXPECT_TRUE(test, block && pattern_holds(block, 100000));
	ptpool_free(rig->pool, block);
	rig_expect_all_returns(rig);
}

/* No run of pages is that long, and vmalloc would take far too long over a small request. */
static void atomic_caller_maps_no_huge_heap_size(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = 2 * KMALLOC_MAX_SIZE);
	struct blocks *blocks = blocks_create(rig, 1);

	inside_stop_worker(rig->pool);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, UNDER_SPINLOCK, 1, FRAME), 0);
}

static void caller_in_reclaim_maps_only_what_it_needs(struct kunit *test)
{
	static const size_t sizes[] = { 100, 4000, 20000, 100000 };

	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		struct rig *rig = rig_create(test);
		size_t size = sizes[i / 2];
		unsigned int flags = memalloc_noreclaim_save();
		void *block = ptpool_alloc(rig->pool, size, i % 2 ? GFP_NOWAIT : GFP_NOIO);

		memalloc_noreclaim_restore(flags);
		KUNIT_EXPECT_NOT_NULL(test, block);
		KUNIT_EXPECT_LE(test, atomic_long_read(&rig->peak), PAGE_ALIGN(size + 128));
	}
}

static void killed_task_gets_the_usual_heap_but_no_huge_block(struct kunit *test)
{
	struct rig *rig = rig_create(test), *control = rig_create(test);
	void *small, *huge;

	rig_alloc(control, 1000);
	allow_signal(SIGKILL);
	send_sig(SIGKILL, current, 1);
	small = ptpool_alloc(rig->pool, 1000, GFP_KERNEL);
	huge = ptpool_alloc(rig->pool, 9 * SZ_1M, GFP_QUIET);
	disallow_signal(SIGKILL);

	KUNIT_EXPECT_NOT_NULL(test, small);
	KUNIT_EXPECT_NULL(test, huge);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&rig->mapped), atomic_long_read(&control->mapped));
}

/* Only x86 has the kernel's mappings in every task's page tables. */
static bool is_mapped_huge(const void *pointer)
{
	bool huge = false;
#ifdef CONFIG_X86_64
	unsigned long address = (unsigned long)pointer;
	pud_t *pud;

	preempt_disable();
	pud = pud_offset(p4d_offset(pgd_offset(current->active_mm, address), address), address);
	huge = pmd_leaf(*pmd_offset(pud, address));
	preempt_enable();
#endif
	return huge;
}

static void need_huge_pages(struct kunit *test, size_t size)
{
	void *control = vmalloc_huge(size, GFP_NOWAIT | __GFP_NOWARN);
	bool ready = control && is_mapped_huge(control);

	vfree(control);
	if (!ready || IS_ENABLED(CONFIG_KASAN_VMALLOC))
		kunit_skip(test, "needs x86-64 with huge pages at hand, and no KASAN");
}

static void heap_of_whole_huge_pages_has_them(struct kunit *test)
{
	/* Some kernels want a huge page for each node. */
	size_t least = SZ_2M * num_online_nodes();

	need_huge_pages(test, least);
	for (size_t size = least; size <= least + SZ_2M; size += SZ_2M) {
		struct rig *rig = rig_create(test, .heap_size = size);
		u8 *block = rig_alloc(rig, size - PAGE_SIZE);

		KUNIT_EXPECT_TRUE(test, is_mapped_huge(block));
		KUNIT_EXPECT_TRUE(test, is_mapped_huge(block + size - SZ_1M));
		KUNIT_EXPECT_EQ(test, ptpool_mapped(rig->pool), size);
		ptpool_free(rig->pool, block);
		rig_expect_all_returns(rig);
	}
}

/* An attempt at them that failed would have taken all that the cgroup had left. */
static void large_heap_has_huge_pages_unless_a_cgroup_pays_for_it(struct kunit *test)
{
	need_huge_pages(test, SZ_4M);
	for (int accounted = 0; accounted < 2; accounted++) {
		struct rig *rig = rig_create(test, .flags = accounted ? PTPOOL_ACCOUNT : 0);

		rig_alloc(rig, 33 * SZ_1M);
		KUNIT_EXPECT_EQ(test, is_mapped_huge(rig_alloc(rig, 300000)), !accounted);
	}
}

static void no_heap_is_rounded_up_for_huge_pages(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_2M + SZ_64K);

	KUNIT_EXPECT_FALSE(test, is_mapped_huge(rig_alloc(rig, 100)));
	KUNIT_EXPECT_EQ(test, ptpool_mapped(rig->pool), SZ_2M + SZ_64K);
}

enum ending {
	BY_TRIM,
	BY_SHRINKER,
	BY_TIME,
	BY_DESTRUCTION,
	BY_TRIM_AFTER_REMAP,
};

static const char *const endings[] = { "a trim", "the shrinker", "time", "destruction",
				       "a trim after a remapping" };

DEFINE_PARAMS(endings, "by %s", *p);

struct watch {
	struct rig *rig;
	struct page *page; /* with a reference of ours */
	u8 *block;
	u8 *first_address;
};

static void release_heap(struct watch *watch)
{
	enum ending ending = (const char *const *)watch->rig->test->param_value - endings;
	struct rig *rig = watch->rig;

	if (ending == BY_TRIM_AFTER_REMAP)
		WRITE_ONCE(watch->block,
			   ptpool_realloc(rig->pool, watch->block, SZ_1M, GFP_KERNEL));
	ptpool_free(rig->pool, watch->block);
	if (ending == BY_SHRINKER) {
		rig_shrink(rig, GFP_KERNEL);
	} else if (ending == BY_DESTRUCTION) {
		ptpool_destroy(rig->pool);
		rig->pool = NULL;
	} else if (ending != BY_TIME) {
		ptpool_trim(rig->pool);
	}
}

static void release_or_watch(void *data, unsigned int cpu)
{
	unsigned long deadline = jiffies + 60 * HZ;
	struct watch *watch = data;
	struct kunit *test = watch->rig->test;

	if (!cpu)
		return release_heap(watch);
	while (page_count(watch->page) > 1 && time_before(jiffies, deadline))
		cond_resched();
	smp_rmb(); /* the count, and then the page tables */
	KUNIT_EXPECT_PTR_NE(test, vmalloc_to_page(watch->first_address), watch->page);
	KUNIT_EXPECT_PTR_NE(test, vmalloc_to_page(READ_ONCE(watch->block)), watch->page);
	KUNIT_EXPECT_EQ(test, page_count(watch->page), 1);
}

/* Another CPU looks at the page tables as soon as the pool has let go of the page. */
static void no_page_is_freed_while_it_is_mapped(struct kunit *test)
{
	struct watch watch = { rig_create(test) };

	need_cpus(test, 2);
	watch.block = rig_alloc(watch.rig, 300000);
	watch.first_address = watch.block;
	watch.page = vmalloc_to_page(watch.block);
	get_page(watch.page);
	run_on_cpus(test, 2, release_or_watch, &watch);
	put_page(watch.page);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(atomic_burst_is_served_without_a_reserve, contexts_gen_params),
	KUNIT_CASE(atomic_burst_leaves_the_reserve_for_last),
	KUNIT_CASE_PARAM(atomic_burst_stops_at_the_limit, contexts_gen_params),
	KUNIT_CASE(heaps_of_an_interrupt_go_back_by_themselves),
	KUNIT_CASE(large_block_of_an_interrupt_can_grow),
	KUNIT_CASE(atomic_caller_maps_no_huge_heap_size),
	KUNIT_CASE(caller_in_reclaim_maps_only_what_it_needs),
	KUNIT_CASE(killed_task_gets_the_usual_heap_but_no_huge_block),
	KUNIT_CASE(heap_of_whole_huge_pages_has_them),
	KUNIT_CASE(large_heap_has_huge_pages_unless_a_cgroup_pays_for_it),
	KUNIT_CASE(no_heap_is_rounded_up_for_huge_pages),
	KUNIT_CASE_PARAM(no_page_is_freed_while_it_is_mapped, endings_gen_params),
	{}
};

DEFINE_SUITE("growth", cases);
