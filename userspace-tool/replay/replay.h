/* SPDX-License-Identifier: GPL-2.0 */
/* Plays operations on a private pool. */
#ifndef PTPOOLCTL_REPLAY_H
#define PTPOOLCTL_REPLAY_H

#include <stdio.h>

#include "demand.h"
#include "queue.h"

enum explain_mode {
	EXPLAIN_NOTHING,
	EXPLAIN_RESULTS, /* for someone who has just typed the operation */
	EXPLAIN_ALL,
};

struct replay_options {
	struct ptpool_ioc_config config;
	bool reserve_given; /* so an atomic request that fails is an error */
	bool fail_atomic_pages;
	bool dry_run;
	bool lenient;
	bool offsets;
	bool requests_only; /* pass over the verbs that only look or fill */
	enum explain_mode explain;
	FILE *notes; /* for explanations and dumps */
};

struct replay {
	struct replay_options options;
	GHashTable *blocks;
	struct demand demand;
	uint64_t skipped_frees;
	uint64_t skipped_too_large;
	uint64_t failed_requests, in_use_before; /* as a recording notes them */
	struct ptpool_stats stats; /* at the end of the workload */
	bool has_origin;
	struct ptpool_ioc_op origin; /* the first block, from which offsets count */
	struct queue queue;
};

/* Exits with advice if there is no device, and returns NULL if that makes no such pool. */
struct replay *replay_new(const struct replay_options *options, struct problem *problem);
/* Destroys the pool, and keeps what was counted. */
void replay_close(struct replay *replay);
void replay_free(struct replay *replay);

/* The operation may only be queued, and a failure may be that of an earlier line. */
bool replay_op(struct replay *replay, const struct op *op, struct problem *problem);
/* Runs the operation at once. If it fails, the replay can go on as if it had not been tried. */
bool replay_op_now(struct replay *replay, const struct op *op, struct problem *problem);
/* Whether the pool refuses this request however much memory there is. */
bool replay_is_too_large(const struct replay *replay, const struct op *op);
uint64_t replay_max_request(const struct replay *replay);

#endif
