// SPDX-License-Identifier: GPL-2.0
/*
 * Heaps at the same addresses in every run, so that a seed repeats a failure. As with
 * vmalloc, they return with their old contents. ASan guards the gaps between them.
 */
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "expect.h"
#include "memory.h"

#define REGION_HINT ((void *)(uintptr_t)(sizeof(long) == 8 ? 0x200000000000 : 0x60000000))
#define REGION_PAGES 65536U

static u8 *region;
static u32 heap_pages[REGION_PAGES]; /* of the heap that starts at a page */
static u32 heaps, dirty_pages;

static u32 first_gap(u32 pages)
{
	u32 start = 1;

	for (u32 page = start; page <= start + pages; page++) {
		EXPECT(page < REGION_PAGES);
		if (heap_pages[page]) {
			page += heap_pages[page];
			start = page + 1;
		}
	}
	return start;
}

static void *map(size_t bytes)
{
	u32 pages = bytes / NATIVE_PAGE, start = first_gap(pages);
	u8 *memory;

	if (!region)
		region = mmap(REGION_HINT, REGION_PAGES * NATIVE_PAGE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	EXPECT(region != MAP_FAILED);
	memory = region + start * NATIVE_PAGE;
	heap_pages[start] = pages;
	heaps++;
	dirty_pages = max(dirty_pages, start + pages);
	ASAN_POISON_MEMORY_REGION(memory - NATIVE_PAGE, bytes + 2 * NATIVE_PAGE);
	ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
	return memory;
}

static void unmap(void *memory, size_t bytes)
{
	u32 start = ((u8 *)memory - region) / NATIVE_PAGE;

	EXPECT_EQ(heap_pages[start] * NATIVE_PAGE, bytes);
	heap_pages[start] = 0;
	heaps--;
	ASAN_POISON_MEMORY_REGION(memory, bytes);
}

const struct native_backing recycled_memory = { .map = map, .unmap = unmap };

/* A new pool may have the secrets of the last, and must not meet its tags. */
void recycled_memory_wipe(void)
{
	EXPECT(!heaps);
	if (!dirty_pages)
		return;
	ASAN_UNPOISON_MEMORY_REGION(region, dirty_pages * NATIVE_PAGE);
	memset(region, 0, dirty_pages * NATIVE_PAGE);
	dirty_pages = 0;
}
