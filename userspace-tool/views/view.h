/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to show a pool. Each returns the exit status. */
#ifndef PTPOOLCTL_VIEW_H
#define PTPOOLCTL_VIEW_H

#include "pool/parse.h"
#include "support/message.h"
#include "workload/op.h"

struct view {
	const char *pool;
	FILE *out;
	bool json;
	bool svg;
	/* Which chunks to list. Zero is no restriction. */
	unsigned int states;
	uint64_t min_size, max_size;
};

int view_list(const struct view *view);
int view_stats(const struct view *view);
int view_arenas(const struct view *view);
int view_bins(const struct view *view);
int view_chunks(const struct view *view);
int view_leaks(const struct view *view);
int view_check(const struct view *view);
int view_map(const struct view *view);
int view_why(const struct view *view);

/* The verb dump. */
bool view_dump(enum dump_kind kind, const char *pool, FILE *out, struct problem *problem);

/* An object that names the pool, for a view to add to. */
json_object *view_json(const struct view *view);

#endif
