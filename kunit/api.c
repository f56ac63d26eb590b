// SPDX-License-Identifier: GPL-2.0
/* The edges of the driver API, where it follows kmalloc() and krealloc(). */
#include "support/blocks.h"
#include "support/log.h"
#include "support/raw.h"

static void size_zero_takes_no_memory(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	struct ptpool *pool = rig->pool;

	KUNIT_EXPECT_PTR_EQ(test, ptpool_alloc(pool, 0, GFP_KERNEL), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_zalloc(pool, 0, GFP_ATOMIC), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_calloc(pool, 0, SIZE_MAX, GFP_KERNEL), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_calloc(pool, SIZE_MAX, 0, GFP_KERNEL), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_alloc_aligned(pool, 0, 64, GFP_KERNEL), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_realloc(pool, NULL, 0, GFP_KERNEL), ZERO_SIZE_PTR);
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->mapped, 0);
}

static void null_and_empty_blocks_are_accepted(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	void *const nothings[] = { NULL, ZERO_SIZE_PTR };

	for (unsigned int i = 0; i < ARRAY_SIZE(nothings); i++) {
		void *block = ptpool_realloc(rig->pool, nothings[i], 100, GFP_KERNEL);

		ptpool_free(rig->pool, nothings[i]);
		KUNIT_EXPECT_EQ(test, ptpool_usable_size(rig->pool, nothings[i]), 0);
		KUNIT_EXPECT_GE(test, ptpool_usable_size(rig->pool, block), 100);
		KUNIT_EXPECT_PTR_EQ(test, ptpool_realloc(rig->pool, block, 0, GFP_KERNEL),
				    ZERO_SIZE_PTR);
		KUNIT_EXPECT_EQ(test, rig_stats(rig)->in_use, 0);
	}
	ptpool_destroy(NULL);
	ptpool_destroy(ERR_PTR(-ENOMEM));
	log_expect_end(rig);
}

static void dirty(struct rig *rig, size_t size)
{
	void *block = rig_alloc(rig, size);

	memset(block, 0xee, ptpool_usable_size(rig->pool, block));
	ptpool_free(rig->pool, block);
}

static void expect_zero_and_free(struct rig *rig, void *block, size_t size)
{
	KUNIT_ASSERT_NOT_NULL(rig->test, block);
	KUNIT_EXPECT_NULL_MSG(rig->test, memchr_inv(block, 0, size), "%zu bytes", size);
	ptpool_free(rig->pool, block);
	dirty(rig, size);
}

static void zeroing_covers_reused_memory(struct kunit *test)
{
	static const size_t sizes[] = { 1, 24, 25, 1000, 5000, 200000 };
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	gfp_t zero = GFP_KERNEL | __GFP_ZERO;
	struct ptpool *pool = rig->pool;

	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t size = sizes[i];

		dirty(rig, size);
		expect_zero_and_free(rig, ptpool_zalloc(pool, size, GFP_KERNEL), size);
		expect_zero_and_free(rig, ptpool_calloc(pool, size, 1, GFP_KERNEL), size);
		expect_zero_and_free(rig, ptpool_alloc(pool, size, zero), size);
		expect_zero_and_free(rig, ptpool_realloc(pool, NULL, size, zero), size);
		expect_zero_and_free(rig, ptpool_alloc_aligned(pool, size, 64, zero), size);
	}
}

static void zeroing_realloc_clears_only_the_new_bytes(struct kunit *test)
{
	static const size_t sizes[] = {
		10, 20, 100, 97, 104, 3000, 50, 2000, 200000, 199000, 200000
	};
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	u8 *block = NULL;
	size_t size = 0;

	dirty(rig, SZ_64K);
	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t kept = min(size, sizes[i]);

		size = sizes[i];
		block = ptpool_realloc(rig->pool, block, size, GFP_KERNEL | __GFP_ZERO);
		KUNIT_ASSERT_NOT_NULL(test, block);
		KUNIT_EXPECT_NULL_MSG(test, memchr_inv(block, 0x11, kept), "at %zu", size);
		KUNIT_EXPECT_NULL_MSG(test, memchr_inv(block + kept, 0, size - kept), "at %zu",
				      size);
		memset(block, 0x11, size);
	}
}

