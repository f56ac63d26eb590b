// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "../core/repair.h"
#include "arena.h"
#include "block.h"
#include "heap.h"
#include "report.h"

/* Set aside what lies behind a bad header, so that its neighbours need not trip on it. */
static void repair_around(struct ptpool *pool, struct pt_chunk *chunk, unsigned long caller)
{
	struct pt_heap *heap = pt_heap_find(&pool->space, chunk);
	struct pt_arena *core = heap ? READ_ONCE(heap->arena) : NULL;
	struct ptpool_arena *arena;

	if (!core)
		return;
	arena = container_of(core, struct ptpool_arena, core);
	ptpool_arena_lock(arena);
	if (heap->arena == core &&
	    pt_chunk_state(core->tag_key, chunk, pt_chunk_size(chunk)) >= PT_INVALID) {
		pt_set_aside(core, heap, (struct pt_damage){ PT_FAULT_HEADER, chunk });
		/* The caller has reported it. */
		core->finding.fault = PT_FAULT_NONE;
		ptpool_wake_worker(pool, 0);
	}
	ptpool_arena_unlock(arena, caller);
}

/* Report a pointer that is not a live block of @pool. */
void ptpool_refuse(struct ptpool *pool, const void *block, unsigned long caller)
{
	const struct ptpool_heap *other;
	struct pt_finding finding;

	rcu_read_lock();
	finding = pt_diagnose(&pool->space, block);
	other = finding.fault == PT_FAULT_FOREIGN ? ptpool_heap_lookup(pt_block_chunk(block)) :
						    NULL;
	if (other && other->pool != pool)
		ptpool_report_wrong_pool(pool, other->pool,
					 pt_place_in(&other->core, pt_block_chunk(block)), caller);
	else
		ptpool_report_fault(pool, finding, caller);
	if (finding.fault == PT_FAULT_HEADER)
		repair_around(pool, pt_block_chunk(block), caller);
	rcu_read_unlock();
}

struct ptpool_location ptpool_locate(const struct ptpool *pool, const void *block)
{
	const struct pt_chunk *chunk = pt_block_chunk(block);

	return (struct ptpool_location){ pt_place_in(ptpool_heap_of(pool, chunk), chunk),
					 pt_chunk_size(chunk) };
}
