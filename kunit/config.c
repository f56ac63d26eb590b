// SPDX-License-Identifier: GPL-2.0
/* Making and destroying pools: settings, names and devices. */
#include <linux/device.h>

#include "support/log.h"

static const struct setting {
	const char *why;
	struct ptpool_config config;
} bad_configs[] = {
	{ "reserve above limit", { .reserve = SZ_1M + 1, .limit = SZ_1M } },
	{ "reserve of SIZE_MAX", { .reserve = SIZE_MAX } },
	{ "heap_size of SIZE_MAX", { .heap_size = SIZE_MAX } },
	{ "heap_size that rounds to 4 GiB", { .heap_size = U32_MAX } },
	{ "limit under a page", { .limit = 100 } },
	{ "unknown flag", { .flags = 1U << 31 } },
	{ "max_fast under a chunk", { .max_fast = 31 } },
	{ "max_fast above 256", { .max_fast = 257 } },
};

KUNIT_ARRAY_PARAM_DESC(bad_configs, bad_configs, why);

static int error_of_creating(const struct ptpool_config *config)
{
	struct ptpool *pool = ptpool_create(config);

	ptpool_destroy(pool);
	return PTR_ERR_OR_ZERO(pool);
}

static void bad_setting_is_refused(struct kunit *test)
{
	const struct setting *bad = test->param_value;

	KUNIT_EXPECT_EQ(test, error_of_creating(&bad->config), -EINVAL);
}

static const struct setting odd_configs[] = {
	{ "sizes that are not whole pages",
	  { .reserve = 5000, .limit = 100001, .heap_size = 9999 } },
	{ "heap_size above limit", { .limit = SZ_64K, .heap_size = SZ_1M } },
	{ "limit of one page", { .limit = PAGE_SIZE } },
	{ "reserve of one byte", { .reserve = 1 } },
	{ "heap_size of one byte", { .heap_size = 1 } },
	{ "the largest of everything",
	  { .limit = SIZE_MAX, .arenas = UINT_MAX, .max_request = SIZE_MAX } },
};

KUNIT_ARRAY_PARAM_DESC(odd_configs, odd_configs, why);

static void odd_setting_works(struct kunit *test)
{
	const struct setting *odd = test->param_value;
	struct rig *rig = rig_create_from(test, &odd->config);

	ptpool_free(rig->pool, rig_alloc(rig, 1000));
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, SIZE_MAX - 8, GFP_QUIET));
	rig_expect_all_returns(rig);
}

static void no_config_means_the_defaults(struct kunit *test)
{
	struct ptpool *pool = ptpool_create(NULL);
	void *block;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	KUNIT_EXPECT_STRNEQ(test, inside_name(pool), "");
	block = ptpool_alloc(pool, 100, GFP_KERNEL);
	KUNIT_EXPECT_TRUE(test, is_vmalloc_addr(block));
	ptpool_free(pool, block);
	ptpool_destroy(pool);
}

static const char *name_given_for(struct kunit *test, const char *name)
{
	return inside_name(rig_create(test, .name = name)->pool);
}

static void name_is_copied(struct kunit *test)
{
	char name[] = "copied";
	const char *given = name_given_for(test, name);

	name[0] = 'x';
	KUNIT_EXPECT_STREQ(test, given, "copied");
}

static void taken_name_gets_a_suffix(struct kunit *test)
{
	const char *first = name_given_for(test, "twin");
	const char *second = name_given_for(test, "twin");
	const char *third = name_given_for(test, "twin");

	KUNIT_EXPECT_STREQ(test, first, "twin");
	KUNIT_EXPECT_TRUE(test, strstarts(second, "twin-") && strstarts(third, "twin-"));
	KUNIT_EXPECT_STRNEQ(test, second, third);
}

static void longest_name_is_kept_and_can_be_taken(struct kunit *test)
{
	char name[PTPOOL_NAME_MAX + 1] = {};

	memset(name, 'n', PTPOOL_NAME_MAX);
	KUNIT_EXPECT_EQ(test, error_of_creating(&(struct ptpool_config){ .name = name }),
			-ENAMETOOLONG);
	name[PTPOOL_NAME_MAX - 1] = '\0';
	KUNIT_EXPECT_STREQ(test, name_given_for(test, name), &name[0]);
	KUNIT_EXPECT_STRNEQ(test, name_given_for(test, name), &name[0]);
}

static void name_is_safe_as_a_folder_and_in_the_log(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, name_given_for(test, "a/b\nc\033%s"), "a_b_c_%s");
	KUNIT_EXPECT_STREQ(test, name_given_for(test, ".."), "__");
}

static bool name_is_taken(const char *name)
{
	struct ptpool *pool = ptpool_create(&(struct ptpool_config){ .name = name });
	bool taken = IS_ERR(pool) || strcmp(inside_name(pool), name);

	ptpool_destroy(pool);
	return taken;
}

static void managed_pool_goes_with_its_device(struct kunit *test)
{
	struct device *dev = root_device_register("ptpool-kunit-device");
	struct ptpool *pool;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, dev);
	pool = devm_ptpool_create(dev, &bad_configs[0].config);
	KUNIT_EXPECT_EQ(test, PTR_ERR(pool), -EINVAL);
	pool = devm_ptpool_create(dev, &(struct ptpool_config){ .name = "managed", .reserve = 1 });
	KUNIT_EXPECT_NOT_ERR_OR_NULL(test, pool);
	pool = devm_ptpool_create(dev, NULL);
	KUNIT_EXPECT_NOT_ERR_OR_NULL(test, pool);
	KUNIT_EXPECT_TRUE(test, name_is_taken("managed"));
	KUNIT_EXPECT_TRUE(test, name_is_taken("ptpool-kunit-device"));

	root_device_unregister(dev);
	KUNIT_EXPECT_FALSE(test, name_is_taken("managed"));
	KUNIT_EXPECT_FALSE(test, name_is_taken("ptpool-kunit-device"));
}

static struct kunit_case cases[] = { KUNIT_CASE_PARAM(bad_setting_is_refused,
						      bad_configs_gen_params),
				     KUNIT_CASE_PARAM(odd_setting_works, odd_configs_gen_params),
				     KUNIT_CASE(no_config_means_the_defaults),
				     KUNIT_CASE(name_is_copied),
				     KUNIT_CASE(taken_name_gets_a_suffix),
				     KUNIT_CASE(longest_name_is_kept_and_can_be_taken),
				     KUNIT_CASE(name_is_safe_as_a_folder_and_in_the_log),
				     KUNIT_CASE(managed_pool_goes_with_its_device),
				     {} };

DEFINE_SUITE("config", cases);
