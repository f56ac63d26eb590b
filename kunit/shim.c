// SPDX-License-Identifier: GPL-2.0
/*
 * The shim's allocation calls, one by one and under an unmodified uthash. Kbuild sets its
 * macros. Here the kernel's headers follow the shim's; in shim_libc.c they come first.
 */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include <linux/fs.h>

#include "public.h"
#include "shim.h"

struct ptpool *ptpool_kunit_shim_pool;

static struct ptpool *create_for_shim(struct kunit *test, size_t limit)
{
	ptpool_kunit_shim_pool = pool_create(test, .limit = limit);
	errno = 0;
	return ptpool_kunit_shim_pool;
}

static void malloc_and_free_use_the_chosen_pool(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	void *block = malloc(100);

	KUNIT_EXPECT_GE(test, ptpool_usable_size(pool, block), 100);
	free(block);
	free(NULL);
	KUNIT_EXPECT_EQ(test, errno, 0);
	KUNIT_EXPECT_NULL(test, malloc(SIZE_MAX));
	KUNIT_EXPECT_EQ(test, errno, ENOMEM);
	EXPECT_EMPTY(test, pool, 0);
}

static void empty_blocks_are_distinct_and_can_be_freed(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	void *empty[] = {
		malloc(0),
		calloc(0, 8),
		aligned_alloc(64, 0),
		realloc(NULL, 0),
		reallocarray(NULL, 8, 0),
		memalign(64, 0),
		valloc(0),
		pvalloc(0),
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(empty); i++) {
		KUNIT_ASSERT_FALSE(test, ZERO_OR_NULL_PTR(empty[i]));
		KUNIT_EXPECT_GE(test, malloc_usable_size(empty[i]), 1);
		/* Of two equal pointers, the second would be a double free. */
		free(empty[i]);
	}
	EXPECT_EMPTY(test, pool, 0);
}

static void calloc_zeroes_and_checks_its_product(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	void *block;

	free(filled_block(test, pool, 300, 0xee));
	block = calloc(100, 3);
	KUNIT_ASSERT_NOT_NULL(test, block);
	KUNIT_EXPECT_NULL(test, memchr_inv(block, 0, 300));
	KUNIT_EXPECT_NULL(test, calloc(SIZE_MAX / 2 + 1, 2));
	KUNIT_EXPECT_EQ(test, errno, ENOMEM);
	free(block);
}

static void realloc_keeps_contents_and_frees_at_size_zero(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, SZ_256K);
	u8 *block = realloc(NULL, 100);

	KUNIT_ASSERT_NOT_NULL(test, block);
	memset(block, 0x5a, 100);
	free(malloc(24));
	block = realloc(block, 5000);
	KUNIT_ASSERT_NOT_NULL(test, block);
	KUNIT_EXPECT_NULL(test, realloc(block, SZ_1M));
	KUNIT_EXPECT_NULL(test, memchr_inv(block, 0x5a, 100));
	KUNIT_EXPECT_NULL(test, realloc(block, 0));
	EXPECT_EMPTY(test, pool, 0);
}

static void reallocarray_checks_its_product(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	u8 *block = reallocarray(NULL, 10, 10);

	KUNIT_ASSERT_NOT_NULL(test, block);
	memset(block, 0x5a, 100);
	/* Wrapped, it would be 0, and free the block. */
	KUNIT_EXPECT_NULL(test, reallocarray(block, SIZE_MAX / 2 + 1, 2));
	block = reallocarray(block, 100, 30);
	KUNIT_ASSERT_GE(test, ptpool_usable_size(pool, block), 3000);
	KUNIT_EXPECT_NULL(test, memchr_inv(block, 0x5a, 100));
	free(block);
}

static void aligned_alloc_takes_the_alignment_first(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	void *block = aligned_alloc(1024, 3000);

	KUNIT_EXPECT_GE(test, ptpool_usable_size(pool, block), 3000);
	KUNIT_EXPECT_EQ(test, (unsigned long)block % 1024, 0);
	KUNIT_EXPECT_NULL(test, aligned_alloc(3000, 1024));
	KUNIT_EXPECT_EQ(test, errno, EINVAL);
	KUNIT_EXPECT_NULL(test, aligned_alloc(1024, SIZE_MAX));
	KUNIT_EXPECT_EQ(test, errno, ENOMEM);
	free(block);
}

static void expect_aligned(struct kunit *test, void *block, size_t align, size_t size)
{
	KUNIT_EXPECT_GE(test, malloc_usable_size(block), size);
	KUNIT_EXPECT_EQ(test, (unsigned long)block % align, 0);
	free(block);
}

