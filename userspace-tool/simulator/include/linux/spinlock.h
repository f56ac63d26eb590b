/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_SPINLOCK_H
#define SIMULATOR_LINUX_SPINLOCK_H

#include <linux/sched.h>

typedef struct {
	int locked;
} spinlock_t;

#define DEFINE_SPINLOCK(name) spinlock_t name = {}
#define spin_lock_init(lock) ((lock)->locked = 0)

/* Out of line, as the kernel's are. */
void spin_lock(spinlock_t *lock);
void spin_unlock(spinlock_t *lock);

#define spin_lock_irq(lock) (local_irq_disable(), spin_lock(lock))
#define spin_unlock_irq(lock) (spin_unlock(lock), local_irq_enable())
#define spin_lock_irqsave(lock, flags) (local_irq_save(flags), spin_lock(lock))

static inline void spin_unlock_irqrestore(spinlock_t *lock, unsigned long flags)
{
	spin_unlock(lock);
	local_irq_restore(flags);
}

/* For mutexes too. Who holds the lock is not known. */
#define lockdep_is_held(lock) READ_ONCE((lock)->locked)
#define lockdep_assert_held(lock) \
	((void)WARN_ON(IS_ENABLED(CONFIG_LOCKDEP) && !lockdep_is_held(lock)))

#endif
