/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_SCHED_ISOLATION_H
#define SIMULATOR_LINUX_SCHED_ISOLATION_H

#include <linux/smp.h>

extern unsigned int sim_housekeeping_cpus;

#define housekeeping_test_cpu(cpu, type) ((cpu) < sim_housekeeping_cpus)

#endif
