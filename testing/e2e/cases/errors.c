// SPDX-License-Identifier: GPL-2.0
/* The errors of docs/device.md, and that none of them changes a block or a handle. */
#include "cases.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#define SIZE 100 /* its chunk has room for 104 */
#define BYTE 0x5a

#define REFUSED(err, call) (EQUAL(call, err), check_unchanged(__LINE__))
#define OP_REFUSED(err, ...) REFUSED(err, try_op(&pool, OP(__VA_ARGS__)))

static struct pool pool;
static uint64_t block, freed, data;
static char *used_before;

/* A request that fails for lack of memory may merge free chunks on its way. */
static char *used_chunks(void)
{
	char *rest = pool_file(&pool, "chunks");
	char *used = "", *line;

	while ((line = next_line(&rest)))
		if (strstr(line, " used"))
			used = text("%s%s\n", used, line);
	return used;
}

static void set_up(struct pool opened)
{
	static char buffer[2 * SIZE];

	pool = opened;
	data = (uintptr_t)buffer;
	freed = alloc(&pool, SIZE).handle;
	release(&pool, freed);
	block = alloc(&pool, SIZE).handle;
	fill(&pool, block, SIZE, BYTE);
	used_before = used_chunks();
}

static void check_unchanged(int line)
{
	struct ptpool_ioc_op overrun = OP(READ, .handle = block, .size = SIZE + 1, .data = data);

	same_text_at(__FILE__, line, used_chunks(), used_before);
	if (!holds(&pool, block, 0, SIZE, BYTE))
		fail_at(__FILE__, line, "the block's contents changed");
	if (try_op(&pool, overrun) != ERANGE)
		fail_at(__FILE__, line, "the block grew");
}

static void stale_handles(void)
{
	set_up(POOL());
	const uint64_t handles[] = { freed, 0, ~0ULL, block ^ 1ULL << 63, block ^ 1ULL << 30 };

	for (size_t i = 0; i < ARRAY_SIZE(handles); i++) {
		OP_REFUSED(ESTALE, FREE, .handle = handles[i]);
		OP_REFUSED(ESTALE, FREE_RCU, .handle = handles[i]);
		OP_REFUSED(ESTALE, RELOCATE, .handle = handles[i]);
		OP_REFUSED(ESTALE, REALLOC, .handle = handles[i], .size = 1);
		OP_REFUSED(ESTALE, READ, .handle = handles[i], .size = 1, .data = data);
		OP_REFUSED(ESTALE, WRITE, .handle = handles[i], .size = 1, .data = data);
	}
}

static void foreign_handle(void)
{
	struct pool other = POOL();

	set_up(POOL());
	REFUSED(ESTALE, try_op(&other, OP(FREE, .handle = block)));
	REFUSED(ESTALE, try_op(&other, OP(WRITE, .handle = block, .size = 1, .data = data)));
}

static void handles_after_reset_and_rcu(void)
{
	uint64_t small, large;

	set_up(POOL());
	OP_REFUSED(EINVAL, RESET, .handle = block);
	OP_REFUSED(EINVAL, RELOCATE, .handle = block, .size = 1);
	small = alloc(&pool, PTPOOL_FREE_RCU_MIN - 1).handle;
	large = alloc(&pool, PTPOOL_FREE_RCU_MIN).handle;
	EQUAL(try_op(&pool, OP(FREE_RCU, .handle = small)), EINVAL);
	run_op(&pool, OP(FREE_RCU, .handle = large));
	EQUAL(try_op(&pool, OP(READ, .handle = large, .size = 1, .data = data)), ESTALE);

	run_op(&pool, OP(RESET));
	for (int i = 0; i < 3; i++)
		alloc(&pool, SIZE);
	EQUAL(try_op(&pool, OP(FREE, .handle = small)), ESTALE);
	EQUAL(try_op(&pool, OP(FREE, .handle = block)), ESTALE);
}

