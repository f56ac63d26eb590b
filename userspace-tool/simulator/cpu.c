// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs. At most one thread is on each. A call to a CPU that has a thread is a signal
 * to that thread; for any other, the caller becomes that CPU for the length of the call.
 */
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "internal.h"

#define IPI_SIGNAL SIGURG

struct call {
	smp_call_func_t func;
	void *info;
	bool done;
};

static struct cpu {
	pid_t thread; /* 0 for none */
	struct call *call;
} cpus[NR_CPUS];

static __thread pid_t this_thread; /* 0 while it is on no CPU */
static __thread struct task_struct this_task;

struct cpumask sim_online_cpus;

static bool try_occupy(unsigned int cpu)
{
	return !cmpxchg(&cpus[cpu].thread, 0, this_thread);
}

static void vacate(unsigned int cpu)
{
	smp_store_release(&cpus[cpu].thread, 0);
}

static void become(unsigned int cpu)
{
	sim_context.cpu = cpu;
	sim_context.percpu_offset = cpu * sim_percpu_stride;
}

/* A thread that has interrupts off ignores the signal, and the sender repeats it. */
static void interrupt(int signal)
{
	struct call *call;

	if (!this_thread || sim_set_irqs_off(true))
		return;
	call = xchg(&cpus[sim_context.cpu].call, NULL);
	if (call) {
		sim_context.preempt_count += HARDIRQ_OFFSET;
		call->func(call->info);
		sim_context.preempt_count -= HARDIRQ_OFFSET;
		smp_store_release(&call->done, true);
	}
	local_irq_enable();
}

static void interrupt_as(unsigned int cpu)
{
	struct sim_context saved = sim_context;

	local_irq_disable();
	sim_context = (struct sim_context){ .irqs_off = true, .task = current };
	become(cpu);
	local_irq_enable();
	interrupt(0);
	local_irq_disable();
	become(saved.cpu);
	sim_context.preempt_count = saved.preempt_count;
	sim_context.rcu_depth = saved.rcu_depth;
	local_irq_restore(saved.irqs_off);
}

static void call_on(unsigned int cpu, smp_call_func_t func, void *info)
{
	struct call call = { func, info };

	if (irqs_disabled())
		sim_panic("deadlock: a call to a CPU with interrupts off");
	while (cmpxchg(&cpus[cpu].call, NULL, &call))
		sched_yield();
	while (!smp_load_acquire(&call.done)) {
		pid_t thread = READ_ONCE(cpus[cpu].thread);

		if (thread == this_thread) {
			interrupt(0);
		} else if (thread) {
			tgkill(getpid(), thread, IPI_SIGNAL);
			usleep(1);
		} else if (try_occupy(cpu)) {
			interrupt_as(cpu);
			vacate(cpu);
		}
	}
}

int smp_call_function_single(int cpu, smp_call_func_t func, void *info, int wait)
{
	if (!cpu_online(cpu))
		return -ENXIO;
	sim_count(ipis, cpu != smp_processor_id());
	call_on(cpu, func, info);
	return 0;
}

static void note_reader(void *reading)
{
	*(bool *)reading = sim_context.rcu_depth || sim_context.preempt_count % SOFTIRQ_OFFSET;
}

/* A grace period: every other thread is seen outside any RCU or non-preemptible section. */
void sim_wait_for_readers(void)
{
	for (unsigned int cpu = 0; atomic_read(&sim_threads) > 1 && cpu < nr_cpu_ids; cpu++) {
		bool reading = cpu != smp_processor_id();

		while (reading && READ_ONCE(cpus[cpu].thread))
			call_on(cpu, note_reader, &reading);
	}
}

void sim_leave_cpu(void)
{
	if (!xchg(&this_thread, 0))
		return;
	vacate(sim_context.cpu);
	atomic_dec(&sim_threads);
}

void sim_set_cpu(unsigned int cpu)
{
	static __thread pid_t id;

	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		sim_panic("the CPU is not online");
	sim_leave_cpu();
	id = id ?: gettid();
	while (cmpxchg(&cpus[cpu].thread, 0, id))
		sched_yield();
	atomic_inc(&sim_threads);
	become(cpu);
	current = current ?: &this_task;
	smp_store_release(&this_thread, id);
}

unsigned int sim_cpu(void)
{
	return smp_processor_id();
}

void sim_set_atomic(bool atomic)
{
	sim_context.preempt_count &= ~SOFTIRQ_OFFSET;
	sim_context.preempt_count |= atomic ? SOFTIRQ_OFFSET : 0;
}

void sim_cpus_init(void)
{
	const struct sigaction action = { .sa_handler = interrupt, .sa_flags = SA_RESTART };
	unsigned int cpu;

	sigaction(IPI_SIGNAL, &action, NULL);
	sim_online_cpus = (struct cpumask){};
	for_each_possible_cpu(cpu)
		cpumask_set_cpu(cpu, &sim_online_cpus);
	sim_set_cpu(0);
}
