// SPDX-License-Identifier: GPL-2.0
/*
 * The part of Linux 7.3's zsmalloc API that zram uses, on a pool. It shows how an owner compacts
 * a pool: every block is reached through a handle, so zs_compact() can move it.
 *
 * Unlike zsmalloc's, the calls that read and write an object may sleep, as zram allows.
 */
#include <linux/mm.h>
#include <linux/ptpool.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/zsmalloc.h>

#include "handles.h"

struct zs_pool {
	struct ptpool *blocks;
	struct handle_table handles;
	atomic_long_t pages_compacted;
};

struct zs_pool *zs_create_pool(const char *name)
{
	struct zs_pool *pool = kzalloc(sizeof(*pool), GFP_KERNEL);

	if (!pool)
		return NULL;
	pool->blocks = ptpool_create(&(struct ptpool_config){ .name = name });
	if (IS_ERR(pool->blocks)) {
		kfree(pool);
		return NULL;
	}
	handle_table_init(&pool->handles);
	return pool;
}

void zs_destroy_pool(struct zs_pool *pool)
{
	handle_table_destroy(&pool->handles);
	ptpool_destroy(pool->blocks);
	kfree(pool);
}

unsigned long zs_malloc(struct zs_pool *pool, size_t size, gfp_t gfp, const int nid)
{
	struct handle *handle;
	void *block;

	if (!size)
		return (unsigned long)ERR_PTR(-EINVAL);
	/*
	 * Swap writes when only the emergency pages are left. Heaps of one such page would waste
	 * half of what compression saves, so let them have a few, as zsmalloc's own chains do.
	 */
	if (current->flags & PF_MEMALLOC)
		gfp |= __GFP_MEMALLOC;
	block = ptpool_alloc_node(pool->blocks, size, gfp, nid);
	if (!block)
		return (unsigned long)ERR_PTR(-ENOMEM);
	handle = handle_alloc(&pool->handles, block, gfp);
	if (!handle) {
		ptpool_free(pool->blocks, block);
		return (unsigned long)ERR_PTR(-ENOMEM);
	}
	return (unsigned long)handle;
}

void zs_free(struct zs_pool *pool, unsigned long handle)
{
	if (!IS_ERR_OR_NULL((void *)handle))
		ptpool_free(pool->blocks, handle_free(&pool->handles, (struct handle *)handle));
}

/* A block is contiguous, so @local_copy is never needed. */
void *zs_obj_read_begin(struct zs_pool *pool, unsigned long handle, size_t len, void *local_copy)
{
	return handle_pin(&pool->handles, (struct handle *)handle);
}

void zs_obj_read_end(struct zs_pool *pool, unsigned long handle, size_t len, void *block)
{
	handle_unpin(&pool->handles);
}

void zs_obj_write(struct zs_pool *pool, unsigned long handle, void *source, size_t len)
{
	memcpy(handle_pin(&pool->handles, (struct handle *)handle), source, len);
	handle_unpin(&pool->handles);
}

/* With the handles, which zsmalloc keeps in a slab and leaves out. zram asks for every page. */
unsigned long zs_get_total_pages(struct zs_pool *pool)
{
	return (ptpool_mapped(pool->blocks) >> PAGE_SHIFT) + READ_ONCE(pool->handles.nr_pages);
}

unsigned long zs_compact(struct zs_pool *pool)
{
	size_t before = ptpool_mapped(pool->blocks);
	unsigned long pages;

	/* The first pass may move a block into a heap that it goes on to empty. */
	handle_table_relocate(&pool->handles, pool->blocks);
	handle_table_relocate(&pool->handles, pool->blocks);
	ptpool_trim(pool->blocks);

	/* The pool's worker may have released some of the heaps before the trim. */
	pages = (before - min(before, ptpool_mapped(pool->blocks))) >> PAGE_SHIFT;
	atomic_long_add(pages, &pool->pages_compacted);
	return pages;
}

void zs_pool_stats(struct zs_pool *pool, struct zs_pool_stats *stats)
{
	atomic_long_set(&stats->pages_compacted, atomic_long_read(&pool->pages_compacted));
}

/* zram stores a page as it is if it compresses to this or more. This is about zsmalloc's value. */
size_t zs_huge_class_size(struct zs_pool *pool)
{
	return PAGE_SIZE * 8 / 9;
}

/* zram keeps a recompressed page only if that lowers this index. */
unsigned int zs_lookup_class_index(struct zs_pool *pool, unsigned int size)
{
	/* A chunk is its block and 8 bytes, in multiples of 16. */
	return DIV_ROUND_UP(size + 8, 16);
}
