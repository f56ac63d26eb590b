// SPDX-License-Identifier: GPL-2.0
/* Blocks whose pages something else holds, as a socket does after a zero-copy send. */
#include <linux/scatterlist.h>

#include "support/blocks.h"
#include "support/faults.h"

#define MESSAGE 6000
#define SENT 0xc3

struct message {
	u8 data[MESSAGE];
	struct rcu_head rcu;
};

/* What a socket keeps of a message. */
struct holder {
	struct scatterlist sgl[DIV_ROUND_UP(MESSAGE, PAGE_SIZE) + 1];
	int used;
};

static void put_pages(void *data)
{
	struct holder *holder = data;

	for (int i = 0; i < holder->used; i++)
		for (size_t at = 0; at < holder->sgl[i].offset + holder->sgl[i].length;
		     at += PAGE_SIZE)
			put_page(sg_page(&holder->sgl[i]) + at / PAGE_SIZE);
}

static struct holder *describe(struct rig *rig, void *block)
{
	struct holder *holder = kunit_kzalloc(rig->test, sizeof(*holder), GFP_KERNEL);

	KUNIT_ASSERT_TRUE(rig->test, holder && block);
	memset(block, SENT, MESSAGE);
	sg_init_table(holder->sgl, ARRAY_SIZE(holder->sgl));
	holder->used = ptpool_to_sg(rig->pool, block, 0, MESSAGE, holder->sgl,
				    ARRAY_SIZE(holder->sgl));
	KUNIT_ASSERT_GT(rig->test, holder->used, 0);
	return holder;
}

static struct holder *get_pages(struct kunit *test, struct holder *holder)
{
	for (int i = 0; i < holder->used; i++)
		for (size_t at = 0; at < holder->sgl[i].offset + holder->sgl[i].length;
		     at += PAGE_SIZE)
			get_page(sg_page(&holder->sgl[i]) + at / PAGE_SIZE);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_pages, holder), 0);
	return holder;
}

static struct holder *send(struct rig *rig, void *block)
{
	return get_pages(rig->test, describe(rig, block));
}

/* Write all over the pool's free memory, and then read the message as the peer would. */
static void expect_peer_gets_it(struct rig *rig, struct holder *holder)
{
	struct blocks *blocks = blocks_create(rig, 2 * 40);
	u8 *received = kunit_kzalloc(rig->test, MESSAGE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(rig->test, received);
	for (unsigned int round = 0; round < 2; round++) {
		for (unsigned int i = 0; i < 40; i++) {
			blocks_add(blocks, sizeof(struct message), GFP_KERNEL | __GFP_ZERO);
			blocks_add(blocks, 1000, GFP_KERNEL | __GFP_ZERO);
		}
		KUNIT_EXPECT_EQ(rig->test, blocks->count, blocks->capacity);
		blocks_free(blocks);
		ptpool_trim(rig->pool);
	}
	/* KASAN cannot know that the peer is entitled to a freed block. */
	kasan_disable_current();
	sg_copy_to_buffer(holder->sgl, holder->used, received, MESSAGE);
	kasan_enable_current();
	KUNIT_EXPECT_NULL(rig->test, memchr_inv(received, SENT, MESSAGE));
}

static void by_free(struct ptpool *pool, struct message *message)
{
	ptpool_free(pool, message);
}

static void by_free_bulk(struct ptpool *pool, struct message *message)
{
	ptpool_free_bulk(pool, 1, (void *[]){ message });
}

static void by_free_rcu(struct ptpool *pool, struct message *message)
{
	ptpool_free_rcu(pool, message, rcu);
	rcu_barrier();
}

static void by_growing(struct ptpool *pool, struct message *message)
{
	ptpool_free(pool, ptpool_realloc(pool, message, 3 * MESSAGE, GFP_KERNEL | __GFP_ZERO));
}

static void by_shrinking(struct ptpool *pool, struct message *message)
{
	ptpool_free(pool, ptpool_realloc(pool, message, 100, GFP_KERNEL));
}

static void by_reset(struct ptpool *pool, struct message *message)
{
	ptpool_reset(pool);
}

static const struct way {
	const char *name;
	void (*give_up)(struct ptpool *pool, struct message *message);
} ways[] = {
	{ "free", by_free },	   { "free_bulk", by_free_bulk }, { "free_rcu", by_free_rcu },
	{ "growing", by_growing }, { "shrinking", by_shrinking }, { "reset", by_reset },
};

KUNIT_ARRAY_PARAM_DESC(ways, ways, name);

static void block_is_not_reused_and_comes_back_afterwards(struct kunit *test)
{
	static const struct {
		struct ptpool_config config;
		gfp_t gfp;
	} setups[] = {
		{ {}, GFP_KERNEL },
		{ {}, GFP_ATOMIC },
		{ { .flags = PTPOOL_CLASSIC }, GFP_KERNEL },
		{ { .flags = PTPOOL_RED_ZONE | PTPOOL_POISON }, GFP_KERNEL },
		{ { .heap_size = PAGE_SIZE }, GFP_KERNEL },
	};
	const struct way *way = test->param_value;

	for (unsigned int i = 0; i < ARRAY_SIZE(setups); i++) {
		struct rig *rig = rig_create_from(test, &setups[i].config);
		struct message *message = ptpool_alloc(rig->pool, sizeof(*message), setups[i].gfp);
		struct holder *holder = send(rig, message);

		way->give_up(rig->pool, message);
		expect_peer_gets_it(rig, holder);
		kunit_release_action(test, put_pages, holder);
		rig_expect_all_returns(rig);
	}
}

/* vfree() gives those pages back. */
static void huge_pages_outlast_their_heap(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = SZ_2M);
	struct holder *holder = send(rig, rig_alloc(rig, MESSAGE));

	ptpool_reset(rig->pool);
	expect_peer_gets_it(rig, holder);
	KUNIT_EXPECT_EQ(test, page_count(sg_page(holder->sgl)), 1);
}

