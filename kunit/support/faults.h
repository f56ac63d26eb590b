/* SPDX-License-Identifier: GPL-2.0 */
/* What must follow a fault: its report, its count, and a pool that goes on serving. */
#ifndef PTPOOL_KUNIT_FAULTS_H
#define PTPOOL_KUNIT_FAULTS_H

#include "caller.h"
#include "log.h"

/* The calls that take a block. */
enum taker {
	BY_FREE,
	BY_REALLOC,
	BY_REALLOC_TO_ZERO,
	BY_USABLE_SIZE,
	NR_TAKERS
};

const void *offer(struct rig *rig, enum taker taker, void *pointer);
void expect_counted(struct rig *rig, enum pt_fault fault, u64 count);
void expect_fault(struct rig *rig, enum pt_fault fault, struct pt_place place, const void *caller);
void expect_refused(struct rig *rig, void *pointer, enum pt_fault fault, struct pt_place place);
void expect_serving(struct rig *rig, size_t size, const void *never);

#endif
