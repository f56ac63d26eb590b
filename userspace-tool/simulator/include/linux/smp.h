/* SPDX-License-Identifier: GPL-2.0 */
/* CPUs, nodes, calls between CPUs, and hotplug. */
#ifndef SIMULATOR_LINUX_SMP_H
#define SIMULATOR_LINUX_SMP_H

#include <linux/list.h>
#include <linux/sched.h>

#define NR_CPUS 8192
#define NUMA_NO_NODE (-1)

struct cpumask {
	DECLARE_BITMAP(bits, NR_CPUS);
};

extern unsigned int nr_cpu_ids, nr_node_ids;
typedef struct cpumask cpumask_var_t[1];
#define alloc_cpumask_var(mask, gfp) true
#define free_cpumask_var(mask) ((void)(mask))

extern struct cpumask sim_online_cpus;

#define cpu_online_mask (&sim_online_cpus)
#define cpumask_test_cpu(cpu, mask) test_bit(cpu, (mask)->bits)
#define cpumask_set_cpu(cpu, mask) set_bit(cpu, (mask)->bits)
#define cpumask_clear_cpu(cpu, mask) clear_bit(cpu, (mask)->bits)
#define cpumask_clear(mask) memset(mask, 0, sizeof(struct cpumask))
#define cpu_online(cpu) cpumask_test_cpu(cpu, cpu_online_mask)
#define cpu_possible(cpu) ((cpu) < nr_cpu_ids)
#define num_possible_cpus() nr_cpu_ids

#define for_each_cpu(cpu, mask) for_each_set_bit(cpu, (mask)->bits, nr_cpu_ids)
#define for_each_online_cpu(cpu) for_each_cpu(cpu, cpu_online_mask)
#define for_each_possible_cpu(cpu) for ((cpu) = 0; (cpu) < nr_cpu_ids; (cpu)++)

#define smp_processor_id() (+sim_context.cpu)
#define raw_smp_processor_id smp_processor_id

/* Each node has a run of CPUs. */
#define cpu_to_node(cpu) ((int)((cpu) * nr_node_ids / nr_cpu_ids))
#define numa_node_id() cpu_to_node(smp_processor_id())
#define for_each_online_node(node) for ((node) = 0; (node) < (int)nr_node_ids; (node)++)

typedef void (*smp_call_func_t)(void *info);

/* It always waits. */
int smp_call_function_single(int cpu, smp_call_func_t func, void *info, int wait);

/* There is room for one state of each kind. */
enum cpuhp_state {
	CPUHP_INVALID = -1,
	CPUHP_BP_PREPARE_DYN = 1,
	CPUHP_AP_ONLINE_DYN
};

int cpuhp_setup_state_nocalls(enum cpuhp_state state, const char *name,
			      int (*startup)(unsigned int cpu), int (*teardown)(unsigned int cpu));
void cpuhp_remove_state_nocalls(enum cpuhp_state state);

#endif
