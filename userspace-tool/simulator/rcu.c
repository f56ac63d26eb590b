// SPDX-License-Identifier: GPL-2.0
/* RCU callbacks, which run in a softirq a few ticks after the first was queued. */
#include "internal.h"

#define GRACE_PERIOD msecs_to_jiffies(20)

static void run_callbacks(struct work_struct *work);

static DEFINE_SPINLOCK(rcu_lock);
static struct rcu_head *callbacks, **last = &callbacks;
static struct work_struct rcu_work = { { &rcu_work.link, &rcu_work.link }, run_callbacks };

static void run_callbacks(struct work_struct *work)
{
	struct rcu_head *head, *next;

	spin_lock_irq(&rcu_lock);
	head = callbacks;
	callbacks = NULL;
	last = &callbacks;
	spin_unlock_irq(&rcu_lock);

	sim_wait_for_readers();
	sim_set_atomic(true);
	for (; head; head = next) {
		next = head->next;
		/* See kvfree_rcu(). */
		if ((uintptr_t)head->func < PAGE_SIZE)
			kvfree((void *)head - (uintptr_t)head->func);
		else
			head->func(head);
	}
	sim_set_atomic(false);
}

void call_rcu(struct rcu_head *head, void (*func)(struct rcu_head *head))
{
	unsigned long flags;

	*head = (struct rcu_head){ .func = func };
	spin_lock_irqsave(&rcu_lock, flags);
	*last = head;
	last = &head->next;
	spin_unlock_irqrestore(&rcu_lock, flags);
	sim_queue_work(NULL, &rcu_work, GRACE_PERIOD);
}

void rcu_barrier(void)
{
	sim_count(grace_period_waits, 1);
	flush_work(&rcu_work);
}

void synchronize_rcu(void)
{
	might_sleep();
	sim_count(grace_period_waits, 1);
	sim_wait_for_readers();
}
