/* SPDX-License-Identifier: GPL-2.0 */
/* The char device, from the lowest file up. */
#ifndef PTPOOL_IFACE_DEVICE_H
#define PTPOOL_IFACE_DEVICE_H

#include "handles.h"

#define PTPOOL_LAST_OP PTPOOL_OP_FREE_RCU
#define PTPOOL_ALL_OP_FLAGS (PTPOOL_OP_ATOMIC | PTPOOL_OP_HANDLE_OF)

/* An open file of the device. */
struct ptpool_file {
	struct mutex mutex; /* one call at a time */
	struct ptpool *pool; /* NULL until the first call */
	struct ptpool_backing backing;
	struct ptpool_handles handles;
};

/* ops.c */
int ptpool_run_op(struct ptpool_file *file, struct ptpool_ioc_op *op);

/* ioctl.c */
int ptpool_ioctl(struct ptpool_file *file, unsigned int command, void __user *arg);

/* device.c */
int ptpool_device_init(void);
void ptpool_device_exit(void);

#endif
