/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Random calls on the pool, beside a record of the blocks that it owes. Every call
 * is checked for contents, alignment and overlap; an audited one for much more.
 */
#ifndef PTPOOL_NATIVE_MODEL_H
#define PTPOOL_NATIVE_MODEL_H

#include "survey.h"

#define MODEL_SLOTS 2048U

struct model_config {
	struct rig_config pool;
	unsigned int slots;
	unsigned int size_bits; /* requests stay under 1 << size_bits */
	bool intruders; /* other calls come in whenever a long one pauses */
	bool interrupts; /* and now and then when a lock has been dropped */
	bool worker_held; /* no time passes */
	bool reconfigured; /* the limits change, CPUs come and go, and the pool is reset */
};

struct block {
	u8 *data;
	u32 size; /* as requested */
	u32 usable;
	u32 chunk_size;
	u32 written; /* from the start; the rest keeps whatever the heap held */
	u8 pattern;
	bool busy; /* a call that has paused is working on it */
	u64 serial;
};

struct model {
	struct model_config config;
	struct dice dice;
	struct block blocks[MODEL_SLOTS];
	u64 serials;
	enum pt_effort effort; /* PT_THOROUGH and PT_BOUNDED stand for GFP_KERNEL and GFP_ATOMIC */
	bool no_atomic_pages; /* the page allocator fails the callers that cannot sleep */
	bool audited; /* set by model_audit(); the survey is then current between calls */
	unsigned int damaged; /* times; findings and refusals are then no longer failures */
	bool intruding;
	unsigned long intrusions;
	unsigned int interrupts_left;
	unsigned long relocations; /* that have moved a block */
	unsigned long findings; /* that bad pointers have caused */
	size_t excess; /* mapped above a limit that has been lowered */
	u32 steps_seen; /* a bit for each enum ptpool_step */
	struct survey survey;
};

/* What was asked of the pool, and the pool's counters before. */
struct attempt {
	u32 size; /* of the chunk */
	u32 align;
	enum pt_effort effort;
	u64 heap_maps;
	bool reserve_whole;
	unsigned long intrusions;
};

/* model.c */
struct model *model_begin(const struct model_config *config, struct dice dice);
void model_move(struct model *model);
void model_step(struct model *model);
void model_run(struct model *model, unsigned int steps);
void model_free_blocks(struct model *model);
void model_free_all(struct model *model);
void model_end(struct model *model);

/* audit.c */
void model_audit(struct model *model);
void audit_placement(const struct model *model, const struct attempt *attempt, const void *block);

#endif
