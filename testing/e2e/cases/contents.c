// SPDX-License-Identifier: GPL-2.0
/* A block holds its owner's data and zeros: never old contents, nor the allocator's pointers. */
#include "cases.h"

#define OLD 0xa5

static const uint32_t flag_sets[] = {
	0,
	PTPOOL_CLASSIC,
	PTPOOL_RED_ZONE | PTPOOL_POISON | PTPOOL_TRACK,
};

static void parts_of_a_block(void)
{
	struct pool pool = POOL();
	uint64_t block = alloc(&pool, 10).handle;
	char got[12] = "-----------";

	run_op(&pool, OP(WRITE, .handle = block, .size = 10, .data = (uintptr_t)"0123456789"));
	run_op(&pool, OP(WRITE, .handle = block, .arg = 7, .size = 2, .data = (uintptr_t)"abc"));
	run_op(&pool, OP(READ, .handle = block, .arg = 5, .size = 5, .data = (uintptr_t)&got[1]));
	run_op(&pool, OP(READ, .handle = block, .arg = 10, .size = 0, .data = (uintptr_t)got));
	SAME_TEXT(got, "-56ab9-----");
}

static void churn(const struct pool *pool)
{
	struct ptpool_ioc_op slots[24] = { 0 };

	for (int step = 0; step < 200; step++) {
		struct ptpool_ioc_op *slot = &slots[random() % ARRAY_SIZE(slots)];
		size_t size = 1 + random() % (32 << 3 * (random() % 4));
		size_t kept = size < slot->size ? size : slot->size;

		if (!slot->handle) {
			*slot = run_op(pool, OP(ALLOC, .size = size, .arg = step % 5 ? 0 : 256));
		} else if (random() % 2) {
			*slot = resize(pool, slot->handle, size);
		} else {
			release(pool, slot->handle);
			slot->handle = 0;
			slot->size = 0;
			continue;
		}
		CHECK(!kept || holds(pool, slot->handle, 0, kept, OLD));
		CHECK(kept == size || holds(pool, slot->handle, kept, size, 0));
		fill(pool, slot->handle, size, OLD);
	}
	run_op(pool, OP(CHECK));
}

static void zeros_after_churn(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(flag_sets); i++) {
		struct pool pool = POOL(.flags = flag_sets[i]);

		churn(&pool);
	}
}

static void shrink_then_grow(void)
{
	/* From, down to, and up to: within the chunk, into its own tail, beyond, and far beyond. */
	static const size_t sizes[][3] = {
		{ 24, 1, 24 },	    { 104, 90, 104 },  { 1000, 10, 1000 },
		{ 5000, 24, 4000 }, { 5000, 1, 9000 }, { 200 * KIB, 100, 300 * KIB },
	};

	for (size_t i = 0; i < ARRAY_SIZE(flag_sets); i++) {
		struct pool pool = POOL(.flags = flag_sets[i]);

		for (size_t j = 0; j < 2 * ARRAY_SIZE(sizes); j++) {
			const size_t *size = sizes[j / 2];
			uint64_t block = alloc(&pool, size[0]).handle;

			if (j % 2)
				fill(&pool, alloc(&pool, size[0]).handle, size[0], OLD);
			fill(&pool, block, size[0], OLD);
			resize(&pool, block, size[1]);
			resize(&pool, block, size[2]);
			CHECK(holds(&pool, block, 0, size[1], OLD));
			CHECK(holds(&pool, block, size[1], size[2], 0));
		}
	}
}

static void zeros_from_the_reserve(void)
{
	struct pool pool = POOL(.reserve = 64 * KIB, .limit = 64 * KIB);

	for (size_t size = 20000; size; size /= 3) {
		uint64_t block =
			run_op(&pool, OP(ALLOC, .size = size, .flags = PTPOOL_OP_ATOMIC)).handle;

		CHECK(holds(&pool, block, 0, size, 0));
		fill(&pool, block, size, OLD);
		release(&pool, block);
	}
}

static void zeros_after_another_file(void)
{
	for (int round = 0; round < 2; round++) {
		struct pool pool = POOL();
		uint64_t block = alloc(&pool, MIB).handle;

		CHECK(holds(&pool, block, 0, MIB, 0));
		fill(&pool, block, MIB, OLD);
		close(pool.fd);
	}
}

static void handles_are_not_reused(void)
{
	struct pool pool = POOL();
	uint64_t handles[300];

	for (size_t i = 0; i < ARRAY_SIZE(handles); i++) {
		handles[i] = alloc(&pool, 1).handle;
		release(&pool, handles[i]);
		CHECK(handles[i] && handles[i] >> 48 != 0xffff);
		for (size_t j = 0; j < i; j++)
			CHECK(handles[j] != handles[i]);
	}
}

const struct test_case contents_cases[] = {
	{ "reads and writes move exactly their range", parts_of_a_block },
	{ "new bytes are zeros after churn", zeros_after_churn },
	{ "what a realloc cut off does not come back", shrink_then_grow },
	{ "new bytes from the reserve are zeros", zeros_from_the_reserve },
	{ "a closed file's data does not come back", zeros_after_another_file },
	{ "a handle is no address and is not issued again", handles_are_not_reused },
	{ 0 },
};
