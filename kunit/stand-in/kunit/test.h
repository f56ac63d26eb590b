/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The common part of KUnit's interface, for kernels that were built without KUnit.
 * Names and behaviour are KUnit's, so that one set of suites serves both.
 */
#ifndef STOCK_KUNIT_TEST_H
#define STOCK_KUNIT_TEST_H

#include <linux/completion.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/kthread.h>
#include <linux/llist.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#define KUNIT_PARAM_DESC_SIZE 128

struct kunit {
	void *priv;
	const char *name;
	const void *param_value;
	int param_index;

	/* The rest is the runner's. */
	bool failed;
	bool skipped;
	char skip_reason[128];
	struct llist_head actions;
	struct completion stopped;
};

struct kunit_case {
	void (*run_case)(struct kunit *test);
	const char *name;
	const void *(*generate_params)(const void *prev, char *desc);
};

struct kunit_suite {
	const char *name;
	int (*suite_init)(struct kunit_suite *suite);
	void (*suite_exit)(struct kunit_suite *suite);
	int (*init)(struct kunit *test);
	void (*exit)(struct kunit *test);
	struct kunit_case *test_cases;
};

/* clang-format off */
#define KUNIT_CASE(fn) { .run_case = fn, .name = #fn }
#define KUNIT_CASE_PARAM(fn, gen) { .run_case = fn, .name = #fn, .generate_params = gen }
/* clang-format on */
#define KUNIT_CASE_SLOW KUNIT_CASE

#define KUNIT_ARRAY_PARAM(name, array, get_desc)                                      \
	static const void *name##_gen_params(const void *prev, char *desc)            \
	{                                                                             \
		typeof(&(array)[0]) param = prev ? (typeof(param))prev + 1 : (array); \
		void (*describe)(typeof(param), char *) = get_desc;                   \
                                                                                      \
		if (param == (array) + ARRAY_SIZE(array))                             \
			return NULL;                                                  \
		if (describe)                                                         \
			describe(param, desc);                                        \
		return param;                                                         \
	}

#define KUNIT_ARRAY_PARAM_DESC(name, array, member)                        \
	static void name##_describe(typeof(&(array)[0]) param, char *desc) \
	{                                                                  \
		strscpy(desc, param->member, KUNIT_PARAM_DESC_SIZE);       \
	}                                                                  \
	KUNIT_ARRAY_PARAM(name, array, name##_describe)

/* From suites.lds. */
extern struct kunit_suite *stock_kunit_suites[], *stock_kunit_suites_end[];

#define kunit_test_suites(...)                                                            \
	static struct kunit_suite *__UNIQUE_ID(suites)[] __used __aligned(sizeof(void *)) \
		__section(".stock_kunit_suites") = { __VA_ARGS__ }
#define kunit_test_suite(suite) kunit_test_suites(&(suite))

typedef void(kunit_action_t)(void *);

#define KUNIT_DEFINE_ACTION_WRAPPER(wrapper, fn, type) \
	static void wrapper(void *context)             \
	{                                              \
		fn((type)context);                     \
	}

int kunit_add_action(struct kunit *test, kunit_action_t *action, void *context);
int kunit_add_action_or_reset(struct kunit *test, kunit_action_t *action, void *context);
void kunit_remove_action(struct kunit *test, kunit_action_t *action, void *context);
void kunit_release_action(struct kunit *test, kunit_action_t *action, void *context);

void *kunit_kmalloc_array(struct kunit *test, size_t n, size_t size, gfp_t gfp);
void kunit_kfree(struct kunit *test, const void *ptr);
#define kunit_kmalloc(test, size, gfp) kunit_kmalloc_array(test, 1, size, gfp)
#define kunit_kcalloc(test, n, size, gfp) kunit_kmalloc_array(test, n, size, (gfp) | __GFP_ZERO)
#define kunit_kzalloc(test, size, gfp) kunit_kcalloc(test, 1, size, gfp)

#define kunit_info(test, fmt, ...) pr_info("    # %s: " fmt, (test)->name, ##__VA_ARGS__)
#define kunit_warn(test, fmt, ...) pr_warn("    # %s: " fmt, (test)->name, ##__VA_ARGS__)
#define kunit_err(test, fmt, ...) pr_err("    # %s: " fmt, (test)->name, ##__VA_ARGS__)

#define stock_kunit_stop(test) kthread_complete_and_exit(&(test)->stopped, 0)

#define kunit_mark_skipped(test, ...)                                                    \
	do {                                                                             \
		(test)->skipped = true;                                                  \
		snprintf((test)->skip_reason, sizeof((test)->skip_reason), __VA_ARGS__); \
	} while (0)

#define kunit_skip(test, ...)                          \
	do {                                           \
		kunit_mark_skipped(test, __VA_ARGS__); \
		stock_kunit_stop(test);                \
	} while (0)

#include <kunit/checks.h>

#endif
