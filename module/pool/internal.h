/* SPDX-License-Identifier: GPL-2.0 */
/* The files that offer only a few calls, from the lowest up. Each calls only those before it. */
#ifndef PTPOOL_POOL_INTERNAL_H
#define PTPOOL_POOL_INTERNAL_H

#include "arena.h"
#include "heap.h"
#include "policy.h"

/* pagemap.c */
int ptpool_pagemap_add(struct pt_heap *heap, gfp_t gfp);
void ptpool_pagemap_remove(struct pt_heap *heap);
int ptpool_pagemap_init(void);
void ptpool_pagemap_exit(void);

/* grow.c */
struct pt_heap *ptpool_create_heap_for(struct ptpool_arena *arena,
				       const struct ptpool_mapping *mapping);
int ptpool_grow_by(struct ptpool_arena *arena, struct ptpool_heap_plan plan, bool charge_nowait);
struct pt_chunk *ptpool_grow_for(struct ptpool_arena *arena, struct ptpool_request *request,
				 struct ptpool_heap_plan plan);
struct pt_chunk *ptpool_remap_single_heap(struct pt_heap *old, struct ptpool_request *request);

/* held.c */
void ptpool_retry_held_chunks(struct ptpool *pool);

/* reclaim.c */
size_t ptpool_release_empty(struct ptpool_arena *arena, enum ptpool_urgency urgency, size_t enough);
size_t ptpool_reclaim(struct ptpool *pool, enum ptpool_urgency urgency, unsigned long caller);
size_t ptpool_unpinned_empty_bytes(struct ptpool_arena *arena);
bool ptpool_make_room(struct ptpool *pool, size_t bytes);
void ptpool_drop_standby(struct ptpool *pool);

/* limits.c */
int ptpool_set_reserve_and_limit(struct ptpool *pool, size_t reserve, size_t limit);
int ptpool_adjust_limits(struct ptpool *pool, const size_t *reserve, const size_t *limit,
			 bool may_lower);
int ptpool_renew_pinned(struct ptpool *pool, bool charge_nowait);
bool ptpool_pinned_is_stale(const struct ptpool *pool);

/* watermark.c */
struct pt_chunk *ptpool_alloc_reserve(struct ptpool *pool, struct ptpool_request *request);
struct pt_chunk *ptpool_alloc_reserve_surplus(struct ptpool *pool, struct ptpool_request *request);
void ptpool_note_reserve_use(struct ptpool *pool);
void ptpool_raise_standby(struct ptpool_arena *arena, u32 span);
void ptpool_check_watermarks(struct ptpool *pool);
void ptpool_refill_worker(struct work_struct *work);
void ptpool_memcg_refill_worker(struct work_struct *work);

/* slowpath.c */
struct pt_chunk *ptpool_alloc_slowpath(struct ptpool_arena *arena, struct ptpool_request *request);
void ptpool_report_failure(struct ptpool *pool, const struct ptpool_request *request);

/* check.c. @problem may run under an arena's lock; @place is NULL if it concerns a whole arena. */
typedef void ptpool_problem_fn(void *data, const char *what, const struct pt_place *place);
int ptpool_check_each(struct ptpool *pool, ptpool_problem_fn *problem, void *data);

/* leaks.c */
void ptpool_report_leaks(struct ptpool *pool, unsigned long caller);
void ptpool_forget_live_blocks(struct ptpool *pool);

/* stats.c */
void ptpool_get_settled_stats(struct ptpool *pool, struct ptpool_stats *stats);

/* worker.c */
void ptpool_worker(struct work_struct *work);
void ptpool_print_deferred_failure(struct ptpool *pool);

/* shrinker.c */
int ptpool_shrinker_init(struct ptpool *pool);
void ptpool_shrinker_exit(struct ptpool *pool);

/* oom.c */
int ptpool_oom_report_init(void);
void ptpool_oom_report_exit(void);

/* reset.c */
void ptpool_empty_heaps(struct ptpool *pool);

/* lifecycle.c */
struct ptpool *ptpool_create_backed(const struct ptpool_config *config,
				    const struct ptpool_backing *backing);
void ptpool_discard(struct ptpool *pool);
int ptpool_pools_init(void);
void ptpool_pools_exit(void);

#endif
