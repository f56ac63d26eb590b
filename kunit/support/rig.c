// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/shrinker.h>
#include <linux/workqueue.h>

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
	{ "debugged", DEBUG_FLAGS },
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

int rig_charge(struct rig *rig, size_t bytes)
{
	bool is_worker = in_task() && current_work();
	long mapped, peak = atomic_long_read(&rig->peak);

	if (rig->before_map && may_sleep())
		rig->before_map(rig);
	if (bytes > READ_ONCE(rig->largest_map) || (rig->only_worker_maps && !is_worker)) {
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

void rig_uncharge(struct rig *rig, size_t bytes)
{
	if (rig->after_unmap && bytes && may_sleep())
		rig->after_unmap(rig);
	atomic_long_sub(bytes, &rig->mapped);
}

/* A released heap keeps its pages until the worker runs, which the case may have stopped. */
static bool counts_its_pages(struct rig *rig)
{
	if (rig_stats(rig)->mapped != atomic_long_read(&rig->mapped))
		ptpool_trim(rig->pool);
	return rig_stats(rig)->mapped == atomic_long_read(&rig->mapped);
}

static void rig_destroy(void *data)
{
	struct rig *rig = data;

	if (rig->pool) {
		KUNIT_EXPECT_EQ(rig->test, rig_faults(rig), rig->expected_faults);
		KUNIT_EXPECT_EQ(rig->test, ptpool_check(rig->pool), rig->damaged ? -EUCLEAN : 0);
		EXPECT_EVENTUALLY(rig->test, counts_its_pages(rig));
		KUNIT_EXPECT_LE(rig->test, rig->stats.peak_mapped, atomic_long_read(&rig->peak));
		inside_discard(rig->pool);
	}
	KUNIT_EXPECT_EQ(rig->test, atomic_long_read(&rig->mapped), 0);
}

struct rig *rig_create_from(struct kunit *test, const struct ptpool_config *config)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);
	struct ptpool_config named = *config;

	KUNIT_ASSERT_NOT_NULL(test, rig);
	move_to_cpu(test, 0);
	rig->test = test;
	rig->limit = config->limit ?: SIZE_MAX;
	rig->reserve = min(PAGE_ALIGN(config->reserve), round_down(rig->limit, PAGE_SIZE));
	rig_allow_maps(rig);
	log_skip(rig);

	named.name = config->name ?: "kunit";
	KUNIT_ASSERT_EQ(test, inside_create(rig, &named), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, rig_destroy, rig), 0);
	return rig;
}

/* The result is valid until the next call. Sleeps. */
const struct ptpool_stats *rig_stats(struct rig *rig)
{
	inside_settled_stats(rig->pool, &rig->stats);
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
	return inside_place(rig->pool, block);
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
	struct shrinker *shrinker = inside_shrinker(rig->pool);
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

static bool trims_to_its_reserve(struct rig *rig)
{
	ptpool_trim(rig->pool);
	return rig_stats(rig)->mapped == rig->reserve;
}

/* With every block freed, a trim leaves nothing but the reserve. The worker may be mapping. */
void rig_expect_all_returns(struct rig *rig)
{
	EXPECT_EVENTUALLY(rig->test, trims_to_its_reserve(rig));
	KUNIT_EXPECT_EQ(rig->test, rig->stats.in_use, 0);
	KUNIT_EXPECT_EQ(rig->test, rig->stats.cached, 0);
}

MODULE_DESCRIPTION("KUnit suites for ptpool");
MODULE_LICENSE("GPL");
