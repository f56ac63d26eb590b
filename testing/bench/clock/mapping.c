// SPDX-License-Identifier: GPL-2.0
/*
 * The memory behind vmalloc's addresses.
 *
 * vmalloc builds its page tables, and is timed doing so, but the processor never sees them. Its
 * range is therefore memory of its own, not a second view of the pages. As a page is mapped, its
 * contents are copied there with the timer paused, and the host is asked for pages of the size
 * that vmalloc has chosen. A page's private field says where it was last copied to.
 */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "machine.h"
#include "mapping.h"

/* vmalloc takes the lowest free addresses, so it never needs the rest of its range. */
#define VMALLOC_AREA_BYTES SZ_64G

unsigned long vmalloc_base = VMALLOC_AREA_BASE;

static DECLARE_BITMAP(huge_on_host, VMALLOC_AREA_BYTES >> PMD_SHIFT);
static atomic_long_t mappings;

void mapping_init(void)
{
	host_map(vmalloc_base, VMALLOC_AREA_BYTES, false);
}

/* A huge page belongs to one area, so no other has data in a range whose page size changes. */
static void match_page_size(unsigned long address, bool huge)
{
	unsigned long index = (address - vmalloc_base) >> PMD_SHIFT;

	if (test_bit(index, huge_on_host) == huge)
		return;
	assign_bit(index, huge_on_host, huge);
	host_discard((void *)(address & PMD_MASK), PMD_SIZE, huge);
}

/* A page that is in use or has just been zeroed is in the processor's caches. Another is not. */
static void mirror_page(void *address, struct page *page)
{
	if (page_private(page))
		memcpy(address, (void *)page_private(page), PAGE_SIZE);
	else if (want_init_on_alloc(0))
		memcpy(address, page_address(page), PAGE_SIZE);
	else
		host_copy_uncached(address, page_address(page), PAGE_SIZE);
	set_page_private(page, (unsigned long)address);
}

int mapping_mirror(unsigned long start, unsigned long end, pgprot_t prot, struct page **pages,
		   unsigned int shift, gfp_t gfp)
{
	if (end > vmalloc_base + VMALLOC_AREA_BYTES)
		return -ENOMEM;
	timer_pause();
	for (unsigned long address = start; address < end; address += PAGE_SIZE) {
		match_page_size(address, shift == PMD_SHIFT);
		mirror_page((void *)address, *pages++);
	}
	atomic_long_inc(&mappings);
	timer_resume();
	return 0;
}

unsigned long mapping_count(void)
{
	return atomic_long_read(&mappings);
}
