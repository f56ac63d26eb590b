// SPDX-License-Identifier: GPL-2.0
#include <linux/kmemleak.h>
#include <linux/slab.h>

#include "depot.h"
#include "policy.h"

/* Senders that race may overshoot by a batch each. */
static bool has_room(const struct ptpool_arena *arena)
{
	size_t budget = ptpool_thresholds.min_budget + READ_ONCE(arena->depot.earned);

	return READ_ONCE(arena->depot.bytes) < min(budget, ptpool_max_budget(arena));
}

/* Return: an empty batch for @arena; or NULL if its depot is full, or memory is short. */
struct ptpool_batch *ptpool_batch_create(struct ptpool_arena *arena)
{
	struct ptpool_batch *batch;

	if (!has_room(arena))
		return NULL;
	/* A free has no flags to go by, so this does not even wake kswapd. */
	batch = ptpool_backing_alloc(&arena->pool->backing, sizeof(*batch), __GFP_NOMEMALLOC,
				     NUMA_NO_NODE);
	if (!batch)
		return NULL;
	/* A chunk's address lies in the block before it, and would hide a leak of that. */
	kmemleak_ignore(batch);
	batch->arena = arena;
	batch->bytes = 0;
	batch->count = 0;
	return batch;
}

/* Leave @batch in the depot of its arena, or free it if it is empty. */
void ptpool_depot_put(struct ptpool_batch *batch, unsigned long caller)
{
	struct ptpool_arena *arena = batch->arena;
	struct ptpool_depot *depot = &arena->depot;

	if (!batch->count) {
		kfree(batch);
		return;
	}
	ptpool_arena_lock(arena);
	list_add(&batch->link, &depot->batches);
	WRITE_ONCE(depot->nr_batches, depot->nr_batches + 1);
	WRITE_ONCE(depot->bytes, depot->bytes + batch->bytes);
	ptpool_arena_unlock_and_tick(arena, caller);
}

/* Return: the newest batch, or NULL. One that is taken @to_reuse its chunks earns budget. */
struct ptpool_batch *ptpool_depot_get(struct ptpool_arena *arena, bool to_reuse,
				      unsigned long caller)
{
	struct ptpool_depot *depot = &arena->depot;
	struct ptpool_batch *batch;

	if (!ptpool_depot_has_batch(arena))
		return NULL;
	ptpool_arena_lock(arena);
	batch = list_first_entry_or_null(&depot->batches, struct ptpool_batch, link);
	if (batch) {
		list_del(&batch->link);
		WRITE_ONCE(depot->nr_batches, depot->nr_batches - 1);
		WRITE_ONCE(depot->bytes, depot->bytes - batch->bytes);
	}
	if (batch && to_reuse) {
		WRITE_ONCE(depot->earned,
			   min(depot->earned + batch->bytes, ptpool_max_budget(arena)));
		WRITE_ONCE(arena->last_used, jiffies);
	}
	ptpool_arena_unlock(arena, caller);
	return batch;
}
