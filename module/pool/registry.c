// SPDX-License-Identifier: GPL-2.0
/* The list of pools, and their names. */
#include <linux/ctype.h>
#include <linux/hashtable.h>
#include <linux/stringhash.h>

#include "registry.h"

static DEFINE_MUTEX(registry_mutex);
/* A change of the list takes this too, so that an OOM report need not wait for the mutex. */
static DEFINE_SPINLOCK(registry_lock);
static LIST_HEAD(pools);
static DEFINE_HASHTABLE(pools_by_name, 13);
static atomic64_t last_id;
static const struct ptpool_observer *pool_observer;

/* Only while no pool can exist. */
void ptpool_set_observer(const struct ptpool_observer *observer)
{
	pool_observer = observer;
}

/* The name becomes a folder and a part of log lines, so it must be safe as both. */
int ptpool_set_name(struct ptpool *pool, const char *name)
{
	if (strscpy(pool->name, name && *name ? name : "pool", sizeof(pool->name)) < 0)
		return -ENAMETOOLONG;

	for (char *c = pool->name; *c; c++)
		if (*c == '/' || (isascii(*c) && iscntrl(*c)))
			*c = '_';
	if (!strcmp(pool->name, ".") || !strcmp(pool->name, ".."))
		strreplace(pool->name, '.', '_');
	pool->id = atomic64_inc_return(&last_id);
	return 0;
}

static unsigned int name_hash(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

static bool name_taken(const char *name)
{
	const struct ptpool *pool;

	hash_for_each_possible(pools_by_name, pool, name_link, name_hash(name))
		if (!strcmp(pool->name, name))
			return true;
	return false;
}

static void make_name_unique(struct ptpool *pool)
{
	size_t length = strlen(pool->name);

	/* Counting from the id finds a free name at once, however many share the stem. */
	for (u64 number = pool->id; name_taken(pool->name); number++) {
		char suffix[24];
		size_t bytes = scnprintf(suffix, sizeof(suffix), "-%llu", number) + 1;

		length = min(length, sizeof(pool->name) - bytes);
		memcpy(pool->name + length, suffix, bytes);
	}
}

void ptpool_register(struct ptpool *pool)
{
	mutex_lock(&registry_mutex);
	make_name_unique(pool);
	hash_add(pools_by_name, &pool->name_link, name_hash(pool->name));
	spin_lock(&registry_lock);
	list_add_tail(&pool->registry_link, &pools);
	spin_unlock(&registry_lock);
	mutex_unlock(&registry_mutex);
	pool_observer->added(pool);
}

void ptpool_unregister(struct ptpool *pool)
{
	pool_observer->removing(pool);
	mutex_lock(&registry_mutex);
	hash_del(&pool->name_link);
	spin_lock(&registry_lock);
	list_del(&pool->registry_link);
	spin_unlock(&registry_lock);
	mutex_unlock(&registry_mutex);
}

/* No pool is created or destroyed meanwhile. */
void ptpool_for_each_pool(void (*function)(struct ptpool *pool, unsigned int cpu), unsigned int cpu)
{
	struct ptpool *pool;

	mutex_lock(&registry_mutex);
	list_for_each_entry(pool, &pools, registry_link)
		function(pool, cpu);
	mutex_unlock(&registry_mutex);
}

/* The same without sleeping, which @function must not do either. Not from an interrupt. */
void ptpool_for_each_pool_atomic(void (*function)(const struct ptpool *pool, void *data),
				 void *data)
{
	const struct ptpool *pool;

	spin_lock(&registry_lock);
	list_for_each_entry(pool, &pools, registry_link)
		function(pool, data);
	spin_unlock(&registry_lock);
}

/* Only as the module goes, when nobody else can create or destroy one. Return: a pool, or NULL. */
struct ptpool *ptpool_any_pool(void)
{
	return list_first_entry_or_null(&pools, struct ptpool, registry_link);
}
