// SPDX-License-Identifier: GPL-2.0
/* Naming what is wrong with a pointer. */
#include "arena.h"

const char *pt_fault_name(enum pt_fault fault)
{
	static const char *const names[PT_NR_FAULTS] = {
		[PT_FAULT_NONE] = "no fault",
		[PT_FAULT_DOUBLE_FREE] = "double free",
		[PT_FAULT_FOREIGN] = "foreign pointer",
		[PT_FAULT_WRONG_POOL] = "another pool's pointer",
		[PT_FAULT_INTERIOR] = "interior pointer",
		[PT_FAULT_MISALIGNED] = "misaligned pointer",
		[PT_FAULT_HEADER] = "damaged header",
		[PT_FAULT_LINK] = "damaged link",
		[PT_FAULT_RED_ZONE] = "red zone overwritten",
		[PT_FAULT_POISON] = "write after free",
	};

	return names[fault];
}

struct pt_finding pt_finding_of(struct pt_damage damage)
{
	const struct pt_heap *heap = pt_heap_at(damage.chunk);
	struct pt_finding finding = { .fault = damage.fault };

	if (heap)
		finding.place = pt_place_in(heap, damage.chunk);
	return finding;
}

/* Where an arena poisons, that takes the place of PT_MERGED. */
static bool is_poisoned(const struct pt_heap *heap, u32 offset)
{
	return heap->arena->config.poison &&
	       READ_ONCE(pt_chunk_at(heap->base, offset)->tag) == POISON_FREE * 0x01010101U;
}

static enum pt_state state_of(u64 key, const struct pt_chunk *chunk)
{
	return pt_chunk_state(key, chunk, pt_chunk_size(chunk));
}

/* Return: the nearest chunk with an intact header, up to @range below @offset; or NULL. */
struct pt_chunk *pt_chunk_below(u64 key, const struct pt_heap *heap, u32 offset, u32 range)
{
	struct pt_chunk *lowest = pt_chunk_at(heap->base, offset - min(offset, range));

	for (struct pt_chunk *chunk = pt_chunk_at(heap->base, offset); chunk > lowest;) {
		chunk = (struct pt_chunk *)((char *)chunk - PT_ALIGN);
		if (pt_state_is_chunk(state_of(key, chunk)))
			return chunk;
	}
	return NULL;
}

/* Return: the last chunk below @offset, if a short walk from the base reaches it; or NULL. */
static const struct pt_chunk *walk_to(u64 key, const struct pt_heap *heap, u32 offset)
{
	const struct pt_chunk *chunk;
	u32 at = 0, size;

	for (unsigned int i = 0; i < PT_DIAGNOSE_CHUNKS; i++, at += size) {
		chunk = pt_chunk_at(heap->base, at);
		size = pt_chunk_size(chunk);
		if (!pt_state_is_chunk(pt_chunk_state(key, chunk, size)))
			break;
		if (size >= offset - at)
			return chunk;
	}
	return NULL;
}

/* No header stands at @offset, so the nearest one below tells what is there. */
static enum pt_fault diagnose_from_below(u64 key, const struct pt_heap *heap, u32 offset)
{
	const struct pt_chunk *chunk = pt_chunk_below(key, heap, offset, PT_DIAGNOSE_RANGE);
	enum pt_state state;

	if (!chunk && offset <= PT_DIAGNOSE_RANGE)
		return PT_FAULT_HEADER;
	chunk = chunk ?: walk_to(key, heap, offset);
	if (!chunk)
		return is_poisoned(heap, offset) ? PT_FAULT_DOUBLE_FREE : PT_FAULT_INTERIOR;
	if (pt_chunk_size(chunk) <= offset - pt_heap_offset(heap, chunk))
		return PT_FAULT_HEADER;
	state = state_of(key, chunk);
	return state == PT_TOP || pt_state_in_bin(state) ? PT_FAULT_DOUBLE_FREE : PT_FAULT_INTERIOR;
}

/*
 * Say why @chunk, which lies in @heap, is not live. This needs the arena's lock:
 * a merge writes a header in two steps, and half of one looks like damage.
 */
enum pt_fault pt_diagnose(const struct pt_heap *heap, const struct pt_chunk *chunk)
{
	u64 key = heap->arena->tag_key;
	enum pt_state state;

	if (!IS_ALIGNED((unsigned long)chunk, PT_ALIGN))
		return PT_FAULT_MISALIGNED;
	state = state_of(key, chunk);
	if (state >= PT_INVALID)
		return diagnose_from_below(key, heap, pt_heap_offset(heap, chunk));
	if (state == PT_SET_ASIDE)
		return PT_FAULT_HEADER;
	return state == PT_FENCE ? PT_FAULT_INTERIOR : PT_FAULT_DOUBLE_FREE;
}
