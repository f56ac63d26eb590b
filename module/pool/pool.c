// SPDX-License-Identifier: GPL-2.0
/* The life of a pool. */
#include <linux/device.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "arena.h"
#include "cache.h"
#include "debug.h"
#include "heaps.h"
#include "reclaim.h"
#include "registry.h"
#include "report.h"
#include "reserve.h"

static int set_sizes(struct ptpool *pool, const struct ptpool_config *config)
{
	if (config->limit && (config->limit < PAGE_SIZE || config->reserve > config->limit))
		return -EINVAL;
	if (config->reserve > PTPOOL_MAX_HEAP || config->heap_size > PTPOOL_MAX_HEAP)
		return -EINVAL;

	pool->limit = round_down(config->limit, PAGE_SIZE) ?: SIZE_MAX;
	pool->heap_size = min_t(size_t, PAGE_ALIGN(config->heap_size), pool->limit);
	pool->reserve_size = min_t(size_t, PAGE_ALIGN(config->reserve), pool->limit);
	/* A limit of a page or two, rounded down, may leave too little to keep the promise. */
	if (config->reserve && pool->reserve_size < ptpool_reserve_floor(config->reserve))
		return -EINVAL;

	pool->max_request = min_not_zero(config->max_request, (size_t)PT_MAX_REQUEST);
	return 0;
}

static int configure(struct ptpool *pool, const struct ptpool_config *config)
{
	int err = set_sizes(pool, config);

	if (err)
		return err;
	if (config->flags & ~PTPOOL_ALL_FLAGS)
		return -EINVAL;
	if (config->max_fast && (config->max_fast < PT_MIN_CHUNK || config->max_fast > PT_MAX_FAST))
		return -EINVAL;

	pool->flags = config->flags;
	if (!(pool->flags & (PTPOOL_NO_FASTBINS | PTPOOL_POISON)))
		pool->max_fast = round_down(config->max_fast, PT_ALIGN) ?: PT_DEFAULT_MAX_FAST;
	pool->caching = !ptpool_is_classic(pool) && !ptpool_is_debugged(pool);
	pool->nr_arenas = min_not_zero(config->arenas, num_possible_cpus());
	if (ptpool_is_classic(pool) || ptpool_is_fixed(pool))
		pool->nr_arenas = 1;
	pool->oom = config->oom;
	pool->oom_data = config->oom_data;
	return ptpool_debug_prepare(pool);
}

static void init_state(struct ptpool *pool, struct ptpool_backing *backing)
{
	pool->backing = backing;
	pool->space.tag_key = get_random_u64() | 1;
	pool->space.link_key = get_random_long() | 1;
	spin_lock_init(&pool->lock);
	mutex_init(&pool->map_mutex);
	mutex_init(&pool->drain_mutex);
	init_waitqueue_head(&pool->transit_wait);
	INIT_LIST_HEAD(&pool->oom_callers);
	ptpool_report_init(pool);
}

struct ptpool *ptpool_create_backed(const struct ptpool_config *config,
				    struct ptpool_backing *backing)
{
	static const struct ptpool_config defaults;
	struct ptpool *pool;
	int err;

	config = config ?: &defaults;
	pool = kzalloc(sizeof(*pool), GFP_KERNEL | backing->gfp);
	if (!pool)
		return ERR_PTR(-ENOMEM);
	init_state(pool, backing);

	err = ptpool_set_name(pool, config->name) ?: configure(pool, config);
	if (err)
		goto free_pool;
	err = ptpool_heaps_init(pool);
	if (err)
		goto free_pool;
	err = ptpool_caches_init(pool);
	if (err)
		goto free_map;
	err = ptpool_arenas_init(pool);
	if (err)
		goto free_caches;
	err = ptpool_reclaim_init(pool);
	if (err)
		goto free_arenas;
	err = ptpool_reserve_init(pool);
	if (err)
		goto stop_reclaim;
	ptpool_register(pool);
	return pool;

stop_reclaim:
	ptpool_reclaim_exit(pool);
free_arenas:
	ptpool_arenas_exit(pool);
free_caches:
	ptpool_caches_exit(pool);
free_map:
	ptpool_heaps_exit(pool);
free_pool:
	kfree(pool);
	return ERR_PTR(err);
}

struct ptpool *ptpool_create(const struct ptpool_config *config)
{
	return ptpool_create_backed(config, &ptpool_vmalloc_backing);
}
EXPORT_SYMBOL_GPL(ptpool_create);

/* Destroy a pool without a word about its live blocks. */
void ptpool_discard(struct ptpool *pool)
{
	ptpool_unregister(pool);
	ptpool_reclaim_exit(pool);
	ptpool_report_exit(pool);
	ptpool_arenas_exit(pool);
	ptpool_caches_exit(pool);
	ptpool_heaps_exit(pool);
	kfree_sensitive(pool);
}

void ptpool_destroy(struct ptpool *pool)
{
	if (IS_ERR_OR_NULL(pool))
		return;
	might_sleep();
	ptpool_report_leaks(pool, _RET_IP_);
	ptpool_discard(pool);
}
EXPORT_SYMBOL_GPL(ptpool_destroy);

static void destroy_managed(void *pool)
{
	ptpool_destroy(pool);
}

struct ptpool *devm_ptpool_create(struct device *dev, const struct ptpool_config *config)
{
	struct ptpool_config named = config ? *config : (struct ptpool_config){};
	char name[PTPOOL_NAME_MAX];
	struct ptpool *pool;
	int err;

	/* A long device name is no fault of the driver's, so it is cut, not refused. */
	if (!named.name && dev_name(dev)) {
		strscpy(name, dev_name(dev), sizeof(name));
		named.name = name;
	}
	pool = ptpool_create(&named);
	if (IS_ERR(pool))
		return pool;
	err = devm_add_action_or_reset(dev, destroy_managed, pool);
	return err ? ERR_PTR(err) : pool;
}
EXPORT_SYMBOL_GPL(devm_ptpool_create);

int __init ptpool_pools_init(void)
{
	int err = ptpool_arena_slab_init();

	if (err)
		return err;
	err = ptpool_hotplug_init();
	if (err)
		ptpool_arena_slab_exit();
	return err;
}

void ptpool_pools_exit(void)
{
	ptpool_hotplug_exit();
	ptpool_arena_slab_exit();
}
