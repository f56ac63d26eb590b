// SPDX-License-Identifier: GPL-2.0
/* With PTPOOL_ALLOC_SIZE the compiler knows each block's size, which FORTIFY_SOURCE checks. */
#define PTPOOL_ALLOC_SIZE
#include "public.h"

#define EXPECT_KNOWN_SIZE(test, pool, call, size)               \
	do {                                                    \
		void *block = (call);                           \
		size_t known = __builtin_object_size(block, 0); \
                                                                \
		KUNIT_EXPECT_EQ(test, known, size);             \
		ptpool_free(pool, block);                       \
	} while (0)

static void the_compiler_knows_the_size(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);

	EXPECT_KNOWN_SIZE(test, pool, ptpool_alloc(pool, 10, GFP_KERNEL), 10);
	EXPECT_KNOWN_SIZE(test, pool, ptpool_zalloc(pool, 11, GFP_KERNEL), 11);
	EXPECT_KNOWN_SIZE(test, pool, ptpool_calloc(pool, 3, 4, GFP_KERNEL), 12);
	EXPECT_KNOWN_SIZE(test, pool, ptpool_alloc_aligned(pool, 13, 64, GFP_KERNEL), 13);
	EXPECT_KNOWN_SIZE(test, pool, ptpool_alloc_for_dma(pool, 14, GFP_KERNEL), 14);
	EXPECT_KNOWN_SIZE(test, pool, ptpool_realloc(pool, NULL, 15, GFP_KERNEL), 15);
	EXPECT_KNOWN_SIZE(test, pool, ptpool_memdup(pool, "text", 5, GFP_KERNEL), 5);
	EXPECT_EMPTY(test, pool, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(the_compiler_knows_the_size), {} };

PUBLIC_SUITE("alloc-size", .test_cases = cases);
