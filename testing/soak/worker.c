// SPDX-License-Identifier: GPL-2.0
/* The contexts: a thread for each CPU, and two timers with which it has itself interrupted. */
#include "soak.h"
#include "../../module/compat.h"

#include <linux/cpu.h>
#include <linux/cpumask.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/preempt.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#define STEPS_PER_INTERRUPT 3
#define STEPS_PER_ARMING 16
#define LONGEST_DELAY_NS (500 * NSEC_PER_USEC)

struct soak_timer {
	struct hrtimer timer;
	struct soak_actor actor;
	struct soak_worker *worker;
	enum hrtimer_mode mode;
};

struct soak_worker {
	struct task_struct *task;
	struct soak_actor actor;
	unsigned int cpu;
	spinlock_t lock; /* protects nothing; it is there to be held */
	struct soak_timer timers[2];
};

static struct soak_worker *workers;

static bool step(struct soak_actor *actor, gfp_t gfp)
{
	return soak_block_step(actor, soak_rig_pick(actor, gfp), gfp);
}

static enum hrtimer_restart interrupt(struct hrtimer *hrtimer)
{
	struct soak_timer *timer = container_of(hrtimer, struct soak_timer, timer);
	struct soak_worker *worker = timer->worker;

	for (int i = 0; i < STEPS_PER_INTERRUPT; i++) {
		if (!step(&timer->actor, GFP_ATOMIC))
			continue;
		soak_count(SOAK_IN_HARDIRQ, !!in_hardirq());
		soak_count(SOAK_IN_SOFTIRQ, !in_hardirq() && in_serving_softirq());
		soak_count(SOAK_NESTED, task_cpu(worker->task) == raw_smp_processor_id() &&
						READ_ONCE(worker->actor.in_call));
	}
	return HRTIMER_NORESTART;
}

/* The timers never arm themselves, so however slow the machine is, they cannot starve it. */
static void arm_timer(struct soak_worker *worker)
{
	struct soak_timer *timer = &worker->timers[soak_below(&worker->actor, 2)];

	if (!hrtimer_active(&timer->timer))
		hrtimer_start(&timer->timer, soak_below(&worker->actor, LONGEST_DELAY_NS),
			      timer->mode);
}

static void step_in_some_context(struct soak_worker *worker)
{
	struct soak_actor *actor = &worker->actor;
	unsigned int flags;

	switch (soak_below(actor, 9)) {
	case 0:
		soak_count(SOAK_GFP_NOFS, step(actor, GFP_NOFS));
		break;
	case 1:
		soak_count(SOAK_GFP_NOIO, step(actor, GFP_NOIO));
		break;
	case 2:
		soak_count(SOAK_GFP_NOWAIT, step(actor, GFP_NOWAIT));
		break;
	case 3:
		spin_lock_irq(&worker->lock);
		soak_count(SOAK_UNDER_SPINLOCK, step(actor, GFP_ATOMIC));
		spin_unlock_irq(&worker->lock);
		break;
	case 4:
		spin_lock_bh(&worker->lock);
		soak_count(SOAK_UNDER_SPINLOCK, step(actor, GFP_ATOMIC));
		spin_unlock_bh(&worker->lock);
		break;
	case 5:
		flags = memalloc_noreclaim_save();
		soak_count(SOAK_IN_RECLAIM, step(actor, GFP_NOIO));
		memalloc_noreclaim_restore(flags);
		break;
	default:
		soak_count(SOAK_GFP_KERNEL, step(actor, GFP_KERNEL));
	}
}

/*
 * Hotplug pushes a thread off its CPU. A move back that races with the next unplug would leave
 * the thread outside its own mask, about which migrate_enable() warns.
 */
static void return_to_cpu(unsigned int cpu)
{
	if (raw_smp_processor_id() == cpu || !cpus_read_trylock())
		return;
	if (cpu_active(cpu))
		set_cpus_allowed_ptr(current, cpumask_of(cpu));
	cpus_read_unlock();
}

static int work(void *data)
{
	struct soak_worker *worker = data;

	/* On a slow machine the script must still get its turn. */
	set_user_nice(current, 10);
	while (!kthread_should_stop()) {
		return_to_cpu(worker->cpu);
		arm_timer(worker);

		soak_accept_failures(true);
		for (int i = 0; i < STEPS_PER_ARMING; i++)
			step_in_some_context(worker);
		soak_accept_failures(false);
		cond_resched();
	}
	for (size_t i = 0; i < ARRAY_SIZE(worker->timers); i++)
		hrtimer_cancel(&worker->timers[i].timer);
	return 0;
}

static void init_timer_of(struct soak_worker *worker, struct soak_timer *timer,
			  enum hrtimer_mode mode)
{
	timer->worker = worker;
	timer->mode = mode;
	soak_actor_init(&timer->actor);
	hrtimer_setup(&timer->timer, interrupt, CLOCK_MONOTONIC, mode);
}

/* soak_workers_stop() cleans up after a failure too. */
int soak_workers_start(void)
{
	unsigned int cpu;

	workers = kcalloc(nr_cpu_ids, sizeof(*workers), GFP_KERNEL);
	if (!workers)
		return -ENOMEM;

	for_each_online_cpu(cpu) {
		struct soak_worker *worker = &workers[cpu];
		struct task_struct *task = kthread_create(work, worker, "soak_worker/%u", cpu);

		if (IS_ERR(task))
			return PTR_ERR(task);
		worker->task = task;
		worker->cpu = cpu;
		spin_lock_init(&worker->lock);
		soak_actor_init(&worker->actor);
		/* Without _HARD, PREEMPT_RT moves the first to a soft interrupt, as it must. */
		init_timer_of(worker, &worker->timers[0], HRTIMER_MODE_REL_PINNED);
		init_timer_of(worker, &worker->timers[1], HRTIMER_MODE_REL_PINNED_SOFT);
		wake_up_process(task);
	}
	return 0;
}

void soak_workers_stop(void)
{
	for (unsigned int cpu = 0; workers && cpu < nr_cpu_ids; cpu++)
		if (workers[cpu].task)
			kthread_stop(workers[cpu].task);
	kfree(workers);
}
