// SPDX-License-Identifier: GPL-2.0
#include "policy.h"
#include "work.h"

/*
 * A queue for each thing that a work item can wait for, so that no refill waits behind another
 * pool's grace periods, and nothing waits behind a cgroup that is being throttled.
 */
enum queue {
	REFILL_QUEUE,
	MEMCG_QUEUE,
	RECLAIM_QUEUE,
	NR_QUEUES
};

/* Each worker that waits for a grace period would make the queue start another. */
#define RECLAIM_WORKERS 4

static struct workqueue_struct *queues[NR_QUEUES];

void ptpool_start_tick(struct ptpool *pool)
{
	if (atomic_fetch_or(PTPOOL_WORK_TICK, &pool->pending) & PTPOOL_WORK_TICK)
		return;
	WRITE_ONCE(pool->tick_due, jiffies + ptpool_thresholds.tick);
	queue_delayed_work(queues[RECLAIM_QUEUE], &pool->work, ptpool_thresholds.tick);
}

/* The atomic is fully ordered, so a run that is already asked for sees what the caller stored. */
void ptpool_wake_worker(struct ptpool *pool, int work)
{
	if (!(atomic_fetch_or(work | PTPOOL_WORK_NOW, &pool->pending) & PTPOOL_WORK_NOW))
		mod_delayed_work(queues[RECLAIM_QUEUE], &pool->work, 0);
}

static void queue_refill(struct ptpool *pool, enum queue queue, struct work_struct *work)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	if (!pool->refills_cancelled)
		queue_work(queues[queue], work);
	spin_unlock_irqrestore(&pool->lock, flags);
}

void ptpool_wake_refill(struct ptpool *pool)
{
	queue_refill(pool, REFILL_QUEUE, &pool->refill_work);
}

void ptpool_wake_memcg_refill(struct ptpool *pool)
{
	queue_refill(pool, MEMCG_QUEUE, &pool->memcg_refill_work);
}

/* For the worker, as it starts. Return: what is due, which is no longer pending. */
int ptpool_take_work(struct ptpool *pool)
{
	int due = PTPOOL_WORK_NOW | PTPOOL_WORK_REPORT | PTPOOL_WORK_RECLAIM;

	if (time_after_eq(jiffies, READ_ONCE(pool->tick_due)))
		due |= PTPOOL_WORK_TICK;
	return atomic_fetch_andnot(due, &pool->pending) & due;
}

/* For the worker, as it ends. A run that was not the tick has used up the tick's timer. */
void ptpool_resume_tick(struct ptpool *pool)
{
	long delay = READ_ONCE(pool->tick_due) - jiffies;

	if (atomic_read(&pool->pending) & PTPOOL_WORK_TICK)
		queue_delayed_work(queues[RECLAIM_QUEUE], &pool->work, max(delay, 0L));
}

/* Nobody can reach the pool any more, but its work items could still queue each other. */
void ptpool_cancel_work(struct ptpool *pool)
{
	unsigned long flags;

	spin_lock_irqsave(&pool->lock, flags);
	pool->refills_cancelled = true;
	spin_unlock_irqrestore(&pool->lock, flags);
	cancel_work_sync(&pool->refill_work);
	cancel_work_sync(&pool->memcg_refill_work);
	cancel_delayed_work_sync(&pool->work);
}

/* Unbound workers keep to the housekeeping CPUs, and a rescuer needs no memory to start. */
int __init ptpool_workqueues_init(void)
{
	static const char *const names[NR_QUEUES] = { "ptpool_refill", "ptpool_memcg", "ptpool" };

	for (int i = 0; i < NR_QUEUES; i++) {
		queues[i] = alloc_workqueue("%s", WQ_UNBOUND | WQ_MEM_RECLAIM,
					    i == RECLAIM_QUEUE ? RECLAIM_WORKERS : 0, names[i]);
		if (!queues[i]) {
			while (i--)
				destroy_workqueue(queues[i]);
			return -ENOMEM;
		}
	}
	return 0;
}

void ptpool_workqueues_exit(void)
{
	for (int i = 0; i < NR_QUEUES; i++)
		destroy_workqueue(queues[i]);
}