static void memalign_rounds_the_alignment_up(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);

	expect_aligned(test, memalign(0, 100), 16, 100);
	expect_aligned(test, memalign(512, 100), 512, 100);
	expect_aligned(test, memalign(3000, 100), 4096, 100);
	KUNIT_EXPECT_NULL(test, memalign(SIZE_MAX, 100));
	KUNIT_EXPECT_EQ(test, errno, EINVAL);
	EXPECT_EMPTY(test, pool, 0);
}

static void posix_memalign_returns_its_error(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	void *block = test;

	KUNIT_EXPECT_EQ(test, posix_memalign(&block, 0, 100), EINVAL);
	KUNIT_EXPECT_EQ(test, posix_memalign(&block, sizeof(void *) / 2, 100), EINVAL);
	KUNIT_EXPECT_EQ(test, posix_memalign(&block, 48, 100), EINVAL);
	KUNIT_EXPECT_EQ(test, posix_memalign(&block, 64, SIZE_MAX), ENOMEM);
	KUNIT_EXPECT_PTR_EQ(test, block, (void *)test);
	KUNIT_EXPECT_EQ(test, errno, 0);
	KUNIT_ASSERT_EQ(test, posix_memalign(&block, 256, 100), 0);
	expect_aligned(test, block, 256, 100);
	EXPECT_EMPTY(test, pool, 0);
}

static void valloc_and_pvalloc_go_by_pages(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);

	expect_aligned(test, valloc(100), PAGE_SIZE, 100);
	expect_aligned(test, pvalloc(0), PAGE_SIZE, PAGE_SIZE);
	expect_aligned(test, pvalloc(PAGE_SIZE + 1), PAGE_SIZE, 2 * PAGE_SIZE);
	/* Wrapped, it would be 0. */
	KUNIT_EXPECT_NULL(test, pvalloc(SIZE_MAX - 1));
	KUNIT_EXPECT_EQ(test, errno, ENOMEM);
	KUNIT_EXPECT_EQ(test, malloc_usable_size(NULL), 0);
	EXPECT_EMPTY(test, pool, 0);
}

static void malloc_trim_tells_whether_memory_went_back(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	int trimmed = 0;

	KUNIT_EXPECT_EQ(test, malloc_trim(0), 0);
	/* The pool's worker may be first to give the heap back. */
	for (int tries = 0; tries < 10 && !trimmed; tries++) {
		free(filled_block(test, pool, 100, 0));
		trimmed = malloc_trim(0);
	}
	KUNIT_EXPECT_EQ(test, trimmed, 1);
	KUNIT_EXPECT_EQ(test, stats_of(pool).mapped, 0);
}

static void strndup_reads_no_further_than_it_is_told(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	char *unterminated = filled_block(test, pool, 8, 'x');
	void *copies[] = { strndup(unterminated, 8), strndup("ab", SIZE_MAX), strndup("ab", 0) };
	static const char *const wanted[] = { "xxxxxxxx", "ab", "" };

	for (unsigned int i = 0; i < ARRAY_SIZE(copies); i++) {
		KUNIT_ASSERT_NOT_NULL(test, copies[i]);
		KUNIT_EXPECT_STREQ(test, (const char *)copies[i], wanted[i]);
		free(copies[i]);
	}
	ptpool_fail_nth(pool, 1);
	KUNIT_EXPECT_NULL(test, strndup("text", 2));
	free(unterminated);
	EXPECT_EMPTY(test, pool, 0);
}

/* shim_names.c asks for GFP_ATOMIC | __GFP_ZERO, and only an atomic caller may use this pool. */
static void a_library_has_its_own_names_and_flags(struct kunit *test)
{
	struct ptpool *pool = pool_create(test, .reserve = SZ_64K, .limit = SZ_64K);

	ptpool_kunit_shim_pool = pool;
	KUNIT_EXPECT_EQ(test, shim_names_gfp(), (__force unsigned int)(GFP_ATOMIC | __GFP_ZERO));
	KUNIT_EXPECT_EQ(test, shim_names_least(7, 3), 3);
	EXPECT_EMPTY(test, pool, 0);

	errno = 0;
	ptpool_fail_nth(pool, 1);
	KUNIT_EXPECT_EQ(test, shim_names_least(7, 3), -ENOMEM);
	KUNIT_EXPECT_EQ(test, errno, ENOMEM);
}

