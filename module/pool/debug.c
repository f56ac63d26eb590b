// SPDX-License-Identifier: GPL-2.0
/**
 * DOC: Debugged pools
 *
 * With any debugging flag a pool has no cache, and each chunk ends in a trailer:
 *
 *   | header | block | red zone, if asked for | trailer |
 *
 * The header's tag is the red zone in front. Freed memory is poisoned here, and
 * the core poisons its own metadata as that goes out of use.
 */
#include <linux/stacktrace.h>

#include "../core/bins.h"
#include "arena.h"
#include "block.h"
#include "debug.h"
#include "heap.h"
#include "report.h"

#define RED_ZONE_BYTES 16U
/* A shrunk block's red zone could be long, and a walk must not be held up by it. */
#define RED_ZONE_MOST SZ_4K
/* The poison that a check verifies in one hold of the lock. */
#define POISON_PIECE SZ_16K
#define STACK_FRAMES 16

struct trailer {
	struct ptpool_record record;
	u64 seal;
};

int ptpool_debug_prepare(struct ptpool *pool)
{
	if (!(pool->flags & PTPOOL_TRACK))
		return 0;
	return IS_ENABLED(CONFIG_STACKDEPOT) ? stack_depot_init() : -EOPNOTSUPP;
}

unsigned int ptpool_stack_frames(depot_stack_handle_t stack, unsigned long **frames)
{
	return IS_ENABLED(CONFIG_STACKDEPOT) && stack ? stack_depot_fetch(stack, frames) : 0;
}

static depot_stack_handle_t save_stack(const struct ptpool *pool,
				       const struct ptpool_request *request)
{
	unsigned long frames[2 * STACK_FRAMES];
	unsigned int count, first = 0;

	if (!IS_ENABLED(CONFIG_STACKDEPOT) || !(pool->flags & PTPOOL_TRACK))
		return 0;
	count = stack_trace_save(frames, ARRAY_SIZE(frames), 0);
	/* Our own frames differ with the path taken, and would split a call site's group. */
	while (first < count && frames[first] != request->caller)
		first++;
	if (first == count)
		first = 0;
	return stack_depot_save(frames + first, min(count - first, (unsigned int)STACK_FRAMES),
				(request->gfp & (GFP_KERNEL | GFP_ATOMIC)) | __GFP_NOWARN);
}

static struct trailer *trailer_of(struct pt_chunk *chunk)
{
	return pt_chunk_block(chunk) + pt_chunk_usable(chunk) - sizeof(struct trailer);
}

static u64 seal_for(const struct ptpool *pool, const struct pt_chunk *chunk,
		    struct ptpool_record record)
{
	u64 fields = (u64)record.stack << 32 | record.size;

	/* Only the high half of a product is mixed well, and it hides the key. */
	return (u64)pt_tag(pool->space.tag_key, chunk, record.size, PT_LIVE) << 32 |
	       ((fields * pool->space.tag_key) >> 32);
}

/* Return: false if the trailer is damaged, or is being written or taken away. */
bool ptpool_debug_record(const struct ptpool *pool, struct pt_chunk *chunk,
			 struct ptpool_record *record)
{
	/* The seal tells whether the owner was writing it. */
	const struct trailer trailer = data_race(*trailer_of(chunk));

	*record = trailer.record;
	return trailer.seal == seal_for(pool, chunk, trailer.record);
}

/* Return: the size that was asked for, or 0 if an overflow has destroyed it. */
size_t ptpool_debug_size(const struct ptpool *pool, struct pt_chunk *chunk)
{
	struct ptpool_record record;

	return ptpool_debug_record(pool, chunk, &record) ? record.size : 0;
}

/* Return: the bytes of a live or claimed chunk, in any pool, that may hold its owner's data. */
size_t ptpool_block_size(const struct ptpool *pool, struct pt_chunk *chunk)
{
	size_t size = ptpool_is_debugged(pool) ? ptpool_debug_size(pool, chunk) : 0;

	return size ?: pt_chunk_usable(chunk);
}

/* memchr_inv() is instrumented, and all that it is asked about is out of bounds. */
static bool holds_only(const void *start, u8 value, size_t bytes)
{
	bool only;

	kasan_disable_current();
	/* A check may look at a block that its owner is freeing. */
	only = !data_race(memchr_inv(start, value, bytes));
	kasan_enable_current();
	return only;
}

static bool guard_intact(const struct ptpool *pool, struct pt_chunk *chunk)
{
	size_t size = ptpool_debug_size(pool, chunk);
	const void *end = pt_chunk_block(chunk) + size;

	if (!size || !(pool->flags & PTPOOL_RED_ZONE))
		return size;
	return holds_only(end, SLUB_RED_ACTIVE,
			  min_t(size_t, (void *)trailer_of(chunk) - end, RED_ZONE_MOST));
}

bool ptpool_debug_overflowed(const struct ptpool *pool, struct pt_chunk *chunk)
{
	/* The caller has seen it live. This pairs with the release in ptpool_debug_hand_out(). */
	smp_rmb();
	if (guard_intact(pool, chunk))
		return false;
	/* Unless its owner has claimed it meanwhile, and is poisoning it. */
	smp_rmb();
	return pt_state_is_live(ptpool_chunk_state(pool, chunk));
}

struct ptpool_owner ptpool_debug_owner(const struct ptpool *pool, struct pt_chunk *chunk)
{
	struct ptpool_owner owner = { .place = pt_place_in(ptpool_heap_of(chunk), chunk) };
	struct ptpool_record record;

