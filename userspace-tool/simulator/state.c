// SPDX-License-Identifier: GPL-2.0
/* The machine's settings and counters. */
#include "internal.h"

struct sim_config sim_config;
struct sim_counters sim_counters;
struct sim_param *sim_params;
bool sim_init_on_alloc, sim_init_on_free;
unsigned int sim_housekeeping_cpus;
unsigned int nr_cpu_ids, nr_node_ids;
unsigned long jiffies;
atomic_t sim_threads;
__thread struct sim_context sim_context;

void *sim_param(const char *name)
{
	for (struct sim_param *param = sim_params; param; param = param->next)
		if (!strcmp(param->name, name))
			return param->value;
	return NULL;
}

/* SplitMix64. */
u64 get_random_u64(void)
{
	u64 x = sim_config.seed += 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}
