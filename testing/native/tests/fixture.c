// SPDX-License-Identifier: GPL-2.0
#include "core/bins.h"
#include "tests.h"

struct native_pool pool;

/* The last pool goes, with whatever it holds. Heaps are of 1 MiB unless @config says otherwise. */
void begin(struct native_config config)
{
	if (pool.space.map)
		native_destroy(&pool);
	config.heap_size = config.heap_size ?: 1 << 20;
	config.seed = next_dice().state;
	native_init(&pool, &config);
}

struct pt_chunk *take(u32 size)
{
	void *block = native_alloc(&pool, size - PT_HEADER);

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
	native_free(&pool, pt_chunk_block(chunk));
}

void sort_unsorted(void)
{
	while (pool.arena.count[PT_UNSORTED_BIN])
		EXPECT(pt_sort_oldest(&pool.arena));
}

enum pt_state state_of(const struct pt_chunk *chunk)
{
	return pt_chunk_state(pool.space.tag_key, chunk, pt_chunk_size(chunk));
}

/* There has been just this finding since the last one that was expected. */
void expect_finding(enum pt_fault fault, const struct pt_chunk *chunk)
{
	const struct pt_heap *heap = list_first_entry(&pool.arena.heaps, struct pt_heap, link);

	EXPECT_EQ(pool.findings, 1);
	EXPECT_EQ(pool.finding.fault, fault);
	EXPECT_EQ(pool.finding.place.heap, heap->id);
	EXPECT_EQ(pool.finding.place.offset, pt_heap_offset(heap, chunk));
	pool.findings = 0;
}