	if (ptpool_debug_record(pool, chunk, &record))
		owner.stack = record.stack;
	return owner;
}

/* Log who allocated a block that has overflowed, if the pool tracks that. No arena is locked. */
void ptpool_debug_name_owner(struct ptpool *pool, struct ptpool_owner owner)
{
	unsigned long *frames = NULL;
	unsigned int count = 0;

	if (!(pool->flags & PTPOOL_TRACK))
		return;
	if (owner.stack)
		count = ptpool_stack_frames(owner.stack, &frames);
	ptpool_report_owner(pool, owner.place, frames, count);
}

static void write_guard(const struct ptpool *pool, struct pt_chunk *chunk,
			struct ptpool_record record)
{
	struct trailer *trailer = trailer_of(chunk);
	void *block = pt_chunk_block(chunk), *end = block + record.size;

	ptpool_kasan_allow(block, pt_chunk_usable(chunk));
	if (pool->flags & PTPOOL_RED_ZONE)
		memset(end, SLUB_RED_ACTIVE, min_t(size_t, (void *)trailer - end, RED_ZONE_MOST));
	*trailer = (struct trailer){ .record = record, .seal = seal_for(pool, chunk, record) };
	ptpool_kasan_live(block, record.size, pt_chunk_usable(chunk));
}

u32 ptpool_debug_chunk_size(const struct ptpool *pool, size_t size)
{
	return pt_request_to_size(size + sizeof(struct trailer) +
				  (pool->flags & PTPOOL_RED_ZONE ? RED_ZONE_BYTES : 0));
}

/*
 * Make a claimed chunk live. @stack is NULL, or that of a block which is being moved here.
 * Return: false if the chunk was written to while free, and is set aside.
 */
bool ptpool_debug_hand_out(struct ptpool *pool, struct pt_chunk *chunk,
			   const struct ptpool_request *request, const depot_stack_handle_t *stack)
{
	struct ptpool_record record = { request->size, stack ? *stack : save_stack(pool, request) };

	/* The last word is the next chunk's prev_size, which a free chunk may have used. */
	if (pool->flags & PTPOOL_POISON &&
	    !holds_only(pt_chunk_block(chunk), POISON_FREE, pt_chunk_usable(chunk) - sizeof(u64))) {
		ptpool_set_aside((struct pt_damage){ PT_FAULT_POISON, chunk }, request->caller);
		return false;
	}
	ptpool_hand_out(chunk, 0, request->size, request->gfp);
	write_guard(pool, chunk, record);
	/* A check that sees the chunk live must see its guard. */
	smp_store_release(&chunk->tag, pt_retag(chunk->tag, PT_CACHED, PT_LIVE));
	return true;
}

/*
 * Verify a piece of a free chunk's poison, from @offset on, and advance that.
 * Return: false if it was written to.
 */
bool ptpool_debug_poison_intact(const struct pt_visit *visit, u32 *offset)
{
	bool in_trie = visit->state == PT_BINNED && !pt_is_small(visit->size);
	u32 links = in_trie ? sizeof(struct pt_chunk) : offsetof(struct pt_chunk, slot);
	u32 from = clamp(*offset, visit->state == PT_TOP ? PT_BLOCK_OFFSET : links, visit->size);

	*offset = from + min_t(u32, visit->size - from, POISON_PIECE);
	return holds_only(pt_chunk_at(visit->chunk, from), POISON_FREE, *offset - from);
}

/* The chunk keeps its size, so this cannot fail. */
void ptpool_debug_shrink(struct ptpool *pool, struct pt_heap *heap, struct pt_chunk *chunk,
			 const struct ptpool_request *request)
{
	struct ptpool_arena *arena = ptpool_arena_of(heap);
	struct pt_finding finding = { PT_FAULT_RED_ZONE, pt_place_in(heap, chunk) };
	struct ptpool_record record;

	/* The new red zone would paint over the evidence. */
	if (!guard_intact(pool, chunk)) {
		ptpool_report_fault(pool, finding, request->caller);
		ptpool_debug_name_owner(pool, ptpool_debug_owner(pool, chunk));
	}

	/* Under the lock, so that no walk sees half of it. */
	ptpool_arena_lock(arena);
	ptpool_debug_record(pool, chunk, &record);
	record.size = request->size;
	write_guard(pool, chunk, record);
	ptpool_arena_unlock(arena, request->caller);
}

/* Return: whether a claimed chunk may be freed. If not, it has been set aside. */
bool ptpool_debug_take_back(struct ptpool *pool, struct pt_chunk *chunk, bool wipe,
			    unsigned long caller)
{
	void *block = pt_chunk_block(chunk);
	u32 usable = pt_chunk_usable(chunk);
	bool intact = guard_intact(pool, chunk);
	struct ptpool_owner owner = {};

	/* Before a wipe takes the record away. */
	if (!intact)
		owner = ptpool_debug_owner(pool, chunk);
	if (wipe)
		ptpool_wipe(block, usable);
	if (!intact) {
		ptpool_set_aside((struct pt_damage){ PT_FAULT_RED_ZONE, chunk }, caller);
		ptpool_debug_name_owner(pool, owner);
		return false;
	}
	trailer_of(chunk)->seal = 0;
	ptpool_take_back(block, usable);
	if (pool->flags & PTPOOL_POISON) {
		ptpool_kasan_allow(block, usable);
		memset(block, POISON_FREE, usable);
		ptpool_kasan_freed(block, usable);
	}
	return true;
}