static void out_of_range(void)
{
	static const uint64_t ranges[][2] = {
		{ 0, SIZE + 1 }, { SIZE, 1 },	    { 1, SIZE },       { ~0ULL, 2 },
		{ 2, ~0ULL },	 { 1ULL << 32, 1 }, { 0, 1ULL << 32 },
	};

	set_up(POOL());
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		OP_REFUSED(ERANGE, READ, .handle = block, .arg = ranges[i][0], .size = ranges[i][1],
			   .data = data);
		OP_REFUSED(ERANGE, WRITE, .handle = block, .arg = ranges[i][0],
			   .size = ranges[i][1], .data = data);
	}
}

static void range_follows_realloc(void)
{
	set_up(POOL());
	resize(&pool, block, 2 * SIZE);
	run_op(&pool, OP(READ, .handle = block, .size = 2 * SIZE, .data = data));
	resize(&pool, block, 1);
	EQUAL(try_op(&pool, OP(READ, .handle = block, .size = 2, .data = data)), ERANGE);
	EQUAL(try_op(&pool, OP(WRITE, .handle = block, .arg = 1, .size = 1, .data = data)), ERANGE);
}

static void too_large(void)
{
	static const uint64_t sizes[] = { 1ULL << 31, (1ULL << 32) + 8, 1ULL << 63, ~0ULL - 22,
					  ~0ULL };

	/* No setting raises the ceiling. */
	set_up(POOL(.max_request = ~0ULL));
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		OP_REFUSED(EFBIG, ALLOC, .size = sizes[i]);
		OP_REFUSED(EFBIG, REALLOC, .handle = block, .size = sizes[i]);
	}
	OP_REFUSED(EFBIG, ALLOC, .size = 1, .arg = 1ULL << 32);
	OP_REFUSED(EFBIG, ALLOC, .size = 1, .arg = 1ULL << 63);

	set_up(POOL(.max_request = 5000));
	OP_REFUSED(EFBIG, ALLOC, .size = 5001);
	OP_REFUSED(EFBIG, REALLOC, .handle = block, .size = 5001);
	OP_REFUSED(EFBIG, ALLOC, .size = 1, .arg = 8192);
	alloc(&pool, 5000);
}

static void unknown_codes_and_flags(void)
{
	set_up(POOL());
	REFUSED(EOPNOTSUPP, try_op(&pool, (struct ptpool_ioc_op){ 0 }));
	REFUSED(EOPNOTSUPP,
		try_op(&pool, (struct ptpool_ioc_op){ .code = PTPOOL_OP_FREE_RCU + 1 }));
	REFUSED(EOPNOTSUPP, try_op(&pool, (struct ptpool_ioc_op){ .code = ~0U }));
	OP_REFUSED(EOPNOTSUPP, ALLOC, .size = 1, .flags = PTPOOL_OP_HANDLE_OF << 1);
	OP_REFUSED(EOPNOTSUPP, FREE, .handle = block, .flags = 1U << 31);
	REFUSED(EOPNOTSUPP,
		try_ioctl(&pool, PTPOOL_IOC_BATCH,
			  &(struct ptpool_ioc_batch){ .op_size = sizeof(struct ptpool_ioc_op),
						      .flags = 1 }));
}

static void invalid_fields(void)
{
	set_up(POOL());
	OP_REFUSED(EINVAL, ALLOC, .size = 0);
	OP_REFUSED(EINVAL, REALLOC, .handle = block, .size = 0);
	OP_REFUSED(EINVAL, ALLOC, .size = 1, .arg = 3);
	OP_REFUSED(EINVAL, ALLOC, .size = 1, .arg = 48);

	OP_REFUSED(EINVAL, ALLOC, .size = 1, .handle = block);
	OP_REFUSED(EINVAL, ALLOC, .size = 1, .data = data);
	OP_REFUSED(EINVAL, REALLOC, .handle = block, .size = 1, .arg = 16);
	OP_REFUSED(EINVAL, REALLOC, .handle = block, .size = 1, .data = data);
	OP_REFUSED(EINVAL, FREE, .handle = block, .size = SIZE);
	OP_REFUSED(EINVAL, FREE, .handle = block, .arg = 1);
	OP_REFUSED(EINVAL, FREE, .handle = block, .data = data);
	OP_REFUSED(EINVAL, FREE, .handle = 0, .flags = PTPOOL_OP_HANDLE_OF);
	OP_REFUSED(EINVAL, TRIM, .handle = block);
	OP_REFUSED(EINVAL, TRIM, .arg = 1);
	OP_REFUSED(EINVAL, CHECK, .size = 1);
	OP_REFUSED(EINVAL, CHECK, .data = data);
}

