// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/shrinker.h>

#include "../../module/pool/block.h"
#include "contexts.h"
#include "log.h"
#include "rig.h"

static unsigned long long seed = 1;
module_param(seed, ullong, 0);
MODULE_PARM_DESC(seed, "The seed of every random choice");

static const struct pool_kind {
	const char *name;
	unsigned int flags;
} kinds[] = {
	{ "default", 0 },
	{ "classic", PTPOOL_CLASSIC },
	{ "debugged", PTPOOL_DEBUG_FLAGS },
};

KUNIT_ARRAY_PARAM_DESC(kinds, kinds, name);

const void *pool_kinds_gen_params(const void *prev, char *desc)
{
	return kinds_gen_params(prev, desc);
}

unsigned int pool_kind(struct kunit *test)
{
	return ((const struct pool_kind *)test->param_value)->flags;
}

static bool may_sleep(void)
{
	return in_task() && preemptible() && !rcu_preempt_depth();
}

/* Pages count from before they are allocated until after they are freed. */
static int rig_charge(struct ptpool_quota *quota, size_t bytes)
{
	struct rig *rig = container_of(quota, struct rig, quota);
	long mapped, peak = atomic_long_read(&rig->peak);

	KUNIT_EXPECT_TRUE(rig->test, may_sleep());
	if (rig->before_map)
		rig->before_map(rig);
	if (bytes > READ_ONCE(rig->largest_map)) {
		atomic_inc(&rig->refusals);
		return -ENOMEM;
	}
	mapped = atomic_long_add_return(bytes, &rig->mapped);
	KUNIT_EXPECT_LE(rig->test, (size_t)mapped, rig->limit);
	while (peak < mapped && !atomic_long_try_cmpxchg(&rig->peak, &peak, mapped))
		;
	atomic_inc(&rig->maps);
	return 0;
}

static void rig_uncharge(struct ptpool_quota *quota, size_t bytes)
{
	struct rig *rig = container_of(quota, struct rig, quota);

	KUNIT_EXPECT_TRUE(rig->test, may_sleep());
	atomic_long_sub(bytes, &rig->mapped);
}

static void rig_destroy(void *data)
{
	struct rig *rig = data;

	if (rig->pool) {
		rig_release_worker(rig);
		KUNIT_EXPECT_EQ(rig->test, rig_faults(rig), rig->expected_faults);
		KUNIT_EXPECT_EQ(rig->test, ptpool_check(rig->pool), rig->damaged ? -EUCLEAN : 0);
		rig_expect_balance(rig);
		ptpool_discard(rig->pool);
	}
	KUNIT_EXPECT_EQ(rig->test, atomic_long_read(&rig->mapped), 0);
}

struct rig *rig_create_from(struct kunit *test, const struct ptpool_config *config)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct ptpool_config named = *config;
	struct ptpool *pool;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	move_to_cpu(test, 0);
	rig->test = test;
	rig->quota = (struct ptpool_quota){ .charge = rig_charge, .uncharge = rig_uncharge };
	rig->limit = config->limit ?: SIZE_MAX;
	rig_allow_maps(rig);
	log_skip(rig);

	named.name = config->name ?: "kunit";
	pool = ptpool_create_backed(&named, &(struct ptpool_backing){ .quota = &rig->quota });
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	rig->pool = pool;
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, rig_destroy, rig), 0);
	return rig;
}

/* The result is valid until the next call. Sleeps. */
const struct ptpool_stats *rig_stats(struct rig *rig)
{
	ptpool_get_settled_stats(rig->pool, &rig->stats);
	return &rig->stats;
}

u64 rig_faults(struct rig *rig)
{
	const struct ptpool_stats *stats = rig_stats(rig);

	return stats->fault_double_free + stats->fault_foreign + stats->fault_wrong_pool +
	       stats->fault_interior + stats->fault_misaligned + stats->fault_header +
	       stats->fault_link + stats->fault_red_zone + stats->fault_poison;
}

