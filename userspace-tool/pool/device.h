/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/ptpool. Calls return 0 or an errno value. */
#ifndef PTPOOLCTL_DEVICE_H
#define PTPOOLCTL_DEVICE_H

#include <linux/ptpool.h>
#include <stdbool.h>

bool module_is_loaded(void);
extern const char module_missing[];

/* Opens a private pool and puts its name in @config, or exits with advice. */
int device_open(struct ptpool_ioc_config *config);
int device_call(int device, struct ptpool_ioc_op *call);
int device_batch(int device, struct ptpool_ioc_op *calls, unsigned int count, unsigned int *done);
void device_stats(int device, struct ptpool_stats *stats);
const char *device_strerror(int error);

#endif
