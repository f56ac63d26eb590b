/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_LIST_H
#define SIMULATOR_LINUX_LIST_H

#include <linux/kernel.h>

struct list_head {
	struct list_head *next, *prev;
};

#define LIST_HEAD(name) struct list_head name = { &(name), &(name) }

static inline void INIT_LIST_HEAD(struct list_head *head)
{
	head->next = head;
	head->prev = head;
}

static inline bool list_empty(const struct list_head *head)
{
	return READ_ONCE(head->next) == head;
}

static inline void list_add(struct list_head *entry, struct list_head *after)
{
	entry->prev = after;
	entry->next = after->next;
	after->next->prev = entry;
	smp_store_release(&after->next, entry);
}

static inline void list_add_tail(struct list_head *entry, struct list_head *head)
{
	list_add(entry, head->prev);
}

static inline void list_del_rcu(struct list_head *entry)
{
	WRITE_ONCE(entry->prev->next, entry->next);
	entry->next->prev = entry->prev;
}

static inline void list_del(struct list_head *entry)
{
	list_del_rcu(entry);
	*entry = (struct list_head){};
}

static inline void list_del_init(struct list_head *entry)
{
	list_del_rcu(entry);
	INIT_LIST_HEAD(entry);
}

static inline void list_move(struct list_head *entry, struct list_head *head)
{
	list_del_rcu(entry);
	list_add(entry, head);
}

static inline void list_move_tail(struct list_head *entry, struct list_head *head)
{
	list_del_rcu(entry);
	list_add_tail(entry, head);
}

static inline void list_splice_init(struct list_head *list, struct list_head *head)
{
	while (!list_empty(list))
		list_move(list->prev, head);
}

#define list_splice list_splice_init

struct hlist_node {
	struct hlist_node *next, **pprev;
};

struct hlist_head {
	struct hlist_node *first;
};

static inline void hlist_add_head_rcu(struct hlist_node *node, struct hlist_head *head)
{
	*node = (struct hlist_node){ head->first, &head->first };
	if (node->next)
		node->next->pprev = &node->next;
	smp_store_release(&head->first, node);
}

static inline void hlist_del_rcu(struct hlist_node *node)
{
	WRITE_ONCE(*node->pprev, node->next);
	if (node->next)
		node->next->pprev = node->pprev;
}

#define hlist_for_each_entry_rcu(pos, head, member, ...)                        \
	for (struct hlist_node *node_ = READ_ONCE((head)->first);               \
	     node_ && ((pos) = container_of(node_, typeof(*(pos)), member), 1); \
	     node_ = READ_ONCE(node_->next))

#define DEFINE_HASHTABLE(name, bits) struct hlist_head name[1 << (bits)]
#define sim_bucket(table, key) (&(table)[(key) % ARRAY_SIZE(table)])
#define hash_add(table, node, key) hlist_add_head_rcu(node, sim_bucket(table, key))
#define hash_del hlist_del_rcu
#define hash_for_each_possible(table, pos, member, key) \
	hlist_for_each_entry_rcu(pos, sim_bucket(table, key), member)

#define list_entry container_of
#define list_first_entry(head, type, member) list_entry((head)->next, type, member)
#define list_last_entry(head, type, member) list_entry((head)->prev, type, member)
#define list_first_entry_or_null(head, type, member) \
	(list_empty(head) ? NULL : list_first_entry(head, type, member))

/* At the end @pos is not an entry, and UBSan would object to naming a member of it. */
#define sim_link_of(pos, member) \
	((struct list_head *)((uintptr_t)(pos) + offsetof(typeof(*(pos)), member)))
#define list_entry_is_head(pos, head, member) (sim_link_of(pos, member) == (head))
#define list_next_entry(pos, member) \
	list_first_entry(sim_link_of(pos, member), typeof(*(pos)), member)
#define list_prev_entry_circular(pos, head, member)                                     \
	((pos)->member.prev == (head) ? list_last_entry(head, typeof(*(pos)), member) : \
					list_prev_entry(pos, member))
#define list_prev_entry(pos, member) \
	list_last_entry(sim_link_of(pos, member), typeof(*(pos)), member)

#define list_for_each_entry_from(pos, head, member) \
	for (; !list_entry_is_head(pos, head, member); (pos) = list_next_entry(pos, member))
#define list_for_each_entry(pos, head, member)                       \
	for ((pos) = list_first_entry(head, typeof(*(pos)), member); \
	     !list_entry_is_head(pos, head, member); (pos) = list_next_entry(pos, member))
#define list_for_each_entry_reverse(pos, head, member)              \
	for ((pos) = list_last_entry(head, typeof(*(pos)), member); \
	     !list_entry_is_head(pos, head, member); (pos) = list_prev_entry(pos, member))
#define list_for_each_entry_safe(pos, ahead, head, member)                                   \
	for ((pos) = list_first_entry(head, typeof(*(pos)), member);                         \
	     (ahead) = list_next_entry(pos, member), !list_entry_is_head(pos, head, member); \
	     (pos) = (ahead))

#endif
