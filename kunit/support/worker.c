// SPDX-License-Identifier: GPL-2.0
/* Waiting for a pool's worker, and holding it back. */
#include "rig.h"

/* Wait for the runs that have been asked for at once. A tick keeps its time. */
void rig_await_worker(struct rig *rig)
{
	do {
		cond_resched();
		flush_work(&rig->pool->work.work);
	} while (!rig->worker_held && atomic_read(&rig->pool->pending) & PTPOOL_WORK_NOW);
	flush_work(&rig->pool->work.work);
}

static bool is_idle(struct ptpool *pool)
{
	return !work_busy(&pool->work.work) && !atomic_read(&pool->pending);
}

/* Let time pass until the pool has no timer. It then stays as it is, however long it idles. */
void rig_await_idle(struct rig *rig)
{
	EXPECT_EVENTUALLY(rig->test, is_idle(rig->pool));
}

/* Have the next tick now, as if a second had passed. */
void rig_tick(struct rig *rig)
{
	rig_await_worker(rig);
	WRITE_ONCE(rig->pool->tick_due, jiffies);
	ptpool_wake_worker(rig->pool, PTPOOL_WORK_TICK);
	rig_await_worker(rig);
	if (rig->tick_held)
		rig_hold_tick(rig);
}

/* No tick comes but by rig_tick(). The worker still runs when it is woken. */
void rig_hold_tick(struct rig *rig)
{
	rig->tick_held = true;
	rig_await_worker(rig);
	atomic_or(PTPOOL_WORK_TICK, &rig->pool->pending);
	WRITE_ONCE(rig->pool->tick_due, jiffies + 3600 * HZ);
	rig_await_worker(rig);
}

/* The pool takes a run for queued, as it would be behind other pools' work. */
void rig_hold_worker(struct rig *rig)
{
	rig_hold_tick(rig);
	cancel_delayed_work_sync(&rig->pool->work);
	atomic_or(PTPOOL_WORK_NOW, &rig->pool->pending);
	rig->worker_held = true;
}

/* End rig_hold_worker(), and wait for the run that was held back. */
void rig_release_worker(struct rig *rig)
{
	if (!rig->worker_held)
		return;
	rig->worker_held = false;
	rig->tick_held = false;
	WRITE_ONCE(rig->pool->tick_due, jiffies + PTPOOL_TICK_PERIOD);
	atomic_andnot(PTPOOL_WORK_NOW, &rig->pool->pending);
	ptpool_wake_worker(rig->pool, 0);
	rig_await_worker(rig);
}
