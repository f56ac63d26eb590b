/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that we support. */
#ifndef PTPOOL_COMPAT_H
#define PTPOOL_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/rcupdate.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
/* This is a macro so that it also compiles where a stable kernel has gained the function. */
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		struct hrtimer *__timer = (timer);  \
		hrtimer_init(__timer, clock, mode); \
		__timer->function = (callback);     \
	} while (0)
#endif

/* Before this, no callback is lazy. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define call_rcu_hurry call_rcu
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0)

/* As VmallocUsed, which before this counts only the pages of vmalloc's own calls. */
#define ptpool_count_in_meminfo(page, count) mod_lruvec_page_state(page, NR_VMALLOC, count)
#define ptpool_vmalloc_huge vmalloc_huge_node
/*
 * vmalloc takes its locks with interrupts on, so neither an interrupt nor the holder of a lock
 * that one takes may wait for them. It warns of __GFP_NOMEMALLOC.
 */
#define ptpool_vmalloc_atomic(bytes, gfp) \
	(in_interrupt() || irqs_disabled() ? NULL : __vmalloc(bytes, (gfp) & ~__GFP_NOMEMALLOC))

#else

/* As SUnreclaim, like the pages of a large kmalloc. */
#define ptpool_count_in_meminfo(page, count)                           \
	mod_node_page_state(page_pgdat(page), NR_SLAB_UNRECLAIMABLE_B, \
			    (long)(count) * (long)PAGE_SIZE)
/* vmalloc_huge() takes no node: it uses the local one, unless the task has a mempolicy. */
#ifdef CONFIG_NUMA
#define ptpool_vmalloc_huge(bytes, gfp, node) \
	((node) == numa_node_id() && !current->mempolicy ? vmalloc_huge(bytes, gfp) : NULL)
#else
#define ptpool_vmalloc_huge(bytes, gfp, node) ((void)(node), vmalloc_huge(bytes, gfp))
#endif
#define ptpool_vmalloc_atomic(bytes, gfp) ((void)(bytes), (void)(gfp), NULL)

#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define mm_account_reclaimed_pages(pages)                                  \
	do {                                                               \
		if (current->reclaim_state)                                \
			current->reclaim_state->reclaimed_slab += (pages); \
	} while (0)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)
#define list_lru_add_obj list_lru_add
#define list_lru_del_obj list_lru_del
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 7, 0)

static inline struct shrinker *ptpool_shrinker_create(const struct shrinker *model, u64 id,
						      void *data)
{
	struct shrinker *shrinker = shrinker_alloc(model->flags, "ptpool-%llu", id);

	if (!shrinker)
		return NULL;
	shrinker->count_objects = model->count_objects;
	shrinker->scan_objects = model->scan_objects;
	shrinker->seeks = model->seeks;
	shrinker->batch = model->batch;
	shrinker->private_data = data;
	shrinker_register(shrinker);
	return shrinker;
}

static inline void *ptpool_shrinker_data(struct shrinker *shrinker)
{
	return shrinker->private_data;
}

static inline void ptpool_shrinker_destroy(struct shrinker *shrinker)
{
	shrinker_free(shrinker);
}

#else

struct ptpool_shrinker {
	struct shrinker shrinker;
	void *data;
};

static inline struct shrinker *ptpool_shrinker_create(const struct shrinker *model, u64 id,
						      void *data)
{
	struct ptpool_shrinker *outer = kmalloc(sizeof(*outer), GFP_KERNEL);

	if (!outer)
		return NULL;
	outer->shrinker = *model;
	outer->data = data;
	if (register_shrinker(&outer->shrinker, "ptpool-%llu", id)) {
		kfree(outer);
		return NULL;
	}
	return &outer->shrinker;
}

static inline void *ptpool_shrinker_data(struct shrinker *shrinker)
{
	return container_of(shrinker, struct ptpool_shrinker, shrinker)->data;
}

static inline void ptpool_shrinker_destroy(struct shrinker *shrinker)
{
	unregister_shrinker(shrinker);
	kfree(container_of(shrinker, struct ptpool_shrinker, shrinker));
}

#endif

#endif
