/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_SOAK_H
#define PTPOOL_SOAK_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/atomic.h>
#include <linux/percpu.h>
#include <linux/prandom.h>
#include <linux/ptpool.h>
#include <linux/sched.h>

#define SOAK_SLOTS 256

/* main.c has their names. */
enum soak_count {
	SOAK_ERRORS,
	SOAK_CALLS,
	SOAK_ALLOC,
	SOAK_ZALLOC,
	SOAK_ALIGNED,
	SOAK_REALLOC_IN_PLACE,
	SOAK_REALLOC_MOVED,
	SOAK_FREE,
	SOAK_FREE_ELSEWHERE,
	SOAK_BYTES_VERIFIED,
	SOAK_GFP_KERNEL,
	SOAK_GFP_NOFS,
	SOAK_GFP_NOIO,
	SOAK_GFP_NOWAIT,
	SOAK_UNDER_SPINLOCK,
	SOAK_IN_SOFTIRQ,
	SOAK_IN_HARDIRQ,
	SOAK_NESTED,
	SOAK_OOM_CALLBACKS,
	SOAK_CHECKS,
	SOAK_BYTES_TRIMMED,
	SOAK_POOLS_EMPTIED,
	SOAK_POOLS_ABANDONED,
	SOAK_RESERVES_USED,
	SOAK_FAILED_CREATE,
	SOAK_FAILED_LIMIT,
	SOAK_FAILED_RESERVE,
	SOAK_FAILED_BACKING,
	SOAK_FAILED_INJECTED,
	SOAK_MEMDUP_AND_FREE_SENSITIVE,
	SOAK_STRINGS_AND_POOL_OF,
	SOAK_DMA_BLOCKS,
	SOAK_FREE_RCU,
	SOAK_USER_COPIES,
	SOAK_LIMITS_CHANGED,
	SOAK_RESETS,
	SOAK_NODE,
	SOAK_RELOCATED,
	SOAK_KVFREE,
	SOAK_BULK,
	SOAK_MAPPED,
	SOAK_HELD_BLOCKS,
	SOAK_IN_RECLAIM,
	SOAK_GFP_NOFAIL,
	SOAK_DIRECT_MAP_BLOCKS,
	SOAK_BURSTS_THAT_GREW,
	SOAK_BURSTS_FROM_RESERVE,
	SOAK_COUNTS,
};

/* A place for one block, which any context on any CPU may claim. */
struct soak_slot {
	atomic_t claimed;
	u8 *block;
	size_t size;
	u8 pattern;
	unsigned int cpu;
};

/* A pool and its blocks. Whoever has claimed a slot keeps the pool from being replaced. */
struct soak_rig {
	struct ptpool_config config;
	struct ptpool *pool;
	atomic_long_t failures;
	struct soak_slot slots[SOAK_SLOTS];
};

/* One thread or timer. */
struct soak_actor {
	struct rnd_state random;
	bool in_call;
};

DECLARE_PER_CPU(u64[SOAK_COUNTS], soak_counts);

static inline void soak_count(enum soak_count what, u64 amount)
{
	this_cpu_add(soak_counts[what], amount);
}

static inline u32 soak_below(struct soak_actor *actor, u32 bound)
{
	return reciprocal_scale(prandom_u32_state(&actor->random), bound);
}

static inline bool soak_claim(struct soak_slot *slot)
{
	return !atomic_xchg_acquire(&slot->claimed, 1);
}

static inline void soak_release(struct soak_slot *slot)
{
	atomic_set_release(&slot->claimed, 0);
}

/* With their task filter on, failslab and fail_page_alloc strike only the tasks that ask. */
static inline void soak_accept_failures(bool accept)
{
#ifdef CONFIG_FAULT_INJECTION
	current->make_it_fail = accept;
#endif
}

/* main.c */
__printf(2, 3) void soak_error(const struct soak_rig *rig, const char *format, ...);
void soak_actor_init(struct soak_actor *actor);

/* block.c */
bool soak_block_step(struct soak_actor *actor, struct soak_rig *rig, gfp_t gfp);
void soak_block_verify(const struct soak_rig *rig, const struct soak_slot *slot, size_t size);
void soak_block_free(struct soak_rig *rig, struct soak_slot *slot);

/* burst.c */
int soak_bursts_start(void);
void soak_bursts_stop(void);

/* calls.c */
int soak_calls_start(void);
void soak_calls_stop(void);

/* rig.c */
int soak_rigs_start(void);
void soak_rigs_stop(void);
struct soak_rig *soak_rig_pick(struct soak_actor *actor, gfp_t gfp);

/* worker.c */
int soak_workers_start(void);
void soak_workers_stop(void);

#endif /* PTPOOL_SOAK_H */
