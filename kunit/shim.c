// SPDX-License-Identifier: GPL-2.0
/* The malloc shim, call by call and under an unmodified uthash. Kbuild sets its macros. */
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "support/blocks.h"

struct ptpool *ptpool_kunit_shim_pool;

static struct rig *create_for_shim(struct kunit *test, size_t limit)
{
	struct rig *rig = rig_create(test, .limit = limit);

	ptpool_kunit_shim_pool = rig->pool;
	return rig;
}

static void malloc_and_free_use_the_chosen_pool(struct kunit *test)
{
	struct rig *rig = create_for_shim(test, 0);
	void *block = malloc(100);

	KUNIT_EXPECT_GE(test, ptpool_usable_size(rig->pool, block), 100);
	free(block);
	free(NULL);
	KUNIT_EXPECT_NULL(test, malloc(SIZE_MAX));
	rig_expect_all_returns(rig);
}

static void empty_blocks_are_distinct_and_can_be_freed(struct kunit *test)
{
	struct rig *rig = create_for_shim(test, 0);
	struct blocks *blocks = blocks_create(rig, 5);
	void *empty[] = {
		malloc(0),
		calloc(0, 8),
		aligned_alloc(64, 0),
		realloc(NULL, 0),
		reallocarray(NULL, 8, 0),
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(empty); i++) {
		KUNIT_ASSERT_FALSE(test, ZERO_OR_NULL_PTR(empty[i]));
		blocks_adopt(blocks, empty[i], 1);
	}
	blocks_expect_disjoint(blocks);
	blocks_free(blocks);
}

static void calloc_zeroes_and_checks_its_product(struct kunit *test)
{
	struct rig *rig = create_for_shim(test, 0);
	void *block;

	free(memset(rig_alloc(rig, 300), 0xee, 300));
	block = calloc(100, 3);
	KUNIT_ASSERT_NOT_NULL(test, block);
	KUNIT_EXPECT_NULL(test, memchr_inv(block, 0, 300));
	KUNIT_EXPECT_NULL(test, calloc(SIZE_MAX / 2 + 1, 2));
}

static void realloc_keeps_contents_and_frees_at_size_zero(struct kunit *test)
{
	struct rig *rig = create_for_shim(test, SZ_256K);
	u8 *block = realloc(NULL, 100);

	KUNIT_ASSERT_NOT_NULL(test, block);
	pattern_write(block, 0, 100);
	free(malloc(24));
	block = realloc(block, 5000);
	KUNIT_ASSERT_NOT_NULL(test, block);
	KUNIT_EXPECT_NULL(test, realloc(block, SZ_1M));
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 100));
	KUNIT_EXPECT_NULL(test, realloc(block, 0));
	rig_expect_all_returns(rig);
}

static void reallocarray_checks_its_product(struct kunit *test)
{
	struct rig *rig = create_for_shim(test, 0);
	u8 *block = reallocarray(NULL, 10, 10);

	KUNIT_ASSERT_NOT_NULL(test, block);
	pattern_write(block, 0, 100);
	/* Wrapped, it would be 0, and free the block. */
	KUNIT_EXPECT_NULL(test, reallocarray(block, SIZE_MAX / 2 + 1, 2));
	block = reallocarray(block, 100, 30);
	KUNIT_ASSERT_GE(test, ptpool_usable_size(rig->pool, block), 3000);
	KUNIT_EXPECT_TRUE(test, pattern_holds(block, 100));
}

static void aligned_alloc_takes_the_alignment_first(struct kunit *test)
{
	struct rig *rig = create_for_shim(test, 0);
	void *block = aligned_alloc(1024, 3000);

	KUNIT_EXPECT_GE(test, ptpool_usable_size(rig->pool, block), 3000);
	KUNIT_EXPECT_EQ(test, (unsigned long)block % 1024, 0);
	KUNIT_EXPECT_NULL(test, aligned_alloc(3000, 1024));
}

static void strdup_copies_or_fails(struct kunit *test)
{
	static const char *const texts[] = { "", "twenty-four characters.." };
	struct rig *rig = create_for_shim(test, 0);

	for (unsigned int i = 0; i < ARRAY_SIZE(texts); i++) {
		char *copy = strdup(texts[i]);

		KUNIT_ASSERT_GT(test, ptpool_usable_size(rig->pool, copy), strlen(texts[i]));
		KUNIT_EXPECT_STREQ(test, (const char *)copy, texts[i]);
		free(copy);
	}
	ptpool_fail_nth(rig->pool, 1);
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
	struct rig *rig = create_for_shim(test, 0);
	struct entry *table = NULL, *entry, *next;
	const unsigned int count = 3000;

	for (unsigned int value = 0; value < count; value++)
		KUNIT_ASSERT_TRUE(test, table_add(&table, value));
	KUNIT_EXPECT_GT(test, table->hh.tbl->num_buckets, HASH_INITIAL_NUM_BUCKETS);
	KUNIT_EXPECT_PTR_EQ(test, rig_arena_of(rig, table->hh.tbl->buckets), rig_arena(rig, 0));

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
	rig_expect_all_returns(rig);
}

static void uthash_survives_a_full_pool(struct kunit *test)
{
	struct rig *rig = create_for_shim(test, SZ_64K);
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
	rig_expect_all_returns(rig);
}

static struct kunit_case cases[] = { KUNIT_CASE(malloc_and_free_use_the_chosen_pool),
				     KUNIT_CASE(empty_blocks_are_distinct_and_can_be_freed),
				     KUNIT_CASE(calloc_zeroes_and_checks_its_product),
				     KUNIT_CASE(realloc_keeps_contents_and_frees_at_size_zero),
				     KUNIT_CASE(reallocarray_checks_its_product),
				     KUNIT_CASE(aligned_alloc_takes_the_alignment_first),
				     KUNIT_CASE(strdup_copies_or_fails),
				     KUNIT_CASE(uthash_grows_finds_and_deletes),
				     KUNIT_CASE(uthash_survives_a_full_pool),
				     {} };

DEFINE_SUITE("shim", cases);
