// SPDX-License-Identifier: GPL-2.0
/* Pages and their mapping. */
#include <linux/kmemleak.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/swap.h>
#include <linux/vmalloc.h>

#include "../compat.h"
#include "backing.h"
#include "policy.h"
#include "sanitizer.h"

/* A charge with __GFP_HIGH would be forced past the cgroup's limit. */
static gfp_t charged_gfp(const struct ptpool_backing *backing, gfp_t gfp)
{
	gfp = ptpool_backing_gfp(gfp);
	return backing->gfp ? (gfp & ~__GFP_HIGH) | backing->gfp : gfp;
}

/* For pages that are welcome only if they cost neither reclaim nor the machine's reserves. */
static gfp_t at_hand(gfp_t gfp)
{
	gfp &= __GFP_KSWAPD_RECLAIM | __GFP_IO | __GFP_FS | __GFP_ACCOUNT;
	return gfp | __GFP_NOMEMALLOC | __GFP_NOWARN;
}

/*
 * For a pool's own tables. Any context. The result is kmalloc's if @gfp cannot sleep or has
 * __GFP_NORETRY, and otherwise needs kvfree().
 */
void *ptpool_backing_alloc(const struct ptpool_backing *backing, size_t bytes, gfp_t gfp, int node)
{
	/* The caller may be a worker, an interrupt, or a task of another cgroup. */
	struct mem_cgroup *outer = set_active_memcg(backing->memcg);
	void *memory;

	gfp = charged_gfp(backing, gfp) | (gfp & __GFP_ZERO);
	if (gfpflags_allow_blocking(gfp) && !(gfp & __GFP_NORETRY))
		memory = kvmalloc_node(bytes, gfp & ~__GFP_NOMEMALLOC, node);
	else
		memory = kmalloc_node(bytes, gfp, node);
	set_active_memcg(outer);
	return memory;
}

struct page *ptpool_page_at(const void *address)
{
	return is_vmalloc_addr(address) ? vmalloc_to_page(address) : virt_to_page(address);
}

/* Every page of a heap is split, and has one reference of its own. */
bool ptpool_pages_are_held(const void *start, size_t bytes)
{
	for (const void *at = PTR_ALIGN_DOWN(start, PAGE_SIZE); at < start + bytes; at += PAGE_SIZE)
		if (page_count(ptpool_page_at(at)) > 1)
			return true;
	return false;
}

/* Return: a run of @count separate pages, or NULL. */
static struct page *alloc_run(int node, gfp_t gfp, size_t count)
{
	unsigned int order = order_base_2(count);
	struct page *page = alloc_pages_node(node, gfp, order);

	if (!page)
		return NULL;
	split_page(page, order);
	for (size_t i = count; i < 1U << order; i++)
		__free_page(page + i);
	ptpool_count_in_meminfo(page, count);
	return page;
}

static void free_heap_page(struct page *page)
{
	ptpool_count_in_meminfo(page, -1);
	__free_page(page);
}

/*
 * For the pages of a heap beyond its request's. A caller in reclaim gets a small heap, and with
 * __GFP_MEMALLOC may have all of that from the reserves.
 */
static gfp_t spare_gfp(const struct ptpool_mapping *mapping, gfp_t gfp)
{
	if (current->flags & PF_MEMALLOC &&
	    (mapping->gfp & (__GFP_MEMALLOC | __GFP_NOMEMALLOC)) == __GFP_MEMALLOC)
		return at_hand(gfp) & ~__GFP_NOMEMALLOC;
	return at_hand(gfp);
}

/*
 * Get @least pages with @gfp, and up to @wanted with @spare. Whatever is got is used, so
 * growth near a limit never takes all that is free only to give it back. Return: how many.
 */