static void strdup_copies_or_fails(struct kunit *test)
{
	static const char *const texts[] = { "", "twenty-four characters.." };
	struct ptpool *pool = create_for_shim(test, 0);

	for (unsigned int i = 0; i < ARRAY_SIZE(texts); i++) {
		char *copy = strdup(texts[i]);

		KUNIT_ASSERT_GT(test, ptpool_usable_size(pool, copy), strlen(texts[i]));
		KUNIT_EXPECT_STREQ(test, (const char *)copy, texts[i]);
		free(copy);
	}
	ptpool_fail_nth(pool, 1);
	KUNIT_EXPECT_NULL(test, strdup("text"));
}

struct entry {
	char *key;
	unsigned int value;
	UT_hash_handle hh;
};

static void format_key(char key[16], unsigned int value)
{
	snprintf(key, 16, "key %u", value);
}

static void free_entry(struct entry *entry)
{
	if (entry)
		free(entry->key);
	free(entry);
}

/* Return: false if memory ran out, with the table as it was. */
static bool table_add(struct entry **table, unsigned int value)
{
	struct entry *entry = calloc(1, sizeof(*entry));
	char key[16];

	format_key(key, value);
	if (entry)
		entry->key = strdup(key);
	if (entry && entry->key) {
		entry->value = value;
		HASH_ADD_KEYPTR(hh, *table, entry->key, strlen(key), entry);
		if (entry->hh.tbl)
			return true;
	}
	free_entry(entry);
	return false;
}

static struct entry *table_find(struct entry *table, unsigned int value)
{
	struct entry *entry;
	char key[16];

	format_key(key, value);
	HASH_FIND_STR(table, key, entry);
	return entry;
}

static void table_remove(struct entry **table, struct entry *entry)
{
	HASH_DEL(*table, entry);
	free_entry(entry);
}

static void uthash_grows_finds_and_deletes(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, 0);
	struct entry *table = NULL, *entry, *next;
	const unsigned int count = 3000;

	for (unsigned int value = 0; value < count; value++)
		KUNIT_ASSERT_TRUE(test, table_add(&table, value));
	KUNIT_EXPECT_GT(test, table->hh.tbl->num_buckets, HASH_INITIAL_NUM_BUCKETS);
	KUNIT_EXPECT_GT(test, ptpool_usable_size(pool, table->hh.tbl->buckets), 0);

	HASH_ITER(hh, table, entry, next)
		if (entry->value % 3)
			table_remove(&table, entry);
	KUNIT_EXPECT_EQ(test, HASH_COUNT(table), count / 3);
	for (unsigned int value = 0; value < count; value++) {
		entry = table_find(table, value);
		KUNIT_ASSERT_EQ(test, entry ? entry->value : count, value % 3 ? count : value);
	}

	while (table)
		table_remove(&table, table);
	EXPECT_EMPTY(test, pool, 0);
}

static void uthash_survives_a_full_pool(struct kunit *test)
{
	struct ptpool *pool = create_for_shim(test, SZ_64K);
	struct entry *table = NULL;
	unsigned int count = 0;

	while (table_add(&table, count))
		count++;
	KUNIT_EXPECT_GT(test, count, 300);
	KUNIT_EXPECT_EQ(test, HASH_COUNT(table), count);
	while (count--)
		KUNIT_ASSERT_NOT_NULL(test, table_find(table, count));
	while (table)
		table_remove(&table, table);
	EXPECT_EMPTY(test, pool, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(malloc_and_free_use_the_chosen_pool),
				     KUNIT_CASE(empty_blocks_are_distinct_and_can_be_freed),
				     KUNIT_CASE(calloc_zeroes_and_checks_its_product),
				     KUNIT_CASE(realloc_keeps_contents_and_frees_at_size_zero),
				     KUNIT_CASE(reallocarray_checks_its_product),
				     KUNIT_CASE(aligned_alloc_takes_the_alignment_first),
				     KUNIT_CASE(memalign_rounds_the_alignment_up),
				     KUNIT_CASE(posix_memalign_returns_its_error),
				     KUNIT_CASE(valloc_and_pvalloc_go_by_pages),
				     KUNIT_CASE(malloc_trim_tells_whether_memory_went_back),
				     KUNIT_CASE(strdup_copies_or_fails),
				     KUNIT_CASE(strndup_reads_no_further_than_it_is_told),
				     KUNIT_CASE(a_library_has_its_own_names_and_flags),
				     KUNIT_CASE(uthash_grows_finds_and_deletes),
				     KUNIT_CASE(uthash_survives_a_full_pool),
				     {} };

PUBLIC_SUITE("shim", .test_cases = cases);
