// SPDX-License-Identifier: GPL-2.0
/* Freeing without the pool at hand, at the end of a scope, with zeroing, and after RCU. */
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/vmalloc.h>

#include "public.h"
#include "support/contexts.h"

#define KEY_BYTE 0xc3

struct entry {
	u8 data[40];
	struct rcu_head rcu;
};

static void a_block_leads_to_its_pool(struct kunit *test)
{
	static const size_t sizes[] = { 1, 5000, SZ_1M };
	struct ptpool *pools[20];
	u8 *blocks[ARRAY_SIZE(pools)];

	for (unsigned int i = 0; i < ARRAY_SIZE(pools); i++) {
		pools[i] = pool_create(test, .flags = pool_kinds[i % 2]);
		blocks[i] = filled_block(test, pools[i], sizes[i % 3], 0);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(pools); i++) {
		KUNIT_EXPECT_PTR_EQ(test, ptpool_of(blocks[i]), pools[i]);
		KUNIT_EXPECT_PTR_EQ(test, ptpool_of(blocks[i] + sizes[i % 3] - 1), pools[i]);
		ptpool_free(ptpool_of(blocks[i]), blocks[i]);
		EXPECT_EMPTY(test, pools[i], 0);
	}
}

static void a_block_that_grows_still_leads_to_its_pool(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	u8 *block = NULL;

	for (size_t size = SZ_64K; size <= SZ_8M; size *= 2) {
		block = ptpool_realloc(pool, block, size, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, block);
		KUNIT_EXPECT_PTR_EQ(test, ptpool_of(block), pool);
		KUNIT_EXPECT_PTR_EQ(test, ptpool_of(block + size - 1), pool);
	}
	ptpool_free(pool, block);
}

/* Reading most of these would be an oops. */
static void other_addresses_have_no_pool(struct kunit *test)
{
	struct ptpool *pool = pool_create(test), *gone = pool_create(test);
	u8 *block = filled_block(test, pool, 100, 0), *stale = filled_block(test, gone, 100, 0);
	u8 *area = vmalloc(PAGE_SIZE);
	const void *others[] = {
		NULL,  ZERO_SIZE_PTR, ERR_PTR(-ENOMEM), LIST_POISON1, (void *)PAGE_SIZE, test,
		&area, area,	      area + PAGE_SIZE, stale,
	};

	ptpool_free(gone, stale);
	pool_destroy(test, gone);
	for (unsigned int i = 0; i < ARRAY_SIZE(others); i++)
		KUNIT_EXPECT_PTR_EQ_MSG(test, ptpool_of(others[i]), NULL, "address %u", i);
	vfree(area);

	ptpool_free(pool, block);
	ptpool_trim(pool);
	KUNIT_EXPECT_NULL(test, ptpool_of(block));
	EXPECT_EMPTY(test, pool, 0);
}

static void a_free_without_a_pool_frees_nothing(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	u8 *block = filled_block(test, pool, 100, KEY_BYTE);

	ptpool_free(NULL, NULL);
	ptpool_free(NULL, ZERO_SIZE_PTR);
	ptpool_free(NULL, test);
	ptpool_free(NULL, block);
	ptpool_free_sensitive(NULL, NULL);
	ptpool_free_sensitive(NULL, block);
	KUNIT_EXPECT_NULL(test, memchr_inv(block, KEY_BYTE, 100));
	KUNIT_EXPECT_GE(test, ptpool_usable_size(pool, block), 100);
	ptpool_free(pool, block);
	KUNIT_EXPECT_EQ(test, stats_of(pool).in_use, 0);
}

static void *keep_one_of_several(struct kunit *test, struct ptpool *pool)
{
	void *kept __free(ptpool) = ptpool_alloc(pool, 100, GFP_KERNEL);
	void *dropped __free(ptpool) = ptpool_alloc(pool, 5000, GFP_KERNEL);
	void *empty __free(ptpool) = ptpool_alloc(pool, 0, GFP_KERNEL);
	void *error __free(ptpool) = ERR_PTR(-EFAULT);
	void *none __free(ptpool) = NULL;

	KUNIT_EXPECT_GT(test, stats_of(pool).in_use, 5000);
	return no_free_ptr(kept);
}

