// SPDX-License-Identifier: GPL-2.0
/* Locks. Taking one is a compare-and-swap and dropping it a store, as in the kernel. */
#include <sched.h>
#include <stdlib.h>

#include "internal.h"

/* A thread, unlike a CPU, can lose its processor while it holds a spinlock. */
#define SPINS_BEFORE_YIELD 4096

/* For what would hang a kernel, and for misuse of the simulation. */
void sim_panic(const char *why)
{
	fprintf(stderr, "ptpool simulation: %s\n", why);
	abort();
}

static __always_inline bool take(int *locked)
{
	int unlocked = 0;

	return try_cmpxchg(locked, &unlocked, 1);
}

static noinline void take_contended(int *locked)
{
	for (unsigned int spins = 1; READ_ONCE(*locked) || !take(locked); spins++) {
		if (spins % SPINS_BEFORE_YIELD)
			continue;
		/* The count is read first: a thread lets go of its locks before it leaves. */
		if (atomic_read_acquire(&sim_threads) <= 1 && READ_ONCE(*locked))
			sim_panic("deadlock: the only thread waits for a lock");
		sched_yield();
	}
}

void spin_lock(spinlock_t *lock)
{
	preempt_disable();
	if (unlikely(!take(&lock->locked)))
		take_contended(&lock->locked);
}

void spin_unlock(spinlock_t *lock)
{
	smp_store_release(&lock->locked, 0);
	preempt_enable();
}

void mutex_lock(struct mutex *mutex)
{
	might_sleep();
	if (!take(&mutex->locked))
		take_contended(&mutex->locked);
}

bool mutex_trylock(struct mutex *mutex)
{
	return take(&mutex->locked);
}

void mutex_unlock(struct mutex *mutex)
{
	WARN_ON(!xchg(&mutex->locked, 0));
}
