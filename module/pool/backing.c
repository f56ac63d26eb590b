// SPDX-License-Identifier: GPL-2.0
/* Pages, their mapping and their cgroup. The native build replaces this file. */
#include <linux/kmemleak.h>
#include <linux/list_lru.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/swap.h>
#include <linux/vmalloc.h>

#include "../compat.h"
#include "backing.h"
#include "sanitizer.h"

/* As with kmalloc, a task that is being killed still gets the little that it needs to exit. */
#define KILLABLE_PAGES (SZ_1M >> PAGE_SHIFT)

/*
 * Reclaim calls a shrinker for a cgroup only if a list_lru has told it that the
 * cgroup has objects there. An accounted pool therefore lists this one.
 */
struct ptpool_memcg_token {
	struct list_lru lru;
	struct list_head *object;
};

static struct kmem_cache *token_slab;

/* Charge the caller's cgroup from now on. */
void ptpool_backing_account(struct ptpool_backing *backing)
{
	backing->gfp = __GFP_ACCOUNT;
	backing->memcg = get_mem_cgroup_from_mm(current->mm);
}

void ptpool_backing_copy(struct ptpool_backing *backing, const struct ptpool_backing *from)
{
	*backing = *from;
#ifdef CONFIG_MEMCG
	if (backing->memcg)
		css_get(&backing->memcg->css);
#endif
}

void ptpool_backing_exit(struct ptpool_backing *backing)
{
	mem_cgroup_put(backing->memcg);
}

/* Keep the caller's limits on reclaim. A heap is never worth waking the OOM killer for. */
static gfp_t backing_gfp(const struct ptpool_backing *backing, gfp_t gfp)
{
	gfp &= __GFP_RECLAIM | __GFP_IO | __GFP_FS | __GFP_HIGH | __GFP_NORETRY | __GFP_NOMEMALLOC;
	if (!(gfp & __GFP_NORETRY))
		gfp |= __GFP_RETRY_MAYFAIL;
	return gfp | __GFP_NOWARN | backing->gfp;
}

/* For a pool's own tables. Free the result with kvfree(). */
void *ptpool_backing_zalloc(const struct ptpool_backing *backing, size_t bytes, gfp_t gfp, int node)
{
	/* The caller may be a worker, or a task of another cgroup. */
	struct mem_cgroup *outer = set_active_memcg(backing->memcg);
	/* vmalloc warns of __GFP_NOMEMALLOC. */
	void *memory = kvzalloc_node(bytes, backing_gfp(backing, gfp) & ~__GFP_NOMEMALLOC, node);

	set_active_memcg(outer);
	return memory;
}