static void a_scope_frees_its_blocks(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	void *kept = keep_one_of_several(test, pool);

	KUNIT_EXPECT_GE(test, ptpool_usable_size(pool, kept), 100);
	ptpool_free(pool, kept);
	EXPECT_EMPTY(test, pool, 0);
}

static size_t key_words_in(const void *freed, size_t size)
{
	const unsigned long *words = freed;
	size_t found = 0;

	for (size_t i = 0; i < size / sizeof(*words); i++)
		found += READ_ONCE_NOCHECK(words[i]) == REPEAT_BYTE(KEY_BYTE);
	return found;
}

/* Return: the words of a key that outlast its block. Two neighbours keep the heap mapped. */
static size_t left_behind(struct kunit *test, struct ptpool *pool, size_t size,
			  void (*free)(struct ptpool *pool, void *ptr))
{
	u8 *before = filled_block(test, pool, size, 1), *key = filled_block(test, pool, size, 0);
	u8 *after = filled_block(test, pool, size, 1);
	size_t usable = ptpool_usable_size(pool, key), left;

	free(pool, memset(key, KEY_BYTE, usable));
	left = key_words_in(key, usable);
	KUNIT_EXPECT_NULL(test, memchr_inv(before, 1, size));
	KUNIT_EXPECT_NULL(test, memchr_inv(after, 1, size));
	ptpool_free(pool, before);
	ptpool_free(pool, after);
	return left;
}

static void a_sensitive_free_leaves_no_key(struct kunit *test)
{
	static const size_t sizes[] = { 1, 24, 100, 1000, 5000, 70000 };

	for (unsigned int kind = 0; kind < ARRAY_SIZE(pool_kinds); kind++) {
		struct ptpool *pool = pool_create(test, .flags = pool_kinds[kind], .arenas = 1,
						  .heap_size = SZ_1M);

		for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++)
			KUNIT_EXPECT_EQ(test,
					left_behind(test, pool, sizes[i], ptpool_free_sensitive),
					0);
		if (!want_init_on_free() && !(pool_kinds[kind] & PTPOOL_POISON))
			KUNIT_EXPECT_GT(test, left_behind(test, pool, 1000, ptpool_free), 0);
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void a_refused_sensitive_free_writes_nothing(struct kunit *test)
{
	struct ptpool *pool = pool_create(test), *other = pool_create(test);
	u8 *block = filled_block(test, pool, 100, KEY_BYTE);
	u8 *freed = filled_block(test, pool, 100, 0);
	u8 local[64] __aligned(16);

	memset(local, KEY_BYTE, sizeof(local));
	ptpool_free_sensitive(pool, NULL);
	ptpool_free_sensitive(pool, ZERO_SIZE_PTR);
	ptpool_free_sensitive(pool, freed);
	KUNIT_EXPECT_EQ(test, faults_of(pool), 0);

	ptpool_free_sensitive(pool, freed);
	ptpool_free_sensitive(pool, block + 32);
	ptpool_free_sensitive(pool, block + 1);
	ptpool_free_sensitive(pool, local + 16);
	ptpool_free_sensitive(other, block);
	KUNIT_EXPECT_NULL(test, memchr_inv(block, KEY_BYTE, 100));
	KUNIT_EXPECT_NULL(test, memchr_inv(local, KEY_BYTE, sizeof(local)));
	ptpool_free(pool, block);
	EXPECT_EMPTY(test, pool, 4);
	EXPECT_EMPTY(test, other, 1);
}

struct reader {
	const struct entry *entry;
	struct completion inside;
	struct task_struct *task;
	bool saw_it_intact;
};

static int read_slowly(void *data)
{
	struct reader *reader = data;

	rcu_read_lock();
	complete(&reader->inside);
	mdelay(200);
	WRITE_ONCE(reader->saw_it_intact,
		   !memchr_inv(reader->entry->data, KEY_BYTE, sizeof(reader->entry->data)));
	rcu_read_unlock();
	return 0;
}

/* Give a block to ptpool_free_rcu() while another task is reading it. */
static void free_under_a_reader(struct kunit *test, struct ptpool *pool, struct reader *reader)
{
	struct entry *entry = filled_block(test, pool, sizeof(*entry), KEY_BYTE);

	*reader = (struct reader){ .entry = entry };
	init_completion(&reader->inside);
	reader->task = kthread_create(read_slowly, reader, "ptpool_reader");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, reader->task);
	wake_up_process(get_task_struct(reader->task));
	wait_for_completion(&reader->inside);
	ptpool_free_rcu(pool, entry, rcu);
}

