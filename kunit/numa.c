// SPDX-License-Identifier: GPL-2.0
/* A heap's pages come from the node of its arena. */
#include <linux/mempolicy.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>

#include "support/blocks.h"
#include "support/log.h"

static struct page *page_of(const void *address)
{
	return is_vmalloc_addr(address) ? vmalloc_to_page(address) : virt_to_page(address);
}

static void expect_local(struct kunit *test, const u8 *block, size_t size, unsigned int cpu)
{
	unsigned int remote = 0;

	KUNIT_ASSERT_NOT_NULL(test, block);
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		remote += page_to_nid(page_of(block + offset)) != cpu_to_node(cpu);
	KUNIT_EXPECT_EQ_MSG(test, remote, 0, "%zu bytes on CPU %u", size, cpu);
}

static void need_two_nodes(struct kunit *test)
{
	need_cpus(test, TEST_CPUS);
	if (num_node_state(N_MEMORY) < 2 || cpu_to_node(0) == cpu_to_node(TEST_CPUS - 1))
		kunit_skip(test, "needs two NUMA nodes");
}

static void heaps_come_from_the_node_of_the_cpu(struct kunit *test)
{
	static const unsigned int arenas[] = { 0, 2 };

	need_two_nodes(test);
	for (unsigned int i = 0; i < ARRAY_SIZE(arenas); i++) {
		struct rig *rig = rig_create(test, .arenas = arenas[i]);

		for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
			move_to_cpu(test, cpu);
			/* The empty heaps that earlier CPUs have left are a temptation. */
			for (size_t size = 30000; size <= 300000; size *= 10) {
				void *block = rig_alloc(rig, size);

				expect_local(test, block, size, cpu);
				ptpool_free(rig->pool, block);
			}
		}
	}
}

static void heaps_for_atomic_callers_come_from_their_node(struct kunit *test)
{
	need_two_nodes(test);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		struct rig *rig = rig_create(test);
		u8 *block;

		move_to_cpu(test, cpu);
		rig->only_worker_maps = cpu % 2;
		EXPECT_EVENTUALLY(test,
				  (block = ptpool_alloc(rig->pool, 200000, GFP_QUIET_ATOMIC)));
		expect_local(test, block, 200000, cpu);
	}
}

/* No exported call sets a task's policy. Return: the old one. */
static struct mempolicy *swap_policy(struct mempolicy *policy)
{
#ifdef CONFIG_NUMA
	task_lock(current);
	swap(current->mempolicy, policy);
	task_unlock(current);
#endif
	return policy;
}

static void bind_policy(struct mempolicy *policy, int node)
{
#ifdef CONFIG_NUMA
	atomic_set(&policy->refcnt, 1);
	policy->mode = MPOL_BIND;
	policy->nodes = nodemask_of_node(node);
	policy->home_node = NUMA_NO_NODE;
#endif
}

static void heaps_ignore_the_memory_policy_of_the_task(struct kunit *test)
{
	need_two_nodes(test);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		int remote = cpu_to_node(TEST_CPUS - 1 - cpu);
		struct rig *rig = rig_create(test);
		struct mempolicy bound = {}, *old;
		struct page *control;
		u8 *small, *large;

		move_to_cpu(test, cpu);
		bind_policy(&bound, remote);
		old = swap_policy(&bound);
		control = alloc_page(GFP_KERNEL);
		small = ptpool_alloc(rig->pool, 20000, GFP_KERNEL);
		large = ptpool_alloc(rig->pool, 150000, GFP_KERNEL);
		large = ptpool_realloc(rig->pool, large, 400000, GFP_KERNEL);
		swap_policy(old);

		KUNIT_ASSERT_NOT_NULL(test, control);
		KUNIT_EXPECT_EQ(test, page_to_nid(control), remote);
		__free_page(control);
		expect_local(test, small, 20000, cpu);
		expect_local(test, large, 400000, cpu);
	}
}

static void named_node_serves_from_any_cpu(struct kunit *test)
{
	static const size_t sizes[] = { 100, 20000, 300000, SZ_2M - PAGE_SIZE / 2 };

	need_two_nodes(test);
	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		struct rig *rig = rig_create(test);
		gfp_t gfp = i % 2 ? GFP_ATOMIC : GFP_KERNEL;
		size_t size = sizes[i / 2];

		/* The cache has a local block of this size. */
		ptpool_free(rig->pool, rig_alloc(rig, size));
		for (unsigned int cpu = TEST_CPUS; cpu--;)
			expect_local(test,
				     ptpool_alloc_node(rig->pool, size, gfp, cpu_to_node(cpu)),
				     size, cpu);
		/* And the CPU has not moved to the other node's arena. */
		expect_local(test, rig_alloc(rig, size), size, 0);
	}
}

static void node_is_only_a_preference(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .limit = SZ_64K);
	int node;

	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc_node(rig->pool, 100, GFP_KERNEL, NUMA_NO_NODE));
	for_each_node(node) {
		u8 *block = ptpool_alloc_node(rig->pool, 100, GFP_KERNEL | __GFP_ZERO, node);

		KUNIT_EXPECT_TRUE(test, block && !memchr_inv(block, 0, 100));
		ptpool_free(rig->pool, block);
		KUNIT_EXPECT_PTR_EQ(test, ptpool_alloc_node(rig->pool, 0, GFP_KERNEL, node),
				    ZERO_SIZE_PTR);
		KUNIT_EXPECT_NULL(test, ptpool_alloc_node(rig->pool, SIZE_MAX, GFP_QUIET, node));
	}
}

static void impossible_node_is_refused(struct kunit *test)
{
	const int nodes[] = { -2, INT_MIN, nr_node_ids, INT_MAX };
	struct rig *rig = rig_create(test);

	for (unsigned int i = 0; i < ARRAY_SIZE(nodes); i++) {
		KUNIT_EXPECT_NULL(test, ptpool_alloc_node(rig->pool, 100, GFP_KERNEL, nodes[i]));
		KUNIT_EXPECT_NOT_NULL(test, strstr(log_next(rig) ?: "", "failed: no such node"));
	}
	KUNIT_EXPECT_EQ(test, ptpool_mapped(rig->pool), 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(heaps_come_from_the_node_of_the_cpu),
				     KUNIT_CASE(heaps_for_atomic_callers_come_from_their_node),
				     KUNIT_CASE(heaps_ignore_the_memory_policy_of_the_task),
				     KUNIT_CASE(named_node_serves_from_any_cpu),
				     KUNIT_CASE_PARAM(node_is_only_a_preference,
						      pool_kinds_gen_params),
				     KUNIT_CASE(impossible_node_is_refused),
				     {} };

DEFINE_SUITE("numa", cases);
