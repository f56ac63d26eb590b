// SPDX-License-Identifier: GPL-2.0
#include "core/bins.h"
#include "pool/debug.h"
#include "tests.h"

/* The last pool goes, with whatever it holds. Heaps are of 1 MiB unless @config says otherwise. */
void begin(struct rig_config config)
{
	config.heap_size = config.heap_size ?: 1 << 20;
	config.seed = next_dice().state;
	rig_begin(&config);
}

struct pt_chunk *take(u32 size)
{
	size_t guard = ptpool_is_debugged(pool) ? ptpool_debug_chunk_size(pool, 1024) - 1040 : 0;
	void *block = ptpool_alloc(pool, size - PT_HEADER - guard, GFP_KERNEL);

	EXPECT(block);
	return pt_block_chunk(block);
}

/* A live chunk follows it, so it will not merge with what is taken next. */
struct pt_chunk *take_pinned(u32 size)
{
	struct pt_chunk *chunk = take(size);

	EXPECT(take(PT_MIN_CHUNK) == pt_chunk_at(chunk, size));
	return chunk;
}

void give(struct pt_chunk *chunk)
{
	ptpool_free(pool, pt_chunk_block(chunk));
}

void sort_unsorted(void)
{
	while (arena->unsorted_chunks)
		EXPECT(pt_sort_oldest(arena));
}

void consolidate(void)
{
	pt_consolidate(rig_lock(), true);
	rig_unlock();
}

enum pt_state state_of(const struct pt_chunk *chunk)
{
	return pt_chunk_state(pool->space.tag_key, chunk, pt_chunk_size(chunk));
}

/* There has been just this finding since the last one that was expected. */
void expect_finding(enum pt_fault fault, const struct pt_chunk *chunk)
{
	const struct pt_heap *heap = list_first_entry(&arena->heaps, struct pt_heap, link);

	EXPECT_EQ(rig.findings, 1);
	EXPECT_EQ(rig.finding.fault, fault);
	EXPECT_EQ(rig.finding.place.heap, heap->id);
	EXPECT_EQ(rig.finding.place.offset, pt_heap_offset(heap, chunk));
	rig.findings = 0;
}

/* Allocate @count chunks of @size, and then free them. */
void cycle(u32 size, unsigned int count)
{
	static struct pt_chunk *chunks[4096];

	EXPECT_LE(count, ARRAY_SIZE(chunks));
	for (unsigned int i = 0; i < count; i++)
		chunks[i] = take(size);
	for (unsigned int i = 0; i < count; i++)
		give(chunks[i]);
}
