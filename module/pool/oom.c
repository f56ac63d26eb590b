// SPDX-License-Identifier: GPL-2.0
/* The largest pools, for the report of a machine that has run out of memory. */
#include <linux/notifier.h>
#include <linux/oom.h>
#include <linux/printk.h>

#include "internal.h"
#include "registry.h"

#define POOLS_LISTED 5

struct pool_line {
	size_t mapped;
	size_t used;
	char name[PTPOOL_NAME_MAX];
};

struct census {
	unsigned long pools;
	size_t mapped;
	struct pool_line largest[POOLS_LISTED];
};

static void count_pool(const struct ptpool *pool, void *data)
{
	size_t mapped = ptpool_mapped(pool);
	const struct ptpool_arena *arena;
	struct census *census = data;
	struct pool_line *line = &census->largest[POOLS_LISTED - 1];

	census->pools++;
	census->mapped += mapped;
	if (mapped <= line->mapped)
		return;
	for (; line > census->largest && line[-1].mapped < mapped; line--)
		*line = line[-1];
	*line = (struct pool_line){ .mapped = mapped };
	memcpy(line->name, pool->name, sizeof(line->name));
	ptpool_for_each_arena(arena, pool)
		line->used += data_race(arena->core.used); /* an estimate will do */
}

static int report_pools(struct notifier_block *block, unsigned long unused, void *freed)
{
	/* The same as the OOM killer's own report has. */
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);
	struct census census = {};

	ptpool_for_each_pool_atomic(count_pool, &census);
	if (!census.mapped || !__ratelimit(&limit))
		return NOTIFY_DONE;
	pr_warn("out of memory: %zukB mapped in %lu pool%s\n", census.mapped >> 10, census.pools,
		census.pools == 1 ? "" : "s");
	for (unsigned int i = 0; i < POOLS_LISTED && census.largest[i].mapped; i++)
		pr_warn("%s: mapped:%zukB used:%zukB\n", census.largest[i].name,
			census.largest[i].mapped >> 10, census.largest[i].used >> 10);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = report_pools };

int __init ptpool_oom_report_init(void)
{
	return register_oom_notifier(&notifier);
}

void ptpool_oom_report_exit(void)
{
	unregister_oom_notifier(&notifier);
}