/* Return: how many of @count pages it got. Runs of pages are taken only where they lie ready. */
static size_t get_pages(struct page **pages, size_t count, int node, gfp_t gfp)
{
	unsigned int order = PAGE_ALLOC_COSTLY_ORDER;
	gfp_t ready = (gfp & ~(__GFP_RECLAIM | __GFP_HIGH)) | __GFP_NOMEMALLOC;
	size_t got = 0;

	while (got < count) {
		struct page *page;

		if (got >= KILLABLE_PAGES && fatal_signal_pending(current))
			break;
		order = min_t(unsigned int, order, ilog2(count - got));
		page = alloc_pages_node(node, (order ? ready : gfp) | __GFP_HIGHMEM, order);
		if (!page) {
			if (!order)
				break;
			order = 0;
			continue;
		}
		split_page(page, order);
		for (unsigned int i = 0; i < 1U << order; i++)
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

static void *map_pages(const struct ptpool_backing *backing, const struct ptpool_mapping *mapping)
{
	size_t lead = PTPOOL_KASAN_LEAD >> PAGE_SHIFT;
	size_t first = lead + (mapping->reused >> PAGE_SHIFT), got;
	size_t count = lead + (mapping->bytes >> PAGE_SHIFT);
	gfp_t gfp = backing_gfp(backing, mapping->gfp);
	struct page **pages = ptpool_backing_zalloc(backing, count * sizeof(*pages), gfp,
						    NUMA_NO_NODE);
	struct mem_cgroup *outer;
	void *memory = NULL;

	if (!pages)
		return NULL;
	for (size_t i = lead; i < first; i++)
		pages[i] = vmalloc_to_page(mapping->old + ((i - lead) << PAGE_SHIFT));
	outer = set_active_memcg(backing->memcg);
	got = get_pages(pages + first, count - first, mapping->node, gfp);
	set_active_memcg(outer);

	/* KASAN needs only the lead's shadow, so any page will do for it. */
	pages[0] = pages[lead];
	if (first + got == count)
		memory = vmap_within(pages, count, gfp);
	while (!memory && got--)
		__free_page(pages[first + got]);
	kvfree(pages);
	if (!memory)
		return NULL;

	ptpool_kasan_fence_off(memory, PTPOOL_KASAN_LEAD);
	/* kmemleak has to follow the pointers that are stored in blocks. */
	kmemleak_alloc(memory + PTPOOL_KASAN_LEAD, mapping->bytes, 0, gfp);
	return memory + PTPOOL_KASAN_LEAD;
}

/* Return: page-aligned memory, or an ERR_PTR(). Sleeps. */
void *ptpool_backing_map(const struct ptpool_backing *backing, const struct ptpool_mapping *mapping)
{
	struct ptpool_quota *quota = backing->quota;
	size_t bytes = mapping->bytes - mapping->reused;
	int err = quota ? quota->charge(quota, bytes) : 0;
	void *memory = NULL;

	if (err)
		return ERR_PTR(err);
	if (mapping->bytes >> PAGE_SHIFT < totalram_pages())
		memory = map_pages(backing, mapping);
	if (!memory && quota)
		quota->uncharge(quota, bytes);
	return memory ?: ERR_PTR(-ENOMEM);
}

/*
 * Free the pages between the offsets @from and @to of a mapping; the others live on
 * in another. The addresses stay readable until ptpool_backing_unmap(), so reclaim
 * gets its pages without waiting for the calls that are vetting a stale pointer.
 */
void ptpool_backing_free(const struct ptpool_backing *backing, void *memory, size_t from, size_t to)
{
	kmemleak_free(memory);
	for (size_t offset = from; offset < to; offset += PAGE_SIZE) {
		__free_page(vmalloc_to_page(memory + offset));
		cond_resched();
	}
	mm_account_reclaimed_pages((to - from) >> PAGE_SHIFT);
	if (backing->quota)
		backing->quota->uncharge(backing->quota, to - from);
}

void ptpool_backing_unmap(void *memory)
{
	vunmap(memory - PTPOOL_KASAN_LEAD);
}

/* Have reclaim in the backing's cgroup call @shrinker, which is SHRINKER_MEMCG_AWARE. */
int ptpool_backing_add_shrinker(struct ptpool_backing *backing, struct shrinker *shrinker)
{
	struct ptpool_memcg_token *token = kzalloc(sizeof(*token), GFP_KERNEL_ACCOUNT);
	struct mem_cgroup *outer;

	if (!token || list_lru_init_memcg(&token->lru, shrinker)) {
		kfree(token);
		return -ENOMEM;
	}
	backing->token = token;
	outer = set_active_memcg(backing->memcg);
	token->object = kmem_cache_alloc_lru(token_slab, &token->lru, GFP_KERNEL);
	set_active_memcg(outer);
	if (!token->object)
		return -ENOMEM;
	INIT_LIST_HEAD(token->object);
	list_lru_add_obj(&token->lru, token->object);
	return 0;
}

void ptpool_backing_remove_shrinker(struct ptpool_backing *backing)
{
	struct ptpool_memcg_token *token = backing->token;

	if (!token)
		return;
	if (token->object) {
		list_lru_del_obj(&token->lru, token->object);
		kmem_cache_free(token_slab, token->object);
	}
	list_lru_destroy(&token->lru);
	kfree(token);
}

int __init ptpool_backing_slab_init(void)
{
	token_slab = kmem_cache_create("ptpool_token", sizeof(struct list_head), 0, SLAB_ACCOUNT,
				       NULL);
	return token_slab ? 0 : -ENOMEM;
}

void ptpool_backing_slab_exit(void)
{
	kmem_cache_destroy(token_slab);
}
