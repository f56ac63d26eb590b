/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NATIVE_LINUX_LLIST_H
#define NATIVE_LINUX_LLIST_H

#include <linux/list.h>

struct llist_node {
	struct llist_node *next;
};

struct llist_head {
	struct llist_node *first;
};

#define init_llist_head(head) ((head)->first = NULL)
#define llist_empty(head) (!READ_ONCE((head)->first))
#define llist_del_all(head) xchg(&(head)->first, NULL)
#define llist_entry container_of

/* Return: whether the list was empty. */
static inline bool llist_add(struct llist_node *node, struct llist_head *head)
{
	struct llist_node *first = READ_ONCE(head->first);

	do {
		node->next = first;
	} while (!try_cmpxchg(&head->first, &first, node));
	return !first;
}

#define llist_for_each_safe(pos, ahead, node) \
	for ((pos) = (node); (pos) && ((ahead) = (pos)->next, true); (pos) = (ahead))
#define llist_for_each_entry_safe(pos, ahead, node, member)                                  \
	for ((pos) = hlist_entry_safe(node, typeof(*(pos)), member);                         \
	     (pos) &&                                                                        \
	     ((ahead) = hlist_entry_safe((pos)->member.next, typeof(*(pos)), member), true); \
	     (pos) = (ahead))

#endif
