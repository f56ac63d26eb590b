/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/ptpool, real or simulated. Calls return 0 or an errno value. */
#ifndef PTPOOLCTL_DEVICE_H
#define PTPOOLCTL_DEVICE_H

#include <linux/ptpool.h>

#include "support/message.h"

/* What no pool exceeds. A test holds these to the module's. */
#define DEVICE_MAX_REQUEST 0x7ffff000U
#define DEVICE_MAX_ALIGN 0x40000000U
#define DEVICE_MIN_ALIGN 16U

bool module_is_loaded(void);
extern const char module_missing[];

/* From now on new devices, the CPUs and debugfs are the simulator's. A second call does nothing. */
void device_simulate(unsigned int cpus);
/* Exits with advice if there is no device. */
int device_open(void);
void device_close(int device);
/* Creates the file's pool, and puts its name in @config. */
bool device_configure(int device, struct ptpool_ioc_config *config, struct problem *problem);
int device_call(int device, struct ptpool_ioc_op *call);
int device_batch(int device, struct ptpool_ioc_op *calls, unsigned int count, unsigned int *done);
void device_stats(int device, struct ptpool_stats *stats);
/* Only a simulated page allocator can be made to fail. */
void device_fail_atomic_pages(bool fail);
/* Lets a simulated pool's worker run. A kernel's needs no help. */
void device_let_time_pass(unsigned long ms);
/* The same, and with a kernel it sleeps that long or until a signal. */
void device_wait(unsigned long ms);
const char *device_strerror(int error);

#endif
