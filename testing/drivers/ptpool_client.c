// SPDX-License-Identifier: GPL-2.0
/*
 * A driver that the end-to-end scripts steer. Loading it makes the pool "client", and each write
 * to one of its parameters makes calls in the writer's context. Sizes are in MiB.
 */
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/ptpool.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

static bool account;
module_param(account, bool, 0444);
MODULE_PARM_DESC(account, "Make the pool with PTPOOL_ACCOUNT");

static u8 heap_mib;
module_param(heap_mib, byte, 0444);
MODULE_PARM_DESC(heap_mib, "The pool's heap_size; an atomic caller cannot add a heap of over 4");

static bool debug;
module_param(debug, bool, 0444);
MODULE_PARM_DESC(debug, "Make the pool with PTPOOL_RED_ZONE and PTPOOL_TRACK");

static bool forget;
module_param(forget, bool, 0444);
MODULE_PARM_DESC(forget, "Leave the pool behind when unloaded");

static struct ptpool *pool;
static LLIST_HEAD(held);

static int hold_block(size_t size, gfp_t gfp)
{
	struct llist_node *block = ptpool_alloc(pool, size, gfp | __GFP_NOWARN);

	if (!block)
		return -ENOMEM;
	llist_add(block, &held);
	return 0;
}

static int hold(size_t bytes)
{
	int err = 0;

	for (size_t done = 0; done < bytes && !err; done += SZ_32K)
		err = hold_block(SZ_32K, GFP_KERNEL);
	return err;
}

static int hold_as_one(size_t bytes)
{
	return hold_block(bytes, GFP_KERNEL);
}

static int interrupt_error;

static void hold_a_mib(struct irq_work *work)
{
	for (size_t done = 0; done < SZ_1M && !interrupt_error; done += SZ_8K)
		interrupt_error = hold_block(SZ_8K, GFP_ATOMIC);
}

/* No request is tried again. */
static int hold_in_interrupts(size_t bytes)
{
	static DEFINE_IRQ_WORK(work, hold_a_mib);

	interrupt_error = 0;
	for (size_t done = 0; done < bytes && !interrupt_error; done += SZ_1M) {
		irq_work_queue(&work);
		irq_work_sync(&work);
	}
	return interrupt_error;
}

/* A request that fails is tried again, so the pool's worker can map a heap for it. */
static int hold_atomically(size_t bytes)
{
	for (size_t done = 0; done < bytes; done += SZ_32K) {
		unsigned long deadline = jiffies + 10 * HZ;

		while (hold_block(SZ_32K, GFP_NOWAIT)) {
			if (time_after(jiffies, deadline) || fatal_signal_pending(current))
				return -ENOMEM;
			msleep(20);
		}
	}
	return 0;
}

/* Unlike the others, this request is logged if it fails. */
static int try_atomically(size_t bytes)
{
	void *block = ptpool_alloc(pool, bytes, GFP_ATOMIC);

	ptpool_free(pool, block);
	return block ? 0 : -ENOMEM;
}

static int free_all(size_t unused)
{
	struct llist_node *block, *next;

	llist_for_each_safe(block, next, llist_del_all(&held))
		ptpool_free(pool, block);
	return 0;
}

/* Keep one block in eight, and relocate those. */
static int compact(size_t unused)
{
	struct llist_node *block, *next;
	unsigned int count = 0;

	llist_for_each_safe(block, next, llist_del_all(&held)) {
		if (count++ % 8)
			ptpool_free(pool, block);
		else
			llist_add(block, &held);
	}
	ptpool_trim(pool);
	llist_for_each_safe(block, next, llist_del_all(&held))
		llist_add(ptpool_relocate(pool, block), &held);
	return 0;
}

/*
 * Free every block and at once take charged pages, as a task does that goes on to other work.
 * A script could not do the second before the pool's worker has given the heaps back.
 */
static int free_all_and_charge(size_t bytes)
{
	struct page *page, *next;
	LIST_HEAD(pages);
	int err = free_all(0);

	for (size_t done = 0; done < bytes && !err; done += PAGE_SIZE) {
		page = alloc_page(GFP_KERNEL_ACCOUNT);
		if (page)
			list_add(&page->lru, &pages);
		else
			err = -ENOMEM;
	}
	list_for_each_entry_safe(page, next, &pages, lru)
		__free_page(page);
	return err;
}

static int set_reserve(size_t bytes)
{
	return ptpool_set_limits(pool, bytes, 0);
}

static int free_twice(size_t unused)
{
	void *block = ptpool_alloc(pool, 100, GFP_KERNEL);

	ptpool_free(pool, block);
	ptpool_free(pool, block);
	return block ? 0 : -ENOMEM;
}

/* Hold a block, and write one byte past its end. */
static int overflow(size_t unused)
{
	int err = hold_block(100, GFP_KERNEL);

	if (!err)
		((u8 *)held.first)[100] = 0;
	return err;
}

struct command {
	int (*run)(size_t bytes);
};

static int run_command(const char *text, const struct kernel_param *parameter)
{
	const struct command *command = parameter->arg;
	u8 mib;

	if (!pool)
		return -ENODEV;
	return kstrtou8(text, 0, &mib) ?: command->run((size_t)mib * SZ_1M);
}

static const struct kernel_param_ops command_ops = { .set = run_command };

#define COMMAND(name)                                    \
	static struct command name##_command = { name }; \
	module_param_cb(name, &command_ops, &name##_command, 0200)

COMMAND(hold);
COMMAND(hold_as_one);
COMMAND(hold_in_interrupts);
COMMAND(hold_atomically);
COMMAND(try_atomically);
COMMAND(free_all);
COMMAND(compact);
COMMAND(free_all_and_charge);
COMMAND(set_reserve);
COMMAND(free_twice);
COMMAND(overflow);

static int __init client_init(void)
{
	struct ptpool_config config = {
		.name = "client",
		.heap_size = (size_t)heap_mib * SZ_1M,
		.flags = (account ? PTPOOL_ACCOUNT : 0) |
			 (debug ? PTPOOL_RED_ZONE | PTPOOL_TRACK : 0),
	};
	struct ptpool *created = ptpool_create(&config);

	if (IS_ERR(created))
		return PTR_ERR(created);
	pool = created;
	return 0;
}
module_init(client_init);

static void __exit client_exit(void)
{
	kernel_param_lock(THIS_MODULE);
	free_all(0);
	if (!forget)
		ptpool_destroy(pool);
	pool = NULL;
	kernel_param_unlock(THIS_MODULE);
}
module_exit(client_exit);

MODULE_DESCRIPTION("A user of ptpool for the end-to-end tests");
MODULE_LICENSE("GPL");
