// SPDX-License-Identifier: GPL-2.0
/* The promises of the reserve. */
#include "support/blocks.h"

static const struct burst {
	size_t reserve;
	unsigned int count;
	size_t size;
} bursts[] = {
	{ SZ_4M, 64, SZ_32K },
	{ SZ_4M, 3, SZ_1M - 8 },
	{ SZ_1M, 85, 9000 },
	{ SZ_64K, 1536, 24 },
};

DEFINE_PARAMS(bursts, "%u of %zu from %zu", p->count, p->size, p->reserve);

static void burst_in_an_interrupt_needs_no_backing(struct kunit *test)
{
	const struct burst *burst = test->param_value;
	struct rig *rig = rig_create(test, .reserve = burst->reserve);
	struct blocks *blocks = blocks_create(rig, burst->count);

	KUNIT_EXPECT_EQ(test, rig_stats(rig)->mapped, burst->reserve);
	rig_refuse_maps(rig);
	for (unsigned int cpu = 0; cpu < 2; cpu++) {
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, burst->count, burst->size),
				burst->count);
		blocks_expect_disjoint(blocks);
		blocks_free_in(blocks, IN_SOFT_IRQ);
	}
}

static const struct sizing {
	size_t reserve;
	size_t limit;
	size_t heap_size;
} sizings[] = {
	{ SZ_4K },
	{ 5000, 8000 + SZ_4K },
	{ 100000, 100000 },
	{ SZ_256K, SZ_256K, SZ_256K },
	{ SZ_1M + 1, 0, SZ_32K },
};

DEFINE_PARAMS(sizings, "reserve %zu, limit %zu, heap_size %zu", p->reserve, p->limit, p->heap_size);

static struct rig *create_without_backing(struct kunit *test, const struct sizing *sizing)
{
	struct rig *rig = rig_create(test, .reserve = sizing->reserve, .limit = sizing->limit,
				     .heap_size = sizing->heap_size);

	rig_refuse_maps(rig);
	return rig;
}

static void any_cpu_gets_one_block_of_half(struct kunit *test)
{
	const struct sizing *sizing = test->param_value;
	struct rig *rig = create_without_backing(test, sizing);
	struct blocks *blocks = blocks_create(rig, 1);

	for (unsigned int cpu = TEST_CPUS; cpu--;) {
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, WITH_IRQS_OFF, 1, sizing->reserve / 2),
				1);
		blocks_free(blocks);
	}
}

static void any_cpus_get_chunks_of_three_quarters(struct kunit *test)
{
	const struct sizing *sizing = test->param_value;
	struct rig *rig = create_without_backing(test, sizing);
	struct blocks *blocks = blocks_create(rig, 4096);
	size_t left = round_down(sizing->reserve * 3 / 4, 16);

	while (left >= 32) {
		size_t chunk = min_t(size_t, left,
				     32 + 16 * rig_random(rig, 2 << rig_random(rig, 11)));

		if (blocks->count % 16 == 1)
			move_to_cpu(test, rig_random(rig, TEST_CPUS));
		KUNIT_ASSERT_NOT_NULL_MSG(test, blocks_add(blocks, chunk - 8, GFP_ATOMIC),
					  "%zu of the last %zu", chunk, left);
		left -= chunk;
	}
	blocks_expect_disjoint(blocks);
	blocks_free(blocks);
}

static void sleeping_callers_stop_short_of_it(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .reserve = SZ_256K,
				     .limit = SZ_512K);
	struct blocks *blocks = blocks_create(rig, 1024);
	u64 reserve_free = rig_stats(rig)->reserve_free;

	blocks_exhaust(blocks, 3000, GFP_KERNEL);
	blocks_exhaust(blocks, 24, GFP_NOIO);
	KUNIT_EXPECT_LE(test, rig_stats(rig)->in_use, SZ_256K);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->reserve_lowest, reserve_free);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 1, SZ_128K), 1);
}

static void its_blocks_never_pass_to_sleeping_callers(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K, .limit = SZ_64K);
	void *block = ptpool_alloc(rig->pool, 64, GFP_ATOMIC);

	KUNIT_ASSERT_NOT_NULL(test, block);
	KUNIT_EXPECT_NULL(test, ptpool_realloc(rig->pool, block, 1000, GFP_QUIET));
	KUNIT_EXPECT_PTR_EQ(test, ptpool_realloc(rig->pool, block, 500, GFP_ATOMIC), block);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_realloc(rig->pool, block, 64, GFP_KERNEL), block);
	rig_tick(rig);
	ptpool_free(rig->pool, block);
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, 64, GFP_QUIET));
}

static void own_arena_is_tried_first(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);
	struct blocks *blocks = blocks_create(rig, 10);
	u64 reserve_free = rig_stats(rig)->reserve_free;

	rig_alloc(rig, 100);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 10, 3000), 10);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->reserve_lowest, reserve_free);
}

/* Take three quarters of the reserve. A top-up on the way would serve the later blocks. */
static void draw_down(struct blocks *blocks, size_t reserve)
{
	struct rig *rig = blocks->rig;

	rig_hold_worker(rig);
	KUNIT_EXPECT_EQ(rig->test, blocks_add_in(blocks, IN_HARD_IRQ, 3, reserve / 4 - 8), 3);
	rig_release_worker(rig);
}

static const size_t reserves[] = { SZ_16K, 300 * SZ_1K, SZ_2M };

