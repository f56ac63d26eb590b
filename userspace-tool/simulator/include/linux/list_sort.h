/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_LIST_SORT_H
#define SIMULATOR_LINUX_LIST_SORT_H

#include <linux/list.h>

/* An insertion sort, which is quick on the single stack that the simulated pools record. */
static inline void list_sort(void *data, struct list_head *head,
			     int (*goes_after)(void *data, const struct list_head *a,
					       const struct list_head *b))
{
	for (struct list_head *link = head->next, *next; link != head; link = next) {
		struct list_head *before = link->prev;

		next = link->next;
		while (before != head && goes_after(data, before, link) > 0)
			before = before->prev;
		list_move(link, before);
	}
}

#endif
