// SPDX-License-Identifier: GPL-2.0
#include <linux/completion.h>
#include <linux/cpu.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "contexts.h"
#include "rig.h"

static const char *const names[NR_CONTEXTS] = {
	[IN_HARD_IRQ] = "in a hard interrupt",
	[IN_SOFT_IRQ] = "in a soft interrupt",
	[WITH_IRQS_OFF] = "with interrupts off",
	[UNDER_SPINLOCK] = "under a spinlock",
	[UNDER_RCU] = "under RCU",
};

DEFINE_PARAMS(names, "%s", *p);

const void *contexts_gen_params(const void *prev, char *desc)
{
	return names_gen_params(prev, desc);
}

enum context context_of(struct kunit *test)
{
	return (const char *const *)test->param_value - names;
}

struct call {
	struct kunit *test;
	void (*fn)(void *data);
	void *data;
	struct completion done;
	struct irq_work irq_work;
	struct tasklet_struct tasklet;
};

static void call_in_hard_irq(struct irq_work *work)
{
	struct call *call = container_of(work, struct call, irq_work);

	KUNIT_EXPECT_TRUE(call->test, in_hardirq() || IS_ENABLED(CONFIG_PREEMPT_RT));
	call->fn(call->data);
	complete(&call->done);
}

static void call_in_soft_irq(struct tasklet_struct *tasklet)
{
	struct call *call = from_tasklet(call, tasklet, tasklet);

	KUNIT_EXPECT_TRUE(call->test, in_serving_softirq());
	call->fn(call->data);
	complete(&call->done);
}

static void interrupt_with(struct kunit *test, enum context context, void (*fn)(void *data),
			   void *data)
{
	struct call *call = kunit_kzalloc(test, sizeof(*call), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, call);
	call->test = test;
	call->fn = fn;
	call->data = data;
	init_completion(&call->done);
	init_irq_work(&call->irq_work, call_in_hard_irq);
	tasklet_setup(&call->tasklet, call_in_soft_irq);

	if (context == IN_HARD_IRQ)
		irq_work_queue(&call->irq_work);
	else
		tasklet_schedule(&call->tasklet);
	wait_for_completion(&call->done);
	irq_work_sync(&call->irq_work);
	tasklet_kill(&call->tasklet);
}

void run_in(struct kunit *test, enum context context, void (*fn)(void *data), void *data)
{
	static DEFINE_SPINLOCK(lock);
	unsigned long flags;

	switch (context) {
	case WITH_IRQS_OFF:
		spin_lock_irqsave(&lock, flags);
		fn(data);
		KUNIT_EXPECT_TRUE(test, irqs_disabled() || IS_ENABLED(CONFIG_PREEMPT_RT));
		spin_unlock_irqrestore(&lock, flags);
		break;
	case UNDER_SPINLOCK:
		spin_lock(&lock);
		fn(data);
		spin_unlock(&lock);
		break;
	case UNDER_RCU:
		rcu_read_lock();
		fn(data);
		rcu_read_unlock();
		break;
	default:
		interrupt_with(test, context, fn, data);
	}
}

void need_cpus(struct kunit *test, unsigned int cpus)
{
	for (unsigned int cpu = 0; cpu < cpus; cpu++)
		if (cpu >= nr_cpu_ids || !cpu_online(cpu))
			kunit_skip(test, "needs %u CPUs", cpus);
}

void move_to_cpu(struct kunit *test, unsigned int cpu)
{
	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		kunit_skip(test, "needs CPU %u", cpu);
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(cpu)), 0);
}

static void add_cpu_again(void *data)
{
	struct kunit *test = data;

	KUNIT_EXPECT_EQ(test, add_cpu(HOTPLUG_CPU), 0);
}

void take_cpu_offline(struct kunit *test)
{
	if (!cpu_is_hotpluggable(HOTPLUG_CPU))
		kunit_skip(test, "CPU %u cannot go offline", HOTPLUG_CPU);
	KUNIT_ASSERT_EQ(test, remove_cpu(HOTPLUG_CPU), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, add_cpu_again, test), 0);
}

void bring_cpu_back(struct kunit *test)
{
	kunit_release_action(test, add_cpu_again, test);
}

struct team {
	void (*fn)(void *data, unsigned int cpu);
	void *data;
	struct completion started;
};

static int team_member(void *data)
{
	struct team *team = data;

	complete(&team->started);
	team->fn(team->data, raw_smp_processor_id());
	return 0;
}

/* Run @fn on the first @cpus CPUs at once, and wait for them all. */
void run_on_cpus(struct kunit *test, unsigned int cpus, void (*fn)(void *data, unsigned int cpu),
		 void *data)
{
	struct team team = { .fn = fn, .data = data };
	struct task_struct *threads[TEST_CPUS];
	unsigned int made;

	need_cpus(test, cpus);
	KUNIT_ASSERT_LE(test, cpus, TEST_CPUS);
	init_completion(&team.started);
	for (made = 0; made < cpus; made++) {
		threads[made] = kthread_create(team_member, &team, "ptpool_kunit/%u", made);
		if (IS_ERR(threads[made]))
			break;
		get_task_struct(threads[made]);
		kthread_bind(threads[made], made);
	}

	/* A thread that is stopped before it starts never runs, so none waits for a missing one. */
	for (unsigned int i = 0; made == cpus && i < cpus; i++)
		wake_up_process(threads[i]);
	for (unsigned int i = 0; made == cpus && i < cpus; i++)
		wait_for_completion(&team.started);
	for (unsigned int i = 0; i < made; i++) {
		kthread_stop(threads[i]);
		put_task_struct(threads[i]);
	}
	KUNIT_ASSERT_EQ(test, made, cpus);
}
