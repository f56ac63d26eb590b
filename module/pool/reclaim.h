/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_RECLAIM_H
#define PTPOOL_POOL_RECLAIM_H

#include "arena.h"

/* Which empty heaps go. The reserve's first heap never does. */
enum ptpool_release {
	PTPOOL_RELEASE_AGED, /* the spare ones that were empty at the last tidy too */
	PTPOOL_RELEASE_SPARE, /* all but those that keep the reserve topped up */
	PTPOOL_RELEASE_ALL,
};

size_t ptpool_release_empty(struct ptpool_arena *arena, enum ptpool_release which);
size_t ptpool_release_all_empty(struct ptpool *pool, enum ptpool_release which);
void ptpool_gather(struct ptpool *pool, unsigned long caller);
void ptpool_tidy_soon(struct ptpool *pool);

/* After a free: its heap may now hold nothing but cached chunks, if anything. */
static inline void ptpool_tidy_after_free(struct ptpool *pool)
{
	if (unlikely(!delayed_work_pending(&pool->tidy_work)))
		ptpool_tidy_soon(pool);
}

int ptpool_reclaim_init(struct ptpool *pool);
void ptpool_reclaim_exit(struct ptpool *pool);

#endif
