/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_SHRINKER_H
#define SIMULATOR_LINUX_SHRINKER_H

#include <linux/gfp.h>
#include <linux/list.h>

#define SHRINK_STOP (~0UL)
#define SHRINK_EMPTY (~0UL - 1)
#define SHRINKER_MEMCG_AWARE 1U

struct shrink_control {
	gfp_t gfp_mask;
	int nid;
	unsigned long nr_to_scan;
	unsigned long nr_scanned;
	struct mem_cgroup *memcg;
};

struct shrinker {
	unsigned long (*count_objects)(struct shrinker *shrinker, struct shrink_control *control);
	unsigned long (*scan_objects)(struct shrinker *shrinker, struct shrink_control *control);
	long batch;
	int seeks;
	unsigned int flags;
	void *private_data;
	struct list_head link;
};

#define shrinker_alloc(flags, ...) sim_shrinker_alloc()
struct shrinker *sim_shrinker_alloc(void);
void shrinker_register(struct shrinker *shrinker);
void shrinker_free(struct shrinker *shrinker);

#endif
