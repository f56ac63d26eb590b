/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the simulation share. */
#ifndef SIMULATOR_INTERNAL_H
#define SIMULATOR_INTERNAL_H

#include <linux/mm.h>

#include "sim.h"

extern struct sim_config sim_config;
extern atomic_t sim_threads; /* that are on a CPU */

#define sim_count(counter, n) __atomic_fetch_add(&sim_counters.counter, n, __ATOMIC_RELAXED)

void sim_cpus_init(void);
int sim_percpu_init(void);
void sim_percpu_exit(void);
void sim_panic(const char *why) __attribute__((__noreturn__));
bool sim_atomic_pages_fail(void);
void sim_wait_for_readers(void);

#endif
