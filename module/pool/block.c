// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "arena.h"
#include "block.h"
#include "debug.h"
#include "registry.h"
#include "report.h"

/* Set aside what lies behind a bad header now, so that its neighbours need not trip on it. */
static void salvage_around(struct ptpool *pool, struct pt_chunk *chunk, unsigned long caller)
{
	const struct pt_heap *heap = pt_heap_find(&pool->space, chunk);
	struct pt_arena *core = heap ? READ_ONCE(heap->arena) : NULL;
	struct ptpool_arena *arena = container_of(core, struct ptpool_arena, core);

	if (!core)
		return;
	ptpool_arena_lock(arena);
	if (pt_chunk_state(core->tag_key, chunk, pt_chunk_size(chunk)) >= PT_INVALID) {
		pt_blame(core, PT_FAULT_HEADER, chunk);
		pt_salvage(core);
		core->finding.fault = PT_FAULT_NONE;
	}
	ptpool_arena_unlock(arena, caller);
}

/* Report a pointer that is not a live block of @pool. */
void ptpool_refuse(struct ptpool *pool, const void *block, unsigned long caller)
{
	const struct ptpool *owner;
	struct pt_finding finding;

	rcu_read_lock();
	finding = pt_diagnose(&pool->space, block);
	owner = finding.fault == PT_FAULT_FOREIGN ? ptpool_owner_of(block) : NULL;
	if (owner && owner != pool)
		ptpool_report_wrong_pool(pool, owner, pt_diagnose(&owner->space, block).place,
					 caller);
	else
		ptpool_report_fault(pool, finding, caller);
	if (finding.fault == PT_FAULT_HEADER)
		salvage_around(pool, pt_block_chunk(block), caller);
	rcu_read_unlock();
}

struct ptpool_location ptpool_locate(const struct ptpool *pool, const void *block)
{
	const struct pt_chunk *chunk = pt_block_chunk(block);
	struct ptpool_location location = { .chunk_size = pt_chunk_size(chunk) };

	rcu_read_lock_sched();
	location.place = pt_place_in(pt_heap_find(&pool->space, chunk), chunk);
	rcu_read_unlock_sched();
	return location;
}

size_t ptpool_usable_size(struct ptpool *pool, const void *ptr)
{
	struct pt_chunk *chunk = pt_block_chunk(ptr);

	if (ZERO_OR_NULL_PTR(ptr))
		return 0;
	if (!ptpool_live_heap(pool, ptr)) {
		ptpool_refuse(pool, ptr, _RET_IP_);
		return 0;
	}
	if (ptpool_is_debugged(pool))
		return ptpool_debug_size(pool, chunk);
	/* The caller is about to be entitled to all of it. */
	ptpool_kasan_allow(ptr, pt_chunk_usable(chunk));
	return pt_chunk_usable(chunk);
}
EXPORT_SYMBOL_GPL(ptpool_usable_size);