static void zeroing_realloc_into_a_cached_chunk(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	u8 *block = memset(rig_alloc(rig, 40), 0x11, 40);
	u8 *cached = memset(rig_alloc(rig, 200), 0xee, 200);

	/* A tick would empty the cache. */
	inside_stop_worker(rig->pool);
	ptpool_free(rig->pool, cached);
	block = ptpool_realloc(rig->pool, block, 200, GFP_KERNEL | __GFP_ZERO);
	KUNIT_ASSERT_PTR_EQ(test, block, cached);
	KUNIT_EXPECT_NULL(test, memchr_inv(block, 0x11, 40));
	KUNIT_EXPECT_NULL(test, memchr_inv(block + 40, 0, 160));
}

static void init_on_alloc_is_honoured(struct kunit *test)
{
	struct rig *rig;

	if (!want_init_on_alloc(GFP_KERNEL))
		kunit_skip(test, "needs init_on_alloc=1");
	rig = rig_create(test);
	for (size_t size = 8; size <= SZ_256K; size *= 8) {
		dirty(rig, size);
		expect_zero_and_free(rig, rig_alloc(rig, size), size);
	}
}

static void init_on_free_is_honoured(struct kunit *test)
{
	struct rig *rig;

	if (!want_init_on_free())
		kunit_skip(test, "needs init_on_free=1");
	rig = rig_create(test);
	/* It could give back the heap that is being read. */
	inside_stop_worker(rig->pool);
	for (size_t size = 64; size <= SZ_256K; size *= 8) {
		u8 *block = rig_alloc(rig, size);

		memset(block, 0xee, size);
		ptpool_free(rig->pool, block);
		/* The ends hold the allocator's links and footer. */
		KUNIT_EXPECT_TRUE(test, raw_is_zero(block + 40, size - 48));
	}
}

static void all_of_the_usable_size_may_be_written(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	struct blocks *blocks = blocks_create(rig, 100);

	for (size_t size = 1; size <= 100; size++) {
		void *block = rig_alloc(rig, size * size);
		size_t usable = ptpool_usable_size(rig->pool, block);

		KUNIT_EXPECT_GE(test, usable, size * size);
		blocks_adopt(blocks, block, usable);
	}
	blocks_expect_disjoint(blocks);
	blocks_free(blocks);
}

static void sizes_near_the_top_of_their_types_fail(struct kunit *test)
{
	static const size_t edges[] = { SIZE_MAX, SIZE_MAX / 2 + SZ_8K, U32_MAX, SZ_2G + SZ_8K };
	static const size_t margins[] = { 0, 1, 7, 8, 15, 16, 23, 24, 31, 48, 4095, 4096, 8192 };
	struct rig *rig = rig_create(test, .flags = pool_kind(test), .reserve = SZ_64K);
	struct ptpool *pool = rig->pool;
	u8 *block = rig_alloc(rig, 100);
	unsigned int calls = 0;

	pattern_write(block, 0, 100);
	for (unsigned int i = 0; i < ARRAY_SIZE(edges) * ARRAY_SIZE(margins); i++, calls += 6) {
		size_t size = edges[i % ARRAY_SIZE(edges)] - margins[i / ARRAY_SIZE(edges)];

		KUNIT_EXPECT_NULL(test, ptpool_alloc(pool, size, GFP_QUIET));
		KUNIT_EXPECT_NULL(test, ptpool_zalloc(pool, size, GFP_QUIET_ATOMIC));
		KUNIT_EXPECT_NULL(test, ptpool_calloc(pool, size, 2, GFP_QUIET));
		KUNIT_EXPECT_NULL(test, ptpool_alloc_aligned(pool, size, SZ_4K, GFP_QUIET));
		KUNIT_EXPECT_NULL(test, ptpool_alloc_aligned(pool, 16, size, GFP_QUIET));
		KUNIT_EXPECT_NULL(test, ptpool_realloc(pool, block, size, GFP_QUIET));
	}
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 100));
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->failed_too_large, calls);
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->maps) + atomic_read(&rig->refusals), 2);
}

