// SPDX-License-Identifier: GPL-2.0
#include "pool.h"
#include "subject.h"

struct subject {
	struct native_pool pool;
};

struct subject *core_open(void)
{
	static struct subject subject;

	native_init(&subject.pool, &(struct native_config){});
	return &subject;
}

void *core_alloc(struct subject *subject, size_t size)
{
	return native_alloc(&subject->pool, size);
}

void *core_realloc(struct subject *subject, void *ptr, size_t size)
{
	return native_realloc(&subject->pool, ptr, size);
}

void core_free(struct subject *subject, void *ptr)
{
	native_free(&subject->pool, ptr);
}