static size_t get_pages(struct page **pages, size_t least, size_t wanted, int node, gfp_t gfp,
			gfp_t spare, bool killable)
{
	unsigned int order = PAGE_ALLOC_COSTLY_ORDER;
	size_t if_killed = killable ? ptpool_thresholds.max_killed_heap >> PAGE_SHIFT : wanted;
	size_t got = 0;

	while (got < wanted && (got < if_killed || !fatal_signal_pending(current))) {
		bool needed = !order && got < least;
		struct page *page;

		order = min_t(unsigned int, order, ilog2(wanted - got));
		page = alloc_run(node, (needed ? gfp : spare) | __GFP_HIGHMEM, 1U << order);
		if (!page && (needed || (!order && got >= least)))
			break;
		if (!page)
			order = 0;
		for (unsigned int i = 0; page && i < 1U << order; i++)
			pages[got++] = page + i;
		cond_resched();
	}
	return got;
}

/* vmap() takes no flags for its page tables, so the caller's limits go in a scope. */
static void *vmap_within(struct page **pages, size_t count, gfp_t gfp)
{
	unsigned int scope = 0;
	void *memory;

	if (!(gfp & __GFP_IO))
		scope = memalloc_noio_save();
	else if (!(gfp & __GFP_FS))
		scope = memalloc_nofs_save();
	memory = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	if (!(gfp & __GFP_IO))
		memalloc_noio_restore(scope);
	else if (!(gfp & __GFP_FS))
		memalloc_nofs_restore(scope);
	return memory;
}

static bool map_pages(const struct ptpool_mapping *mapping, gfp_t gfp, struct ptpool_area *area)
{
	size_t lead = PTPOOL_KASAN_LEAD >> PAGE_SHIFT;
	size_t first = lead + (area->borrowed >> PAGE_SHIFT);
	size_t least = (mapping->least - area->borrowed) >> PAGE_SHIFT;
	size_t wanted = (mapping->wanted - area->borrowed) >> PAGE_SHIFT, got;
	struct page **pages = kvmalloc_array(first + wanted, sizeof(*pages),
					     ptpool_backing_gfp(mapping->gfp) & ~__GFP_NOMEMALLOC);
	void *memory = NULL;

	if (!pages)
		return false;
	for (size_t i = lead; i < first; i++)
		pages[i] = vmalloc_to_page(mapping->old->start + ((i - lead) << PAGE_SHIFT));
	got = get_pages(pages + first, least, wanted, mapping->node, gfp, spare_gfp(mapping, gfp),
			!(mapping->gfp & __GFP_NOFAIL));
	if (got >= least) {
		/* KASAN needs only the lead's shadow, so any page will do for it. */
		pages[0] = pages[lead];
		memory = vmap_within(pages, first + got, mapping->gfp);
	}
	for (size_t i = 0; !memory && i < got; i++)
		free_heap_page(pages[first + i]);
	kvfree(pages);
	if (!memory)
		return false;

	ptpool_kasan_fence_off(memory, PTPOOL_KASAN_LEAD);
	area->start = memory + PTPOOL_KASAN_LEAD;
	area->bytes = area->borrowed + (got << PAGE_SHIFT);
	area->kind = PTPOOL_AREA_VMAP;
	return true;
}

static bool use_vmalloc_area(struct ptpool_area *area, void *memory, size_t bytes)
{
	if (!memory)
		return false;
	/* To kmemleak each block is an object, and objects must not overlap. */
	kmemleak_free(memory);
	*area = (struct ptpool_area){ memory, bytes, .kind = PTPOOL_AREA_VMALLOC };
	return true;
}

/* vmalloc would round any other size up. It falls back to small pages by itself. */
static bool map_huge_pages(const struct ptpool_mapping *mapping, gfp_t gfp,
			   struct ptpool_area *area)
{
	if (!IS_ALIGNED(mapping->wanted, PTPOOL_HUGE_PAGE) || mapping->old || PTPOOL_KASAN_LEAD ||
	    current->flags & PF_MEMALLOC)
		return false;
	/* An attempt that fails has taken all that the cgroup had left, only to give it back. */
	if (gfp & __GFP_ACCOUNT && mapping->least < mapping->wanted)
		return false;
	/* They are not worth compacting for, and vmalloc warns of __GFP_NOMEMALLOC. */
	gfp = at_hand(gfp) & ~(__GFP_KSWAPD_RECLAIM | __GFP_NOMEMALLOC);
	return use_vmalloc_area(area, ptpool_vmalloc_huge(mapping->wanted, gfp, mapping->node),
				mapping->wanted);
}

