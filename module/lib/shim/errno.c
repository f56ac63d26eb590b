// SPDX-License-Identifier: GPL-2.0
/*
 * An errno for each task, and one for each level of interrupt on each CPU.
 *
 * A module can add no field to a task and is not told when one exits. So a task claims a slot in
 * a hash table when it first uses errno, and keeps it for life. The slot holds no reference, only
 * the task's pid and start time, from which a later task can tell that it is free again. The table
 * therefore grows with the tasks that are alive at once, and not with those that have come and
 * gone. Slots never move and stay until the module is unloaded, so nothing here needs a lock.
 */
#include <linux/export.h>
#include <linux/percpu.h>
#include <linux/pid_namespace.h>
#include <linux/preempt.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include <shim/internal/exports.h>

#include "../internal.h"

#define NR_BUCKETS 32
#define SLOTS_PER_BUCKET 7
/* The idle task, and soft, hard and non-maskable interrupts. */
#define NR_LEVELS 4

/* On PREEMPT_RT a soft interrupt runs in a task and may be preempted, so it has @values[1]. */
struct errno_slot {
	unsigned long owner;
	int values[2];
};

struct errno_bucket {
	struct errno_slot slots[SLOTS_PER_BUCKET];
	struct errno_bucket *next;
};

static struct errno_bucket buckets[NR_BUCKETS];
static DEFINE_PER_CPU(int[NR_LEVELS], interrupt_errno);
/* errno must have an address, even if a task's bucket is full and no memory is left for another. */
static struct errno_slot shared_slot;

/* The start time tells a task from an earlier one that had the same pid. */
static unsigned long owner_id(const struct task_struct *task)
{
	return (unsigned long)task->start_time * PID_MAX_LIMIT + task->pid;
}

static bool is_alive(unsigned long owner)
{
	struct task_struct *task;
	bool alive;

	rcu_read_lock();
	task = pid_task(find_pid_ns(owner % PID_MAX_LIMIT, &init_pid_ns), PIDTYPE_PID);
	alive = task && owner_id(task) == owner;
	rcu_read_unlock();
	return alive;
}

static struct errno_slot *find_slot(struct errno_bucket *bucket, unsigned long owner)
{
	for (; bucket; bucket = READ_ONCE(bucket->next))
		for (unsigned int i = 0; i < SLOTS_PER_BUCKET; i++)
			if (READ_ONCE(bucket->slots[i].owner) == owner)
				return &bucket->slots[i];
	return NULL;
}

/* Return: the bucket after @bucket, which is added if there is none, or NULL. */
static struct errno_bucket *next_bucket(struct errno_bucket *bucket)
{
	if (!READ_ONCE(bucket->next)) {
		/* Any code may use errno, so this cannot know whether it may sleep. */
		struct errno_bucket *added = kzalloc(sizeof(*added), GFP_ATOMIC);

		if (added && cmpxchg(&bucket->next, NULL, added))
			kfree(added);
	}
	return READ_ONCE(bucket->next);
}

static struct errno_slot *claim_slot(struct errno_bucket *bucket, unsigned long owner)
{
	for (; bucket; bucket = next_bucket(bucket)) {
		for (unsigned int i = 0; i < SLOTS_PER_BUCKET; i++) {
			struct errno_slot *slot = &bucket->slots[i];
			unsigned long old = READ_ONCE(slot->owner);

			if (!is_alive(old) && cmpxchg(&slot->owner, old, owner) == old) {
				memset(slot->values, 0, sizeof(slot->values));
				return slot;
			}
		}
	}
	return &shared_slot;
}

int *ptpool_shim_errno(void)
{
	unsigned int level = interrupt_context_level();
	struct errno_bucket *bucket = &buckets[current->pid % NR_BUCKETS];
	unsigned long owner = owner_id(current);
	struct errno_slot *slot;

	/* None of these leaves its CPU, and the idle tasks all have pid 0. */
	if (level || !current->pid)
		return this_cpu_ptr(&interrupt_errno[level]);
	slot = find_slot(bucket, owner) ?: claim_slot(bucket, owner);
	return &slot->values[!!in_serving_softirq()];
}
EXPORT_SYMBOL_GPL(ptpool_shim_errno);

void ptpool_shim_errno_exit(void)
{
	for (unsigned int i = 0; i < NR_BUCKETS; i++) {
		struct errno_bucket *bucket, *next;

		for (bucket = buckets[i].next; bucket; bucket = next) {
			next = bucket->next;
			kfree(bucket);
		}
	}
}
