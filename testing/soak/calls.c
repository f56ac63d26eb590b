// SPDX-License-Identifier: GPL-2.0
/*
 * The calls beyond allocating and freeing. They have pools and threads of their own, as a reset
 * or a new limit would upset the audit of the other pools.
 */
#include "soak.h"

#include <linux/delay.h>
#include <linux/highmem.h>
#include <linux/kthread.h>
#include <linux/mman.h>
#include <linux/rwsem.h>
#include <linux/scatterlist.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#define CALLERS 3
#define RECORDS 64
#define BULK 12
#define LARGEST SZ_16K
#define HIGHEST_LIMIT SZ_2M

/* RCU readers on any CPU verify it while others replace it. */
struct record {
	size_t size;
	u8 pattern;
	struct rcu_head rcu;
	u8 data[];
};

struct shared_pool {
	struct ptpool_config config;
	struct ptpool *pool;
	struct rw_semaphore reset_lock;
	struct record __rcu *records[RECORDS];
};

struct caller {
	struct task_struct *task;
	struct soak_actor actor;
	spinlock_t lock; /* protects nothing; it is there to be held */
	u8 __user *user;
	u8 bytes[LARGEST];
	struct scatterlist sgl[DIV_ROUND_UP(LARGEST, PAGE_SIZE) + 1];

	/* NULL, or a page of a block that has been freed, which must keep @held_pattern. */
	struct page *held;
	unsigned int held_offset;
	unsigned int held_bytes;
	u8 held_pattern;

	/* The current call works on @size bytes of @pattern, with which @bytes starts. */
	struct shared_pool *shared;
	size_t size;
	u8 pattern;
	gfp_t gfp;
};

static struct shared_pool shared_pools[] = {
	{ .config = { .name = "soak-calls", .reserve = SZ_128K, .flags = PTPOOL_ACCOUNT } },
	{ .config = { .name = "soak-calls-debug", .flags = PTPOOL_RED_ZONE | PTPOOL_POISON } },
};

static struct caller callers[CALLERS];
static struct mm_struct *loader_mm;

