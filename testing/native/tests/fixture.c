// SPDX-License-Identifier: GPL-2.0
#include "core/bins.h"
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
	size_t guard = inside_chunk_size(1024) - 1040;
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
	return pt_chunk_state(arena->space->tag_key, chunk, pt_chunk_size(chunk));
}

/* There has been just this finding since the last one that was expected. */
void expect_finding(enum pt_fault fault, const struct pt_chunk *chunk)
{
	const struct pt_heap *heap = pt_heap_at(chunk);

	EXPECT_EQ(rig.findings, 1);
	EXPECT_EQ(rig.finding.fault, fault);
	EXPECT_EQ(rig.finding.place.heap, heap->id);
	EXPECT_EQ(rig.finding.place.offset, pt_heap_offset(heap, chunk));
	rig.findings = 0;
}

/* A stack of blocks. */
static void *held[1 << 16];

/* Allocate up to @count blocks for free_held(). Return: how many came before the first failure. */
unsigned int hold(unsigned int count, size_t size, gfp_t gfp)
{
	for (unsigned int served = 0; served < count; served++) {
		EXPECT(rig.nr_held < ARRAY_SIZE(held));
		held[rig.nr_held] = rig_alloc(size, 0, gfp);
		if (!held[rig.nr_held])
			return served;
		rig.nr_held++;
	}
	return count;
}

unsigned int hold_all(size_t size, gfp_t gfp)
{
	return hold(UINT_MAX, size, gfp);
}

/* Free the latest @count of them, of which there must be some. */
void free_held(unsigned int count)
{
	EXPECT(count && count <= rig.nr_held);
	while (count--)
		ptpool_free(pool, held[--rig.nr_held]);
}

bool is_filled(const u8 *block, u8 byte, size_t size)
{
	return *block == byte && !memcmp(block, block + 1, size - 1);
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
