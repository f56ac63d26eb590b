// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading: what module/main.c does in a kernel. */
#include <linux/sched/isolation.h>

#include "internal.h"
#include "pool/internal.h"
#include "pool/registry.h"

static_assert(SIM_MAX_CPUS == NR_CPUS);

static void ignore(struct ptpool *pool)
{
}

int sim_start(const struct sim_config *config)
{
	static const struct ptpool_observer nobody = { ignore, ignore };
	int err;

	sim_config = config ? *config : (struct sim_config){};
	nr_cpu_ids = sim_config.cpus ?: 1;
	nr_node_ids = sim_config.nodes ?: 1;
	if (nr_cpu_ids > NR_CPUS || nr_node_ids > nr_cpu_ids)
		return -EINVAL;
	sim_housekeeping_cpus = nr_cpu_ids - sim_config.isolated_cpus;
	sim_init_on_alloc = sim_config.init_on_alloc;
	sim_init_on_free = sim_config.init_on_free;
	sim_counters = (struct sim_counters){};
	/* The clock wraps soon, as the kernel's does, to show up wrong comparisons. */
	jiffies = -30UL * HZ;
	sim_fail_pages(0, 0);
	sim_fail_slab(0, 0);
	sim_fail_atomic_pages(false);
	sim_clear_log();

	err = sim_percpu_init();
	if (err)
		return err;
	sim_cpus_init();
	ptpool_set_observer(&nobody);
	err = ptpool_pools_init();
	if (err) {
		sim_leave_cpu();
		sim_percpu_exit();
	}
	return err;
}

void sim_stop(void)
{
	ptpool_pools_exit();
	rcu_barrier();
	WARN(!sim_is_idle(), "work is pending after the module has gone\n");
	sim_leave_cpu();
	sim_percpu_exit();
}