static void bad_configurations(void)
{
	struct ptpool_ioc_config invalid[] = {
		{ .reserve = 2 * MIB, .limit = MIB },
		{ .heap_size = 1ULL << 32 },
		{ .heap_size = ~0ULL },
		{ .max_fast = 16 },
		{ .max_fast = 272 },
		{ .reserved = 1 },
	};
	struct ptpool_ioc_config config = { .flags = 1U << 31 };

	pool = pool_unconfigured();
	for (size_t i = 0; i < ARRAY_SIZE(invalid); i++)
		equal_at(__FILE__, __LINE__, text("the errno of configuration %zu", i),
			 try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &invalid[i]), EINVAL);
	EQUAL(try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &config), EOPNOTSUPP);
	config.flags = 0;
	memset(config.name, 'x', sizeof(config.name));
	EQUAL(try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &config), ENAMETOOLONG);
	EQUAL(try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, before_hole(8)), EFAULT);

	config.name[PTPOOL_NAME_MAX - 1] = '\0';
	EQUAL(try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &config), 0);
	EQUAL(strlen(config.name), PTPOOL_NAME_MAX - 1);
}

static void second_configuration(void)
{
	struct ptpool_ioc_config config = { .name = "second" };

	set_up(pool_unconfigured());
	REFUSED(EBUSY, try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &config));
	set_up(POOL(.name = "first"));
	REFUSED(EBUSY, try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &config));
	CHECK(access(POOLS "/second", F_OK) < 0);
}

static void pool_limit(void)
{
	set_up(POOL(.limit = MIB));
	OP_REFUSED(ENOSPC, ALLOC, .size = MIB);
	OP_REFUSED(ENOSPC, REALLOC, .handle = block, .size = MIB);
	OP_REFUSED(ENOSPC, ALLOC, .size = MIB, .flags = PTPOOL_OP_ATOMIC);
	EQUAL(pool_stats(&pool).failed_limit, 3);
	alloc(&pool, MIB / 2);
	CHECK(pool_stats(&pool).peak_mapped <= MIB);
}

static struct pool half_full_pool(void)
{
	struct pool made = POOL(.heap_size = WORKERS_HEAP);

	alloc(&made, WORKERS_HEAP / 2);
	return made;
}

static void atomic_without_room(void)
{
	struct ptpool_ioc_op op = OP(ALLOC, .size = WORKERS_HEAP - MIB, .flags = PTPOOL_OP_ATOMIC);

	set_up(half_full_pool());
	OP_REFUSED(EAGAIN, REALLOC, .handle = block, .size = op.size, .flags = op.flags);
	EQUAL(pool_stats(&pool).failed_reserve, 1);

	set_up(half_full_pool());
	REFUSED(EAGAIN, try_op(&pool, op));
	while (try_op(&pool, op) == EAGAIN)
		usleep(10000);
	CHECK(pool_stats(&pool).in_use > op.size);
}

static void injected_failure(void)
{
	set_up(POOL());
	EQUAL(write_file(pool_path(&pool, "fail_nth"), "1"), 0);
	OP_REFUSED(ENOMEM, ALLOC, .size = 1);
	EQUAL(write_file(pool_path(&pool, "fail_nth"), "1"), 0);
	OP_REFUSED(ENOMEM, REALLOC, .handle = block, .size = 1000);
}

