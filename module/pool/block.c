// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "../core/repair.h"
#include "arena.h"
#include "block.h"
#include "heap.h"
#include "report.h"

/* Return: why @chunk is not live, or PT_FAULT_FOREIGN if @heap has left its arena. */
static enum pt_fault diagnose(struct pt_heap *heap, struct pt_chunk *chunk, unsigned long caller)
{
	struct pt_arena *core = READ_ONCE(heap->arena);
	enum pt_fault fault = PT_FAULT_FOREIGN;
	struct ptpool_arena *arena;

	if (!core)
		return fault;
	arena = container_of(core, struct ptpool_arena, core);
	ptpool_arena_lock_reading(arena);
	if (heap->arena == core)
		fault = pt_diagnose(heap, chunk);
	/* Set aside what lies behind a bad header, so that its neighbours need not trip on it. */
	if (fault == PT_FAULT_HEADER && pt_heap_offset(heap, chunk) < heap->reach &&
	    pt_chunk_state(core->tag_key, chunk, pt_chunk_size(chunk)) >= PT_INVALID) {
		ptpool_arena_begin_change(arena);
		pt_set_aside(core, heap, (struct pt_damage){ fault, chunk });
		/* The caller reports it. */
		core->finding.fault = PT_FAULT_NONE;
		ptpool_wake_worker(arena->pool, 0);
	}
	ptpool_arena_unlock(arena, caller);
	return fault;
}

/* Report a pointer that is not a live block of @pool. */
void ptpool_refuse(struct ptpool *pool, const void *block, unsigned long caller)
{
	struct pt_finding finding = { .fault = PT_FAULT_FOREIGN };
	struct pt_chunk *chunk = pt_block_chunk(block);
	const struct ptpool_heap *other;
	struct pt_heap *heap;

	rcu_read_lock();
	heap = pt_heap_around(&pool->space, chunk);
	other = heap ? NULL : ptpool_heap_lookup(chunk);
	if (heap)
		finding = (struct pt_finding){ diagnose(heap, chunk, caller),
					       pt_place_in(heap, chunk) };
	if (other && other->pool != pool)
		ptpool_report_wrong_pool(pool, other->pool, pt_place_in(&other->core, chunk),
					 caller);
	else
		ptpool_report_fault(pool, finding, caller);
	rcu_read_unlock();
}

struct ptpool_location ptpool_locate(const struct ptpool *pool, const void *block)
{
	const struct pt_chunk *chunk = pt_block_chunk(block);

	return (struct ptpool_location){ pt_place_in(ptpool_heap_of(pool, chunk), chunk),
					 pt_chunk_size(chunk) };
}
