/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_IFACE_HANDLES_H
#define PTPOOL_IFACE_HANDLES_H

#include "quota.h"

struct ptpool_handle {
	void *block; /* NULL while the entry is free */
	union {
		u32 size; /* as asked for */
		u32 next_free; /* an index plus one */
	};
	u32 generation;
};

/* Userspace's names for blocks: a generation above an index plus one. */
struct ptpool_handles {
	const struct ptpool_backing *backing;
	struct ptpool_handle *entries;
	struct ptpool_area area; /* of the entries */
	u32 used; /* entries that have ever been handed out */
	u32 first_free; /* an index plus one */
	u32 first_generation;
};

void ptpool_handles_init(struct ptpool_handles *handles, const struct ptpool_backing *backing);
void ptpool_handles_exit(struct ptpool_handles *handles);
int ptpool_handles_make_room(struct ptpool_handles *handles);
u64 ptpool_handle_add(struct ptpool_handles *handles, void *block, u32 size);
struct ptpool_handle *ptpool_handle_find(const struct ptpool_handles *handles, u64 handle);
void ptpool_handle_remove(struct ptpool_handles *handles, struct ptpool_handle *entry);
void ptpool_handles_remove_all(struct ptpool_handles *handles);

#endif