/* As SLUB does for a slab: a larger run if one is at hand, or else the least by every means. */
static bool take_run(const struct ptpool_mapping *mapping, gfp_t gfp, struct ptpool_area *area)
{
	size_t bytes = min_t(size_t, mapping->wanted, KMALLOC_MAX_SIZE);
	struct page *page = NULL;

	if (mapping->least > KMALLOC_MAX_SIZE)
		return false;
	for (; bytes > mapping->least; bytes = rounddown_pow_of_two(bytes - 1)) {
		page = alloc_run(mapping->node, at_hand(gfp), bytes >> PAGE_SHIFT);
		if (page)
			break;
	}
	bytes = max(bytes, mapping->least);
	page = page ?: alloc_run(mapping->node, gfp, bytes >> PAGE_SHIFT);
	if (page)
		*area = (struct ptpool_area){ page_address(page), bytes,
					      .kind = PTPOOL_AREA_LINEAR };
	return page;
}

static bool get_area(const struct ptpool_mapping *mapping, gfp_t gfp, struct ptpool_area *area)
{
	if (mapping->least >> PAGE_SHIFT >= totalram_pages())
		return false;
	if (gfpflags_allow_blocking(mapping->gfp))
		return map_huge_pages(mapping, gfp, area) || map_pages(mapping, gfp, area);
	return take_run(mapping, gfp, area) ||
	       use_vmalloc_area(area, ptpool_vmalloc_atomic(mapping->least, gfp), mapping->least);
}

/* Return: 0, with a page-aligned @area; or -errno. Sleeps if the mapping's flags allow it. */
int ptpool_backing_map(const struct ptpool_backing *backing, const struct ptpool_mapping *wish,
		       struct ptpool_area *area)
{
	size_t borrowed = wish->old ? wish->old->bytes : 0;
	struct ptpool_quota *quota = backing->quota;
	struct ptpool_mapping mapping = *wish;
	struct mem_cgroup *outer;
	bool mapped;
	int err;

	if (quota && quota->charge(quota, mapping.wanted - borrowed)) {
		mapping.wanted = mapping.least;
		err = quota->charge(quota, mapping.wanted - borrowed);
		if (err)
			return err;
	}
	*area = (struct ptpool_area){ .bytes = borrowed, .borrowed = borrowed };
	outer = set_active_memcg(backing->memcg);
	mapped = get_area(&mapping, charged_gfp(backing, ptpool_charge_gfp(&mapping)), area);
	set_active_memcg(outer);
	if (quota)
		quota->uncharge(quota, mapping.wanted - area->bytes);
	return mapped ? 0 : -ENOMEM;
}

/* As vfree() does, unmap before freeing: a stale mapping must never reach a page's next owner. */
static void unmap_pages(const struct ptpool_area *area)
{
	struct page *page, *next;
	LIST_HEAD(pages);

	for (size_t offset = area->borrowed; offset < area->bytes; offset += PAGE_SIZE) {
		list_add_tail(&vmalloc_to_page(area->start + offset)->lru, &pages);
		cond_resched();
	}
	vunmap(area->start - PTPOOL_KASAN_LEAD);
	list_for_each_entry_safe(page, next, &pages, lru) {
		list_del(&page->lru);
		free_heap_page(page);
		cond_resched();
	}
}

void ptpool_backing_unmap(const struct ptpool_backing *backing, const struct ptpool_area *area)
{
	size_t bytes = area->bytes - area->borrowed;

	switch (area->kind) {
	case PTPOOL_AREA_VMAP:
		unmap_pages(area);
		break;
	case PTPOOL_AREA_VMALLOC:
		vfree(area->start);
		break;
	case PTPOOL_AREA_LINEAR:
		for (size_t offset = 0; offset < bytes; offset += PAGE_SIZE)
			free_heap_page(virt_to_page(area->start + offset));
	}
	mm_account_reclaimed_pages(bytes >> PAGE_SHIFT);
	if (backing->quota)
		backing->quota->uncharge(backing->quota, bytes);
}
