/* SPDX-License-Identifier: GPL-2.0 */
/* KUnit's expectations and assertions. Each evaluates its operands once. */
#ifndef STOCK_KUNIT_CHECKS_H
#define STOCK_KUNIT_CHECKS_H

__printf(4, 5) void stock_kunit_fail(struct kunit *test, const char *file, int line,
				     const char *fmt, ...);

/* On failure, @show prints the operands. A @fatal failure ends the case. */
#define STOCK_CHECK(test, fatal, holds, show, ...)                               \
	do {                                                                     \
		if (unlikely(!(holds))) {                                        \
			stock_kunit_fail(test, __FILE__, __LINE__, __VA_ARGS__); \
			show;                                                    \
			if (fatal)                                               \
				stock_kunit_stop(test);                          \
		}                                                                \
	} while (0)

#define STOCK_TRUE(test, fatal, condition, ...)                                           \
	STOCK_CHECK(test, fatal, condition, kunit_err(test, "expected %s\n", #condition), \
		    __VA_ARGS__)

#define STOCK_COMPARE(test, fatal, a, op, b, ...)                                                  \
	do {                                                                                       \
		const typeof(a) __a = (a);                                                         \
		const typeof(b) __b = (b);                                                         \
                                                                                                   \
		STOCK_CHECK(test, fatal, __a op __b,                                               \
			    kunit_err(test, "expected %s, got %lld and %lld\n", #a " " #op " " #b, \
				      (long long)__a, (long long)__b),                             \
			    __VA_ARGS__);                                                          \
	} while (0)

#define STOCK_POINTERS(test, fatal, a, op, b, ...)                                             \
	do {                                                                                   \
		const typeof(a) __a = (a);                                                     \
		const typeof(b) __b = (b);                                                     \
                                                                                               \
		STOCK_CHECK(test, fatal, __a op __b,                                           \
			    kunit_err(test, "expected %s, got %p and %p\n", #a " " #op " " #b, \
				      __a, __b),                                               \
			    __VA_ARGS__);                                                      \
	} while (0)

#define STOCK_STRINGS(test, fatal, a, op, b, ...)                                   \
	do {                                                                        \
		const char *__a = (a), *__b = (b);                                  \
                                                                                    \
		STOCK_CHECK(test, fatal, __a &&__b &&strcmp(__a, __b) op 0,         \
			    kunit_err(test, "expected %s, got \"%s\" and \"%s\"\n", \
				      #a " " #op " " #b, __a, __b),                 \
			    __VA_ARGS__);                                           \
	} while (0)

#define KUNIT_FAIL(test, ...) stock_kunit_fail(test, __FILE__, __LINE__, __VA_ARGS__)
#define KUNIT_FAIL_AND_ABORT(test, ...) STOCK_CHECK(test, true, false, (void)0, __VA_ARGS__)

/* clang-format off */
#define KUNIT_EXPECT_TRUE(t, c) STOCK_TRUE(t, false, c, NULL)
#define KUNIT_EXPECT_FALSE(t, c) STOCK_TRUE(t, false, !(c), NULL)
#define KUNIT_EXPECT_EQ(t, a, b) STOCK_COMPARE(t, false, a, ==, b, NULL)
#define KUNIT_EXPECT_NE(t, a, b) STOCK_COMPARE(t, false, a, !=, b, NULL)
#define KUNIT_EXPECT_LT(t, a, b) STOCK_COMPARE(t, false, a, <, b, NULL)
#define KUNIT_EXPECT_LE(t, a, b) STOCK_COMPARE(t, false, a, <=, b, NULL)
#define KUNIT_EXPECT_GT(t, a, b) STOCK_COMPARE(t, false, a, >, b, NULL)
#define KUNIT_EXPECT_GE(t, a, b) STOCK_COMPARE(t, false, a, >=, b, NULL)
#define KUNIT_EXPECT_PTR_EQ(t, a, b) STOCK_POINTERS(t, false, a, ==, b, NULL)
#define KUNIT_EXPECT_PTR_NE(t, a, b) STOCK_POINTERS(t, false, a, !=, b, NULL)
#define KUNIT_EXPECT_NULL(t, p) STOCK_TRUE(t, false, !(p), NULL)
#define KUNIT_EXPECT_NOT_NULL(t, p) STOCK_TRUE(t, false, p, NULL)
#define KUNIT_EXPECT_NOT_ERR_OR_NULL(t, p) STOCK_TRUE(t, false, !IS_ERR_OR_NULL(p), NULL)
#define KUNIT_EXPECT_STREQ(t, a, b) STOCK_STRINGS(t, false, a, ==, b, NULL)
#define KUNIT_EXPECT_STRNEQ(t, a, b) STOCK_STRINGS(t, false, a, !=, b, NULL)
#define KUNIT_EXPECT_MEMEQ(t, a, b, n) STOCK_TRUE(t, false, !memcmp(a, b, n), NULL)
#define KUNIT_EXPECT_MEMNEQ(t, a, b, n) STOCK_TRUE(t, false, memcmp(a, b, n), NULL)

#define KUNIT_EXPECT_TRUE_MSG(t, c, ...) STOCK_TRUE(t, false, c, __VA_ARGS__)
#define KUNIT_EXPECT_FALSE_MSG(t, c, ...) STOCK_TRUE(t, false, !(c), __VA_ARGS__)
#define KUNIT_EXPECT_EQ_MSG(t, a, b, ...) STOCK_COMPARE(t, false, a, ==, b, __VA_ARGS__)
#define KUNIT_EXPECT_NE_MSG(t, a, b, ...) STOCK_COMPARE(t, false, a, !=, b, __VA_ARGS__)
#define KUNIT_EXPECT_LT_MSG(t, a, b, ...) STOCK_COMPARE(t, false, a, <, b, __VA_ARGS__)
#define KUNIT_EXPECT_LE_MSG(t, a, b, ...) STOCK_COMPARE(t, false, a, <=, b, __VA_ARGS__)
#define KUNIT_EXPECT_GT_MSG(t, a, b, ...) STOCK_COMPARE(t, false, a, >, b, __VA_ARGS__)
#define KUNIT_EXPECT_GE_MSG(t, a, b, ...) STOCK_COMPARE(t, false, a, >=, b, __VA_ARGS__)
#define KUNIT_EXPECT_PTR_EQ_MSG(t, a, b, ...) STOCK_POINTERS(t, false, a, ==, b, __VA_ARGS__)
#define KUNIT_EXPECT_PTR_NE_MSG(t, a, b, ...) STOCK_POINTERS(t, false, a, !=, b, __VA_ARGS__)
#define KUNIT_EXPECT_NULL_MSG(t, p, ...) STOCK_TRUE(t, false, !(p), __VA_ARGS__)
#define KUNIT_EXPECT_NOT_NULL_MSG(t, p, ...) STOCK_TRUE(t, false, p, __VA_ARGS__)
#define KUNIT_EXPECT_NOT_ERR_OR_NULL_MSG(t, p, ...) \
	STOCK_TRUE(t, false, !IS_ERR_OR_NULL(p), __VA_ARGS__)
#define KUNIT_EXPECT_STREQ_MSG(t, a, b, ...) STOCK_STRINGS(t, false, a, ==, b, __VA_ARGS__)
#define KUNIT_EXPECT_STRNEQ_MSG(t, a, b, ...) STOCK_STRINGS(t, false, a, !=, b, __VA_ARGS__)
#define KUNIT_EXPECT_MEMEQ_MSG(t, a, b, n, ...) STOCK_TRUE(t, false, !memcmp(a, b, n), __VA_ARGS__)
#define KUNIT_EXPECT_MEMNEQ_MSG(t, a, b, n, ...) STOCK_TRUE(t, false, memcmp(a, b, n), __VA_ARGS__)

#define KUNIT_ASSERT_TRUE(t, c) STOCK_TRUE(t, true, c, NULL)
#define KUNIT_ASSERT_FALSE(t, c) STOCK_TRUE(t, true, !(c), NULL)
#define KUNIT_ASSERT_EQ(t, a, b) STOCK_COMPARE(t, true, a, ==, b, NULL)
#define KUNIT_ASSERT_NE(t, a, b) STOCK_COMPARE(t, true, a, !=, b, NULL)
#define KUNIT_ASSERT_LT(t, a, b) STOCK_COMPARE(t, true, a, <, b, NULL)
#define KUNIT_ASSERT_LE(t, a, b) STOCK_COMPARE(t, true, a, <=, b, NULL)
#define KUNIT_ASSERT_GT(t, a, b) STOCK_COMPARE(t, true, a, >, b, NULL)
#define KUNIT_ASSERT_GE(t, a, b) STOCK_COMPARE(t, true, a, >=, b, NULL)
#define KUNIT_ASSERT_PTR_EQ(t, a, b) STOCK_POINTERS(t, true, a, ==, b, NULL)
#define KUNIT_ASSERT_PTR_NE(t, a, b) STOCK_POINTERS(t, true, a, !=, b, NULL)
#define KUNIT_ASSERT_NULL(t, p) STOCK_TRUE(t, true, !(p), NULL)
#define KUNIT_ASSERT_NOT_NULL(t, p) STOCK_TRUE(t, true, p, NULL)
#define KUNIT_ASSERT_NOT_ERR_OR_NULL(t, p) STOCK_TRUE(t, true, !IS_ERR_OR_NULL(p), NULL)
#define KUNIT_ASSERT_STREQ(t, a, b) STOCK_STRINGS(t, true, a, ==, b, NULL)
#define KUNIT_ASSERT_STRNEQ(t, a, b) STOCK_STRINGS(t, true, a, !=, b, NULL)
#define KUNIT_ASSERT_MEMEQ(t, a, b, n) STOCK_TRUE(t, true, !memcmp(a, b, n), NULL)
#define KUNIT_ASSERT_MEMNEQ(t, a, b, n) STOCK_TRUE(t, true, memcmp(a, b, n), NULL)

#define KUNIT_ASSERT_TRUE_MSG(t, c, ...) STOCK_TRUE(t, true, c, __VA_ARGS__)
#define KUNIT_ASSERT_FALSE_MSG(t, c, ...) STOCK_TRUE(t, true, !(c), __VA_ARGS__)
#define KUNIT_ASSERT_EQ_MSG(t, a, b, ...) STOCK_COMPARE(t, true, a, ==, b, __VA_ARGS__)
#define KUNIT_ASSERT_NE_MSG(t, a, b, ...) STOCK_COMPARE(t, true, a, !=, b, __VA_ARGS__)
#define KUNIT_ASSERT_LT_MSG(t, a, b, ...) STOCK_COMPARE(t, true, a, <, b, __VA_ARGS__)
#define KUNIT_ASSERT_LE_MSG(t, a, b, ...) STOCK_COMPARE(t, true, a, <=, b, __VA_ARGS__)
#define KUNIT_ASSERT_GT_MSG(t, a, b, ...) STOCK_COMPARE(t, true, a, >, b, __VA_ARGS__)
#define KUNIT_ASSERT_GE_MSG(t, a, b, ...) STOCK_COMPARE(t, true, a, >=, b, __VA_ARGS__)
#define KUNIT_ASSERT_PTR_EQ_MSG(t, a, b, ...) STOCK_POINTERS(t, true, a, ==, b, __VA_ARGS__)
#define KUNIT_ASSERT_PTR_NE_MSG(t, a, b, ...) STOCK_POINTERS(t, true, a, !=, b, __VA_ARGS__)
#define KUNIT_ASSERT_NULL_MSG(t, p, ...) STOCK_TRUE(t, true, !(p), __VA_ARGS__)
#define KUNIT_ASSERT_NOT_NULL_MSG(t, p, ...) STOCK_TRUE(t, true, p, __VA_ARGS__)
#define KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(t, p, ...) \
	STOCK_TRUE(t, true, !IS_ERR_OR_NULL(p), __VA_ARGS__)
#define KUNIT_ASSERT_STREQ_MSG(t, a, b, ...) STOCK_STRINGS(t, true, a, ==, b, __VA_ARGS__)
#define KUNIT_ASSERT_STRNEQ_MSG(t, a, b, ...) STOCK_STRINGS(t, true, a, !=, b, __VA_ARGS__)
#define KUNIT_ASSERT_MEMEQ_MSG(t, a, b, n, ...) STOCK_TRUE(t, true, !memcmp(a, b, n), __VA_ARGS__)
#define KUNIT_ASSERT_MEMNEQ_MSG(t, a, b, n, ...) STOCK_TRUE(t, true, memcmp(a, b, n), __VA_ARGS__)
/* clang-format on */

#endif
