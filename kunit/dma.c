// SPDX-License-Identifier: GPL-2.0
/* ptpool_alloc_for_dma() and ptpool_to_sg(). testing/dma/ has a device use them. */
#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/scatterlist.h>

#include "public.h"
#include "support/contexts.h"

static void blocks_own_their_cache_lines(struct kunit *test)
{
	static const size_t sizes[] = { 1, 63, 64, 65, 1500, PAGE_SIZE, SZ_256K + 1 };
	size_t line = max_t(size_t, cache_line_size(), dma_get_cache_alignment());

	for (unsigned int kind = 0; kind < ARRAY_SIZE(pool_kinds); kind++) {
		struct ptpool *pool = pool_create(test, .flags = pool_kinds[kind]);
		u8 *blocks[ARRAY_SIZE(sizes)];

		for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
			size_t padded = ALIGN(sizes[i], line);

			blocks[i] = ptpool_alloc_for_dma(pool, sizes[i], GFP_KERNEL | __GFP_ZERO);
			KUNIT_ASSERT_GE(test, ptpool_usable_size(pool, blocks[i]), padded);
			KUNIT_EXPECT_EQ(test, (unsigned long)blocks[i] % line, 0);
			KUNIT_EXPECT_NULL(test, memchr_inv(blocks[i], 0, padded));
			memset(blocks[i], 0xee, padded);
		}
		for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++)
			ptpool_free(pool, blocks[i]);
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void padding_does_not_wrap(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	const gfp_t quiet = GFP_KERNEL | __GFP_NOWARN;

	KUNIT_EXPECT_PTR_EQ(test, ptpool_alloc_for_dma(pool, 0, quiet), ZERO_SIZE_PTR);
	KUNIT_EXPECT_NULL(test, ptpool_alloc_for_dma(pool, SIZE_MAX, quiet));
	KUNIT_EXPECT_NULL(test, ptpool_alloc_for_dma(pool, SIZE_MAX - 8, quiet));
	KUNIT_EXPECT_EQ(test, stats_of(pool).failed_too_large, 2);
}

static void free_table(void *table)
{
	sg_free_table(table);
}

static struct sg_table *table_create(struct kunit *test, unsigned int nents)
{
	struct sg_table *table = kunit_kzalloc(test, sizeof(*table), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, table);
	KUNIT_ASSERT_EQ(test, sg_alloc_table(table, nents, GFP_KERNEL), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_table, table), 0);
	return table;
}

static phys_addr_t phys_of(const u8 *byte)
{
	if (!is_vmalloc_addr(byte))
		return __pa(byte);
	return PFN_PHYS(vmalloc_to_pfn(byte)) + offset_in_page(byte);
}

/*
 * The list ends after @used entries and has just the range's memory. An entry ends only where
 * the memory is not adjacent, or where its pages make up 64 KiB.
 */
static void expect_describes(struct kunit *test, struct scatterlist *sgl, int used, const u8 *start,
			     size_t len)
{
	struct scatterlist *sg;
	size_t done = 0;
	int i;

	KUNIT_EXPECT_EQ(test, sg_nents(sgl), used);
	for_each_sg(sgl, sg, used, i)
	{
		KUNIT_EXPECT_EQ(test, phys_of(start + done), sg_phys(sg));
		for (size_t at = PAGE_SIZE - sg->offset; at < sg->length; at += PAGE_SIZE)
			KUNIT_EXPECT_EQ(test, phys_of(start + done + at), sg_phys(sg) + at);
		KUNIT_EXPECT_LE(test, sg->length, SZ_64K);
		done += sg->length;
		if (done < len && phys_of(start + done) == sg_phys(sg) + sg->length)
			KUNIT_EXPECT_EQ(test, sg->offset + sg->length, SZ_64K);
	}
	KUNIT_EXPECT_EQ(test, done, len);
}

/* The table is chained, and each range finds the end mark of the one before. */
static void a_list_has_the_range_in_entries_of_up_to_64k(struct kunit *test)
{
	static const struct {
		size_t offset, len;
	} ranges[] = {
		{ 0, 1 },	  { 0, SZ_2M },		{ 100, 3 * PAGE_SIZE },
		{ SZ_2M - 1, 1 }, { 1, SZ_2M - 2 },	{ PAGE_SIZE - 1, 2 },
		{ 0, PAGE_SIZE }, { PAGE_SIZE, SZ_1M },
	};
	struct sg_table *table = table_create(test, SZ_2M / PAGE_SIZE + 1);
	struct ptpool *pool = pool_create(test);
	u8 *blocks[] = { ptpool_alloc_for_dma(pool, SZ_2M, GFP_KERNEL),
			 ptpool_alloc_aligned(pool, SZ_2M, PAGE_SIZE, GFP_KERNEL) };

	for (unsigned int b = 0; b < ARRAY_SIZE(blocks); b++) {
		for (unsigned int i = 0; i < ARRAY_SIZE(ranges); i++) {
			int used = ptpool_to_sg(pool, blocks[b], ranges[i].offset, ranges[i].len,
						table->sgl, table->orig_nents);

			KUNIT_ASSERT_GT(test, used, 0);
			expect_describes(test, table->sgl, used, blocks[b] + ranges[i].offset,
					 ranges[i].len);
		}
		ptpool_free(pool, blocks[b]);
	}
	EXPECT_EMPTY(test, pool, 0);
}

