// SPDX-License-Identifier: GPL-2.0
#include "../../module/pool/alloc.h"
#include "../../module/pool/debug.h"
#include "../../module/pool/free.h"
#include "../../module/pool/internal.h"
#include "rig.h"

struct rig_quota {
	struct ptpool_quota quota;
	struct rig *rig;
};

static int charge(struct ptpool_quota *quota, size_t bytes)
{
	return rig_charge(container_of(quota, struct rig_quota, quota)->rig, bytes);
}

static void uncharge(struct ptpool_quota *quota, size_t bytes)
{
	rig_uncharge(container_of(quota, struct rig_quota, quota)->rig, bytes);
}

int inside_create(struct rig *rig, const struct ptpool_config *config)
{
	struct rig_quota *quota = kunit_kzalloc(rig->test, sizeof(*quota), GFP_KERNEL);
	struct ptpool *pool;

	if (!quota)
		return -ENOMEM;
	*quota = (struct rig_quota){ { .charge = charge, .uncharge = uncharge }, rig };
	pool = ptpool_create_backed(config, &(struct ptpool_backing){ .quota = &quota->quota });
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	rig->pool = pool;
	return 0;
}

void inside_discard(struct ptpool *pool)
{
	ptpool_discard(pool);
}

static void do_nothing(struct work_struct *work)
{
}

void inside_stop_worker(struct ptpool *pool)
{
	cancel_delayed_work_sync(&pool->work);
	pool->work.work.func = do_nothing;
	cancel_work_sync(&pool->refill_work);
	pool->refill_work.func = do_nothing;
}

void inside_disable_caches(struct ptpool *pool)
{
	struct ptpool_arena *arena;

	pool->caching = false;
	pool->fast_path_max = 0;
	ptpool_for_each_arena(arena, pool)
		arena->core.config.cached = false;
}

void inside_unlimit_reports(struct ptpool *pool)
{
	pool->fault_limit.interval = 0;
}

struct pt_arena *inside_lock_arena(struct ptpool *pool)
{
	struct ptpool_arena *arena = READ_ONCE(per_cpu_ptr(pool->cpus, 0)->arena);

	ptpool_arena_lock(arena);
	__release(&arena->lock);
	return &arena->core;
}

/* Looking leaves nothing to report. */
void inside_unlock_arena(struct pt_arena *core)
{
	struct ptpool_arena *arena = container_of(core, struct ptpool_arena, core);

	__acquire(&arena->lock);
	spin_unlock_irqrestore(&arena->lock, arena->irq_flags);
}

const char *inside_name(const struct ptpool *pool)
{
	return pool->name;
}

struct shrinker *inside_shrinker(const struct ptpool *pool)
{
	return pool->shrinker;
}

void inside_settled_stats(struct ptpool *pool, struct ptpool_stats *stats)
{
	ptpool_get_settled_stats(pool, stats);
}

struct pt_place inside_place(const struct ptpool *pool, const void *block)
{
	return ptpool_locate(block).place;
}

depot_stack_handle_t inside_stack(struct ptpool *pool, void *block)
{
	struct ptpool_record record = {};

	return ptpool_debug_record(pool, pt_block_chunk(block), &record) ? record.stack : 0;
}

static struct outcome outcome_of(void *block, const struct ptpool_request *request)
{
	return (struct outcome){ block, request->step, request->effects };
}

struct outcome inside_alloc(struct ptpool *pool, size_t size, size_t align)
{
	struct ptpool_request request = { .size = size, .align = align, .gfp = GFP_QUIET };

	return outcome_of(ptpool_serve_alloc(pool, &request), &request);
}

struct outcome inside_realloc(struct ptpool *pool, void *block, size_t size)
{
	struct ptpool_request request = { .size = size, .gfp = GFP_QUIET };

	return outcome_of(ptpool_serve_realloc(pool, block, &request), &request);
}

struct outcome inside_free(struct ptpool *pool, void *block)
{
	struct ptpool_request request = {};

	ptpool_serve_free(pool, block, &request);
	return outcome_of(NULL, &request);
}
