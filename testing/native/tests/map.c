// SPDX-License-Identifier: GPL-2.0
/* The heap map. A lookup reads no heap, so these heaps are only addresses. */
#include "tests.h"

#define HEAPS 300
#define FIRST_ADDRESS 0x10000000UL

static struct pt_heap heaps[HEAPS];
static bool mapped[HEAPS];
static struct pt_space space;

static void resize(const struct pt_heap *extra)
{
	struct pt_map *old = space.map;
	unsigned int bits = pt_map_bits_for(old, extra);

	space.map = calloc(1, pt_map_bytes(bits));
	pt_map_init(space.map, bits, old);
	free(old);
}

static void toggle(unsigned int i)
{
	if (mapped[i]) {
		pt_map_remove(space.map, &heaps[i]);
	} else {
		if (!pt_map_has_room(space.map, &heaps[i]))
			resize(&heaps[i]);
		EXPECT(pt_map_has_room(space.map, &heaps[i]));
		pt_map_add(space.map, &heaps[i]);
	}
	mapped[i] = !mapped[i];
}

static void expect_lookups(unsigned int i)
{
	const struct pt_heap *heap = &heaps[i], *found = mapped[i] ? heap : NULL;
	uintptr_t base = (uintptr_t)heap->base, last = base + heap->capacity - PT_MIN_CHUNK;

	for (uintptr_t address = base; address < last; address += PAGE_SIZE)
		EXPECT(pt_heap_find(&space, (void *)address) == found);
	EXPECT(pt_chunk_heap(&space, (void *)last) == found);
	EXPECT(!pt_chunk_heap(&space, (void *)(last + PT_ALIGN)));
	EXPECT(!pt_chunk_heap(&space, (void *)(base - PT_ALIGN)));
	EXPECT(!pt_chunk_heap(&space, (void *)(base + PT_HEADER)));
}

static void expect_counts(void)
{
	u32 slots = 1U << (32 - space.map->shift), live = 0, filled = 0;

	for (u32 i = 0; i < slots; i++) {
		live += !!space.map->slots[i]->reach;
		filled += space.map->slots[i] != &pt_no_heap;
	}
	EXPECT_EQ(space.map->live, live);
	EXPECT_EQ(space.map->filled, filled);
	EXPECT_LE(filled, slots / 2);
}

static void churn(u32 most_pages)
{
	uintptr_t address = FIRST_ADDRESS;
	struct dice dice = next_dice();

	resize(NULL);
	for (unsigned int i = 0; i < HEAPS; i++) {
		size_t bytes = (1 + dice_below(&dice, most_pages)) * PAGE_SIZE;

		pt_heap_init(&heaps[i], (void *)address, bytes);
		address += bytes + dice_below(&dice, 2) * PAGE_SIZE;
	}
	for (unsigned int step = 0; step < 10 * HEAPS; step++) {
		unsigned int i = dice_below(&dice, HEAPS);

		toggle(i);
		expect_lookups(i);
		if (step % 100)
			continue;
		expect_counts();
		for (i = 0; i < HEAPS; i++)
			expect_lookups(i);
	}

	for (unsigned int i = 0; i < HEAPS; i++)
		if (mapped[i])
			toggle(i);
	expect_counts();
	EXPECT_EQ(space.map->live, 0);
	EXPECT_EQ(pt_map_bits_for(space.map, NULL), pt_map_bits_for(NULL, NULL));
}

TEST(heaps_that_share_granules)
{
	churn(3);
}

TEST(heaps_of_many_granules)
{
	churn(100);
}

TEST(empty_map_finds_nothing)
{
	static const uintptr_t addresses[] = { 0, PT_ALIGN, FIRST_ADDRESS, -(uintptr_t)PT_ALIGN };

	resize(NULL);
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		EXPECT(!pt_heap_find(&space, (void *)addresses[i]));
		EXPECT(!pt_map_has_page(&space, (void *)addresses[i]));
	}
}

TEST(largest_heap)
{
	pt_heap_init(&heaps[0], (void *)PAGE_SIZE, U32_MAX - 2 * PAGE_SIZE + 1);
	resize(NULL);
	toggle(0);
	expect_lookups(0);
	EXPECT(pt_heap_holds(&heaps[0], heaps[0].base, heaps[0].capacity));
	EXPECT(!pt_heap_holds(&heaps[0], pt_chunk_at(heaps[0].base, 1U << 20), heaps[0].capacity));
}
