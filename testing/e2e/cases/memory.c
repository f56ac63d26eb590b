// SPDX-License-Identifier: GPL-2.0
/* Whose memory it is, and what happens when there is none: device_limit, cgroups, the kernel. */
#include "cases.h"

#include <sys/stat.h>

#define DEVICE_LIMIT "/sys/module/ptpool/parameters/device_limit"
#define CGROUPS "/sys/fs/cgroup"
#define FAULTS "/sys/kernel/debug"
#define FAIL_NTH "/proc/self/fail-nth"

static char *usual_limit;

static void restore_limit(void)
{
	write_file(DEVICE_LIMIT, usual_limit);
}

static void set_limit(const char *limit)
{
	if (!usual_limit) {
		usual_limit = read_file(DEVICE_LIMIT);
		atexit(restore_limit);
	}
	EQUAL(write_file(DEVICE_LIMIT, limit), 0);
}

static uint64_t read_number(const char *path)
{
	return strtoull(read_file(path), NULL, 10);
}

static void default_limit(void)
{
	uint64_t quarter = number_after(read_file("/proc/meminfo"), "MemTotal:") * KIB / 4;
	uint64_t limit = read_number(DEVICE_LIMIT);

	CHECK(limit <= quarter && limit + getpagesize() > quarter);
}

static void limit_syntax(void)
{
	static const char *const invalid[] = { "\n", "many", "-1", "4X", "1M2", "99999999999999G" };

	set_limit("3G\n");
	EQUAL(read_number(DEVICE_LIMIT), 3ULL << 30);
	set_limit("640k");
	EQUAL(read_number(DEVICE_LIMIT), 640 * KIB);
	for (size_t i = 0; i < ARRAY_SIZE(invalid); i++)
		if (!write_file(DEVICE_LIMIT, invalid[i]))
			FAIL("'%s' was taken for %s", invalid[i], read_file(DEVICE_LIMIT));
	EQUAL(read_number(DEVICE_LIMIT), 640 * KIB);
}

static void limit_spans_files(void)
{
	struct pool first = POOL(), second = POOL(), third = pool_unconfigured();
	struct ptpool_ioc_config config = { .reserve = MIB };
	uint64_t block;

	set_limit("2560K");
	alloc(&first, MIB);
	block = alloc(&second, MIB).handle;
	fill(&second, block, MIB, 1);

	EQUAL(try_op(&first, OP(ALLOC, .size = MIB)), EDQUOT);
	EQUAL(try_op(&second, OP(REALLOC, .handle = block, .size = 2 * MIB)), EDQUOT);
	EQUAL(try_ioctl(&third, PTPOOL_IOC_CONFIGURE, &config), EDQUOT);
	CHECK(holds(&second, block, 0, MIB, 1));

	close(first.fd);
	EQUAL(try_ioctl(&third, PTPOOL_IOC_CONFIGURE, &config), 0);
	release(&second, block);
	run_op(&second, OP(TRIM));
	alloc(&third, MIB);
}

static void limit_stops_atomic_growth(void)
{
	struct ptpool_ioc_op op = OP(ALLOC, .size = 8000, .flags = PTPOOL_OP_ATOMIC);
	struct pool pool = POOL(), other = POOL();
	uint64_t handles[MIB / 8000];
	size_t count = 0;

	set_limit("1M");
	while (count < 115)
		handles[count++] = run_op(&pool, op).handle;
	for (int err = 0; err != EDQUOT;) {
		CHECK(!err && pool_stats(&pool).mapped <= MIB);
		err = try_op(&pool, op);
	}
	EQUAL(try_op(&other, OP(ALLOC, .size = 512 * KIB)), EDQUOT);
	while (count)
		release(&pool, handles[--count]);
	run_op(&pool, OP(TRIM));
	alloc(&other, 512 * KIB);
}

static void limit_below_use(void)
{
	struct pool pool = POOL();
	uint64_t block = alloc(&pool, MIB).handle;

	fill(&pool, block, MIB, 1);
	set_limit("4K");
	EQUAL(try_op(&pool, OP(ALLOC, .size = MIB)), EDQUOT);
	resize(&pool, block, 100);
	CHECK(holds(&pool, block, 0, 100, 1));
	release(&pool, block);
	set_limit("4M");
	alloc(&pool, 2 * MIB);
}

/* The heap has room for 8191 blocks, so only their handles can reach the cap. */
static void limit_counts_handles(void)
{
	static struct ptpool_ioc_op ops[8000];
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC, .heap_size = 256 * KIB);
	uint32_t done;

	set_limit("288K");
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = OP(ALLOC, .size = 1);
	EQUAL(try_batch(&pool, ops, ARRAY_SIZE(ops), &done), EDQUOT);
	CHECK(done > 0);
	EQUAL(pool_stats(&pool).in_use, 32 * done);
}

static void enter_cgroup(const char *name)
{
	EQUAL(write_file(CGROUPS "/cgroup.subtree_control", "+memory"), 0);
	CHECK(mkdir(text(CGROUPS "/%s", name), 0755) == 0 || errno == EEXIST);
	EQUAL(write_file(text(CGROUPS "/%s/cgroup.procs", name), "0"), 0);
}

