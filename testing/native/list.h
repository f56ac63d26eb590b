/* SPDX-License-Identifier: GPL-2.0 */
/* The part of <linux/list.h> that the core uses. */
#ifndef PTPOOL_NATIVE_LIST_H
#define PTPOOL_NATIVE_LIST_H

struct list_head {
	struct list_head *next, *prev;
};

static inline void INIT_LIST_HEAD(struct list_head *head)
{
	head->next = head;
	head->prev = head;
}

static inline bool list_empty(const struct list_head *head)
{
	return head->next == head;
}

static inline void list_add(struct list_head *entry, struct list_head *after)
{
	entry->prev = after;
	entry->next = after->next;
	after->next->prev = entry;
	after->next = entry;
}

static inline void list_add_tail(struct list_head *entry, struct list_head *head)
{
	list_add(entry, head->prev);
}

static inline void list_del_init(struct list_head *entry)
{
	entry->prev->next = entry->next;
	entry->next->prev = entry->prev;
	INIT_LIST_HEAD(entry);
}

#define list_first_entry(head, type, member) container_of((head)->next, type, member)

/* At the end, @pos is the head in disguise, so only its address is looked at. */
#define list_for_each_entry_from(pos, head, member)                                      \
	for (; (uintptr_t)(pos) + offsetof(typeof(*(pos)), member) != (uintptr_t)(head); \
	     (pos) = list_first_entry(&(pos)->member, typeof(*(pos)), member))

#define list_for_each_entry(pos, head, member)                                         \
	for ((pos) = list_first_entry(head, typeof(*(pos)), member);                   \
	     (uintptr_t)(pos) + offsetof(typeof(*(pos)), member) != (uintptr_t)(head); \
	     (pos) = list_first_entry(&(pos)->member, typeof(*(pos)), member))

#endif
