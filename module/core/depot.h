/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_CORE_DEPOT_H
#define PTPOOL_CORE_DEPOT_H

/**
 * DOC: The depot
 *
 * Each arena has a depot of full magazines, under its lock. A CPU whose magazine
 * overflows leaves all of it in the depot of the freed chunk's arena, and a CPU
 * that misses takes one from its own arena's. So blocks that one CPU allocates and
 * another frees travel back a magazine at a time, and are not merged on the way.
 *
 * A class earns its room: as much as it had to flush before it next missed. One
 * burst of frees therefore leaves at most a magazine here, and is merged as it comes.
 */

#include "magazine.h"

/* With the bins' heads, this many fit in 16 KiB. */
#define PT_DEPOT_SLOTS 180U

/* Zeroed, it is empty. Slots are numbered from 1, and 0 ends a list. */
struct pt_depot {
	size_t bytes;
	size_t medium_bytes;
	u8 slots_used; /* those above this number have never held a magazine */
	u8 free_slot;
	struct pt_depot_class {
		u8 slot;
		u8 room; /* in magazines */
		u16 flushed; /* chunks since the class last missed */
	} classes[PT_NR_CLASSES];
	struct pt_depot_slot {
		struct pt_chunk *top;
		u32 bytes;
		u8 next;
		u8 class;
	} slots[PT_DEPOT_SLOTS + 1];
};

static inline struct pt_magazine pt_depot_magazine(const struct pt_depot_slot *slot)
{
	return (struct pt_magazine){ .top = slot->top, .limit = slot->bytes };
}

bool pt_depot_put(struct pt_depot *depot, size_t capacity, size_t class,
		  struct pt_magazine *magazine);
bool pt_depot_get(struct pt_depot *depot, size_t class, struct pt_magazine *magazine);
size_t pt_depot_get_largest(struct pt_depot *depot, struct pt_magazine *magazine);
void pt_depot_note_flush(struct pt_depot *depot, size_t class, unsigned int chunks);
void pt_depot_note_miss(struct pt_depot *depot, size_t class, u32 magazine_bytes);

#endif
