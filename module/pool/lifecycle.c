// SPDX-License-Identifier: GPL-2.0
/* The life of a pool. */
#include <linux/cpuhotplug.h>
#include <linux/device.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "affinity.h"
#include "cache.h"
#include "debug.h"
#include "drain.h"
#include "internal.h"
#include "registry.h"
#include "report.h"

static enum cpuhp_state hotplug_state;

static int configure(struct ptpool *pool, const struct ptpool_config *config)
{
	if (config->flags & ~PTPOOL_ALL_FLAGS || config->heap_size > PTPOOL_MAX_HEAP)
		return -EINVAL;
	if (config->max_fast && (config->max_fast < PT_MIN_CHUNK || config->max_fast > PT_MAX_FAST))
		return -EINVAL;

	pool->limit = ptpool_round_limit(config->limit);
	pool->heap_size = min_t(size_t, PAGE_ALIGN(config->heap_size), pool->limit);
	pool->max_request = min_not_zero(config->max_request, (size_t)PT_MAX_REQUEST);
	pool->flags = config->flags;
	if (!(pool->flags & (PTPOOL_NO_FASTBINS | PTPOOL_POISON)))
		pool->max_fast = round_down(config->max_fast, PT_ALIGN) ?: PT_DEFAULT_MAX_FAST;
	pool->caching = !ptpool_is_classic(pool) && !ptpool_is_debugged(pool);
	pool->nr_arenas = min_not_zero(config->arenas, num_possible_cpus());
	if (ptpool_is_classic(pool) || ptpool_is_fixed(pool))
		pool->nr_arenas = 1;
	pool->nr_all_arenas = pool->nr_arenas;
	pool->oom = config->oom;
	pool->oom_data = config->oom_data;
	ptpool_update_fast_paths(pool);
	return ptpool_debug_prepare(pool);
}

static void init_state(struct ptpool *pool)
{
	pool->space.tag_key = get_random_u64() | 1;
	pool->space.link_key = get_random_long() | 1;
	spin_lock_init(&pool->lock);
	mutex_init(&pool->mutex);
	mutex_init(&pool->limits_mutex);
	mutex_init(&pool->release_mutex);
	init_waitqueue_head(&pool->mapping_wait);
	INIT_LIST_HEAD(&pool->oom_callers);
	INIT_LIST_HEAD(&pool->released);
	INIT_DELAYED_WORK(&pool->work, ptpool_worker);
	INIT_WORK(&pool->refill_work, ptpool_refill_worker);
	INIT_WORK(&pool->memcg_refill_work, ptpool_memcg_refill_worker);
	ptpool_report_init(pool);
}

static int alloc_parts(struct ptpool *pool)
{
	gfp_t gfp = GFP_KERNEL | pool->backing.gfp;
	unsigned int cpu;

	pool->cpus = __alloc_percpu_gfp(sizeof(struct ptpool_cpu), SMP_CACHE_BYTES, gfp);
	pool->arenas = kcalloc(pool->nr_arenas + 1, sizeof(*pool->arenas), gfp);
	pool->node_arenas = kcalloc(nr_node_ids, sizeof(*pool->node_arenas), gfp);
	if (!pool->cpus || !pool->arenas || !pool->node_arenas || ptpool_assign_arenas(pool))
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(pool->cpus, cpu)->cache = &ptpool_no_cache;
	pool->reserve = ptpool_arena_create(pool, pool->nr_arenas, raw_smp_processor_id());
	return pool->reserve ? 0 : -ENOMEM;
}

/* This also takes a pool that is only partly made. */
static void free_pool(struct ptpool *pool)
{
	ptpool_shrinker_exit(pool);
	ptpool_cancel_work(pool);
	if (atomic_read(&pool->pending) & PTPOOL_WORK_REPORT)
		ptpool_print_deferred_failure(pool);
	/* Its look at the arenas may have met damage, and asked for a repair. */
	ptpool_cancel_work(pool);

	if (pool->reserve) {
		ptpool_forget_live_blocks(pool);
		ptpool_forget_cached(pool);
	}
	ptpool_unmap_released(pool);
	for (unsigned int i = 0; pool->arenas && i <= pool->nr_arenas && pool->arenas[i]; i++)
		ptpool_arena_destroy(pool->arenas[i]);
	kfree(pool->arenas);
	kfree(pool->node_arenas);
	free_percpu(pool->cpus);
	ptpool_backing_exit(&pool->backing);

	memzero_explicit(&pool->space, sizeof(pool->space));
	/* Another pool may be naming this one in a report. */
	kvfree_rcu(pool, rcu);
}

