// SPDX-License-Identifier: GPL-2.0
/* Memory pressure. */
#include "internal.h"

#define DEFAULT_BATCH 128

static DEFINE_MUTEX(shrinkers_mutex);
static LIST_HEAD(shrinkers);

struct shrinker *sim_shrinker_alloc(void)
{
	struct shrinker *shrinker = kzalloc(sizeof(*shrinker), GFP_KERNEL);

	if (shrinker)
		INIT_LIST_HEAD(&shrinker->link);
	return shrinker;
}

void shrinker_register(struct shrinker *shrinker)
{
	mutex_lock(&shrinkers_mutex);
	list_add_tail(&shrinker->link, &shrinkers);
	mutex_unlock(&shrinkers_mutex);
}

void shrinker_free(struct shrinker *shrinker)
{
	if (!shrinker)
		return;
	mutex_lock(&shrinkers_mutex);
	list_del(&shrinker->link);
	mutex_unlock(&shrinkers_mutex);
	kfree(shrinker);
}

static unsigned long shrink(struct shrinker *shrinker, int node)
{
	struct shrink_control control = { .gfp_mask = GFP_KERNEL, .nid = node };
	unsigned long left = shrinker->count_objects(shrinker, &control), freed = 0;

	if (left == SHRINK_EMPTY)
		return 0;
	/* As in the kernel, however urgent it is. */
	if (!shrinker->seeks)
		left /= 2;
	while (left) {
		unsigned long result;

		control.nr_to_scan = min_t(unsigned long, left, shrinker->batch ?: DEFAULT_BATCH);
		control.nr_scanned = control.nr_to_scan;
		result = shrinker->scan_objects(shrinker, &control);
		if (result == SHRINK_STOP)
			break;
		freed += result;
		left -= clamp(control.nr_scanned, 1UL, left);
	}
	return freed;
}

unsigned long sim_shrink(void)
{
	unsigned int flags = memalloc_flags_save(PF_MEMALLOC);
	struct shrinker *shrinker;
	unsigned long freed = 0;
	int node;

	mutex_lock(&shrinkers_mutex);
	list_for_each_entry(shrinker, &shrinkers, link)
		for_each_online_node(node)
			freed += shrink(shrinker, node);
	mutex_unlock(&shrinkers_mutex);
	memalloc_flags_restore(flags);
	return freed;
}
