/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_IFACE_OPS_H
#define PTPOOL_IFACE_OPS_H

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

int ptpool_run_op(struct ptpool_file *file, struct ptpool_ioc_op *op);

#endif
