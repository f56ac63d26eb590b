/* SPDX-License-Identifier: GPL-2.0 */
/* For the suites that see a pool as a driver does, through <linux/ptpool.h> alone. */
#ifndef PTPOOL_KUNIT_PUBLIC_H
#define PTPOOL_KUNIT_PUBLIC_H

#include <kunit/test.h>
#include <linux/delay.h>
#include <linux/ptpool.h>
#include <linux/sizes.h>

/* The flags of each kind of pool. */
static const unsigned int pool_kinds[]
	__maybe_unused = { 0, PTPOOL_CLASSIC, PTPOOL_RED_ZONE | PTPOOL_POISON };

static inline struct ptpool_stats stats_of(struct ptpool *pool)
{
	struct ptpool_stats stats;

	ptpool_get_stats(pool, &stats);
	return stats;
}

static inline u64 faults_of(struct ptpool *pool)
{
	struct ptpool_stats stats = stats_of(pool);

	return stats.fault_double_free + stats.fault_foreign + stats.fault_wrong_pool +
	       stats.fault_interior + stats.fault_misaligned + stats.fault_header +
	       stats.fault_link + stats.fault_red_zone + stats.fault_poison;
}

static inline void pool_discard(void *pool)
{
	ptpool_destroy(pool);
}

static inline struct ptpool *pool_create_from(struct kunit *test,
					      const struct ptpool_config *config)
{
	struct ptpool *pool = ptpool_create(config);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, pool_discard, pool), 0);
	return pool;
}

/* It takes the fields of a config. The pool lasts until the case ends, or pool_destroy(). */
#define pool_create(test, ...) \
	pool_create_from(test, &(struct ptpool_config){ .name = "kunit", __VA_ARGS__ })

static inline void pool_destroy(struct kunit *test, struct ptpool *pool)
{
	kunit_release_action(test, pool_discard, pool);
}

/* An allocation without which the case cannot go on. */
static inline void *filled_block(struct kunit *test, struct ptpool *pool, size_t size, u8 value)
{
	void *block = ptpool_alloc(pool, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL_MSG(test, block, "%zu bytes", size);
	return memset(block, value, size);
}

/* The pool is sound and has no live block, and has refused just @faults pointers. */
#define EXPECT_EMPTY(test, pool, faults)                          \
	do {                                                      \
		struct ptpool *pool_ = (pool);                    \
                                                                  \
		KUNIT_EXPECT_EQ(test, stats_of(pool_).in_use, 0); \
		KUNIT_EXPECT_EQ(test, faults_of(pool_), faults);  \
		KUNIT_EXPECT_EQ(test, ptpool_check(pool_), 0);    \
	} while (0)

/* Return: whether @condition came true. The deadline only ends a hang. */
#define eventually(condition)                                                    \
	({                                                                       \
		unsigned long deadline_ = jiffies + 60 * HZ;                     \
		bool met_;                                                       \
                                                                                 \
		while (!(met_ = (condition)) && time_before(jiffies, deadline_)) \
			msleep(20);                                              \
		met_;                                                            \
	})

#define PUBLIC_SUITE(topic, ...)                                                    \
	static struct kunit_suite suite = { .name = "ptpool-" topic, __VA_ARGS__ }; \
	kunit_test_suite(suite)

#endif
