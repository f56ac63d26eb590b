// SPDX-License-Identifier: GPL-2.0
/* Copies between blocks and userspace, which here is the process that loads the module. */
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>

#include "public.h"

#define USER_BYTES (4 * PAGE_SIZE)

static struct mm_struct *loader_mm;
/* USER_BYTES that may be used, and then a page that faults. */
static u8 __user *user;

static int map_user_memory(struct kunit_suite *suite)
{
	unsigned long start;

	if (!current->mm)
		return 0;
	start = vm_mmap(NULL, 0, USER_BYTES + PAGE_SIZE, PROT_READ | PROT_WRITE,
			MAP_ANONYMOUS | MAP_PRIVATE, 0);
	if (IS_ERR_VALUE(start))
		return start;
	user = (u8 __user *)start;
	loader_mm = current->mm;
	return vm_munmap(start + USER_BYTES, PAGE_SIZE);
}

static void unmap_user_memory(struct kunit_suite *suite)
{
	if (loader_mm)
		vm_munmap((unsigned long)user, USER_BYTES);
}

/* Return: a kernel copy of what userspace now holds. The case's thread drops the mm as it exits. */
static const u8 *enter_userspace(struct kunit *test)
{
	u8 *bytes = kunit_kmalloc(test, USER_BYTES, GFP_KERNEL);

	if (!loader_mm)
		kunit_skip(test, "needs a process that loads the module");
	KUNIT_ASSERT_NOT_NULL(test, bytes);
	mmget(loader_mm);
	kthread_use_mm(loader_mm);
	for (size_t i = 0; i < USER_BYTES; i++)
		bytes[i] = 1 + i % 251;
	KUNIT_ASSERT_EQ(test, copy_to_user(user, bytes, USER_BYTES), 0);
	return bytes;
}

static bool user_holds(struct kunit *test, size_t offset, const u8 *wanted, size_t len)
{
	u8 *bytes = kunit_kmalloc(test, len, GFP_KERNEL);

	return bytes && !copy_from_user(bytes, user + offset, len) && !memcmp(bytes, wanted, len);
}

static void memdup_user_copies_or_gives_an_error(struct kunit *test)
{
	const u8 *bytes = enter_userspace(test);
	struct ptpool *pool = pool_create(test, .limit = SZ_256K);
	u8 *copy = ptpool_memdup_user(pool, user + 1, USER_BYTES - 1);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, copy);
	KUNIT_EXPECT_EQ(test, memcmp(copy, bytes + 1, USER_BYTES - 1), 0);
	ptpool_free(pool, copy);

	KUNIT_EXPECT_PTR_EQ(test, ptpool_memdup_user(pool, NULL, 0), ZERO_SIZE_PTR);
	KUNIT_EXPECT_EQ(test, PTR_ERR(ptpool_memdup_user(pool, NULL, 1)), -EFAULT);
	KUNIT_EXPECT_EQ(test, PTR_ERR(ptpool_memdup_user(pool, user + 1, USER_BYTES)), -EFAULT);
	KUNIT_EXPECT_EQ(test, PTR_ERR(ptpool_memdup_user(pool, user, SZ_1M)), -ENOMEM);
	KUNIT_EXPECT_EQ(test, PTR_ERR(ptpool_memdup_user(pool, user, SIZE_MAX)), -ENOMEM);
	EXPECT_EMPTY(test, pool, 0);
}

