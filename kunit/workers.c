// SPDX-License-Identifier: GPL-2.0
/* How many workers serve the pools, and where they run. */
#include <linux/sched/isolation.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "support/blocks.h"

#define MANY_POOLS 100
#define HANDFUL 8

/* A worker that blocks is what makes a workqueue start another. */
static void release_slowly(struct rig *rig)
{
	atomic_t *releasing = rig->test->priv;

	KUNIT_EXPECT_LE(rig->test, atomic_inc_return(releasing), HANDFUL);
	usleep_range(10000, 11000);
	atomic_dec(releasing);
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
	struct rig **rigs = kunit_kzalloc(test, MANY_POOLS * sizeof(*rigs), GFP_KERNEL);
	int kworkers = count_kworkers();

	test->priv = kunit_kzalloc(test, sizeof(atomic_t), GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, rigs && test->priv);
	for (unsigned int i = 0; i < MANY_POOLS; i++) {
		rigs[i] = rig_create(test, .heap_size = PAGE_SIZE, .arenas = 1);
		rigs[i]->after_unmap = release_slowly;
	}
	for (unsigned int i = 0; i < MANY_POOLS; i++)
		ptpool_free(rigs[i]->pool, rig_alloc(rigs[i], 64));
	for (unsigned int i = 0; i < MANY_POOLS; i++)
		EXPECT_EVENTUALLY(test, !atomic_long_read(&rigs[i]->mapped));
	/* Idle kworkers live for minutes, so this is the peak. The kernel adds a few of its own. */
	KUNIT_EXPECT_LE(test, count_kworkers() - kworkers, 2 * HANDFUL);
}

struct throttle {
	struct completion lifted;
	atomic_t asleep;
};

/* As a charge does while its cgroup is over memory.high. */
static void sleep_in_charge(struct rig *rig)
{
	struct throttle *throttle = rig->test->priv;

	if (!current_work())
		return;
	atomic_inc(&throttle->asleep);
	wait_for_completion(&throttle->lifted);
}

static struct rig *create_and_use_reserve(struct kunit *test, void (*before_map)(struct rig *rig))
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K, .flags = PTPOOL_ACCOUNT);

	rig->only_worker_maps = true;
	rig->before_map = before_map;
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(rig->pool, SZ_32K, GFP_ATOMIC));
	return rig;
}

static void sleeping_refills_delay_no_other_pool(struct kunit *test)
{
	struct throttle *throttle = kunit_kzalloc(test, sizeof(*throttle), GFP_KERNEL);
	struct rig *refilled, *idle = rig_create(test);

	KUNIT_ASSERT_NOT_NULL(test, throttle);
	init_completion(&throttle->lifted);
	test->priv = throttle;
	/* One at a time, since a rescuer takes all items that wait, and runs them in turn. */
	for (int i = 1; i <= 2 * HANDFUL; i++) {
		create_and_use_reserve(test, sleep_in_charge);
		EXPECT_EVENTUALLY(test, atomic_read(&throttle->asleep) == i);
	}

	refilled = create_and_use_reserve(test, NULL);
	ptpool_free(idle->pool, ptpool_alloc(idle->pool, 100, GFP_KERNEL));
	EXPECT_EVENTUALLY(test, rig_stats(refilled)->reserve_free >= SZ_64K * 3 / 4);
	EXPECT_EVENTUALLY(test, !atomic_long_read(&idle->mapped));
	complete_all(&throttle->lifted);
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

	if (!current_work())
		return;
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
		rig->only_worker_maps = true;
		rig->before_map = expect_no_isolated_cpu_allowed;
		blocks = blocks_create(rig, 1);
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_SOFT_IRQ, 1, SZ_32K), 1);
		EXPECT_EVENTUALLY(test, rig_stats(rig)->reserve_free >= SZ_64K * 3 / 4);
	}
	if (!tried)
		kunit_skip(test, "needs isolcpus= or nohz_full=");
}

static struct kunit_case cases[] = { KUNIT_CASE(many_pools_share_a_handful_of_workers),
				     KUNIT_CASE(sleeping_refills_delay_no_other_pool),
				     KUNIT_CASE(worker_keeps_off_isolated_cpus),
				     {} };

DEFINE_SUITE("workers", cases);
