// SPDX-License-Identifier: GPL-2.0
/*
 * The calls that may not fail, whatever soak.sh does to the kernel's allocators: atomic bursts
 * within the reserve's promise, and __GFP_NOFAIL.
 */
#include "soak.h"

#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sizes.h>

#define RESERVE SZ_256K
#define BLOCKS 24
#define LARGEST (RESERVE * 3 / 4 / BLOCKS - 32)

static struct soak_rig rig = { .config = { .name = "soak-burst", .reserve = RESERVE } };
static struct task_struct *task;

static void make_burst(struct soak_actor *actor)
{
	struct ptpool_stats before, after;
	void *blocks[BLOCKS];
	unsigned int failed = 0;

	ptpool_trim(rig.pool);
	ptpool_get_stats(rig.pool, &before);
	soak_accept_failures(true);
	for (size_t i = 0; i < BLOCKS; i++) {
		blocks[i] = ptpool_alloc(rig.pool, 1 + soak_below(actor, LARGEST),
					 GFP_ATOMIC | __GFP_NOWARN);
		failed += !blocks[i];
	}
	soak_accept_failures(false);
	ptpool_get_stats(rig.pool, &after);
	ptpool_free_bulk(rig.pool, BLOCKS, blocks);

	if (failed != after.failed_injected - before.failed_injected)
		soak_error(&rig, "%u calls of a burst within the reserve failed", failed);
	/* With no limit, only the kernel's allocators can have sent a call to the reserve. */
	soak_count(SOAK_BURSTS_FROM_RESERVE, after.reserve_free < before.reserve_free);
	soak_count(SOAK_BURSTS_THAT_GREW,
		   after.mapped - after.reserve_free > before.mapped - before.reserve_free &&
			   after.reserve_free == before.reserve_free);
}

static void insist(struct soak_actor *actor)
{
	void *block;

	soak_accept_failures(true);
	block = ptpool_alloc(rig.pool, 1 + soak_below(actor, 2 * RESERVE),
			     GFP_KERNEL | __GFP_NOFAIL);
	soak_accept_failures(false);
	if (!block)
		soak_error(&rig, "a call with __GFP_NOFAIL failed");
	ptpool_free(rig.pool, block);
	soak_count(SOAK_GFP_NOFAIL, 1);
}

static int run_bursts(void *data)
{
	struct soak_actor *actor = data;

	while (!kthread_should_stop()) {
		if (soak_below(actor, 4))
			make_burst(actor);
		else
			insist(actor);
		msleep(20);
	}
	return 0;
}

/* soak_bursts_stop() cleans up after a failure too. */
int soak_bursts_start(void)
{
	static struct soak_actor actor;

	rig.pool = ptpool_create(&rig.config);
	if (IS_ERR(rig.pool))
		return PTR_ERR(rig.pool);
	soak_actor_init(&actor);
	task = kthread_run(run_bursts, &actor, "soak_bursts");
	return PTR_ERR_OR_ZERO(task);
}

void soak_bursts_stop(void)
{
	if (!IS_ERR_OR_NULL(task))
		kthread_stop(task);
	ptpool_destroy(rig.pool);
}
