// SPDX-License-Identifier: GPL-2.0
/* The CPUs: their per-CPU areas, and calls from one to another. */
#include <linux/memcontrol.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "machine.h"

#define PERCPU_UNIT SZ_2M

unsigned int nr_cpu_ids = CLOCK_CPUS, __num_possible_cpus = CLOCK_CPUS;
atomic_t __num_online_cpus = ATOMIC_INIT(CLOCK_CPUS);
struct cpumask __cpu_possible_mask = { { BIT(CLOCK_CPUS) - 1 } };
struct cpumask __cpu_online_mask = { { BIT(CLOCK_CPUS) - 1 } };
struct cpumask __cpu_present_mask = { { BIT(CLOCK_CPUS) - 1 } };
cpumask_var_t node_to_cpumask_map[MAX_NUMNODES] = { &__cpu_possible_mask };
struct cpuinfo_x86 boot_cpu_data = {
	.x86_cache_alignment = 64,
	.x86_phys_bits = 46,
	.x86_capability[X86_FEATURE_PSE / 32] = BIT(X86_FEATURE_PSE % 32),
};

unsigned long __per_cpu_offset[NR_CPUS];
DEFINE_PER_CPU_CACHE_HOT(unsigned long, this_cpu_off);
DEFINE_PER_CPU_CACHE_HOT(int, cpu_number);
DEFINE_PER_CPU_CACHE_HOT(unsigned long, __preempt_count) = PREEMPT_ENABLED;
DEFINE_PER_CPU_CACHE_HOT(struct task_struct *, current_task);
DEFINE_PER_CPU_CACHE_HOT(unsigned long, __ref_stack_chk_guard);
DEFINE_PER_CPU(unsigned long, local_interrupt_disable_state);
DEFINE_PER_CPU(struct mem_cgroup *, int_active_memcg);
asm(".globl const_current_task\n.set const_current_task, current_task");

/* An interrupt from another CPU is a request that a CPU finds when it next waits. */
static struct ipi {
	smp_call_func_t function;
	void *info;
	bool has_thread;
} ____cacheline_aligned ipis[CLOCK_CPUS];

/* Nothing is ever freed, as a process makes only one pool. */
void __percpu *pcpu_alloc_noprof(size_t size, size_t align, bool reserved, gfp_t gfp)
{
	static unsigned long next;
	unsigned long start = ALIGN(next ?: (unsigned long)clock_percpu_end, align);

	next = start + size;
	if (next > (unsigned long)clock_percpu_start + PERCPU_UNIT)
		host_die("out of per-CPU memory");
	return (void __percpu *)start;
}

void cpus_init(void)
{
	static struct task_struct tasks[CLOCK_CPUS];
	char *unit = host_map(PERCPU_AREA_BASE, CLOCK_CPUS * PERCPU_UNIT, true);

	for (int cpu = 0; cpu < CLOCK_CPUS; cpu++, unit += PERCPU_UNIT) {
		unsafe_memcpy(unit, clock_percpu_start, clock_percpu_end - clock_percpu_start,
			      "a whole section");
		__per_cpu_offset[cpu] = unit - clock_percpu_start;
		per_cpu(this_cpu_off, cpu) = per_cpu_offset(cpu);
		per_cpu(cpu_number, cpu) = cpu;
		per_cpu(current_task, cpu) = &tasks[cpu];
		nodes_setall(tasks[cpu].mems_allowed);
	}
}

/* The calling thread becomes that CPU. */
void cpu_enter(int cpu)
{
	host_bind_thread(cpu);
	host_set_gs(per_cpu_offset(cpu));
	WRITE_ONCE(ipis[cpu].has_thread, true);
}

/* Call this in every loop that waits for the other CPU. */
void cpu_poll(void)
{
	struct ipi *ipi = &ipis[raw_smp_processor_id()];

	/* Pairs with the release in smp_call_function_single(). */
	if (smp_load_acquire(&ipi->function)) {
		ipi->function(ipi->info);
		/* Pairs with the acquire there. */
		smp_store_release(&ipi->function, NULL);
	}
	cpu_relax();
}

int smp_call_function_single(int cpu, smp_call_func_t function, void *info, bool wait)
{
	unsigned long own_offset = per_cpu_offset(raw_smp_processor_id());
	struct ipi *ipi = &ipis[cpu];

	if (cpu == raw_smp_processor_id() || !READ_ONCE(ipi->has_thread)) {
		host_set_gs(per_cpu_offset(cpu));
		function(info);
		host_set_gs(own_offset);
		return 0;
	}
	ipi->info = info;
	/* Pairs with the acquire in cpu_poll(). */
	smp_store_release(&ipi->function, function);
	/* Pairs with the release there. */
	while (smp_load_acquire(&ipi->function))
		cpu_poll();
	return 0;
}

void on_each_cpu_cond_mask(smp_cond_func_t wanted, smp_call_func_t function, void *info, bool wait,
			   const struct cpumask *mask)
{
	int cpu;

	for_each_cpu(cpu, mask)
		if (!wanted || wanted(cpu, info))
			smp_call_function_single(cpu, function, info, wait);
}