/* An allocation without which the case cannot go on. */
void *rig_alloc(struct rig *rig, size_t size)
{
	void *block = ptpool_alloc(rig->pool, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL_MSG(rig->test, block, "%zu bytes", size);
	return block;
}

struct pt_place rig_place(struct rig *rig, const void *block)
{
	return ptpool_locate(rig->pool, block).place;
}

struct ptpool_arena *rig_arena(struct rig *rig, unsigned int cpu)
{
	return READ_ONCE(per_cpu_ptr(rig->pool->cpus, cpu)->arena);
}

/* Give @cpu the arena of its own that it would get after contending with another CPU. */
void rig_use_home_arena(struct rig *rig, unsigned int cpu)
{
	struct ptpool_cpu *local = per_cpu_ptr(rig->pool->cpus, cpu);

	WRITE_ONCE(local->arena, local->home);
}

/* Send every request of a fresh pool straight to the arena, for cases about the arena. */
void rig_disable_caches(struct rig *rig)
{
	struct ptpool_arena *arena;

	rig->pool->caching = false;
	rig->pool->cache_gate = 0;
	ptpool_for_each_arena(arena, rig->pool)
		arena->caching = false;
}

struct ptpool_arena *rig_arena_of(struct rig *rig, const void *block)
{
	struct ptpool_arena *arena;

	ptpool_for_each_arena(arena, rig->pool) {
		const struct pt_heap *heap;
		bool found = false;

		ptpool_arena_lock_reading(arena);
		list_for_each_entry(heap, &arena->core.heaps, link)
			found |= pt_heap_offset(heap, block) < heap->capacity;
		rig_unlock(arena);
		if (found)
			return arena;
	}
	return NULL;
}

u64 rig_seed(struct kunit *test)
{
	kunit_info(test, "seed %llu\n", seed);
	return seed;
}

u32 rig_random(struct rig *rig, u32 below)
{
	if (!rig->seeded)
		prandom_seed_state(&rig->random, rig_seed(rig->test));
	rig->seeded = true;
	return prandom_u32_state(&rig->random) % below;
}

void rig_refuse_maps(struct rig *rig)
{
	WRITE_ONCE(rig->largest_map, 0);
}

void rig_allow_maps(struct rig *rig)
{
	WRITE_ONCE(rig->largest_map, SIZE_MAX);
}

/* Call the pool's shrinker as reclaim does. Return: the pages that it gave back. */
unsigned long rig_shrink(struct rig *rig, gfp_t gfp)
{
	struct shrinker *shrinker = rig->pool->shrinker;
	struct shrink_control control = { .gfp_mask = gfp };
	unsigned long freed = SHRINK_STOP;
	unsigned int flags;

	fs_reclaim_acquire(gfp);
	flags = memalloc_noreclaim_save();
	control.nr_to_scan = shrinker->count_objects(shrinker, &control);
	if (control.nr_to_scan && control.nr_to_scan != SHRINK_EMPTY)
		freed = shrinker->scan_objects(shrinker, &control);
	memalloc_noreclaim_restore(flags);
	fs_reclaim_release(gfp);
	return freed == SHRINK_STOP ? 0 : freed;
}

struct tally {
	u64 in_use;
	u64 cached;
	u64 free;
	u64 all;
};

static void count_chunk(const struct pt_visit *visit, void *data)
{
	struct tally *tally = data;

	tally->all += visit->size;
	if (visit->state == PT_LIVE)
		tally->in_use += visit->size;
	else if (visit->state == PT_CACHED)
		tally->cached += visit->size;
	else if (visit->state == PT_FAST || visit->state == PT_TOP || pt_state_in_bin(visit->state))
		tally->free += visit->size;
}

/* The counters agree with the chunks in the heaps, and with the pages that the quota has seen. */
void rig_expect_balance(struct rig *rig)
{
	struct ptpool_stats *stats = &rig->stats;
	struct kunit *test = rig->test;
	struct tally tally = {};

	rig_await_worker(rig);
	EXPECT_EVENTUALLY(test, rig_stats(rig)->mapped == atomic_long_read(&rig->mapped));

	/* The mutex keeps a tick from draining or releasing between the two counts. */
	mutex_lock(&rig->pool->mutex);
	ptpool_get_stats(rig->pool, stats);
	ptpool_walk(rig->pool, count_chunk, &tally);
	mutex_unlock(&rig->pool->mutex);

	KUNIT_EXPECT_EQ(test, stats->mapped, tally.all + stats->heaps * PT_FENCE_SIZE);
	KUNIT_EXPECT_LE(test, stats->peak_mapped, atomic_long_read(&rig->peak));
	/* A damaged header no longer tells the state of its chunk. */
	if (rig->damaged)
		return;
	KUNIT_EXPECT_EQ(test, stats->in_use, tally.in_use);
	KUNIT_EXPECT_EQ(test, stats->cached, tally.cached);
	KUNIT_EXPECT_EQ(test, stats->free, tally.free);
	KUNIT_EXPECT_EQ(test, stats->overhead,
			stats->mapped - tally.in_use - tally.cached - tally.free);
}

/* With every block freed, a trim leaves nothing but the reserve. */
void rig_expect_all_returns(struct rig *rig)
{
	rig_await_worker(rig);
	ptpool_trim(rig->pool);
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->in_use, 0);
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->cached, 0);
	KUNIT_EXPECT_EQ(rig->test, rig_stats(rig)->mapped, rig->pool->reserve_size);
}

MODULE_DESCRIPTION("KUnit suites for ptpool");
MODULE_LICENSE("GPL");
