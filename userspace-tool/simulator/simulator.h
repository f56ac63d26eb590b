/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module inside this process: its own core, pool layer, device and debugfs files, over the
 * machine that sim.h describes. Time passes only when it is told to, so a run always repeats.
 */
#ifndef PTPOOLCTL_SIMULATOR_H
#define PTPOOLCTL_SIMULATOR_H

#include <stdbool.h>

/* Loads the module. Returns 0 or a negative errno value. */
int simulator_start(unsigned int cpus);
/* 0 unless it has been started. */
unsigned int simulator_cpus(void);
void simulator_set_cpu(unsigned int cpu);
/* Gives no pages to callers that cannot sleep. Does nothing unless started. */
void simulator_fail_atomic_pages(bool fail);
/* Runs the work that falls due in the next @ms milliseconds. Does nothing unless started. */
void simulator_wait(unsigned long ms);

/* The device. A number stands for an open file, and errors are as the kernel's. */
int simulator_open(void);
int simulator_ioctl(int device, unsigned int command, void *argument);
void simulator_close(int device);

/* The name of a folder in debugfs; NULL after the last. */
const char *simulator_pool(unsigned int index);
bool simulator_has_file(const char *pool, const char *name);
/* Returns a descriptor of what the file holds now, or -1 with errno set. */
int simulator_open_file(const char *pool, const char *name);
/* Writes @text in one piece. Returns 0 or a negative errno value. */
int simulator_write_file(const char *pool, const char *name, const char *text);

#endif