static uint64_t charged_to(const char *name)
{
	return read_number(text(CGROUPS "/%s/memory.current", name));
}

static void opener_pays(void)
{
	struct ptpool_ioc_op atomic = OP(ALLOC, .size = 2 * MIB, .flags = PTPOOL_OP_ATOMIC);
	struct ptpool_ioc_config config = { .reserve = MIB };
	struct pool pool;

	enter_cgroup("opener");
	pool = pool_unconfigured();
	enter_cgroup("caller");

	EQUAL(try_ioctl(&pool, PTPOOL_IOC_CONFIGURE, &config), 0);
	CHECK(charged_to("opener") >= MIB);
	alloc(&pool, 4 * MIB);
	CHECK(charged_to("opener") >= 5 * MIB);
	run_op(&pool, atomic);
	CHECK(charged_to("opener") >= 7 * MIB);
	CHECK(charged_to("caller") < 2 * MIB);

	close(pool.fd);
	CHECK(charged_to("opener") < 2 * MIB);
}

static void cgroup_is_full(void)
{
	struct pool pool;
	uint64_t block;

	enter_cgroup("small");
	pool = pool_unconfigured();
	enter_cgroup("caller");
	EQUAL(write_file(CGROUPS "/small/memory.max", "2M"), 0);

	block = alloc(&pool, 100).handle;
	fill(&pool, block, 100, 1);
	EQUAL(try_op(&pool, OP(REALLOC, .handle = block, .size = 4 * MIB)), ENOMEM);
	EQUAL(pool_stats(&pool).failed_backing, 1);
	CHECK(holds(&pool, block, 0, 100, 1));
	resize(&pool, block, 256 * KIB);
}

/* The usual heap of such a pool is over 2 MiB, and only one of those fits. */
static void last_heap_has_what_is_left(void)
{
	struct pool pool;

	enter_cgroup("nearly-full");
	pool = pool_unconfigured();
	enter_cgroup("caller");
	EQUAL(write_file(CGROUPS "/nearly-full/memory.max", "24M"), 0);

	alloc(&pool, 20 * MIB);
	while (!try_op(&pool, OP(ALLOC, .size = 200 * KIB)))
		;
	CHECK(pool_stats(&pool).mapped > 23 * MIB);
}

/* Makes a call in which the kernel's nth allocation fails. Returns whether it had that many. */
static bool call_failing_nth(const struct pool *pool, unsigned long request, void *arg, int nth,
			     int *err)
{
	int control = open(FAIL_NTH, O_RDWR);
	char left[16] = "";

	CHECK(control >= 0);
	CHECK(dprintf(control, "%d", nth) > 0);
	*err = try_ioctl(pool, request, arg);
	pread(control, left, sizeof(left) - 1, 0);
	/* The read itself may have used up the count. */
	while (write(control, "0", 1) != 1)
		;
	close(control);
	return !strcmp(left, "0\n");
}

static void kernel_has_no_memory(void)
{
	bool struck = true;
	int refusals = 0;

	if (access(FAIL_NTH, F_OK))
		skip("the kernel has no fault injection");
	EQUAL(write_file(FAULTS "/failslab/ignore-gfp-wait", "N"), 0);
	EQUAL(write_file(FAULTS "/failslab/verbose", "0"), 0);
	EQUAL(write_file(FAULTS "/fail_usercopy/verbose", "0"), 0);

	for (int nth = 1; struck; nth++) {
		struct ptpool_ioc_op op = OP(ALLOC, .size = 100);
		struct pool pool = pool_unconfigured();
		int err;

		/* The file's first call makes the pool, a handle table and a heap. */
		struck = call_failing_nth(&pool, PTPOOL_IOC_OP, &op, nth, &err);
		/* Copies from and to userspace are made to fail as well. */
		CHECK(!err || err == ENOMEM || err == EFAULT);
		refusals += err == ENOMEM;
		if (err == ENOMEM)
			EQUAL(pool_stats(&pool).in_use, 0);
		alloc(&pool, 100);
		run_op(&pool, OP(CHECK));
		close(pool.fd);
	}
	CHECK(refusals >= 3);
}

const struct test_case memory_cases[] = {
	{ "device_limit is a quarter of RAM by default", default_limit },
	{ "device_limit takes suffixes and refuses nonsense", limit_syntax },
	{ "EDQUOT when all files together reach device_limit", limit_spans_files },
	{ "atomic requests add heaps up to device_limit, and those go back",
	  limit_stops_atomic_growth },
	{ "lowering device_limit loses no block", limit_below_use },
	{ "handles count towards device_limit", limit_counts_handles },
	{ "the opener's cgroup pays, whoever allocates", opener_pays },
	{ "ENOMEM when the opener's cgroup is full", cgroup_is_full },
	{ "the last heap has what is left in the cgroup", last_heap_has_what_is_left },
	{ 0 },
};

const struct test_case injection_cases[] = {
	{ "ENOMEM when any of the kernel's allocations fails", kernel_has_no_memory },
	{ 0 },
};
