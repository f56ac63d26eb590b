// SPDX-License-Identifier: GPL-2.0
/* A flat table and not an xarray, whose nodes could not be counted against device_limit. */
#include <linux/nospec.h>
#include <linux/random.h>
#include <linux/sched.h>

#include "../pool/fill.h"
#include "handles.h"

void ptpool_handles_init(struct ptpool_handles *handles, const struct ptpool_backing *backing)
{
	/* Random, so that a handle of another file is stale here. */
	*handles = (struct ptpool_handles){ .backing = backing,
					    .first_generation = get_random_u32() };
}

void ptpool_handles_exit(struct ptpool_handles *handles)
{
	if (handles->entries)
		ptpool_quota_unmap(handles->backing, &handles->area);
}

/* Make sure that ptpool_handle_add() can succeed. */
int ptpool_handles_make_room(struct ptpool_handles *handles)
{
	size_t bytes = size_mul(handles->area.bytes, 2) ?: PAGE_SIZE;
	struct ptpool_area area;
	int err;

	if (handles->first_free || handles->used < handles->area.bytes / sizeof(*handles->entries))
		return 0;
	if (handles->used > U32_MAX / 2)
		return -ENOMEM;

	err = ptpool_quota_map(handles->backing, bytes, &area);
	if (err)
		return err;
	if (handles->entries)
		ptpool_copy(area.start, handles->entries, handles->area.bytes, true);
	ptpool_handles_exit(handles);
	handles->entries = area.start;
	handles->area = area;
	return 0;
}

u64 ptpool_handle_add(struct ptpool_handles *handles, void *block, u32 size)
{
	u32 number = handles->first_free ?: ++handles->used;
	struct ptpool_handle *entry = &handles->entries[number - 1];

	if (handles->first_free)
		handles->first_free = entry->next_free;
	else
		entry->generation = handles->first_generation;
	entry->block = block;
	entry->size = size;
	return (u64)entry->generation << 32 | number;
}

struct ptpool_handle *ptpool_handle_find(const struct ptpool_handles *handles, u64 handle)
{
	u32 index = lower_32_bits(handle) - 1;
	struct ptpool_handle *entry;

	if (index >= handles->used)
		return NULL;
	entry = &handles->entries[array_index_nospec(index, handles->used)];
	return entry->block && entry->generation == upper_32_bits(handle) ? entry : NULL;
}

void ptpool_handle_remove(struct ptpool_handles *handles, struct ptpool_handle *entry)
{
	entry->block = NULL;
	entry->generation++;
	entry->next_free = handles->first_free;
	handles->first_free = entry - handles->entries + 1;
}

/* The entries stay, so that their generations keep the old handles stale. */
void ptpool_handles_remove_all(struct ptpool_handles *handles)
{
	for (u32 index = 0; index < handles->used; index++) {
		if (handles->entries[index].block)
			ptpool_handle_remove(handles, &handles->entries[index]);
		cond_resched();
	}
}