static void expect_reader_done(struct kunit *test, struct reader *reader)
{
	KUNIT_EXPECT_TRUE(test, READ_ONCE(reader->saw_it_intact));
	kthread_stop(reader->task);
	put_task_struct(reader->task);
}

static void an_rcu_free_waits_for_readers(struct kunit *test)
{
	for (unsigned int kind = 0; kind < ARRAY_SIZE(pool_kinds); kind++) {
		struct ptpool *pool = pool_create(test, .flags = pool_kinds[kind]);
		struct reader reader;

		free_under_a_reader(test, pool, &reader);
		KUNIT_EXPECT_TRUE(test, eventually(!stats_of(pool).in_use));
		expect_reader_done(test, &reader);
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void reset_and_destroy_wait_for_an_rcu_free(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	struct reader reader;

	free_under_a_reader(test, pool, &reader);
	ptpool_reset(pool);
	expect_reader_done(test, &reader);
	rcu_barrier();
	EXPECT_EMPTY(test, pool, 0);

	free_under_a_reader(test, pool, &reader);
	pool_destroy(test, pool);
	expect_reader_done(test, &reader);
}

/* kfree_rcu() takes neither: its offset is under 4 KiB, and it would unmap this block's heap. */
static void an_rcu_head_may_lie_anywhere_in_any_block(struct kunit *test)
{
	struct ptpool *pool = pool_create(test);
	struct {
		u8 data[SZ_512K];
		struct rcu_head rcu;
	} *large = ptpool_alloc_aligned(pool, sizeof(*large), PAGE_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, large);
	ptpool_free_rcu(pool, large, rcu);
	KUNIT_EXPECT_TRUE(test, eventually(!stats_of(pool).in_use));
	EXPECT_EMPTY(test, pool, 0);
}

static void an_rcu_free_refuses_bad_pointers(struct kunit *test)
{
	struct ptpool *pool = pool_create(test), *other = pool_create(test);
	struct entry *live = filled_block(test, pool, 200, KEY_BYTE);
	struct entry *freed = filled_block(test, pool, sizeof(*freed), 0);
	struct entry *foreign = kunit_kzalloc(test, sizeof(*foreign), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, foreign);
	ptpool_free(pool, freed);
	ptpool_free_rcu(pool, (struct entry *)NULL, rcu);
	ptpool_free_rcu(pool, (struct entry *)ZERO_SIZE_PTR, rcu);
	ptpool_free_rcu(pool, freed, rcu);
	ptpool_free_rcu(pool, foreign, rcu);
	ptpool_free_rcu(pool, (struct entry *)((u8 *)live + 32), rcu);
	ptpool_free_rcu(other, live, rcu);
	KUNIT_EXPECT_TRUE(test, eventually(faults_of(pool) == 3 && faults_of(other) == 1));
	KUNIT_EXPECT_NULL(test, memchr_inv(live, KEY_BYTE, 200));
	KUNIT_EXPECT_NULL(test, memchr_inv(foreign, 0, sizeof(*foreign)));
	ptpool_free(pool, live);
	EXPECT_EMPTY(test, pool, 3);
}

static void free_atomically(void *data)
{
	struct kunit *test = data;
	struct ptpool *pool = test->priv;
	struct entry *entry = ptpool_alloc(pool, sizeof(*entry), GFP_ATOMIC);

	KUNIT_EXPECT_PTR_EQ(test, ptpool_of(entry), pool);
	ptpool_free_rcu(pool, entry, rcu);
	ptpool_free_sensitive(pool, ptpool_alloc(pool, 100, GFP_ATOMIC));
	ptpool_kvfree(ptpool_alloc(pool, 100, GFP_ATOMIC));
}

static void all_work_in_any_context(struct kunit *test)
{
	test->priv = pool_create(test, .reserve = SZ_64K);
	for (enum context context = 0; context < NR_CONTEXTS; context++)
		run_in(test, context, free_atomically, test);
	KUNIT_EXPECT_TRUE(test, eventually(!stats_of(test->priv).in_use));
	EXPECT_EMPTY(test, test->priv, 0);
}

static void kvfree_takes_a_block_of_any_pool(struct kunit *test)
{
	for (unsigned int kind = 0; kind < ARRAY_SIZE(pool_kinds); kind++) {
		struct ptpool *pool = pool_create(test, .flags = pool_kinds[kind]);
		void *blocks[] = { ptpool_alloc(pool, 100, GFP_ATOMIC),
				   ptpool_alloc_aligned(pool, 100000, PAGE_SIZE, GFP_KERNEL),
				   ptpool_alloc(pool, SZ_1M, GFP_KERNEL) };

		for (unsigned int i = 0; i < ARRAY_SIZE(blocks); i++) {
			KUNIT_EXPECT_NOT_NULL(test, blocks[i]);
			ptpool_kvfree(blocks[i]);
		}
		EXPECT_EMPTY(test, pool, 0);
	}
}

static void kvfree_takes_the_kernels_memory(struct kunit *test)
{
	void *virtual = vmalloc(PAGE_SIZE), *large = kmalloc(SZ_64K, GFP_KERNEL);
	struct page *page;

	KUNIT_ASSERT_TRUE(test, virtual && large);
	page = vmalloc_to_page(virtual);
	get_page(page);
	ptpool_kvfree(virtual);
	KUNIT_EXPECT_EQ(test, page_count(page), 1);
	put_page(page);
	/* kmemleak judges these. */
	ptpool_kvfree(large);
	ptpool_kvfree(kmalloc(100, GFP_KERNEL));
	ptpool_kvfree(NULL);
	ptpool_kvfree(ZERO_SIZE_PTR);
}

/* kvfree() would free the pages under the block's neighbours. */
static void kvfree_refuses_a_bad_pointer_into_a_heap(struct kunit *test)
{
	static const gfp_t flags[] = { GFP_KERNEL, GFP_ATOMIC };

	for (unsigned int i = 0; i < ARRAY_SIZE(flags); i++) {
		struct ptpool *pool = pool_create(test);
		u8 *block = ptpool_zalloc(pool, 3 * PAGE_SIZE, flags[i]);
		u8 *freed = ptpool_alloc(pool, 100, flags[i]);

		KUNIT_ASSERT_TRUE(test, block && freed);
		ptpool_kvfree(freed);
		ptpool_kvfree(freed);
		ptpool_kvfree(block + 1);
		ptpool_kvfree(PTR_ALIGN(block + 1, PAGE_SIZE));
		ptpool_kvfree(PTR_ALIGN_DOWN(block, PAGE_SIZE));
		KUNIT_EXPECT_NULL(test, memchr_inv(block, 0, 3 * PAGE_SIZE));
		ptpool_kvfree(block);
		EXPECT_EMPTY(test, pool, 4);
	}
}

static struct kunit_case cases[] = { KUNIT_CASE(a_block_leads_to_its_pool),
				     KUNIT_CASE(a_block_that_grows_still_leads_to_its_pool),
				     KUNIT_CASE(other_addresses_have_no_pool),
				     KUNIT_CASE(a_free_without_a_pool_frees_nothing),
				     KUNIT_CASE(a_scope_frees_its_blocks),
				     KUNIT_CASE(a_sensitive_free_leaves_no_key),
				     KUNIT_CASE(a_refused_sensitive_free_writes_nothing),
				     KUNIT_CASE(an_rcu_free_waits_for_readers),
				     KUNIT_CASE(reset_and_destroy_wait_for_an_rcu_free),
				     KUNIT_CASE(an_rcu_head_may_lie_anywhere_in_any_block),
				     KUNIT_CASE(an_rcu_free_refuses_bad_pointers),
				     KUNIT_CASE(kvfree_takes_a_block_of_any_pool),
				     KUNIT_CASE(kvfree_takes_the_kernels_memory),
				     KUNIT_CASE(kvfree_refuses_a_bad_pointer_into_a_heap),
				     KUNIT_CASE(all_work_in_any_context),
				     {} };

PUBLIC_SUITE("free-calls", .test_cases = cases);
