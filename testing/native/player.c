// SPDX-License-Identifier: GPL-2.0
/* The placement oracle is compiled to call these in place of glibc, and so plays a classic pool. */
#include <malloc.h>

#include "model/survey.h"

#define CALLS_PER_CHECK 500

int player_mallopt(int parameter, int value);
void *player_malloc(size_t size);
void *player_realloc(void *block, size_t size);
void player_free(void *block);

static struct ptpool *checked_pool(void)
{
	static unsigned int calls;

	if (++calls % CALLS_PER_CHECK == 0)
		expect_sound();
	return pool;
}

int player_mallopt(int parameter, int value)
{
	if (parameter == M_TOP_PAD)
		rig_begin(&(struct rig_config){ .classic = true, .heap_size = value });
	return 1;
}

void *player_malloc(size_t size)
{
	return ptpool_alloc(checked_pool(), size ?: 1, GFP_KERNEL);
}

void *player_realloc(void *block, size_t size)
{
	return ptpool_realloc(checked_pool(), block, size ?: 1, GFP_KERNEL);
}

void player_free(void *block)
{
	ptpool_free(checked_pool(), block);
}
