// SPDX-License-Identifier: GPL-2.0
/* CPU hotplug. */
#include "internal.h"

static DEFINE_MUTEX(hotplug_mutex);

static struct step {
	int (*startup)(unsigned int cpu);
	int (*teardown)(unsigned int cpu);
} steps[CPUHP_AP_ONLINE_DYN + 1];

int cpuhp_setup_state_nocalls(enum cpuhp_state state, const char *name,
			      int (*startup)(unsigned int cpu), int (*teardown)(unsigned int cpu))
{
	if (steps[state].startup || steps[state].teardown)
		return -ENOSPC;
	steps[state] = (struct step){ startup, teardown };
	return state;
}

void cpuhp_remove_state_nocalls(enum cpuhp_state state)
{
	steps[state] = (struct step){};
}

/* The callbacks of the online state run on the CPU itself, and the others on the caller's. */
static void run_step(enum cpuhp_state state, unsigned int cpu, bool up)
{
	const struct step *step = &steps[state];
	int (*callback)(unsigned int cpu) = up ? step->startup : step->teardown;
	unsigned int home = sim_cpu();

	sim_set_cpu(state == CPUHP_AP_ONLINE_DYN ? cpu : home);
	if (callback)
		WARN_ON(callback(cpu));
	sim_set_cpu(home);
}

int sim_set_online(unsigned int cpu, bool online)
{
	if (cpu >= nr_cpu_ids)
		return -EINVAL;
	if (cpu == sim_cpu() && !online)
		return -EBUSY;

	mutex_lock(&hotplug_mutex);
	if (online && !cpu_online(cpu)) {
		run_step(CPUHP_BP_PREPARE_DYN, cpu, true);
		cpumask_set_cpu(cpu, cpu_online_mask);
		run_step(CPUHP_AP_ONLINE_DYN, cpu, true);
	} else if (!online && cpu_online(cpu)) {
		run_step(CPUHP_AP_ONLINE_DYN, cpu, false);
		cpumask_clear_cpu(cpu, cpu_online_mask);
		run_step(CPUHP_BP_PREPARE_DYN, cpu, false);
	}
	mutex_unlock(&hotplug_mutex);
	return 0;
}
