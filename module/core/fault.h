/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_FAULT_H
#define PTPOOL_CORE_FAULT_H

#include "heap.h"

enum pt_fault {
	PT_FAULT_NONE,
	PT_FAULT_DOUBLE_FREE,
	PT_FAULT_FOREIGN,
	PT_FAULT_WRONG_POOL,
	PT_FAULT_INTERIOR,
	PT_FAULT_MISALIGNED,
	PT_FAULT_HEADER,
	PT_FAULT_LINK,
	PT_FAULT_RED_ZONE,
	PT_FAULT_POISON,
	PT_NR_FAULTS
};

/* A fault and the chunk that has it. */
struct pt_damage {
	enum pt_fault fault;
	struct pt_chunk *chunk;
};

/* The same, in a form that outlives the lock. */
struct pt_finding {
	enum pt_fault fault;
	struct pt_place place;
};

const char *pt_fault_name(enum pt_fault fault);
struct pt_finding pt_finding_of(struct pt_damage damage);
struct pt_chunk *pt_chunk_below(u64 key, const struct pt_heap *heap, u32 offset, u32 range);
enum pt_fault pt_diagnose(const struct pt_heap *heap, const struct pt_chunk *chunk);

#endif
