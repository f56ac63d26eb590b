// SPDX-License-Identifier: GPL-2.0
#include "work.h"

/* However many pools there are, this many workers serve them. */
#define MAX_WORKERS 4

struct workqueue_struct *ptpool_workqueue;

void ptpool_start_tick(struct ptpool *pool)
{
	if (atomic_fetch_or(PTPOOL_WORK_TICK, &pool->pending) & PTPOOL_WORK_TICK)
		return;
	WRITE_ONCE(pool->tick_due, jiffies + PTPOOL_TICK_PERIOD);
	queue_delayed_work(ptpool_workqueue, &pool->work, PTPOOL_TICK_PERIOD);
}

/* The atomic is fully ordered, so a run that is already asked for sees what the caller stored. */
void ptpool_wake_worker(struct ptpool *pool, int work)
{
	if (!(atomic_fetch_or(work | PTPOOL_WORK_NOW, &pool->pending) & PTPOOL_WORK_NOW))
		mod_delayed_work(ptpool_workqueue, &pool->work, 0);
}

/* For the worker, as it starts. Return: what is due, which is no longer pending. */
int ptpool_take_work(struct ptpool *pool)
{
	int due = PTPOOL_WORK_NOW | PTPOOL_WORK_REPORT;

	if (time_after_eq(jiffies, READ_ONCE(pool->tick_due)))
		due |= PTPOOL_WORK_TICK;
	return atomic_fetch_andnot(due, &pool->pending) & due;
}

/* For the worker, as it ends. A run that was not the tick has used up the tick's timer. */
void ptpool_resume_tick(struct ptpool *pool)
{
	long delay = READ_ONCE(pool->tick_due) - jiffies;

	if (atomic_read(&pool->pending) & PTPOOL_WORK_TICK)
		queue_delayed_work(ptpool_workqueue, &pool->work, max(delay, 0L));
}

/* Unbound workers keep to the housekeeping CPUs, and the rescuer needs no memory to start. */
int __init ptpool_workqueue_init(void)
{
	ptpool_workqueue = alloc_workqueue("ptpool", WQ_UNBOUND | WQ_MEM_RECLAIM, MAX_WORKERS);
	return ptpool_workqueue ? 0 : -ENOMEM;
}

void ptpool_workqueue_exit(void)
{
	/* Heaps that wait for a grace period are not on the queue yet. */
	rcu_barrier();
	destroy_workqueue(ptpool_workqueue);
}