/* How many pieces a block has is up to the page allocator. */
static void a_list_must_be_long_enough(struct kunit *test)
{
	struct sg_table *table = table_create(test, SZ_1M / PAGE_SIZE + 1);
	struct ptpool *pool = pool_create(test);
	u8 *block = filled_block(test, pool, SZ_1M, 0);
	int needed = ptpool_to_sg(pool, block, 0, SZ_1M, table->sgl, table->orig_nents);
	struct scatterlist *exact;

	KUNIT_ASSERT_GT(test, needed, 0);
	kunit_info(test, "%d entries\n", needed);
	exact = table_create(test, needed)->sgl;
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, block, 0, SZ_1M, exact, needed - 1), -ENOSPC);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, block, 0, 1, NULL, 0), -ENOSPC);
	KUNIT_ASSERT_EQ(test, ptpool_to_sg(pool, block, 0, SZ_1M, exact, needed), needed);
	expect_describes(test, exact, needed, block, SZ_1M);
	ptpool_free(pool, block);
}

static void a_bad_range_or_block_leaves_the_list_alone(struct kunit *test)
{
	struct ptpool *pool = pool_create(test), *other = pool_create(test);
	u8 *block = filled_block(test, pool, 100, 0), *freed = filled_block(test, pool, 100, 0);
	size_t size = ptpool_usable_size(pool, block);
	struct scatterlist sgl[2];

	sg_init_table(sgl, ARRAY_SIZE(sgl));
	ptpool_free(pool, freed);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, block, size, 0, sgl, 2), 0);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, ZERO_SIZE_PTR, 0, 0, sgl, 2), 0);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, ZERO_SIZE_PTR, 0, 1, sgl, 2), -ERANGE);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, block, 0, size + 1, sgl, 2), -ERANGE);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, block, size, 1, sgl, 2), -ERANGE);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, block, 2, SIZE_MAX, sgl, 2), -ERANGE);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, block, SIZE_MAX, 2, sgl, 2), -ERANGE);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, NULL, 0, 1, sgl, 2), -EINVAL);
	KUNIT_EXPECT_EQ(test, faults_of(pool), 0);

	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, freed, 0, 1, sgl, 2), -EINVAL);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, block + 32, 0, 1, sgl, 2), -EINVAL);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(pool, test, 0, 1, sgl, 2), -EINVAL);
	KUNIT_EXPECT_EQ(test, ptpool_to_sg(other, block, 0, 1, sgl, 2), -EINVAL);
	KUNIT_EXPECT_EQ(test, sgl[0].length, 0);
	KUNIT_EXPECT_EQ(test, sg_nents(sgl), 2);
	ptpool_free(pool, block);
	EXPECT_EMPTY(test, pool, 3);
	EXPECT_EMPTY(test, other, 1);
}

static void describe_atomically(void *data)
{
	struct kunit *test = data;
	u8 *block = ptpool_alloc_for_dma(test->priv, 2 * PAGE_SIZE, GFP_ATOMIC);
	struct scatterlist sgl[3];
	int used;

	sg_init_table(sgl, ARRAY_SIZE(sgl));
	used = ptpool_to_sg(test->priv, block, 0, 2 * PAGE_SIZE, sgl, ARRAY_SIZE(sgl));
	expect_describes(test, sgl, used, block, 2 * PAGE_SIZE);
	ptpool_free(test->priv, block);
}

static void both_work_in_any_context(struct kunit *test)
{
	test->priv = pool_create(test, .reserve = 32 * PAGE_SIZE);
	for (enum context context = 0; context < NR_CONTEXTS; context++)
		run_in(test, context, describe_atomically, test);
	EXPECT_EMPTY(test, test->priv, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(blocks_own_their_cache_lines),
				     KUNIT_CASE(padding_does_not_wrap),
				     KUNIT_CASE(a_list_has_the_range_in_entries_of_up_to_64k),
				     KUNIT_CASE(a_list_must_be_long_enough),
				     KUNIT_CASE(a_bad_range_or_block_leaves_the_list_alone),
				     KUNIT_CASE(both_work_in_any_context),
				     {} };

PUBLIC_SUITE("dma", .test_cases = cases);
