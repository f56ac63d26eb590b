// SPDX-License-Identifier: GPL-2.0
/* How many workers serve the pools, and where they run. */
#include <linux/sched/isolation.h>
#include <linux/sched/signal.h>

#include "support/blocks.h"

/* Lockdep and KASAN make a pool's creation slow, and show nothing more in a longer run. */
#define MANY_POOLS (IS_ENABLED(CONFIG_LOCKDEP) || IS_ENABLED(CONFIG_KASAN) ? 200 : 2000)
#define HANDFUL 8

struct many_pools {
	struct ptpool_quota quota;
	atomic_t heaps;
	atomic_t releasing;
	atomic_t too_many;
	struct ptpool *pools[MANY_POOLS];
};

static int count_heap(struct ptpool_quota *quota, size_t bytes)
{
	atomic_inc(&container_of(quota, struct many_pools, quota)->heaps);
	return 0;
}

/* A worker that blocks is what makes a workqueue start another. */
static void release_slowly(struct ptpool_quota *quota, size_t bytes)
{
	struct many_pools *many = container_of(quota, struct many_pools, quota);

	if (atomic_inc_return(&many->releasing) > HANDFUL)
		atomic_inc(&many->too_many);
	usleep_range(1000, 1500);
	atomic_dec(&many->releasing);
	atomic_dec(&many->heaps);
}

static void destroy_all(void *data)
{
	struct many_pools *many = data;

	for (unsigned int i = 0; i < MANY_POOLS; i++)
		ptpool_destroy(many->pools[i]);
}

static int count_kworkers(void)
{
	struct task_struct *task;
	int count = 0;

	rcu_read_lock();
	for_each_process(task)
		count += !!(data_race(task->flags) & PF_WQ_WORKER); /* this flag does not change */
	rcu_read_unlock();
	return count;
}

static void many_pools_share_a_handful_of_workers(struct kunit *test)
{
	struct many_pools *many = kunit_kzalloc(test, sizeof(*many), GFP_KERNEL);
	struct ptpool_backing backing = {};
	int kworkers = count_kworkers();

	KUNIT_ASSERT_NOT_NULL(test, many);
	many->quota = (struct ptpool_quota){ .charge = count_heap, .uncharge = release_slowly };
	backing.quota = &many->quota;
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, destroy_all, many), 0);
	for (unsigned int i = 0; i < MANY_POOLS; i++) {
		struct ptpool_config config = { .heap_size = PAGE_SIZE, .arenas = 1 };

		many->pools[i] = ptpool_create_backed(&config, &backing);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, many->pools[i]);
		cond_resched();
	}
	for (unsigned int i = 0; i < MANY_POOLS; i++) {
		void *block = ptpool_alloc(many->pools[i], 64, GFP_KERNEL);

		KUNIT_EXPECT_NOT_NULL(test, block);
		ptpool_free(many->pools[i], block);
		cond_resched();
	}

	EXPECT_EVENTUALLY(test, !atomic_read(&many->heaps));
	KUNIT_EXPECT_EQ(test, atomic_read(&many->too_many), 0);
	/* Idle kworkers live for minutes, so this is the peak. The kernel adds a few of its own. */
	KUNIT_EXPECT_LE(test, count_kworkers() - kworkers, 2 * HANDFUL);
}

static bool is_isolated(unsigned int cpu)
{
	bool housekeeping;

	rcu_read_lock();
	housekeeping = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) && housekeeping_cpu(cpu, HK_TYPE_TICK);
	rcu_read_unlock();
	return !housekeeping;
}

static void expect_no_isolated_cpu_allowed(struct rig *rig)
{
	unsigned int cpu;

	for_each_cpu(cpu, current->cpus_ptr)
		KUNIT_EXPECT_FALSE_MSG(rig->test, is_isolated(cpu), "%s on CPU %u", current->comm,
				       cpu);
}

static void worker_keeps_off_isolated_cpus(struct kunit *test)
{
	unsigned int cpu, tried = 0;

	for_each_online_cpu(cpu) {
		struct blocks *blocks;
		struct rig *rig;

		if (!is_isolated(cpu))
			continue;
		tried++;
		rig = rig_create(test, .reserve = SZ_64K);
		rig->before_map = expect_no_isolated_cpu_allowed;
		blocks = blocks_create(rig, 8);
		move_to_cpu(test, cpu);
		for (unsigned int i = 0; i < blocks->capacity; i++) {
			KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_SOFT_IRQ, 1, 30000), 1);
			rig_await_worker(rig);
		}
		KUNIT_EXPECT_GE(test, atomic_read(&rig->maps), 3);
	}
	if (!tried)
		kunit_skip(test, "needs isolcpus= or nohz_full=");
}

static struct kunit_case cases[] = { KUNIT_CASE(many_pools_share_a_handful_of_workers),
				     KUNIT_CASE(worker_keeps_off_isolated_cpus),
				     {} };

DEFINE_SUITE("workers", cases);
