/* SPDX-License-Identifier: GPL-2.0 */
/* Running a part of a case on other CPUs, or where it cannot sleep. */
#ifndef PTPOOL_KUNIT_CONTEXTS_H
#define PTPOOL_KUNIT_CONTEXTS_H

#include <kunit/test.h>

#define TEST_CPUS 4
#define HOTPLUG_CPU 1

/* On PREEMPT_RT each is what the same driver code gets there: a thread, or a sleeping lock. */
enum context {
	IN_HARD_IRQ,
	IN_SOFT_IRQ,
	WITH_IRQS_OFF,
	UNDER_SPINLOCK,
	UNDER_RCU,
	NR_CONTEXTS
};

/* The functions that these two run may expect, but must not assert. */
void run_in(struct kunit *test, enum context context, void (*fn)(void *data), void *data);
void run_on_cpus(struct kunit *test, unsigned int cpus, void (*fn)(void *data, unsigned int cpu),
		 void *data);

/* Both skip the case on a machine with too few CPUs. */
void need_cpus(struct kunit *test, unsigned int cpus);
void move_to_cpu(struct kunit *test, unsigned int cpu);

/* HOTPLUG_CPU stays offline until the second call, or the end of the case. */
void take_cpu_offline(struct kunit *test);
void bring_cpu_back(struct kunit *test);

const void *contexts_gen_params(const void *prev, char *desc);
enum context context_of(struct kunit *test);

#endif
