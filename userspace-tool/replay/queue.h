/* SPDX-License-Identifier: GPL-2.0 */
/* Allocs, reallocs and frees that wait to go to the module in one batch. */
#ifndef PTPOOLCTL_QUEUE_H
#define PTPOOLCTL_QUEUE_H

#include <linux/ptpool.h>

#include "blocks.h"

#define QUEUE_SLOTS 1024

struct queued {
	struct op op;
	struct block *block;
	char id[ID_MAX_BYTES + 1];
};

struct queue {
	int device; /* negative in a dry run, where everything succeeds */
	bool retry_atomic; /* repeat an atomic request that fails as one that may sleep */
	uint64_t retried;
	uint64_t added;
	int error; /* of the request that failed */
	bool error_is_atomic;
	/* Called in order for each operation that succeeded. False stops the queue. */
	bool (*done)(void *context, const struct queued *entry, const struct ptpool_ioc_op *result,
		     struct problem *problem);
	void *context;

	unsigned int count;
	struct queued entries[QUEUE_SLOTS];
	struct ptpool_ioc_op calls[QUEUE_SLOTS];
};

/* Runs the queue if that fills it. */
bool queue_add(struct queue *queue, const struct op *op, struct block *block,
	       struct problem *problem);
/* Leaves the queue empty. On failure, @problem has the line of the operation that failed. */
bool queue_run(struct queue *queue, struct problem *problem);

#endif
