// SPDX-License-Identifier: GPL-2.0
/*
 * Heaps at the same addresses in every run, so that a seed repeats a failure. As with
 * vmalloc, they return with their old contents. ASan guards the gaps between them, and
 * the pages that have been freed.
 */
#include <linux/mm.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "sim.h"

#include "expect.h"
#include "memory.h"

#define REGION_HINT ((void *)(uintptr_t)(sizeof(long) == 8 ? 0x200000000000 : 0x60000000))
#define REGION_PAGES 131072U
/* Anything larger is left to the simulation. */
#define LARGEST_RECYCLED_HEAP SZ_128M

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static u8 *region;
/* Of the heap that starts at a page. */
static u32 heap_pages[REGION_PAGES];
static u8 heap_node[REGION_PAGES];
static bool heap_was_remapped[REGION_PAGES];
static u32 heaps, dirty_pages;
static size_t total = SIZE_MAX;

static uintptr_t page_of(const void *memory)
{
	return ((uintptr_t)memory - (uintptr_t)region) / PAGE_SIZE;
}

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

static void *place(size_t bytes)
{
	u32 pages = bytes / PAGE_SIZE, start;
	u8 *memory;

	pthread_mutex_lock(&lock);
	if (!region)
		region = mmap(REGION_HINT, REGION_PAGES * PAGE_SIZE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	EXPECT(region != MAP_FAILED);
	start = first_gap(pages);
	memory = region + start * PAGE_SIZE;
	heap_pages[start] = pages;
	heaps++;
	dirty_pages = max(dirty_pages, start + pages);
	ASAN_POISON_MEMORY_REGION(memory - PAGE_SIZE, PAGE_SIZE);
	ASAN_POISON_MEMORY_REGION(memory + bytes, PAGE_SIZE);
	ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
	pthread_mutex_unlock(&lock);
	return memory;
}

static bool is_recycled(const void *memory)
{
	return region && page_of(memory) < REGION_PAGES;
}

/* The linker puts these in the way of the simulation's calls. */
typeof(sim_map_pages) __real_sim_map_pages, __wrap_sim_map_pages;
typeof(sim_unmap_pages) __real_sim_unmap_pages, __wrap_sim_unmap_pages;

void *__wrap_sim_map_pages(size_t bytes, gfp_t gfp)
{
	void *memory;

	if ((u64)READ_ONCE(sim_counters.page_bytes) + bytes > total)
		return NULL;
	if (bytes > LARGEST_RECYCLED_HEAP)
		return __real_sim_map_pages(bytes, gfp);
	/* The simulation counts the request, and decides whether it fails. */
	memory = __real_sim_map_pages(PAGE_SIZE, gfp);
	if (!memory)
		return NULL;
	__real_sim_unmap_pages(memory, PAGE_SIZE);
	return place(bytes);
}

void __wrap_sim_unmap_pages(void *memory, size_t bytes)
{
	if (!is_recycled(memory))
		return __real_sim_unmap_pages(memory, bytes);
	pthread_mutex_lock(&lock);
	EXPECT_EQ(heap_pages[page_of(memory)], bytes / PAGE_SIZE);
	/* Pages that live on in another heap have taken their header with them. */
	if (heap_was_remapped[page_of(memory)])
		memset(memory, 0, 16);
	ASAN_POISON_MEMORY_REGION(memory, bytes);
	heap_pages[page_of(memory)] = 0;
	heaps--;
	pthread_mutex_unlock(&lock);
}

void recycled_memory_note(const void *memory, int node, const void *old)
{
	if (is_recycled(old))
		heap_was_remapped[page_of(old)] = true;
	if (!is_recycled(memory))
		return;
	heap_node[page_of(memory)] = node;
	heap_was_remapped[page_of(memory)] = false;
}

void recycled_memory_set_total(size_t bytes)
{
	total = bytes;
}

int recycled_memory_node(const void *memory)
{
	return heap_node[page_of(memory)];
}

/* A new pool may have the keys of the last, and must not meet its tags. */
void recycled_memory_wipe(void)
{
	EXPECT(!heaps);
	if (!dirty_pages)
		return;
	ASAN_UNPOISON_MEMORY_REGION(region, dirty_pages * PAGE_SIZE);
	if (dirty_pages > SZ_4M / PAGE_SIZE)
		EXPECT(!madvise(region, dirty_pages * PAGE_SIZE, MADV_DONTNEED));
	else
		memset(region, 0, dirty_pages * PAGE_SIZE);
	dirty_pages = 0;
}
