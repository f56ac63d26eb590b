// SPDX-License-Identifier: GPL-2.0
/*
 * How long whole-pool calls and workers keep interrupts off. A timer is due a moment after
 * each of its runs, and the longest that it is late is about the longest such stretch.
 */
#include <linux/delay.h>
#include <linux/sizes.h>

#include "../../module/compat.h"
#include "bound.h"

/* A stretch may be understated by this much. Far less would leave the CPU no time for work. */
#define GAP_NS 3000
#define REPAIR_MS 300

struct probe {
	struct hrtimer timer;
	unsigned long jiffies;
	u64 worst;
};

static enum hrtimer_restart probe_fire(struct hrtimer *timer)
{
	struct probe *probe = container_of(timer, struct probe, timer);
	ktime_t now = ktime_get();

	/* The tick keeps interrupts off too, and is not the pool's doing. */
	if (!time_after(jiffies, probe->jiffies) || now - hrtimer_get_expires(timer) > 100 * GAP_NS)
		probe->worst = max_t(u64, probe->worst, now - hrtimer_get_expires(timer));
	probe->jiffies = jiffies;
	hrtimer_set_expires(timer, ktime_add_ns(now, GAP_NS));
	return HRTIMER_RESTART;
}

static struct probe probe;

static void probe_start(void)
{
	probe.worst = 0;
	probe.jiffies = jiffies;
	hrtimer_start(&probe.timer, GAP_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

static void probe_stop(struct seq_file *out, const char *key)
{
	hrtimer_cancel(&probe.timer);
	seq_printf(out, "%s=%llu ", key, probe.worst);
}

/* Leave the cache of every size as full as frees can make them. */
static void fill_caches(struct ptpool *pool)
{
	static void *blocks[512];

	for (u32 size = SZ_64K; size >= 16; size -= max(16U, size / 16)) {
		u32 count = min_t(u32, ARRAY_SIZE(blocks), SZ_256K / size);

		for (u32 i = 0; i < count; i++)
			blocks[i] = ptpool_alloc(pool, size, GFP_KERNEL);
		for (u32 i = 0; i < count; i++)
			ptpool_free(pool, blocks[i]);
	}
}

int bench_latency(struct seq_file *out, const struct bench_params *params)
{
	struct stopwatch watch;
	struct crowd *crowd;
	int error = stopwatch_init(&watch);

	if (error)
		return error;
	crowd = crowd_create();
	if (IS_ERR(crowd))
		return PTR_ERR(crowd);
	hrtimer_setup(&probe.timer, probe_fire, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);

	probe_start();
	mdelay(20);
	probe_stop(out, "idle");

	fill_caches(crowd->pool);
	probe_start();
	error = ptpool_check(crowd->pool);
	probe_stop(out, "check");

	fill_caches(crowd->pool);
	probe_start();
	ptpool_trim(crowd->pool);
	probe_stop(out, "trim");

	probe_start();
	crowd_overflow(crowd, &watch);
	msleep(REPAIR_MS);
	probe_stop(out, "repair");

	seq_putc(out, '\n');
	crowd_destroy(crowd);
	return error;
}
