/* SPDX-License-Identifier: GPL-2.0 */
/* There are no cgroups, so nothing is listed for them. */
#ifndef NATIVE_LINUX_LIST_LRU_H
#define NATIVE_LINUX_LIST_LRU_H

#include <linux/shrinker.h>

struct list_lru {
};

enum lru_status {
	LRU_REMOVED,
	LRU_REMOVED_RETRY,
	LRU_ROTATE,
	LRU_SKIP,
	LRU_RETRY
};

static inline int sim_list_lru(struct list_lru *lru, ...)
{
	return 0;
}

#define list_lru_init_memcg sim_list_lru
#define list_lru_destroy sim_list_lru
#define list_lru_add_obj sim_list_lru
#define list_lru_del_obj sim_list_lru
#define list_lru_shrink_count sim_list_lru
#define list_lru_shrink_walk sim_list_lru

#endif
