// SPDX-License-Identifier: GPL-2.0
/* Many operations in one call. */
#include "cases.h"

#define OF(index) .flags = PTPOOL_OP_HANDLE_OF, .handle = (index)

static void whole_life(void)
{
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC);
	char got[8] = "-------";
	struct ptpool_ioc_op ops[] = {
		OP(ALLOC, .size = 200),
		OP(ALLOC, .size = 5),
		OP(WRITE, OF(1), .size = 5, .data = (uintptr_t)"hello"),
		OP(REALLOC, OF(2), .size = 5000),
		OP(READ, OF(1), .size = sizeof(got), .data = (uintptr_t)got),
		OP(CHECK),
		OP(FREE, OF(3)),
		OP(FREE, OF(0)),
		OP(TRIM),
	};

	EQUAL(try_batch(&pool, ops, ARRAY_SIZE(ops), NULL), 0);
	CHECK(!memcmp(got, "hello\0\0", sizeof(got)));
	EQUAL(ops[1].offset, 208);
	EQUAL(ops[3].step, PTPOOL_STEP_INTO_TOP);
	EQUAL(ops[3].handle, ops[1].handle);
	EQUAL(ops[3].flags, 0);
	EQUAL(ops[7].handle, ops[0].handle);
	EQUAL(ops[8].size, pool_stats(&pool).peak_mapped);
	EQUAL(pool_stats(&pool).mapped, 0);
}

/* The positions lie around the places where the kernel might cut a batch into pieces. */
static void stops_at_first_error(void)
{
	static const uint32_t positions[] = { 0, 1, 7, 8, 15, 16, 31, 32, 63, 64, 65, 129 };
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC);
	struct ptpool_ioc_op ops[130];
	uint32_t done, blocks = 0;

	for (size_t i = 0; i < ARRAY_SIZE(positions); i++) {
		for (uint32_t j = 0; j < ARRAY_SIZE(ops); j++)
			ops[j] = OP(ALLOC, .size = j == positions[i] ? ~0ULL : 1);
		EQUAL(try_batch(&pool, ops, ARRAY_SIZE(ops), &done), EFBIG);
		EQUAL(done, positions[i]);
		for (uint32_t j = 0; j < ARRAY_SIZE(ops); j++)
			EQUAL(ops[j].handle != 0, j < done);
		blocks += done;
		EQUAL(pool_stats(&pool).in_use, 32 * blocks);
	}
}

static void distant_references(void)
{
	struct pool pool = POOL();
	struct ptpool_ioc_op ops[600];
	const uint32_t half = ARRAY_SIZE(ops) / 2;

	for (uint32_t i = 0; i < half; i++) {
		ops[i] = OP(ALLOC, .size = 1 + i);
		ops[half + i] = OP(FREE, OF(half - 1 - i));
	}
	EQUAL(try_batch(&pool, ops, ARRAY_SIZE(ops), NULL), 0);
	for (uint32_t i = 0; i < half; i++) {
		EQUAL(ops[half + i].handle, ops[half - 1 - i].handle);
		EQUAL(ops[half + i].offset, ops[half - 1 - i].offset);
	}
	EQUAL(pool_stats(&pool).in_use, 0);
}

static void bad_references(void)
{
	static const struct {
		uint64_t index;
		int err;
	} references[] = {
		{ 0, ESTALE },
		{ 2, ESTALE },
		{ 4, EINVAL },
		{ 5, EINVAL },
		{ 1ULL << 32 | 3, EINVAL },
	};
	struct pool pool = POOL();
	uint32_t done;

	for (size_t i = 0; i < ARRAY_SIZE(references); i++) {
		struct ptpool_ioc_op ops[] = {
			OP(ALLOC, .size = 1),
			OP(FREE, OF(0)),
			OP(CHECK),
			OP(ALLOC, .size = 1),
			OP(FREE, OF(references[i].index)),
			OP(ALLOC, .size = 1),
		};

		EQUAL(try_batch(&pool, ops, ARRAY_SIZE(ops), &done), references[i].err);
		EQUAL(done, 4);
		release(&pool, ops[3].handle);
	}
}

static void array_ends_early(void)
{
	struct ptpool_ioc_op *ops = before_hole(3 * sizeof(*ops));
	struct pool pool = POOL();
	uint32_t done;

	for (size_t i = 0; i < 3; i++)
		ops[i] = OP(ALLOC, .size = 1);
	EQUAL(try_batch(&pool, ops, 4, &done), EFAULT);
	CHECK(done <= 3);
	for (size_t i = 0; i < done; i++)
		release(&pool, ops[i].handle);
	EQUAL(pool_stats(&pool).in_use, 0);
}

static void empty_and_longest(void)
{
	static struct ptpool_ioc_op ops[PTPOOL_BATCH_MAX + 1];
	struct pool pool = POOL();
	uint32_t done;

	EQUAL(try_batch(&pool, NULL, 0, NULL), 0);

	/* An unknown second operation shows that the length passed, in little time. */
	ops[0] = OP(ALLOC, .size = 1);
	EQUAL(try_batch(&pool, ops, PTPOOL_BATCH_MAX + 1, NULL), EINVAL);
	EQUAL(try_batch(&pool, ops, UINT32_MAX, NULL), EINVAL);
	EQUAL(pool_stats(&pool).in_use, 0);
	EQUAL(try_batch(&pool, ops, PTPOOL_BATCH_MAX, &done), EOPNOTSUPP);
	EQUAL(done, 1);
}

const struct test_case batch_cases[] = {
	{ "every operation works in a batch", whole_life },
	{ "it stops at the first error, and reports what came before", stops_at_first_error },
	{ "an operation can use the handle of any earlier one", distant_references },
	{ "a reference must lead back to a live block", bad_references },
	{ "an array that ends early loses no block", array_ends_early },
	{ "its length is from 0 to PTPOOL_BATCH_MAX", empty_and_longest },
	{ 0 },
};
