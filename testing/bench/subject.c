// SPDX-License-Identifier: GPL-2.0
#include <linux/vmalloc.h>

#include "subject.h"

#define GEN_POOL_ORDER 4 /* the same 16 bytes that ptpool rounds to */

static const char *const names[] = {
	[SUBJECT_EMPTY] = "empty",	 [SUBJECT_PTPOOL] = "ptpool",
	[SUBJECT_KMALLOC] = "kmalloc",	 [SUBJECT_KVMALLOC] = "kvmalloc",
	[SUBJECT_GEN_POOL] = "gen_pool",
};

static int open_gen_pool(struct subject *subject, size_t capacity)
{
	subject->gen_pool = gen_pool_create(GEN_POOL_ORDER, NUMA_NO_NODE);
	subject->gen_pool_memory = vmalloc(capacity);
	if (subject->gen_pool && subject->gen_pool_memory &&
	    !gen_pool_add(subject->gen_pool, (unsigned long)subject->gen_pool_memory, capacity,
			  NUMA_NO_NODE))
		return 0;
	subject_close(subject);
	return -ENOMEM;
}

/* @capacity is for gen_pool, which cannot grow. */
int subject_open(struct subject *subject, const char *name, size_t capacity)
{
	static const struct ptpool_config config = { .name = "bench" };
	int kind = sysfs_match_string(names, name);

	if (kind < 0)
		return kind;
	*subject = (struct subject){ .kind = kind };
	if (kind == SUBJECT_GEN_POOL)
		return open_gen_pool(subject, capacity);
	if (kind == SUBJECT_PTPOOL)
		subject->pool = ptpool_create(&config);
	return PTR_ERR_OR_ZERO(subject->pool);
}

void subject_close(struct subject *subject)
{
	ptpool_destroy(subject->pool);
	if (subject->gen_pool)
		gen_pool_destroy(subject->gen_pool);
	vfree(subject->gen_pool_memory);
}
