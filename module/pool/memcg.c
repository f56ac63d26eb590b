// SPDX-License-Identifier: GPL-2.0
/* The cgroup of an accounted pool. */
#include <linux/list_lru.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "../compat.h"
#include "backing.h"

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
