// SPDX-License-Identifier: GPL-2.0
/* ptpool_reset(). */
#include <linux/kmsg_dump.h>

#include "public.h"
#include "support/contexts.h"

#define STALE_BLOCKS 32

static const struct ptpool_config configs[] = {
	{ .name = "reset" },
	{ .name = "reset", .flags = PTPOOL_CLASSIC },
	{ .name = "reset", .flags = PTPOOL_RED_ZONE | PTPOOL_POISON },
	{ .name = "reset", .reserve = SZ_256K, .limit = SZ_8M },
	{ .name = "reset", .heap_size = SZ_4M, .limit = SZ_4M },
};

/* It leaves live, cached and free chunks of many sizes. */
static void litter(void *data, unsigned int cpu)
{
	struct kunit *test = data;

	for (unsigned int i = 0; i < 100; i++) {
		void *block = ptpool_alloc(test->priv, i ? 24 << i % 10 : SZ_256K, GFP_KERNEL);

		KUNIT_EXPECT_NOT_NULL(test, block);
		if (i % 3 == 1)
			ptpool_free(test->priv, block);
	}
}

static unsigned int lines_of_the_pool(struct kmsg_dump_iter *log)
{
	unsigned int lines = 0;
	char line[256];
	size_t length;

	while (kmsg_dump_get_line(log, false, line, sizeof(line), &length))
		lines += !!strnstr(line, "ptpool: reset: ", length);
	return lines;
}

static void every_block_goes_and_none_is_reported(struct kunit *test)
{
	struct kmsg_dump_iter log;

	kmsg_dump_rewind(&log);
	log.cur_seq = log.next_seq;
	for (unsigned int i = 0; i < ARRAY_SIZE(configs); i++) {
		struct ptpool *pool = pool_create_from(test, &configs[i]);

		test->priv = pool;
		ptpool_reset(pool);
		for (unsigned int round = 0; round < 4; round++) {
			run_on_cpus(test, min(num_online_cpus(), 2U), litter, test);
			KUNIT_EXPECT_GT(test, stats_of(pool).in_use, SZ_256K);
			ptpool_reset(pool);
			KUNIT_EXPECT_EQ(test, stats_of(pool).cached, 0);
			EXPECT_EMPTY(test, pool, 0);
		}
		ptpool_trim(pool);
		KUNIT_EXPECT_EQ(test, stats_of(pool).free, stats_of(pool).reserve_free);
		pool_destroy(test, pool);
	}
	KUNIT_EXPECT_EQ(test, lines_of_the_pool(&log), 0);

	/* A destroy does report, which shows that the log is being read. */
	test->priv = pool_create_from(test, &configs[0]);
	filled_block(test, test->priv, 1, 0);
	pool_destroy(test, test->priv);
	KUNIT_EXPECT_GT(test, lines_of_the_pool(&log), 0);
}

/* A heap that is kept still holds the old headers, now inside free memory or inside a new block. */
static void expect_stale_pointers_refused(struct kunit *test, struct ptpool *pool, gfp_t gfp)
{
	void *stale[STALE_BLOCKS], *cover;
	u64 faults = 0;

	KUNIT_ASSERT_NOT_NULL(test, ptpool_alloc(pool, 100, gfp));
	for (unsigned int i = 0; i < STALE_BLOCKS; i++) {
		stale[i] = ptpool_alloc(pool, 24 + 40 * i, gfp);
		KUNIT_ASSERT_NOT_NULL(test, stale[i]);
	}
	ptpool_reset(pool);

	for (unsigned int i = 0; i < STALE_BLOCKS; i++, faults++)
		ptpool_free(pool, stale[i]);
	EXPECT_EMPTY(test, pool, faults);

	cover = ptpool_alloc(pool, SZ_64K, gfp);
	KUNIT_ASSERT_NOT_NULL(test, cover);
	for (unsigned int i = 0; i < STALE_BLOCKS; i++) {
		if (stale[i] == cover)
			continue;
		KUNIT_EXPECT_EQ(test, ptpool_usable_size(pool, stale[i]), 0);
		KUNIT_EXPECT_NULL(test, ptpool_realloc(pool, stale[i], 10, gfp));
		ptpool_free(pool, stale[i]);
		faults += 3;
	}
	ptpool_free(pool, cover);
	KUNIT_EXPECT_EQ(test, stats_of(pool).set_aside, 0);
	EXPECT_EMPTY(test, pool, faults);
}

static void a_pointer_from_before_is_refused(struct kunit *test)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(configs); i++)
		expect_stale_pointers_refused(test, pool_create_from(test, &configs[i]),
					      GFP_KERNEL);
	expect_stale_pointers_refused(test, pool_create(test, .reserve = SZ_256K, .limit = SZ_256K),
				      GFP_ATOMIC);
}

static void the_reserve_is_whole_at_once(struct kunit *test)
{
	static const size_t limits[] = { 0, SZ_256K, SZ_512K };

	for (unsigned int i = 0; i < ARRAY_SIZE(limits); i++) {
		struct ptpool *pool = pool_create(test, .reserve = SZ_256K, .limit = limits[i]);

		for (unsigned int round = 0; round < 4; round++) {
			KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(pool, SZ_128K, GFP_ATOMIC));
			for (unsigned int n = 0; n < 100; n++)
				if (!ptpool_alloc(pool, 3000, GFP_ATOMIC | __GFP_NOWARN))
					break;
			ptpool_reset(pool);
		}
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void other_pools_keep_their_blocks(struct kunit *test)
{
	struct ptpool *pool = pool_create(test), *other = pool_create(test);
	u8 *block = filled_block(test, other, 100, 7);

	filled_block(test, pool, 100, 0);
	ptpool_reset(pool);
	KUNIT_EXPECT_NULL(test, memchr_inv(block, 7, 100));
	ptpool_free(other, block);
	EXPECT_EMPTY(test, other, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(every_block_goes_and_none_is_reported),
				     KUNIT_CASE(a_pointer_from_before_is_refused),
				     KUNIT_CASE(the_reserve_is_whole_at_once),
				     KUNIT_CASE(other_pools_keep_their_blocks),
				     {} };

PUBLIC_SUITE("reset", .test_cases = cases);
