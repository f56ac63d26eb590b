// SPDX-License-Identifier: GPL-2.0
#include "depot.h"

static const size_t sizes[] = { 400, 3000, 20000 };

DEFINE_PARAMS(sizes, "%zu bytes", *p);

const void *depot_sizes_gen_params(const void *prev, char *desc)
{
	return sizes_gen_params(prev, desc);
}

size_t depot_block_size(struct kunit *test)
{
	return *(const size_t *)test->param_value;
}

/* A pool of one heap, which is large enough for its depot to take medium magazines. */
struct rig *depot_rig_create(struct kunit *test)
{
	struct rig *rig = rig_create(test, .heap_size = DEPOT_POOL_BYTES,
				     .limit = DEPOT_POOL_BYTES);

	/* The first tick would drain a pool with this much unused. */
	rig_hold_tick(rig);
	return rig;
}

/* Return: an empty set with room for several magazines of @size. */
struct blocks *depot_burst_create(struct rig *rig, size_t size)
{
	return blocks_create(rig, size < SZ_1K ? SZ_32K / size : SZ_128K / size);
}

/* Allocate and free in bursts on this CPU. Return: a freed block that lies in its depot. */
u8 *depot_fill(struct rig *rig, size_t size)
{
	struct blocks *burst = depot_burst_create(rig, size);
	struct pt_chunk *top = NULL;
	struct ptpool_arena *arena;

	for (unsigned int round = 0; round < 2; round++) {
		KUNIT_ASSERT_EQ(rig->test,
				blocks_add_many(burst, burst->capacity, size, GFP_KERNEL),
				burst->capacity);
		blocks_free(burst);
	}

	arena = rig_arena(rig, raw_smp_processor_id());
	ptpool_arena_lock_reading(arena);
	if (arena->depot) {
		u8 slot = arena->depot->classes[pt_alloc_class(pt_request_to_size(size))].slot;

		top = arena->depot->slots[slot].top;
	}
	rig_unlock(arena);
	KUNIT_ASSERT_NOT_NULL(rig->test, top);
	return pt_chunk_block(top);
}

size_t depot_bytes(struct rig *rig)
{
	struct ptpool_arena *arena;
	size_t bytes = 0;

	ptpool_for_each_arena(arena, rig->pool) {
		ptpool_arena_lock_reading(arena);
		bytes += arena->depot ? arena->depot->bytes : 0;
		rig_unlock(arena);
	}
	return bytes;
}
