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
	ptpool_arena_lock(arena);
	if (heap->arena == core)
		fault = pt_diagnose(heap, chunk);
	/* Set aside what lies behind a bad header, so that its neighbours need not trip on it. */
	if (fault == PT_FAULT_HEADER && pt_heap_offset(heap, chunk) < heap->reach &&
	    pt_chunk_state(core->tag_key, chunk, pt_chunk_size(chunk)) >= PT_INVALID) {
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
	struct pt_heap *heap;

	rcu_read_lock();
	heap = pt_heap_at(chunk);
	if (heap && heap->space == &pool->space)
		finding = (struct pt_finding){ diagnose(heap, chunk, caller),
					       pt_place_in(heap, chunk) };
	if (heap && heap->space != &pool->space)
		ptpool_report_wrong_pool(pool, ptpool_of_heap(heap), pt_place_in(heap, chunk),
					 caller);
	else
		ptpool_report_fault(pool, finding, caller);
	rcu_read_unlock();
}

/* The pages of the live @block are being handed out: see held.c. */
void ptpool_mark_sg(struct ptpool *pool, const void *block)
{
	struct pt_chunk *chunk = pt_block_chunk(block);
	u32 tag = pt_tag(pool->space.tag_key, chunk, pt_chunk_size(chunk), PT_LIVE);

	WRITE_ONCE(to_ptpool_heap(ptpool_heap_of(chunk))->had_sg, true);
	cmpxchg(&chunk->tag, tag, pt_retag(tag, PT_LIVE, PT_LIVE_SG));
}

/* Return: whether others hold pages of the live @chunk. */
bool ptpool_sg_is_held(struct ptpool *pool, struct pt_chunk *chunk)
{
	return ptpool_chunk_state(pool, chunk) == PT_LIVE_SG &&
	       ptpool_pages_are_held(pt_chunk_block(chunk), pt_chunk_usable(chunk));
}

struct ptpool_location ptpool_locate(const void *block)
{
	const struct pt_chunk *chunk = pt_block_chunk(block);

	return (struct ptpool_location){ pt_place_in(ptpool_heap_of(chunk), chunk),
					 pt_chunk_size(chunk) };
}
