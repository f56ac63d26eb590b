// SPDX-License-Identifier: GPL-2.0
#include "depot.h"

/* The part of its arena that a depot must leave, and the part that medium chunks may take. */
#define FREE_DIVISOR 8
#define MEDIUM_DIVISOR 8

/* Take over the chunks of @magazine, for an arena of @capacity. Return: false if there is no room. */
bool pt_depot_put(struct pt_depot *depot, size_t capacity, size_t class,
		  struct pt_magazine *magazine)
{
	struct pt_depot_class *list = &depot->classes[class];
	u32 bytes = pt_magazine_bytes(magazine);
	u32 medium = pt_class_is_small(class) ? 0 : bytes;
	u8 slot = depot->free_slot;

	if (!list->room || !bytes || depot->bytes + bytes > capacity - capacity / FREE_DIVISOR ||
	    (medium && depot->medium_bytes + medium > capacity / MEDIUM_DIVISOR))
		return false;
	if (slot)
		depot->free_slot = depot->slots[slot].next;
	else if (depot->slots_used < PT_DEPOT_SLOTS)
		slot = ++depot->slots_used;
	else
		return false;

	depot->slots[slot] = (struct pt_depot_slot){ magazine->top, bytes, list->slot, class };
	list->slot = slot;
	list->room--;
	depot->bytes += bytes;
	depot->medium_bytes += medium;
	magazine->top = NULL;
	magazine->room = magazine->limit;
	return true;
}

/* Load the empty @magazine, whose room may then be negative. Return: false if there is none. */
bool pt_depot_get(struct pt_depot *depot, size_t class, struct pt_magazine *magazine)
{
	struct pt_depot_class *list = &depot->classes[class];
	struct pt_depot_slot *slot = &depot->slots[list->slot];
	u8 next = slot->next;

	if (!list->slot)
		return false;
	magazine->top = slot->top;
	magazine->room -= slot->bytes;
	depot->bytes -= slot->bytes;
	depot->medium_bytes -= pt_class_is_small(class) ? 0 : slot->bytes;

	*slot = (struct pt_depot_slot){ .next = depot->free_slot };
	depot->free_slot = list->slot;
	list->slot = next;
	list->room += list->room < PT_DEPOT_SLOTS;
	return true;
}

/* As pt_depot_get(), of the largest class that has a magazine. Return: that class, or 0. */
size_t pt_depot_get_largest(struct pt_depot *depot, struct pt_magazine *magazine)
{
	for (size_t class = PT_NR_CLASSES - 1; depot->bytes && class; --class)
		if (pt_depot_get(depot, class, magazine))
			return class;
	return 0;
}

void pt_depot_note_flush(struct pt_depot *depot, size_t class, unsigned int chunks)
{
	struct pt_depot_class *list = &depot->classes[class];

	list->flushed = min_t(unsigned int, list->flushed + chunks, U16_MAX);
}

void pt_depot_note_miss(struct pt_depot *depot, size_t class, u32 magazine_bytes)
{
	struct pt_depot_class *list = &depot->classes[class];
	u32 per_magazine;

	if (!list->flushed) {
		list->room += !list->room;
		return;
	}
	per_magazine = max(magazine_bytes / pt_class_size(class), 1U);
	list->room = min(list->room + DIV_ROUND_UP(list->flushed, per_magazine), PT_DEPOT_SLOTS);
	list->flushed = 0;
}
