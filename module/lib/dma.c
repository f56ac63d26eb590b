// SPDX-License-Identifier: GPL-2.0
/* Blocks for devices. A heap may be only virtually contiguous, so a device gets a scatterlist. */
#include <linux/cache.h>
#include <linux/dma-mapping.h>
#include <linux/export.h>
#include <linux/mm.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>

#include "../pool/block.h"
#include "internal.h"

/*
 * The DMA API assumes this limit for a device that states none, and swiotlb cannot bounce
 * much more in one piece.
 */
#define MAX_SEGMENT SZ_64K

void *ptpool_alloc_for_dma(struct ptpool *pool, size_t size, gfp_t gfp)
{
	size_t align = max_t(size_t, cache_line_size(), dma_get_cache_alignment());

#ifdef ARCH_DMA_MINALIGN
	/* On arm64 the two above give the running CPU's line, which may be shorter. */
	align = max_t(size_t, align, ARCH_DMA_MINALIGN);
#endif
	/* The sum saturates, so a size that would wrap is refused as too large. */
	size = round_down(size_add(size, align - 1), align);
	return ptpool_alloc_aligned(pool, size, align, gfp);
}
EXPORT_SYMBOL_GPL(ptpool_alloc_for_dma);

/* Users of a scatterlist step through an entry by frame number or by struct page. */
static bool is_nth_after(const struct page *page, const struct page *first, size_t n)
{
	return page == first + n && page_to_pfn(page) == page_to_pfn(first) + n;
}

/*
 * Return: how many of the @len bytes at @start, in @first, go into one entry. Only the last
 * entry ends inside a page, since an IOMMU can join entries only at page boundaries.
 */
static size_t segment_bytes(const void *start, const struct page *first, size_t len)
{
	size_t bytes = PAGE_SIZE - offset_in_page(start);

	len = min_t(size_t, len, MAX_SEGMENT - offset_in_page(start) % MAX_SEGMENT);
	for (size_t n = 1; bytes < len && is_nth_after(ptpool_page_at(start + bytes), first, n);
	     n++)
		bytes += PAGE_SIZE;
	return min(bytes, len);
}

int ptpool_to_sg(struct ptpool *pool, const void *block, size_t offset, size_t len,
		 struct scatterlist *sgl, unsigned int nents)
{
	int err = ptpool_check_range(pool, block, offset, len);
	struct scatterlist *sg = sgl;

	if (err || !len)
		return err;

	ptpool_mark_sg(pool, block);
	for (unsigned int used = 0; used < nents; used++) {
		const void *start = block + offset;
		struct page *page = ptpool_page_at(start);
		size_t bytes = segment_bytes(start, page, len);

		if (used) {
			/* An earlier use of the list may have ended here. */
			sg_unmark_end(sg);
			sg = sg_next(sg);
		}
		sg_set_page(sg, page, bytes, offset_in_page(start));
		offset += bytes;
		len -= bytes;
		if (!len) {
			sg_mark_end(sg);
			return used + 1;
		}
	}
	return -ENOSPC;
}
EXPORT_SYMBOL_GPL(ptpool_to_sg);
