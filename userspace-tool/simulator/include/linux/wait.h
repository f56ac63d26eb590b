/* SPDX-License-Identifier: GPL-2.0 */
/* A waiter polls, while the clock runs and work is done. */
#ifndef SIMULATOR_LINUX_WAIT_H
#define SIMULATOR_LINUX_WAIT_H

#include <linux/sched.h>

typedef struct {
} wait_queue_head_t;

#define init_waitqueue_head(queue) ((void)(queue))
#define wake_up_all(queue) ((void)(queue))

/* Return: what is left of @timeout. */
long sim_wait_tick(long timeout, unsigned long waited);

#define wait_event_timeout(queue, condition, timeout)                                      \
	({                                                                                 \
		long left_ = (timeout);                                                    \
		bool met_;                                                                 \
		might_sleep();                                                             \
		for (unsigned long waited_ = 0; !(met_ = (condition)) && left_; waited_++) \
			left_ = sim_wait_tick(left_, waited_);                             \
		met_ ? left_ ?: 1 : 0;                                                     \
	})
#define wait_event_killable_timeout wait_event_timeout

#endif
