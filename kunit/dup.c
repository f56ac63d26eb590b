// SPDX-License-Identifier: GPL-2.0
/* ptpool_memdup(), ptpool_strdup() and ptpool_asprintf(). */
#include "public.h"
#include "support/contexts.h"

static void memdup_copies(struct kunit *test)
{
	static const size_t sizes[] = { 1, 24, 25, 5000, SZ_256K + 1 };

	for (unsigned int kind = 0; kind < ARRAY_SIZE(pool_kinds); kind++) {
		struct ptpool *pool = pool_create(test, .flags = pool_kinds[kind]);

		for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
			u8 *original = filled_block(test, pool, sizes[i], i + 1);
			u8 *copy = ptpool_memdup(pool, original, sizes[i], GFP_KERNEL);

			KUNIT_ASSERT_GE(test, ptpool_usable_size(pool, copy), sizes[i]);
			ptpool_free(pool, memset(original, 0, sizes[i]));
			KUNIT_EXPECT_NULL(test, memchr_inv(copy, i + 1, sizes[i]));
			ptpool_free(pool, copy);
		}
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void expect_text(struct kunit *test, struct ptpool *pool, char *text, const char *wanted)
{
	KUNIT_EXPECT_GT(test, ptpool_usable_size(pool, text), strlen(wanted));
	KUNIT_EXPECT_STREQ(test, (const char *)text ?: "(failed)", wanted);
	ptpool_free(pool, text);
}

/* The red zone shows a terminator that is written one byte too far. */
static void strings_are_whole_and_terminated(struct kunit *test)
{
	struct ptpool *pool = pool_create(test, .flags = PTPOOL_RED_ZONE | PTPOOL_POISON);
	char *lengthy = filled_block(test, pool, 10001, 'x');

	lengthy[10000] = '\0';
	expect_text(test, pool, ptpool_strdup(pool, "", GFP_KERNEL), "");
	expect_text(test, pool, ptpool_strdup(pool, "100%s", GFP_KERNEL), "100%s");
	expect_text(test, pool, ptpool_strdup(pool, lengthy, GFP_KERNEL), lengthy);
	expect_text(test, pool, ptpool_asprintf(pool, GFP_KERNEL, "%s", ""), "");
	expect_text(test, pool, ptpool_asprintf(pool, GFP_KERNEL, "%s-%03d", "rx", 7), "rx-007");
	expect_text(test, pool, ptpool_asprintf(pool, GFP_KERNEL, "%s", lengthy), lengthy);
	ptpool_free(pool, lengthy);
	EXPECT_EMPTY(test, pool, 0);
}

static void nothing_is_read_for_an_empty_or_failed_copy(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	const gfp_t quiet = GFP_KERNEL | __GFP_NOWARN;

	KUNIT_EXPECT_PTR_EQ(test, ptpool_memdup(pool, ZERO_SIZE_PTR, 0, quiet), ZERO_SIZE_PTR);
	KUNIT_EXPECT_NULL(test, ptpool_memdup(pool, ZERO_SIZE_PTR, SIZE_MAX, quiet));
	KUNIT_EXPECT_NULL(test, ptpool_strdup(pool, NULL, quiet));
	KUNIT_EXPECT_EQ(test, stats_of(pool).failed_too_large, 1);

	ptpool_fail_nth(pool, 1);
	KUNIT_EXPECT_NULL(test, ptpool_memdup(pool, ZERO_SIZE_PTR, 8, quiet));
	ptpool_fail_nth(pool, 1);
	KUNIT_EXPECT_NULL(test, ptpool_strdup(pool, "text", quiet));
	ptpool_fail_nth(pool, 1);
	KUNIT_EXPECT_NULL(test, ptpool_asprintf(pool, quiet, "%d", 1));
	EXPECT_EMPTY(test, pool, 0);
}

static void copy_atomically(void *data)
{
	struct kunit *test = data;
	struct ptpool *pool = test->priv;

	expect_text(test, pool, ptpool_memdup(pool, "one", 4, GFP_ATOMIC), "one");
	expect_text(test, pool, ptpool_strdup(pool, "two", GFP_ATOMIC), "two");
	expect_text(test, pool, ptpool_asprintf(pool, GFP_ATOMIC, "%d", 3), "3");
}

static void copies_are_made_in_any_context(struct kunit *test)
{
	test->priv = pool_create(test, .reserve = SZ_64K);
	for (enum context context = 0; context < NR_CONTEXTS; context++)
		run_in(test, context, copy_atomically, test);
	EXPECT_EMPTY(test, test->priv, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(memdup_copies),
				     KUNIT_CASE(strings_are_whole_and_terminated),
				     KUNIT_CASE(nothing_is_read_for_an_empty_or_failed_copy),
				     KUNIT_CASE(copies_are_made_in_any_context),
				     {} };

PUBLIC_SUITE("dup", .test_cases = cases);
