// SPDX-License-Identifier: GPL-2.0
/* Per-CPU memory: one unit of address space for each CPU, handed out by first fit. */
#include <sys/mman.h>

#include "internal.h"

#define ALL_UNITS (BITS_PER_LONG == 64 ? 16ULL * SZ_1G : SZ_256M)

struct extent {
	struct list_head link;
	size_t start, end;
};

unsigned long sim_percpu_stride;

static DEFINE_SPINLOCK(extents_lock);
static LIST_HEAD(extents); /* in use, the lowest first */
static void *base;

static bool place(struct extent *extent, size_t size, size_t align)
{
	struct extent *above = list_last_entry(&extents, struct extent, link);

	/* The search for a hole is slow, and is left until the end has been reached. */
	extent->start = list_empty(&extents) ? 0 : ALIGN(above->end, align);
	extent->end = extent->start + size;
	if (extent->end <= sim_percpu_stride) {
		list_add_tail(&extent->link, &extents);
		return true;
	}
	extent->start = 0;
	list_for_each_entry(above, &extents, link) {
		if (extent->start + size <= above->start)
			break;
		extent->start = ALIGN(above->end, align);
	}
	extent->end = extent->start + size;
	if (extent->end > sim_percpu_stride)
		return false;
	list_add_tail(&extent->link, sim_link_of(above, link));
	return true;
}

void *__alloc_percpu_gfp(size_t size, size_t align, gfp_t gfp)
{
	struct extent *extent;
	unsigned long flags;
	unsigned int cpu;
	bool placed;

	/* The kernel's limit. */
	if (WARN_ON(size > SZ_32K))
		return NULL;
	extent = kzalloc(sizeof(*extent), gfp);
	if (!extent)
		return NULL;
	spin_lock_irqsave(&extents_lock, flags);
	placed = place(extent, size, align);
	spin_unlock_irqrestore(&extents_lock, flags);
	if (!placed) {
		kfree(extent);
		return NULL;
	}
	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr((char *)base + extent->start, cpu), 0, size);
	return base + extent->start;
}

void free_percpu(void *p)
{
	struct extent *extent;
	unsigned long flags;

	if (!p)
		return;
	spin_lock_irqsave(&extents_lock, flags);
	list_for_each_entry(extent, &extents, link)
		if (base + extent->start == p)
			break;
	if (list_entry_is_head(extent, &extents, link))
		sim_panic("free_percpu() of memory that is not allocated");
	list_del(&extent->link);
	spin_unlock_irqrestore(&extents_lock, flags);
	kfree(extent);
}

int sim_percpu_init(void)
{
	sim_percpu_stride = round_down(min_t(u64, ALL_UNITS / nr_cpu_ids, SZ_32M), PAGE_SIZE);
	base = mmap(NULL, nr_cpu_ids * sim_percpu_stride, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	INIT_LIST_HEAD(&extents);
	return base == MAP_FAILED ? -ENOMEM : 0;
}

void sim_percpu_exit(void)
{
	munmap(base, nr_cpu_ids * sim_percpu_stride);
}
