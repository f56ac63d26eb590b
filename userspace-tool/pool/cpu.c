// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "cpu.h"
#include "simulator/simulator.h"

struct cpu_mask {
	cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
};

static struct cpu_mask allowed;

static bool is_allowed(unsigned int cpu)
{
	return CPU_ISSET_S(cpu, sizeof(allowed), allowed.sets);
}

static unsigned int nth_allowed(unsigned int n)
{
	n %= CPU_COUNT_S(sizeof(allowed), allowed.sets);
	for (unsigned int cpu = 0;; cpu++)
		if (is_allowed(cpu) && !n--)
			return cpu;
}

static void find_allowed(void)
{
	for (unsigned int cpu = 0; cpu < simulator_cpus(); cpu++)
		CPU_SET_S(cpu, sizeof(allowed), allowed.sets);
	if (!simulator_cpus() && sched_getaffinity(0, sizeof(allowed), allowed.sets))
		die("cannot tell which CPUs to use: %s", strerror(errno));
}

unsigned int cpu_count(void)
{
	return nth_allowed(CPU_COUNT_S(sizeof(allowed), allowed.sets) - 1) + 1;
}

void cpu_pin(void)
{
	struct problem problem;
	unsigned int first;

	/* A second replay finds the process pinned by the first. */
	if (!CPU_COUNT_S(sizeof(allowed), allowed.sets))
		find_allowed();
	first = nth_allowed(0);
	if (!cpu_move(&first, &problem))
		die("%s", problem.text);
}

bool cpu_move(unsigned int *cpu, struct problem *problem)
{
	struct cpu_mask only = {};
	static bool warned;

	if (!is_allowed(*cpu)) {
		unsigned int stand_in = nth_allowed(*cpu);

		if (!warned)
			message("CPU %u is not available, so CPU %u stands in; others may too%s",
				*cpu, stand_in, simulator_cpus() ? "; --cpus simulates more" : "");
		warned = true;
		*cpu = stand_in;
	}
	if (simulator_cpus()) {
		simulator_set_cpu(*cpu);
		return true;
	}
	CPU_SET_S(*cpu, sizeof(only), only.sets);
	if (sched_setaffinity(0, sizeof(only), only.sets))
		return refuse(problem, "cannot move to CPU %u: %s", *cpu, strerror(errno));
	return true;
}
