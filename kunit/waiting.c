// SPDX-License-Identifier: GPL-2.0
/* Callers that wait at the limit: for RCU, and with __GFP_NOFAIL for a free. */
#include "support/blocks.h"
#include "support/caller.h"
#include "support/log.h"

#define GFP_NOFAIL (GFP_KERNEL | __GFP_NOFAIL)

static void sleeping_caller_waits_for_rcu_frees(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_256K);
	struct {
		struct rcu_head rcu;
		u8 data[4000];
	} *item;

	for (unsigned int i = 0; i < 300; i++) {
		item = rig_alloc(rig, sizeof(*item));
		ptpool_free_rcu(rig->pool, item, rcu);
	}
}

static void nofail_takes_the_reserve_last(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K, .limit = SZ_128K);
	struct blocks *blocks = blocks_create(rig, 20);

	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, SZ_8K, GFP_NOFAIL));
	blocks_exhaust(blocks, SZ_8K, GFP_KERNEL);
	KUNIT_EXPECT_GT(test, rig_stats(rig)->reserve_lowest, SZ_64K - 64);
	KUNIT_EXPECT_NOT_NULL(test, blocks_add(blocks, SZ_8K, GFP_NOFAIL));
	KUNIT_EXPECT_LT(test, rig_stats(rig)->reserve_lowest, SZ_64K - SZ_8K);
}

struct waiter {
	struct rig *rig;
	void *in_the_way; /* or NULL, if it is the backing that fails */
	atomic_t tries;
	bool relieved;
};

static bool count_try(struct ptpool *pool, size_t size, gfp_t gfp, void *data)
{
	atomic_inc(&((struct waiter *)data)->tries);
	return false;
}

static void wait_or_relieve(void *data, unsigned int cpu)
{
	struct waiter *waiter = data;
	struct rig *rig = waiter->rig;

	if (!cpu) {
		KUNIT_EXPECT_NOT_NULL(rig->test, ptpool_alloc(rig->pool, 40000, GFP_NOFAIL));
		KUNIT_EXPECT_TRUE(rig->test, READ_ONCE(waiter->relieved));
		return;
	}
	EXPECT_EVENTUALLY(rig->test, atomic_read(&waiter->tries) >= 3);
	WRITE_ONCE(waiter->relieved, true);
	ptpool_free(rig->pool, waiter->in_the_way);
	rig_allow_maps(rig);
}

static void nofail_waits_for_a_free_or_for_pages(struct kunit *test)
{
	for (unsigned int at_limit = 0; at_limit < 2; at_limit++) {
		struct waiter *waiter = kunit_kzalloc(test, sizeof(*waiter), GFP_KERNEL);

		KUNIT_ASSERT_NOT_NULL(test, waiter);
		waiter->rig = rig_create(test, .limit = SZ_64K, .oom = count_try,
					 .oom_data = waiter);
		if (at_limit)
			waiter->in_the_way = rig_alloc(waiter->rig, 40000);
		else
			rig_refuse_maps(waiter->rig);
		run_on_cpus(test, 2, wait_or_relieve, waiter);
		KUNIT_EXPECT_EQ(test, rig_stats(waiter->rig)->failed_limit, 0);
		KUNIT_EXPECT_EQ(test, waiter->rig->stats.failed_backing, 0);
	}
}

static void fail_nth_spares_nofail(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	void *block;

	ptpool_fail_nth(rig->pool, 1);
	block = ptpool_alloc(rig->pool, 100, GFP_NOFAIL);
	KUNIT_ASSERT_NOT_NULL(test, block);
	KUNIT_EXPECT_NOT_NULL(test, ptpool_realloc(rig->pool, block, 5000, GFP_NOFAIL));
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, 100, GFP_KERNEL));
}

static void nofail_that_can_never_fit_is_logged_and_refused(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_64K, .max_request = SZ_1M);

	KUNIT_EXPECT_NULL(test, caller_alloc(rig->pool, SZ_64K, GFP_NOFAIL | __GFP_NOWARN));
	log_expect(
		rig, caller_alloc,
		"allocation of 65536 bytes failed: limit reached; largest free block 0, mapped 0, caller");
	KUNIT_EXPECT_NULL(test, caller_alloc(rig->pool, SZ_2M, GFP_NOFAIL | __GFP_NOWARN));
	log_expect(
		rig, caller_alloc,
		"allocation of 2097152 bytes failed: too large; largest free block 0, mapped 0, caller");
}

static void nofail_means_nothing_to_an_atomic_caller(struct kunit *test)
{
	struct rig *rig = rig_create(test);

	rig_refuse_maps(rig);
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, 100, GFP_QUIET_ATOMIC | __GFP_NOFAIL));
}

static struct kunit_case cases[] = { KUNIT_CASE(sleeping_caller_waits_for_rcu_frees),
				     KUNIT_CASE(nofail_takes_the_reserve_last),
				     KUNIT_CASE(nofail_waits_for_a_free_or_for_pages),
				     KUNIT_CASE_PARAM(fail_nth_spares_nofail,
						      pool_kinds_gen_params),
				     KUNIT_CASE(nofail_that_can_never_fit_is_logged_and_refused),
				     KUNIT_CASE(nofail_means_nothing_to_an_atomic_caller),
				     {} };

DEFINE_SUITE("waiting", cases);