static void a_range_is_copied_and_nothing_else(struct kunit *test)
{
	const u8 *bytes = enter_userspace(test);

	for (unsigned int kind = 0; kind < ARRAY_SIZE(pool_kinds); kind++) {
		struct ptpool *pool = pool_create(test, .flags = pool_kinds[kind]);
		u8 *block = filled_block(test, pool, 6000, 0);

		KUNIT_EXPECT_EQ(test, ptpool_copy_from_user(pool, block, 10, user + 3, 5000), 0);
		KUNIT_EXPECT_NULL(test, memchr_inv(block, 0, 10));
		KUNIT_EXPECT_EQ(test, memcmp(block + 10, bytes + 3, 5000), 0);
		KUNIT_EXPECT_NULL(test, memchr_inv(block + 5010, 0, 990));

		memset(block + 5900, kind, 50);
		KUNIT_EXPECT_EQ(test, ptpool_copy_to_user(pool, user + 8000, block, 5900, 100), 0);
		KUNIT_EXPECT_TRUE(test, user_holds(test, 8000, block + 5900, 100));
		KUNIT_EXPECT_TRUE(test, user_holds(test, 8100, bytes + 8100, 100));
		ptpool_free(pool, block);
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void expect_both(struct kunit *test, struct ptpool *pool, void *block, size_t offset,
			size_t len, int result)
{
	KUNIT_EXPECT_EQ_MSG(test, ptpool_copy_from_user(pool, block, offset, user, len), result,
			    "%zu bytes at %zu", len, offset);
	KUNIT_EXPECT_EQ_MSG(test, ptpool_copy_to_user(pool, user, block, offset, len), result,
			    "%zu bytes at %zu", len, offset);
}

static void a_range_past_the_block_copies_nothing(struct kunit *test)
{
	const u8 *bytes = enter_userspace(test);

	for (unsigned int kind = 0; kind < ARRAY_SIZE(pool_kinds); kind++) {
		struct ptpool *pool = pool_create(test, .flags = pool_kinds[kind]);
		u8 *block = filled_block(test, pool, 100, 0);
		size_t size = ptpool_usable_size(pool, block);

		expect_both(test, pool, block, 0, size + 1, -ERANGE);
		expect_both(test, pool, block, size, 1, -ERANGE);
		expect_both(test, pool, block, size + 1, 0, -ERANGE);
		expect_both(test, pool, block, 2, SIZE_MAX, -ERANGE);
		expect_both(test, pool, block, SIZE_MAX, 2, -ERANGE);
		expect_both(test, pool, ZERO_SIZE_PTR, 0, 1, -ERANGE);
		KUNIT_EXPECT_NULL(test, memchr_inv(block, 0, 100));
		KUNIT_EXPECT_TRUE(test, user_holds(test, 0, bytes, 200));

		expect_both(test, pool, ZERO_SIZE_PTR, 0, 0, 0);
		expect_both(test, pool, block, size, 0, 0);
		expect_both(test, pool, block, 0, size, 0);
		ptpool_free(pool, block);
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void only_a_live_block_is_copied(struct kunit *test)
{
	const u8 *bytes = enter_userspace(test);
	struct ptpool *pool = pool_create(test);
	u8 *block = filled_block(test, pool, 100, 0), *freed = filled_block(test, pool, 100, 0);

	ptpool_free(pool, freed);
	expect_both(test, pool, NULL, 0, 8, -EINVAL);
	expect_both(test, pool, freed, 0, 8, -EINVAL);
	expect_both(test, pool, block + 32, 0, 8, -EINVAL);
	expect_both(test, pool, (void *)bytes, 0, 8, -EINVAL);
	KUNIT_EXPECT_NULL(test, memchr_inv(block, 0, 100));
	KUNIT_EXPECT_TRUE(test, user_holds(test, 0, bytes, 8));
	ptpool_free(pool, block);
	EXPECT_EMPTY(test, pool, 6);
}

static void a_fault_leaves_no_old_data_in_the_range(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	u8 *block = filled_block(test, pool, 300, 0xff);
	u8 __user *last_bytes = user + USER_BYTES - 100;

	enter_userspace(test);
	KUNIT_EXPECT_EQ(test, ptpool_copy_from_user(pool, block, 0, last_bytes, 200), -EFAULT);
	KUNIT_EXPECT_NULL(test, memchr_inv(block + 100, 0, 100));
	KUNIT_EXPECT_NULL(test, memchr_inv(block + 200, 0xff, 100));
	KUNIT_EXPECT_EQ(test, ptpool_copy_to_user(pool, last_bytes, block, 0, 200), -EFAULT);
	ptpool_free(pool, block);
	EXPECT_EMPTY(test, pool, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(memdup_user_copies_or_gives_an_error),
				     KUNIT_CASE(a_range_is_copied_and_nothing_else),
				     KUNIT_CASE(a_range_past_the_block_copies_nothing),
				     KUNIT_CASE(only_a_live_block_is_copied),
				     KUNIT_CASE(a_fault_leaves_no_old_data_in_the_range),
				     {} };

PUBLIC_SUITE("usercopy", .test_cases = cases, .suite_init = map_user_memory,
	     .suite_exit = unmap_user_memory);