/* @backing may be NULL. */
struct ptpool *ptpool_create_backed(const struct ptpool_config *config,
				    const struct ptpool_backing *backing)
{
	static const struct ptpool_config defaults;
	bool accounted;
	struct ptpool *pool;
	int err;

	config = config ?: &defaults;
	accounted = config->flags & PTPOOL_ACCOUNT || (backing && backing->gfp);
	pool = kzalloc(sizeof(*pool), accounted ? GFP_KERNEL_ACCOUNT : GFP_KERNEL);
	if (!pool)
		return ERR_PTR(-ENOMEM);
	init_state(pool);
	if (backing)
		ptpool_backing_copy(&pool->backing, backing);
	if (accounted && !pool->backing.gfp)
		ptpool_backing_account(&pool->backing);

	err = ptpool_set_name(pool, config->name) ?: configure(pool, config) ?: alloc_parts(pool);
	err = err ?: ptpool_set_reserve_and_limit(pool, config->reserve, config->limit);
	err = err ?: ptpool_shrinker_init(pool);
	if (err) {
		free_pool(pool);
		return ERR_PTR(err);
	}
	ptpool_register(pool);
	return pool;
}

struct ptpool *ptpool_create(const struct ptpool_config *config)
{
	return ptpool_create_backed(config, NULL);
}
EXPORT_SYMBOL_GPL(ptpool_create);

static void finish_rcu_frees(struct ptpool *pool)
{
	/* Pairs with the last access of such a free. */
	if (atomic_long_read_acquire(&pool->rcu_frees))
		rcu_barrier();
}

/* Destroy a pool without a word about its live blocks. */
void ptpool_discard(struct ptpool *pool)
{
	finish_rcu_frees(pool);
	ptpool_unregister(pool);
	free_pool(pool);
}

void ptpool_destroy(struct ptpool *pool)
{
	if (IS_ERR_OR_NULL(pool))
		return;
	might_sleep();
	finish_rcu_frees(pool);
	ptpool_report_leaks(pool, _RET_IP_);
	ptpool_discard(pool);
}
EXPORT_SYMBOL_GPL(ptpool_destroy);

void ptpool_reset(struct ptpool *pool)
{
	might_sleep();
	finish_rcu_frees(pool);
	ptpool_empty_heaps(pool);
}
EXPORT_SYMBOL_GPL(ptpool_reset);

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

static int cpu_dead(unsigned int cpu)
{
	ptpool_for_each_pool(ptpool_drain_dead_cpu, cpu);
	return 0;
}

int __init ptpool_pools_init(void)
{
	int err;

	pt_large_init();
	err = ptpool_arena_slab_init();
	if (err)
		return err;
	err = ptpool_backing_slab_init();
	if (err)
		goto free_arena_slab;
	err = ptpool_pagemap_init();
	if (err)
		goto free_backing_slab;
	err = ptpool_workqueues_init();
	if (err)
		goto free_pagemap;
	err = ptpool_oom_report_init();
	if (err)
		goto free_workqueues;
	err = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "ptpool:dead", NULL, cpu_dead);
	if (err < 0)
		goto remove_oom_report;
	hotplug_state = err;
	return 0;

remove_oom_report:
	ptpool_oom_report_exit();
free_workqueues:
	ptpool_workqueues_exit();
free_pagemap:
	ptpool_pagemap_exit();
free_backing_slab:
	ptpool_backing_slab_exit();
free_arena_slab:
	ptpool_arena_slab_exit();
	return err;
}

void ptpool_pools_exit(void)
{
	struct ptpool *pool;

	/* Every driver has gone by now, but such a pool's shrinker and timer would still run. */
	while ((pool = ptpool_any_pool())) {
		pr_err("%s: never destroyed by its driver\n", pool->name);
		ptpool_destroy(pool);
	}
	cpuhp_remove_state_nocalls(hotplug_state);
	ptpool_oom_report_exit();
	ptpool_workqueues_exit();
	ptpool_pagemap_exit();
	ptpool_backing_slab_exit();
	ptpool_arena_slab_exit();
}
