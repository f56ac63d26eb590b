// SPDX-License-Identifier: GPL-2.0
/* The reserve in real interrupts, and with the real worker. */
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

static void first_use_on_any_cpu_needs_no_backing(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);
	struct blocks *blocks = blocks_create(rig, 1);

	rig_refuse_maps(rig);
	for (unsigned int cpu = 0; cpu < TEST_CPUS; cpu++) {
		move_to_cpu(test, cpu);
		KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, context_of(test), 1, 64 << 3 * cpu), 1);
		blocks_free_in(blocks, context_of(test));
	}
}

static void worker_tops_it_up_after_a_call_in_any_context(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K);
	struct blocks *blocks = blocks_create(rig, 2);

	rig->only_worker_maps = true;
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, context_of(test), 1, SZ_32K), 1);
	EXPECT_EVENTUALLY(test, rig_stats(rig)->reserve_free >= SZ_64K * 3 / 4);
	rig_refuse_maps(rig);
	KUNIT_EXPECT_EQ(test, blocks_add_in(blocks, context_of(test), 1, SZ_32K), 1);
	blocks_free(blocks);
	rig_expect_all_returns(rig);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(burst_in_an_interrupt_needs_no_backing, bursts_gen_params),
	KUNIT_CASE_PARAM(first_use_on_any_cpu_needs_no_backing, contexts_gen_params),
	KUNIT_CASE_PARAM(worker_tops_it_up_after_a_call_in_any_context, contexts_gen_params),
	{}
};

DEFINE_SUITE("reserve", cases);
