// SPDX-License-Identifier: GPL-2.0
/* The clock, and the work items that it runs. */
#include <sched.h>

#include "internal.h"

/* So many runs without a tick of the clock mean that work is queueing itself for ever. */
#define MOST_RUNS_IN_A_TICK 10000000
#define HUNG_TASK_TIMEOUT (120 * HZ)

struct workqueue_struct {
	unsigned long pending;
};

/* On the stack of the thread that runs it, since an item may free itself. */
struct run {
	struct list_head link;
	const struct work_struct *work;
	const struct workqueue_struct *queue;
};

static DEFINE_SPINLOCK(work_lock);
static LIST_HEAD(pending); /* the earliest first */
static LIST_HEAD(running);

static bool dequeue(struct work_struct *work)
{
	if (!work_pending(work))
		return false;
	list_del_init(&work->link);
	if (work->queue)
		work->queue->pending--;
	return true;
}

static void enqueue(struct workqueue_struct *queue, struct work_struct *work, unsigned long delay)
{
	struct work_struct *earlier;

	work->queue = queue;
	work->due = jiffies + delay;
	if (queue)
		queue->pending++;
	list_for_each_entry_reverse(earlier, &pending, link)
		if (!time_after(earlier->due, work->due))
			break;
	list_add(&work->link, sim_link_of(earlier, link));
}

bool sim_queue_work(struct workqueue_struct *queue, struct work_struct *work, unsigned long delay)
{
	unsigned long flags;
	bool queued;

	spin_lock_irqsave(&work_lock, flags);
	queued = !work_pending(work);
	if (queued)
		enqueue(queue, work, delay);
	spin_unlock_irqrestore(&work_lock, flags);
	return queued;
}

bool mod_delayed_work(struct workqueue_struct *queue, struct delayed_work *delayed,
		      unsigned long delay)
{
	unsigned long flags;
	bool was_pending;

	spin_lock_irqsave(&work_lock, flags);
	was_pending = dequeue(&delayed->work);
	enqueue(queue, &delayed->work, delay);
	spin_unlock_irqrestore(&work_lock, flags);
	return was_pending;
}

static bool is_running(const struct work_struct *work)
{
	const struct run *run;

	list_for_each_entry(run, &running, link)
		if (run->work == work)
			return true;
	return false;
}

/* Run a pending item as a task of its own. Drops work_lock meanwhile. */
static void run_work(struct work_struct *work)
{
	struct task_struct worker = {}, *caller = current;
	struct run run = { .work = work, .queue = work->queue };

	dequeue(work);
	list_add(&run.link, &running);
	spin_unlock_irq(&work_lock);
	/* RCU callbacks are on no queue, and are not work to the module. */
	sim_count(work_runs, !!work->queue);
	current = &worker;
	work->func(work);
	current = caller;
	spin_lock_irq(&work_lock);
	list_del(&run.link);
}

/* Take work_lock at a moment when @work is not running. */
static void lock_between_runs(const struct work_struct *work)
{
	might_sleep();
	spin_lock_irq(&work_lock);
	while (is_running(work)) {
		if (atomic_read(&sim_threads) <= 1)
			sim_panic("deadlock: a work item waits for itself");
		spin_unlock_irq(&work_lock);
		sched_yield();
		spin_lock_irq(&work_lock);
	}
}

bool cancel_work_sync(struct work_struct *work)
{
	bool was_pending;

	lock_between_runs(work);
	was_pending = dequeue(work);
	spin_unlock_irq(&work_lock);
	return was_pending;
}

bool flush_work(struct work_struct *work)
{
	bool was_pending;

	lock_between_runs(work);
	was_pending = work_pending(work);
	if (was_pending)
		run_work(work);
	spin_unlock_irq(&work_lock);
	return was_pending;
}

static struct work_struct *next_due(unsigned long end)
{
	struct work_struct *work;

	list_for_each_entry(work, &pending, link)
		if (!is_running(work))
			return time_after(work->due, end) ? NULL : work;
	return NULL;
}

void sim_advance(unsigned long ms)
{
	unsigned long end = READ_ONCE(jiffies) + msecs_to_jiffies(ms), runs = 0;
	struct work_struct *work;

	might_sleep();
	spin_lock_irq(&work_lock);
	while ((work = next_due(end))) {
		if (time_after(work->due, jiffies)) {
			WRITE_ONCE(jiffies, work->due);
			runs = 0;
		}
		if (++runs > MOST_RUNS_IN_A_TICK)
			sim_panic("livelock: work keeps queueing itself with no delay");
		run_work(work);
	}
	if (time_after(end, jiffies))
		WRITE_ONCE(jiffies, end);
	spin_unlock_irq(&work_lock);
}

bool sim_is_idle(void)
{
	return list_empty(&pending);
}

long sim_wait_tick(long timeout, unsigned long waited)
{
	if (atomic_read(&sim_threads) > 1)
		sched_yield();
	else if (timeout == MAX_SCHEDULE_TIMEOUT && waited > HUNG_TASK_TIMEOUT)
		sim_panic("deadlock: the only thread has waited for two minutes");
	sim_advance(1);
	return timeout - (timeout != MAX_SCHEDULE_TIMEOUT);
}

void memalloc_retry_wait(gfp_t gfp)
{
	if (atomic_read(&sim_threads) > 1)
		sched_yield();
	sim_advance(20);
}

struct workqueue_struct *sim_alloc_workqueue(void)
{
	return kzalloc(sizeof(struct workqueue_struct), GFP_KERNEL);
}

static bool has_running_work(const struct workqueue_struct *queue)
{
	const struct run *run;
	bool found = false;

	spin_lock_irq(&work_lock);
	list_for_each_entry(run, &running, link)
		found |= run->queue == queue;
	spin_unlock_irq(&work_lock);
	return found;
}

static void flush_workqueue(struct workqueue_struct *queue)
{
	sim_advance(0);
	while (has_running_work(queue)) {
		if (atomic_read(&sim_threads) <= 1 && has_running_work(queue))
			sim_panic("deadlock: a work item flushes its own queue");
		sched_yield();
		sim_advance(0);
	}
}

void destroy_workqueue(struct workqueue_struct *queue)
{
	flush_workqueue(queue);
	if (!WARN(queue->pending, "a queue is destroyed with delayed work on it\n"))
		kfree(queue);
}
