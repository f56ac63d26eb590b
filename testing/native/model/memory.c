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

#include "pool/backing.h"
#include "sim.h"

#include "expect.h"
#include "memory.h"

#define REGION_HINT ((void *)(uintptr_t)(sizeof(long) == 8 ? 0x200000000000 : 0x60000000))
#define REGION_PAGES 131072U
/* Anything larger is left to the simulation. */
#define LARGEST_HEAP SZ_128M

/* The linker puts these in the way of the module's calls. */
typeof(ptpool_backing_map) __real_ptpool_backing_map, __wrap_ptpool_backing_map;
typeof(ptpool_backing_free) __real_ptpool_backing_free, __wrap_ptpool_backing_free;
typeof(ptpool_backing_unmap) __real_ptpool_backing_unmap, __wrap_ptpool_backing_unmap;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static u8 *region;
/* Of the heap that starts at a page. */
static u32 heap_pages[REGION_PAGES];
static u8 heap_node[REGION_PAGES];
static u32 heaps, dirty_pages;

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

void *__wrap_ptpool_backing_map(const struct ptpool_backing *backing,
				const struct ptpool_mapping *mapping)
{
	void *memory;

	if (mapping->bytes > LARGEST_HEAP)
		return __real_ptpool_backing_map(backing, mapping);
	/* The simulation counts the request, and decides whether it fails. */
	memory = sim_map_pages(PAGE_SIZE, mapping->gfp);
	if (!memory)
		return ERR_PTR(-ENOMEM);
	sim_unmap_pages(memory, PAGE_SIZE);
	__atomic_fetch_add(&sim_counters.page_bytes, mapping->bytes - mapping->reused,
			   __ATOMIC_RELAXED);

	memory = place(mapping->bytes);
	heap_node[page_of(memory)] = mapping->node;
	if (mapping->reused)
		memcpy(memory, mapping->old, mapping->reused);
	return memory;
}

void __wrap_ptpool_backing_free(const struct ptpool_backing *backing, void *memory, size_t from,
				size_t to)
{
	if (page_of(memory) >= REGION_PAGES)
		return __real_ptpool_backing_free(backing, memory, from, to);
	/* Pages that live on in another heap have taken their header with them. */
	if (from)
		memset(memory, 0, 16);
	ASAN_POISON_MEMORY_REGION(memory, to);
	__atomic_fetch_sub(&sim_counters.page_bytes, to - from, __ATOMIC_RELAXED);
}

void __wrap_ptpool_backing_unmap(void *memory)
{
	if (page_of(memory) >= REGION_PAGES)
		return __real_ptpool_backing_unmap(memory);
	pthread_mutex_lock(&lock);
	EXPECT(heap_pages[page_of(memory)]);
	heap_pages[page_of(memory)] = 0;
	heaps--;
	pthread_mutex_unlock(&lock);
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