static void bad_addresses(void)
{
	static const unsigned long requests[] = { PTPOOL_IOC_OP, PTPOOL_IOC_BATCH,
						  PTPOOL_IOC_STATS };
	const uint64_t buffers[] = { 0, (uintptr_t)before_hole(0), 0xffffffff81000000, ~0ULL };

	set_up(POOL());
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		REFUSED(EFAULT, try_ioctl(&pool, requests[i], NULL));
		REFUSED(EFAULT, try_ioctl(&pool, requests[i], before_hole(8)));
	}
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		OP_REFUSED(EFAULT, READ, .handle = block, .size = SIZE, .data = buffers[i]);
		OP_REFUSED(EFAULT, WRITE, .handle = block, .size = SIZE, .data = buffers[i]);
	}
	REFUSED(EFAULT, try_batch(&pool, NULL, 1, NULL));
}

/* The caller would never learn the result, so the operation must not happen. */
static void read_only_struct(void)
{
	set_up(POOL());
	const struct ptpool_ioc_op ops[] = {
		OP(ALLOC, .size = SIZE),
		OP(REALLOC, .handle = block, .size = 1000),
		OP(REALLOC, .handle = block, .size = 1),
		OP(FREE, .handle = block),
	};
	struct ptpool_ioc_op *frozen = memcpy(before_hole(getpagesize()), ops, sizeof(ops));

	CHECK(mprotect(frozen, getpagesize(), PROT_READ) == 0);
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++) {
		REFUSED(EFAULT, try_ioctl(&pool, PTPOOL_IOC_OP, &frozen[i]));
		REFUSED(EFAULT, try_batch(&pool, &frozen[i], 1, NULL));
	}
}

static void write_faults_half_way(void)
{
	char *half = memset(before_hole(64), 1, 64);

	set_up(POOL());
	EQUAL(try_op(&pool, OP(WRITE, .handle = block, .size = SIZE, .data = (uintptr_t)half)),
	      EFAULT);
	CHECK(holds(&pool, block, 0, 64, 1));
	CHECK(holds(&pool, block, 64, SIZE, BYTE));
}

static void unknown_ioctls(void)
{
	struct ptpool_ioc_op op = OP(ALLOC, .size = 1);

	set_up(POOL());
	REFUSED(ENOTTY, try_ioctl(&pool, _IOWR(PTPOOL_IOC_MAGIC, 0x6f, op), &op));
	REFUSED(ENOTTY, try_ioctl(&pool, _IOWR(PTPOOL_IOC_MAGIC, 0x7f, op), &op));
	REFUSED(ENOTTY, try_ioctl(&pool, _IOWR(PTPOOL_IOC_MAGIC + 1, 0x71, op), &op));
	REFUSED(ENOTTY, try_ioctl(&pool, TCGETS, &op));
}

const struct test_case error_cases[] = {
	{ "ESTALE for a freed or invented handle", stale_handles },
	{ "ESTALE for another file's handle", foreign_handle },
	{ "ERANGE past the size that was asked for", out_of_range },
	{ "ERANGE follows a realloc both ways", range_follows_realloc },
	{ "EFBIG above the largest request", too_large },
	{ "EOPNOTSUPP for unknown operations and flags", unknown_codes_and_flags },
	{ "EINVAL for bad and unused fields", invalid_fields },
	{ "a refused configuration can be corrected", bad_configurations },
	{ "EBUSY once the pool exists", second_configuration },
	{ "ENOSPC at the pool's limit", pool_limit },
	{ "EAGAIN until the pool has grown", atomic_without_room },
	{ "ESTALE after a reset or a free after RCU", handles_after_reset_and_rcu },
	{ "ENOMEM when fail_nth strikes", injected_failure },
	{ "EFAULT for bad addresses", bad_addresses },
	{ "EFAULT when the result cannot be stored", read_only_struct },
	{ "a write that faults keeps the rest of the block", write_faults_half_way },
	{ "ENOTTY for unknown ioctls", unknown_ioctls },
	{ 0 },
};
