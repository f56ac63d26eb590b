/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_RCUPDATE_H
#define SIMULATOR_LINUX_RCUPDATE_H

#include <linux/sched.h>

static __always_inline void rcu_read_lock(void)
{
	sim_context.rcu_depth++;
	barrier();
}

static __always_inline void rcu_read_unlock(void)
{
	barrier();
	sim_context.rcu_depth--;
}

#define rcu_read_lock_sched preempt_disable
#define rcu_read_unlock_sched preempt_enable
#define rcu_read_lock_any_held() (sim_context.rcu_depth || !preemptible())

void synchronize_rcu(void);
#define get_state_synchronize_rcu() 0UL
#define cond_synchronize_rcu(state) ((void)(state), synchronize_rcu())
void call_rcu(struct rcu_head *head, void (*func)(struct rcu_head *head));
#define call_rcu_hurry call_rcu
void rcu_barrier(void);

/* The place of the head in its object stands in for the function. */
#define kvfree_rcu(p, member)                                                             \
	({                                                                                \
		typeof(p) old_ = (p);                                                     \
		if (old_)                                                                 \
			call_rcu(&old_->member, (void *)offsetof(typeof(*old_), member)); \
	})

#endif
