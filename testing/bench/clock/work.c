// SPDX-License-Identifier: GPL-2.0
/* Work items and RCU callbacks. They wait for work_run_due(), and all run on its caller's CPU. */
#include <linux/jiffies.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "machine.h"

static DEFINE_SPINLOCK(work_lock);
/* A work item is pending while it is on one of these lists. */
static LIST_HEAD(ready);
static LIST_HEAD(delayed);
static struct rcu_head *callbacks;

struct workqueue_struct *alloc_workqueue_noprof(const char *name, unsigned int flags, int most, ...)
{
	return ZERO_SIZE_PTR;
}

bool queue_work_on(int cpu, struct workqueue_struct *queue, struct work_struct *work)
{
	guard(spinlock)(&work_lock);
	if (!list_empty(&work->entry))
		return false;
	list_add_tail(&work->entry, &ready);
	return true;
}

bool queue_rcu_work(struct workqueue_struct *queue, struct rcu_work *work)
{
	return queue_work(queue, &work->work);
}

bool queue_delayed_work_on(int cpu, struct workqueue_struct *queue, struct delayed_work *work,
			   unsigned long delay)
{
	guard(spinlock)(&work_lock);
	if (!list_empty(&work->work.entry))
		return false;
	work->timer.expires = jiffies + delay;
	list_add_tail(&work->work.entry, &delayed);
	return true;
}

bool cancel_work(struct work_struct *work)
{
	bool pending;

	guard(spinlock)(&work_lock);
	pending = !list_empty(&work->entry);
	list_del_init(&work->entry);
	return pending;
}

bool mod_delayed_work_on(int cpu, struct workqueue_struct *queue, struct delayed_work *work,
			 unsigned long delay)
{
	bool pending = cancel_work(&work->work);

	queue_delayed_work_on(cpu, queue, work, delay);
	return pending;
}

bool flush_work(struct work_struct *work)
{
	bool pending = cancel_work(work);

	if (pending)
		work->func(work);
	return pending;
}

void call_rcu(struct rcu_head *head, rcu_callback_t function)
{
	guard(spinlock)(&work_lock);
	head->func = function;
	head->next = callbacks;
	callbacks = head;
}

void call_rcu_hurry(struct rcu_head *head, rcu_callback_t function)
{
	call_rcu(head, function);
}

/* The other CPU must be outside the allocators, so that this is also a grace period. */
void work_run_due(void)
{
	struct rcu_head *head = xchg(&callbacks, NULL), *next_head;
	struct delayed_work *work, *next;
	LIST_HEAD(due);

	for (; head; head = next_head) {
		next_head = head->next;
		head->func(head);
	}

	jiffies = timer_now() / (NSEC_PER_SEC / HZ);
	list_splice_init(&ready, &due);
	list_for_each_entry_safe(work, next, &delayed, work.entry)
		if (time_after_eq(jiffies, work->timer.expires))
			list_move_tail(&work->work.entry, &due);
	while (!list_empty(&due))
		flush_work(list_first_entry(&due, struct work_struct, entry));
}
