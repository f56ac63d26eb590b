/* SPDX-License-Identifier: GPL-2.0 */
/* A pool's shorter files, as the objects that --json prints. */
#ifndef PTPOOLCTL_PARSE_H
#define PTPOOLCTL_PARSE_H

#include "support/output.h"

/* The file stats as an object; NULL if the pool has gone. */
json_object *read_stats(const char *pool);
/* The same, but it exits if the pool has gone. */
json_object *require_stats(const char *pool);
/* The sum of the counters whose names start with @prefix. */
uint64_t stats_sum(json_object *stats, const char *prefix);
/* The faults that the pool has caught, or the problems that its latest check found if those are more. */
uint64_t stats_faults(json_object *stats);
bool stats_has_flag(const json_object *stats, const char *flag);

/* An array of arenas, each with an array of heaps. */
json_object *read_arenas(const char *pool);
/* The same heaps, for heaps_find(), which returns NULL for a number that is not there. */
json_object *read_heaps(const char *pool);
const json_object *heaps_find(const json_object *heaps, uint64_t number);
/* Runs the check, or reads its saved result. Returns an array of the problems, or NULL if all is well. */
json_object *read_problems(const char *pool);
/* An array of the bins that hold chunks. */
json_object *read_bins(const char *pool);
/* An array of allocating stacks, from the file leaks or leaks_by_heap. */
json_object *read_sites(const char *pool, const char *name);

#endif