static void block_comes_back_without_a_call(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	void *block = rig_alloc(rig, MESSAGE);
	struct holder *holder = send(rig, block);

	ptpool_free(rig->pool, block);
	KUNIT_EXPECT_EQ(test, ptpool_trim(rig->pool), 0);
	kunit_release_action(test, put_pages, holder);
	EXPECT_EVENTUALLY(test, !ptpool_mapped(rig->pool));
}

static void block_comes_back_before_a_request_fails(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_64K, .heap_size = SZ_64K);
	void *block = rig_alloc(rig, 40000);
	struct holder *holder = send(rig, block);

	inside_stop_worker(rig->pool);
	ptpool_free(rig->pool, block);
	KUNIT_EXPECT_NULL(test, ptpool_alloc(rig->pool, 40000, GFP_QUIET));
	kunit_release_action(test, put_pages, holder);
	KUNIT_EXPECT_NOT_NULL(test, ptpool_alloc(rig->pool, 40000, GFP_KERNEL));
}

static void second_free_is_refused(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	void *block = rig_alloc(rig, MESSAGE);
	struct holder *holder = send(rig, block);

	ptpool_free(rig->pool, block);
	expect_refused(rig, block, PT_FAULT_DOUBLE_FREE, rig_place(rig, block));
	expect_peer_gets_it(rig, holder);
}

static void reset_gives_a_held_reserve_new_pages(struct kunit *test)
{
	struct rig *rig = rig_create(test, .reserve = SZ_64K, .limit = SZ_64K);
	struct holder *holder = send(rig, ptpool_alloc(rig->pool, MESSAGE, GFP_ATOMIC));

	ptpool_reset(rig->pool);
	rig_refuse_maps(rig);
	KUNIT_EXPECT_NOT_NULL(test, ptpool_zalloc(rig->pool, SZ_64K * 3 / 4 - 8, GFP_ATOMIC));
	KUNIT_EXPECT_EQ(test, page_count(sg_page(holder->sgl)), 1);
}

static void block_is_relocated_only_once_it_is_let_go(struct kunit *test)
{
	struct rig *rig = rig_create(test);
	struct blocks *blocks = blocks_create(rig, 60);
	void *block = rig_alloc(rig, MESSAGE);
	struct holder *holder = send(rig, block);

	KUNIT_ASSERT_EQ(test, blocks_add_many(blocks, 60, MESSAGE, GFP_KERNEL), 60);
	for (unsigned int i = 60; i--;)
		if (i < 15 || i % 8)
			blocks_free_one(blocks, i);
	ptpool_trim(rig->pool);
	KUNIT_EXPECT_PTR_EQ(test, ptpool_relocate(rig->pool, block), block);
	kunit_release_action(test, put_pages, holder);
	KUNIT_EXPECT_PTR_NE(test, ptpool_relocate(rig->pool, block), block);
}

/* The list is still good, and is sent only afterwards. */
static void call_that_leaves_a_block_in_place_keeps_its_protection(struct kunit *test)
{
	struct rig *rig = rig_create(test, .limit = SZ_1M);
	void *block = rig_alloc(rig, MESSAGE);
	struct holder *holder = describe(rig, block);

	KUNIT_ASSERT_PTR_EQ(test, ptpool_relocate(rig->pool, block), block);
	KUNIT_ASSERT_NULL(test, ptpool_realloc(rig->pool, block, SZ_2M, GFP_QUIET));
	KUNIT_ASSERT_PTR_EQ(test, ptpool_realloc(rig->pool, block, MESSAGE + 100, GFP_KERNEL),
			    block);
	get_pages(test, holder);
	ptpool_free(rig->pool, block);
	expect_peer_gets_it(rig, holder);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(block_is_not_reused_and_comes_back_afterwards, ways_gen_params),
	KUNIT_CASE(huge_pages_outlast_their_heap),
	KUNIT_CASE(block_comes_back_without_a_call),
	KUNIT_CASE(block_comes_back_before_a_request_fails),
	KUNIT_CASE(second_free_is_refused),
	KUNIT_CASE(reset_gives_a_held_reserve_new_pages),
	KUNIT_CASE(block_is_relocated_only_once_it_is_let_go),
	KUNIT_CASE(call_that_leaves_a_block_in_place_keeps_its_protection),
	{}
};

DEFINE_SUITE("held", cases);
