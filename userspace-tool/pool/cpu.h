/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU decides the arena and the cache, so a replay chooses it. */
#ifndef PTPOOLCTL_CPU_H
#define PTPOOLCTL_CPU_H

#include "support/message.h"

/* The most that a kernel can be configured for. */
#define MAX_CPUS 8192

/* Notes which CPUs the process may use, and stays on the first from now on. */
void cpu_pin(void);
/* After cpu_pin(): how many CPUs a machine needs to have all of those that may be used. */
unsigned int cpu_count(void);
/* Moves to *@cpu. If that is not available it takes a stand-in, and changes *@cpu. */
bool cpu_move(unsigned int *cpu, struct problem *problem);

#endif