DEFINE_PARAMS(reserves, "reserve %zu", *p);

static void worker_tops_it_up_and_trim_keeps_it_so(struct kunit *test)
{
	size_t reserve = *(const size_t *)test->param_value;
	struct rig *rig = rig_create(test, .reserve = reserve);
	struct blocks *blocks = blocks_create(rig, 4);

	draw_down(blocks, reserve);
	ptpool_trim(rig->pool);
	rig_shrink(rig, GFP_KERNEL);
	KUNIT_EXPECT_GE(test, rig_stats(rig)->reserve_free, reserve * 3 / 4);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->reserve_lowest, reserve / 4 - PT_FENCE_SIZE);

	rig_refuse_maps(rig);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 1, reserve / 2), 1);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static void top_up_goes_as_far_as_the_limit(struct kunit *test)
{
	size_t reserve = *(const size_t *)test->param_value;
	struct rig *rig = rig_create(test, .reserve = reserve, .limit = reserve + SZ_8K);

	draw_down(blocks_create(rig, 3), reserve);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->mapped, reserve + SZ_8K);
	KUNIT_EXPECT_GT(test, rig_stats(rig)->reserve_free, reserve / 4 + SZ_4K);
}

static const struct refusal {
	size_t reserve;
	size_t limit;
	size_t live;
	size_t size;
} refusals[] = {
	{ SZ_256K, SZ_8M, 0, 20 * SZ_1M },
	{ 600 * SZ_1K, SZ_4M, 0, SZ_4M - SZ_256K },
	{ SZ_512K, SZ_4M, SZ_2M, SZ_2M },
};

DEFINE_PARAMS(refusals, "%zu beside %zu under %zu", p->size, p->live, p->limit);

static void refused_request_takes_nothing_from_it(struct kunit *test)
{
	const struct refusal *refusal = test->param_value;
	struct rig *rig = rig_create(test, .reserve = refusal->reserve, .limit = refusal->limit);
	unsigned int count = refusal->reserve * 3 / 4 / SZ_2K;
	struct blocks *blocks = blocks_create(rig, 2 * count);

	if (refusal->live)
		rig_alloc(rig, refusal->live);
	rig_refuse_maps(rig);
	KUNIT_ASSERT_EQ(test, blocks_add_in(blocks, IN_SOFT_IRQ, count, SZ_2K - 8), count);
	rig_await_worker(rig);
	rig_allow_maps(rig);
	rig_tick(rig);

	/* From here on, nothing that is released could come back. */
	rig_refuse_maps(rig);
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, refusal->size, GFP_QUIET));
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, refusal->size, GFP_QUIET_ATOMIC));
	rig_tick(rig);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, count, SZ_2K - 8), count);
}

static void request_that_cannot_fit_delays_no_top_up(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_128K, .limit = SZ_2M);
	struct blocks *blocks = blocks_create(rig, 4);

	rig_alloc(rig, SZ_1M);
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, SZ_1M, GFP_QUIET_ATOMIC));
	for (unsigned int i = 0; i < blocks->capacity; i++) {
		rig_await_worker(rig);
		KUNIT_EXPECT_EQ_MSG(test, blocks_add_in(blocks, IN_HARD_IRQ, 1, SZ_64K), 1,
				    "block %u", i);
	}
}

static void top_up_resumes_when_the_backing_recovers(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_256K);
	struct blocks *blocks = blocks_create(rig, 3);

	rig_refuse_maps(rig);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 3, 60000), 3);
	rig_await_worker(rig);
	rig_allow_maps(rig);
	EXPECT_EVENTUALLY(test, rig_stats(rig)->reserve_free >= SZ_256K * 3 / 4);
}

static void top_up_resumes_when_the_limit_allows(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_256K, .limit = SZ_1M);
	struct blocks *sleepers = blocks_create(rig, 256);
	struct blocks *blocks = blocks_create(rig, 3);

	blocks_exhaust(sleepers, 4000, GFP_KERNEL);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, IN_HARD_IRQ, 3, 60000), 3);
	rig_await_worker(rig);
	blocks_free(sleepers);
	EXPECT_EVENTUALLY(test, rig_stats(rig)->reserve_free >= SZ_256K * 3 / 4);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(burst_in_an_interrupt_needs_no_backing, bursts_gen_params),
	KUNIT_CASE_PARAM(any_cpu_gets_one_block_of_half, sizings_gen_params),
	KUNIT_CASE_PARAM(any_cpus_get_chunks_of_three_quarters, sizings_gen_params),
	KUNIT_CASE_PARAM(sleeping_callers_stop_short_of_it, pool_kinds_gen_params),
	KUNIT_CASE(its_blocks_never_pass_to_sleeping_callers),
	KUNIT_CASE(own_arena_is_tried_first),
	KUNIT_CASE_PARAM(worker_tops_it_up_and_trim_keeps_it_so, reserves_gen_params),
	KUNIT_CASE_PARAM(top_up_goes_as_far_as_the_limit, reserves_gen_params),
	KUNIT_CASE_PARAM(refused_request_takes_nothing_from_it, refusals_gen_params),
	KUNIT_CASE(request_that_cannot_fit_delays_no_top_up),
	KUNIT_CASE(top_up_resumes_when_the_backing_recovers),
	KUNIT_CASE(top_up_resumes_when_the_limit_allows),
	{}
};

DEFINE_SUITE("reserve", cases);