#define expect(shared, condition)                                                              \
	do {                                                                                   \
		if (!(condition)) {                                                            \
			pr_err_ratelimited("error in %s: not so: %s\n", (shared)->config.name, \
					   #condition);                                        \
			soak_count(SOAK_ERRORS, 1);                                            \
		}                                                                              \
	} while (0)

static bool holds_pattern(const struct caller *caller, const void *block)
{
	return !memchr_inv(block, caller->pattern, caller->size);
}

static void copy_and_wipe(struct caller *caller, struct ptpool *pool)
{
	u8 *copy = ptpool_memdup(pool, caller->bytes, caller->size, caller->gfp);

	if (!copy)
		return;
	expect(caller->shared, holds_pattern(caller, copy));
	ptpool_free_sensitive(pool, copy);
	soak_count(SOAK_MEMDUP_AND_FREE_SENSITIVE, 1);
}

static void copy_strings(struct caller *caller, struct ptpool *pool)
{
	char *text __free(ptpool) = ptpool_asprintf(pool, caller->gfp, "%.*s", (int)caller->size,
						    caller->bytes);
	char *copy __free(ptpool) = ptpool_strdup(pool, text, caller->gfp);

	if (!copy)
		return;
	expect(caller->shared, holds_pattern(caller, copy) && !copy[caller->size]);
	expect(caller->shared, ptpool_of(copy) == pool);
	soak_count(SOAK_STRINGS_AND_POOL_OF, 1);
}

static void copy_in_bulk(struct caller *caller, struct ptpool *pool)
{
	size_t count = 1 + soak_below(&caller->actor, BULK);
	void *blocks[BULK];

	if (!ptpool_alloc_bulk(pool, caller->size, caller->gfp, count, blocks)) {
		expect(caller->shared, !memchr_inv(blocks, 0, count * sizeof(*blocks)));
		return;
	}
	for (size_t i = 0; i < count; i++)
		memset(blocks[i], (u8)i, caller->size);
	for (size_t i = 0; i < count; i++)
		expect(caller->shared, !memchr_inv(blocks[i], (u8)i, caller->size));
	ptpool_free_bulk(pool, count, blocks);
	soak_count(SOAK_BULK, 1);
}

static void put_held_page(struct caller *caller)
{
	u8 *page;

	if (!caller->held)
		return;
	page = kmap_local_page(caller->held);
	expect(caller->shared,
	       !memchr_inv(page + caller->held_offset, caller->held_pattern, caller->held_bytes));
	kunmap_local(page);
	put_page(caller->held);
	caller->held = NULL;
	soak_count(SOAK_HELD_BLOCKS, 1);
}

/* As a socket does in a zero-copy send. */
static void hold_first_page(struct caller *caller)
{
	caller->held = sg_page(caller->sgl);
	caller->held_offset = caller->sgl->offset;
	caller->held_bytes = min_t(size_t, caller->sgl->length, PAGE_SIZE - caller->held_offset);
	caller->held_pattern = caller->pattern;
	get_page(caller->held);
}

/* The scatterlist writes through the pages, as a device would. */
static void fill_through_pages(struct caller *caller, struct ptpool *pool)
{
	u8 *block __free(ptpool) = ptpool_alloc_for_dma(pool, caller->size, caller->gfp);
	int used;

	if (!block)
		return;
	used = ptpool_to_sg(pool, block, 0, caller->size, caller->sgl, ARRAY_SIZE(caller->sgl));
	if (used > 0)
		sg_copy_from_buffer(caller->sgl, used, caller->bytes, caller->size);
	expect(caller->shared, used > 0 && holds_pattern(caller, block));
	expect(caller->shared, IS_ALIGNED((unsigned long)block, cache_line_size()));
	soak_count(SOAK_DMA_BLOCKS, 1);
	if (used > 0 && !soak_below(&caller->actor, 4)) {
		put_held_page(caller);
		hold_first_page(caller);
	}
}

static void replace_record(struct caller *caller, struct ptpool *pool)
{
	struct shared_pool *shared = caller->shared;
	struct record __rcu **place = &shared->records[soak_below(&caller->actor, RECORDS)];
	struct record *record = ptpool_alloc(pool, struct_size(record, data, caller->size),
					     caller->gfp);

	if (record) {
		record->size = caller->size;
		record->pattern = caller->pattern;
		memset(record->data, caller->pattern, caller->size);
	}
	record = unrcu_pointer(xchg(place, RCU_INITIALIZER(record)));
	soak_count(SOAK_FREE_RCU, !!record);
	ptpool_free_rcu(pool, record, rcu);
}

static void read_record(struct caller *caller, struct ptpool *pool)
{
	const struct record *record;

	rcu_read_lock();
	record = rcu_dereference(caller->shared->records[soak_below(&caller->actor, RECORDS)]);
	expect(caller->shared, !record || !memchr_inv(record->data, record->pattern, record->size));
	expect(caller->shared, !record || ptpool_of(record) == pool);
	rcu_read_unlock();
}

static void copy_through_userspace(struct caller *caller, struct ptpool *pool)
{
	u8 *block __free(ptpool) = ptpool_memdup(pool, caller->bytes, caller->size, caller->gfp);
	u8 *copy __free(ptpool) = NULL;
	struct shared_pool *shared = caller->shared;
	size_t size = caller->size;

	if (!block)
		return;
	/* A page fault that is made to fail would wake the OOM killer. */
	soak_accept_failures(false);
	expect(shared, !ptpool_copy_to_user(pool, caller->user, block, 0, size));
	memset(block, 0, size);
	expect(shared, !ptpool_copy_from_user(pool, block, 0, caller->user, size));
	expect(shared, ptpool_copy_from_user(pool, block, SZ_1M, caller->user, 1) == -ERANGE);
	expect(shared, holds_pattern(caller, block));

	copy = ptpool_memdup_user(pool, caller->user, size);
	expect(shared, IS_ERR(copy) ? PTR_ERR(copy) == -ENOMEM : holds_pattern(caller, copy));
	soak_count(SOAK_USER_COPIES, !IS_ERR(copy));
}

static void change_limits(struct caller *caller)
{
	size_t reserve = soak_below(&caller->actor, 3) * SZ_64K;
	size_t limit = HIGHEST_LIMIT >> soak_below(&caller->actor, 4);
	int err = ptpool_set_limits(caller->shared->pool, reserve, limit);

	expect(caller->shared, !err || err == -ENOMEM);
	soak_count(SOAK_LIMITS_CHANGED, !err);
}

/* Other records are still waiting for their grace period. */
static void reset(struct shared_pool *shared)
{
	struct ptpool_stats stats;

	down_write(&shared->reset_lock);
	expect(shared, !ptpool_check(shared->pool));
	memset(shared->records, 0, sizeof(shared->records));
	ptpool_reset(shared->pool);
	ptpool_get_stats(shared->pool, &stats);
	expect(shared, !stats.in_use && !stats.set_aside && !ptpool_check(shared->pool));
	expect(shared, stats.peak_mapped <= HIGHEST_LIMIT);
	expect(shared, !stats.fault_double_free && !stats.fault_foreign && !stats.fault_interior &&
			       !stats.fault_wrong_pool && !stats.fault_poison);
	up_write(&shared->reset_lock);
	soak_count(SOAK_RESETS, 1);
}

static void make_a_call(struct caller *caller)
{
	static void (*const in_any_context[])(struct caller *, struct ptpool *) = {
		copy_and_wipe,	    copy_strings,   copy_in_bulk,
		fill_through_pages, replace_record, read_record,
	};
	struct soak_actor *actor = &caller->actor;
	u32 call = soak_below(actor, ARRAY_SIZE(in_any_context)), way = soak_below(actor, 64);

	caller->size = 1 + soak_below(actor, LARGEST >> soak_below(actor, 10));
	caller->pattern = 1 + soak_below(actor, U8_MAX);
	caller->gfp = GFP_KERNEL | __GFP_NOWARN;
	memset(caller->bytes, caller->pattern, caller->size);

	if (!way) {
		change_limits(caller);
	} else if (way < 8) {
		copy_through_userspace(caller, caller->shared->pool);
	} else if (way < 32) {
		caller->gfp = GFP_ATOMIC | __GFP_NOWARN;
		spin_lock_irq(&caller->lock);
		in_any_context[call](caller, caller->shared->pool);
		spin_unlock_irq(&caller->lock);
	} else {
		in_any_context[call](caller, caller->shared->pool);
	}
}

static int run_caller(void *data)
{
	struct caller *caller = data;

	set_user_nice(current, 10);
	kthread_use_mm(loader_mm);
	while (!kthread_should_stop()) {
		caller->shared =
			&shared_pools[soak_below(&caller->actor, ARRAY_SIZE(shared_pools))];
		down_read(&caller->shared->reset_lock);
		for (int i = 0; i < 32; i++) {
			soak_accept_failures(true);
			make_a_call(caller);
		}
		up_read(&caller->shared->reset_lock);
		if (!soak_below(&caller->actor, 12))
			reset(caller->shared);
		soak_accept_failures(false);
		/* The other pools' threads get most of the time. */
		usleep_range(2000, 4000);
	}
	put_held_page(caller);
	kthread_unuse_mm(loader_mm);
	return 0;
}

static int start_caller(struct caller *caller)
{
	unsigned long user = vm_mmap(NULL, 0, LARGEST, PROT_READ | PROT_WRITE,
				     MAP_ANONYMOUS | MAP_PRIVATE, 0);
	struct task_struct *task;

	if (IS_ERR_VALUE(user))
		return user;
	caller->user = (u8 __user *)user;
	soak_actor_init(&caller->actor);
	spin_lock_init(&caller->lock);
	sg_init_table(caller->sgl, ARRAY_SIZE(caller->sgl));
	task = kthread_run(run_caller, caller, "soak_caller");
	if (IS_ERR(task))
		return PTR_ERR(task);
	caller->task = task;
	return 0;
}

/* The memory of the process that loads the module is the userspace of every copy. */
int soak_calls_start(void)
{
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(shared_pools); i++) {
		struct shared_pool *shared = &shared_pools[i];

		init_rwsem(&shared->reset_lock);
		shared->config.limit = HIGHEST_LIMIT;
		shared->pool = ptpool_create(&shared->config);
		if (IS_ERR(shared->pool))
			return PTR_ERR(shared->pool);
	}
	loader_mm = get_task_mm(current);
	for (size_t i = 0; i < CALLERS && !err; i++)
		err = start_caller(&callers[i]);
	return err;
}

/* It also cleans up after a failed start. */
void soak_calls_stop(void)
{
	for (size_t i = 0; i < CALLERS; i++)
		if (callers[i].task)
			kthread_stop(callers[i].task);
	if (loader_mm)
		mmput(loader_mm);

	for (size_t i = 0; i < ARRAY_SIZE(shared_pools); i++) {
		struct shared_pool *shared = &shared_pools[i];

		for (size_t r = 0; r < RECORDS; r++)
			ptpool_free_rcu(shared->pool, unrcu_pointer(shared->records[r]), rcu);
		ptpool_destroy(shared->pool);
	}
}