static void largest_size_and_alignment_do_not_wrap(struct kunit *test)
{
	struct rig *rig = rig_create(test, .flags = pool_kind(test));
	size_t most = PT_MAX_REQUEST;
	u8 *block = rig_alloc(rig, 100);

	rig_refuse_maps(rig);
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, most, GFP_QUIET));
	KUNIT_EXPECT_NULL(test, ptpool_realloc(rig->pool, block, most, GFP_QUIET));
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->failed_backing, 2);
	for (size_t align = SZ_512M; align; align <<= 1) {
		KUNIT_EXPECT_NULL(test, ptpool_alloc_aligned(rig->pool, most, align, GFP_QUIET));
		KUNIT_EXPECT_NULL(test, ptpool_alloc_aligned(rig->pool, SZ_1M, align, GFP_QUIET));
	}
}

static void calloc_refuses_a_product_that_wraps(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	size_t half = 1UL << (BITS_PER_LONG / 2);

	KUNIT_EXPECT_NULL(test, ptpool_calloc(rig->pool, half, half, GFP_QUIET));
	KUNIT_EXPECT_NULL(test, ptpool_calloc(rig->pool, SIZE_MAX / 16 + 2, 16, GFP_QUIET));
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->failed_too_large, 2);
}

static void alignment_must_be_a_power_of_two(struct kunit *test)
{
	static const size_t aligns[] = { 0, 3, 12, 24, 48, 4097 };
	struct rig *rig = rig_create(test);

	for (unsigned int i = 0; i < ARRAY_SIZE(aligns); i++)
		KUNIT_EXPECT_NULL(test, ptpool_alloc_aligned(rig->pool, 64, aligns[i], GFP_QUIET));
	KUNIT_EXPECT_EQ(test, rig_stats(rig)->mapped, 0);
}

static void unsupported_flags_are_ignored(struct kunit *test)
{
	gfp_t gfp = GFP_QUIET | __GFP_NOFAIL | __GFP_DMA32 | __GFP_HIGHMEM | __GFP_ACCOUNT;
	struct rig *rig = rig_create(test, .limit = SZ_256K);

	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(rig->pool, 100, gfp));
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, SZ_1M, gfp));
}

static void counters_are_exact(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_64K);
	const struct ptpool_stats *stats;
	void *big = rig_alloc(rig, SZ_128K);

	rig_alloc(rig, 0x1000 - PT_HEADER);
	ptpool_free(rig->pool, big);
	ptpool_trim(rig->pool);

	stats = rig_stats(rig);
	KUNIT_EXPECT_EQ(test, stats->mapped, SZ_64K);
	KUNIT_EXPECT_EQ(test, stats->in_use, 0x1000);
	KUNIT_EXPECT_EQ(test, stats->cached, 0);
	KUNIT_EXPECT_EQ(test, stats->overhead, 0x10);
	KUNIT_EXPECT_EQ(test, stats->free, SZ_64K - 0x1010);
	KUNIT_EXPECT_EQ(test, stats->peak_mapped, SZ_64K + SZ_128K + PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, stats->heaps, 1);
	KUNIT_EXPECT_EQ(test, stats->heap_maps, 2);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(size_zero_takes_no_memory, pool_kinds_gen_params),
	KUNIT_CASE_PARAM(null_and_empty_blocks_are_accepted, pool_kinds_gen_params),
	KUNIT_CASE_PARAM(zeroing_covers_reused_memory, pool_kinds_gen_params),
	KUNIT_CASE_PARAM(zeroing_realloc_clears_only_the_new_bytes, pool_kinds_gen_params),
	KUNIT_CASE(zeroing_realloc_into_a_cached_chunk),
	KUNIT_CASE(init_on_alloc_is_honoured),
	KUNIT_CASE(init_on_free_is_honoured),
	KUNIT_CASE_PARAM(all_of_the_usable_size_may_be_written, pool_kinds_gen_params),
	KUNIT_CASE_PARAM(sizes_near_the_top_of_their_types_fail, pool_kinds_gen_params),
	KUNIT_CASE_PARAM(largest_size_and_alignment_do_not_wrap, pool_kinds_gen_params),
	KUNIT_CASE(calloc_refuses_a_product_that_wraps),
	KUNIT_CASE(alignment_must_be_a_power_of_two),
	KUNIT_CASE(unsupported_flags_are_ignored),
	KUNIT_CASE(counters_are_exact),
	{}
};

DEFINE_SUITE("api", cases);
