/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_MUTEX_H
#define SIMULATOR_LINUX_MUTEX_H

#include <linux/spinlock.h>

struct mutex {
	int locked;
};

#define DEFINE_MUTEX(name) struct mutex name = {}
#define mutex_init spin_lock_init

void mutex_lock(struct mutex *mutex);
bool mutex_trylock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);
#define mutex_lock_killable(mutex) (mutex_lock(mutex), 0)

#endif
