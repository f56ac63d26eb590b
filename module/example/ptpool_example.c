// SPDX-License-Identifier: GPL-2.0
/*
 * A driver to copy from. A timer stands in for a device's interrupt: it
 * "receives" frames of any size up to 64 KiB, and a work item consumes them.
 * Watch it with: ptpoolctl stats example
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hrtimer.h>
#include <linux/llist.h>
#include <linux/module.h>
#include <linux/ptpool.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include "compat.h" /* hrtimer_setup() before Linux 6.13 */

#define FRAME_PERIOD ms_to_ktime(2)
#define DELIVERY_DELAY msecs_to_jiffies(20)

struct frame {
	struct llist_node node;
	size_t length;
	u8 data[];
};

static struct ptpool *pool;
static struct hrtimer timer;
static LLIST_HEAD(received);
static unsigned long delivered, dropped;

static void deliver(struct work_struct *work)
{
	struct frame *frame, *next;

	/* Blocks may be freed on any CPU. */
	llist_for_each_entry_safe(frame, next, llist_del_all(&received), node) {
		delivered++;
		ptpool_free(pool, frame);
	}
}
static DECLARE_DELAYED_WORK(deliver_work, deliver);

/* A hard interrupt; on PREEMPT_RT the kernel moves it to a thread. */
static enum hrtimer_restart receive(struct hrtimer *expired)
{
	size_t length = 1 + get_random_u32() % (SZ_64K >> get_random_u32() % 11);
	struct frame *frame = ptpool_alloc(pool, struct_size(frame, data, length), GFP_ATOMIC);

	if (frame) {
		frame->length = length;
		memset(frame->data, 0x5a, length);
		llist_add(&frame->node, &received);
		schedule_delayed_work(&deliver_work, DELIVERY_DELAY);
	} else {
		dropped++;
	}
	hrtimer_forward_now(expired, FRAME_PERIOD);
	return HRTIMER_RESTART;
}

static int __init example_init(void)
{
	/*
	 * The reserve is for when the page allocator has nothing. Ten frames arrive between
	 * deliveries, and three quarters of it hold them.
	 */
	static const struct ptpool_config config = {
		.name = "example",
		.reserve = SZ_1M,
		.limit = SZ_8M,
	};

	pool = ptpool_create(&config);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	hrtimer_setup(&timer, receive, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	hrtimer_start(&timer, FRAME_PERIOD, HRTIMER_MODE_REL);
	return 0;
}
module_init(example_init);

static void __exit example_exit(void)
{
	hrtimer_cancel(&timer);
	flush_delayed_work(&deliver_work);
	ptpool_destroy(pool);
	pr_info("delivered %lu frames, dropped %lu\n", delivered, dropped);
}
module_exit(example_exit);

MODULE_DESCRIPTION("Example of a driver that uses ptpool");
MODULE_LICENSE("GPL");
