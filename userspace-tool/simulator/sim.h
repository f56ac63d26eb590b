/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's core and pool layer in a process, and the controls of the machine that they see.
 *
 * Call sim_start(), then use <linux/ptpool.h> as a driver does. With one thread a run is
 * deterministic: time stands still, and no worker runs, except in sim_advance() or while
 * a call waits. More threads may each take a CPU; SIGURG is then their interrupt.
 */
#ifndef SIMULATOR_SIM_H
#define SIMULATOR_SIM_H

#include <stdbool.h>
#include <stddef.h>

#define SIM_MAX_CPUS 8192

/* Every zero field means the default. */
struct sim_config {
	unsigned int cpus; /* 1; all are online at first */
	unsigned int nodes; /* 1; each has an equal run of the CPUs */
	unsigned long long seed; /* of the pools' keys */
	unsigned int isolated_cpus; /* none; the last so many are isolated */
	bool init_on_alloc;
	bool init_on_free;
	bool dirty_memory; /* new memory holds junk, as the kernel's does; this touches every page */
	bool quiet; /* the log is kept, but is not copied to stderr */
};

/* Load the module, with the caller on CPU 0. @config may be NULL. Return: 0 or -errno. */
int sim_start(const struct sim_config *config);
/* Unload it, after the last pool and the other threads have gone. It may be started again. */
void sim_stop(void);

/* Move the calling thread to an online CPU, and wait for that if another thread has it. */
void sim_set_cpu(unsigned int cpu);
unsigned int sim_cpu(void);
/* A thread must call this before it ends, or blocks for long outside the module. */
void sim_leave_cpu(void);
/* Run the hotplug callbacks. Return: 0, or -EBUSY for the CPU that the caller is on. */
int sim_set_online(unsigned int cpu, bool online);
/* Enter or leave a softirq. Sleeping in it is a warning. */
void sim_set_atomic(bool atomic);

/* Let time pass, and run the work and RCU callbacks that fall due, in order, on this thread. */
void sim_advance(unsigned long ms);
/* Return: whether no work item and no RCU callback is waiting. */
bool sim_is_idle(void);

/* Run each shrinker as direct reclaim does at its most urgent. Return: the objects freed. */
unsigned long sim_shrink(void);

/* After @skip more requests for pages or slab memory, fail the next @count. (0, 0) cancels. */
void sim_fail_pages(unsigned long skip, unsigned long count);
void sim_fail_slab(unsigned long skip, unsigned long count);
/* Give no pages to callers that cannot sleep, as a machine at its watermarks does. */
void sim_fail_atomic_pages(bool fail);

/* Return: the variable behind a module parameter, or NULL. */
void *sim_param(const char *name);

/* Return: the first megabyte of what was printed since the last clearing. */
const char *sim_log(void);
void sim_clear_log(void);

/* Since sim_start(). */
struct sim_counters {
	unsigned long work_runs;
	unsigned long ipis;
	unsigned long grace_period_waits; /* calls of synchronize_rcu() and rcu_barrier() */
	unsigned long warnings;
	unsigned long injected_failures;
	unsigned long page_maps;
	unsigned long page_bytes; /* mapped now */
	unsigned long slab_objects; /* allocated now, per-CPU ones included */
};

extern struct sim_counters sim_counters;

#endif
