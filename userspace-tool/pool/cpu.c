// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "cpu.h"

/* The most that a kernel can be configured for. */
#define MAX_CPUS 8192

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

void cpu_pin(void)
{
	struct problem problem;
	unsigned int first;

	if (sched_getaffinity(0, sizeof(allowed), allowed.sets))
		die("cannot tell which CPUs to use: %s", strerror(errno));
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
			message("CPU %u is not available, so CPU %u stands in; others may too",
				*cpu, stand_in);
		warned = true;
		*cpu = stand_in;
	}
	CPU_SET_S(*cpu, sizeof(only), only.sets);
	if (sched_setaffinity(0, sizeof(only), only.sets))
		return refuse(problem, "cannot move to CPU %u: %s", *cpu, strerror(errno));
	return true;
}
