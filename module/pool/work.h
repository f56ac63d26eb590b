/* SPDX-License-Identifier: GPL-2.0 */
/* Asking for the pool's workers, which are in worker.c and watermark.c. Any context. */
#ifndef PTPOOL_POOL_WORK_H
#define PTPOOL_POOL_WORK_H

#include "pool.h"

/* The bits of pool->pending. */
#define PTPOOL_WORK_TICK BIT(0) /* run at pool->tick_due */
#define PTPOOL_WORK_NOW BIT(1)
#define PTPOOL_WORK_REPORT BIT(2) /* print pool->failed_request */
#define PTPOOL_WORK_RECLAIM BIT(3) /* drain the caches, and release the empty heaps */

void ptpool_start_tick(struct ptpool *pool);
void ptpool_wake_worker(struct ptpool *pool, int work);
void ptpool_wake_refill(struct ptpool *pool);
void ptpool_wake_memcg_refill(struct ptpool *pool);

/*
 * Call after a change under an arena's lock. The worker clears the bit before it
 * takes that lock, so either it sees the change or this sees the bit clear.
 */
static __always_inline void ptpool_need_tick(struct ptpool *pool)
{
	if (unlikely(!(atomic_read(&pool->pending) & PTPOOL_WORK_TICK)))
		ptpool_start_tick(pool);
}

int ptpool_take_work(struct ptpool *pool);
void ptpool_resume_tick(struct ptpool *pool);
void ptpool_cancel_work(struct ptpool *pool);
int ptpool_workqueues_init(void);
void ptpool_workqueues_exit(void);

#endif
