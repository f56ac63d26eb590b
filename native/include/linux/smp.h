/* SPDX-License-Identifier: GPL-2.0 */
/* CPUs, nodes, calls between CPUs, and hotplug. */
#ifndef NATIVE_LINUX_SMP_H
#define NATIVE_LINUX_SMP_H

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

extern struct cpumask sim_possible_cpus, sim_online_cpus;

#define cpu_possible_mask (&sim_possible_cpus)
#define cpu_online_mask (&sim_online_cpus)
#define cpumask_test_cpu(cpu, mask) test_bit(cpu, (mask)->bits)
#define cpumask_set_cpu(cpu, mask) set_bit(cpu, (mask)->bits)
#define cpumask_clear_cpu(cpu, mask) clear_bit(cpu, (mask)->bits)
#define cpumask_clear(mask) memset(mask, 0, sizeof(struct cpumask))
#define cpu_online(cpu) cpumask_test_cpu(cpu, cpu_online_mask)
#define num_possible_cpus() nr_cpu_ids
unsigned int num_online_cpus(void);
unsigned int cpumask_any_and(const struct cpumask *a, const struct cpumask *b);

#define for_each_cpu(cpu, mask) for_each_set_bit(cpu, (mask)->bits, nr_cpu_ids)
#define for_each_online_cpu(cpu) for_each_cpu(cpu, cpu_online_mask)
#define for_each_possible_cpu(cpu) for ((cpu) = 0; (cpu) < nr_cpu_ids; (cpu)++)

#define smp_processor_id() (+sim_context.cpu)
#define raw_smp_processor_id smp_processor_id
#define get_cpu() (preempt_disable(), smp_processor_id())
#define put_cpu preempt_enable

/* Each node has a run of CPUs. */
#define cpu_to_node(cpu) ((int)((cpu) * nr_node_ids / nr_cpu_ids))
#define cpu_to_mem cpu_to_node
#define numa_node_id() cpu_to_node(smp_processor_id())
#define numa_mem_id numa_node_id
#define nr_online_nodes nr_node_ids
#define for_each_online_node(node) for ((node) = 0; (node) < (int)nr_node_ids; (node)++)
#define for_each_node for_each_online_node
const struct cpumask *cpumask_of_node(int node);

typedef void (*smp_call_func_t)(void *info);
typedef bool (*smp_cond_func_t)(int cpu, void *info);

/* Both always wait. */
int smp_call_function_single(int cpu, smp_call_func_t func, void *info, int wait);
void on_each_cpu_cond_mask(smp_cond_func_t cond, smp_call_func_t func, void *info, bool wait,
			   const struct cpumask *mask);
#define on_each_cpu_cond(cond, func, info, wait) \
	on_each_cpu_cond_mask(cond, func, info, wait, cpu_online_mask)
#define on_each_cpu(func, info, wait) on_each_cpu_cond(NULL, func, info, wait)

/* There is room for one state of each kind. */
enum cpuhp_state {
	CPUHP_INVALID = -1,
	CPUHP_BP_PREPARE_DYN = 1,
	CPUHP_AP_ONLINE_DYN
};

int cpuhp_setup_state_nocalls(enum cpuhp_state state, const char *name,
			      int (*startup)(unsigned int cpu), int (*teardown)(unsigned int cpu));
void cpuhp_remove_state_nocalls(enum cpuhp_state state);
int cpuhp_setup_state_multi(enum cpuhp_state state, const char *name, void *startup,
			    int (*teardown)(unsigned int cpu, struct hlist_node *node));
int cpuhp_state_add_instance_nocalls(enum cpuhp_state state, struct hlist_node *node);
int cpuhp_state_remove_instance_nocalls(enum cpuhp_state state, struct hlist_node *node);
#define cpuhp_remove_multi_state cpuhp_remove_state_nocalls
#define cpus_read_lock might_sleep
#define cpus_read_unlock() ((void)0)

#endif
