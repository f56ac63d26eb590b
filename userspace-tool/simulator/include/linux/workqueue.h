/* SPDX-License-Identifier: GPL-2.0 */
/* All queues are one, and its items run inside sim_advance(). */
#ifndef SIMULATOR_LINUX_WORKQUEUE_H
#define SIMULATOR_LINUX_WORKQUEUE_H

#include <linux/list.h>

struct workqueue_struct;

struct work_struct {
	struct list_head link; /* empty unless it is pending */
	void (*func)(struct work_struct *work);
	struct workqueue_struct *queue;
	unsigned long due;
};

struct delayed_work {
	struct work_struct work;
};

#define INIT_WORK(item, function) \
	(*(item) = (struct work_struct){ .func = (function) }, INIT_LIST_HEAD(&(item)->link))
#define INIT_DELAYED_WORK(delayed, function) INIT_WORK(&(delayed)->work, function)
#define to_delayed_work(item) container_of(item, struct delayed_work, work)
#define work_pending(item) (!list_empty(&(item)->link))

#define alloc_workqueue(format, flags, most, name) ((void)(name), sim_alloc_workqueue())
struct workqueue_struct *sim_alloc_workqueue(void);
void destroy_workqueue(struct workqueue_struct *queue);

bool sim_queue_work(struct workqueue_struct *queue, struct work_struct *work, unsigned long delay);
bool mod_delayed_work(struct workqueue_struct *queue, struct delayed_work *delayed,
		      unsigned long delay);
bool cancel_work_sync(struct work_struct *work);
bool flush_work(struct work_struct *work);

#define queue_work(queue, item) sim_queue_work(queue, item, 0)
#define queue_delayed_work(queue, delayed, delay) sim_queue_work(queue, &(delayed)->work, delay)
#define cancel_delayed_work_sync(delayed) cancel_work_sync(&(delayed)->work)

#endif
