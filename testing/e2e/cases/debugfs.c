// SPDX-License-Identifier: GPL-2.0
/* The files of a pool in debugfs: their exact text, their names and their readers. */
#include "cases.h"

static const char *const files[] = { "stats", "arenas", "bins",	    "chunks",
				     "check", "leaks",	"fail_nth", "leaks_by_heap" };

static void idle_pool(void)
{
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC, .limit = MIB, .heap_size = 8000,
				.max_fast = 64, .max_request = 5000);
	const char *stats = pool_file(&pool, "stats");

	EQUAL(number_after(stats, "arenas "), 1);
	EQUAL(number_after(stats, "reserve "), 0);
	EQUAL(number_after(stats, "limit "), MIB);
	EQUAL(number_after(stats, "heap_size "), 8192);
	EQUAL(number_after(stats, "max_fast "), 64);
	EQUAL(number_after(stats, "max_request "), 5000);
	CHECK(matches(pool_file(&pool, "arenas"),
		      "arena 0 [^\n]* heaps=0 mapped=0 used=0 free=0 standby=0\n# end\n"));
	CHECK(matches(stats, ".*\nformat 2\n"));
	SAME_TEXT(pool_file(&pool, "bins"), "");
	SAME_TEXT(pool_file(&pool, "chunks"), "");
	SAME_TEXT(pool_file(&pool, "check"), "ok\n");
	CHECK(matches(pool_file(&pool, "leaks"), "#[^\n]+\n"));
	SAME_TEXT(pool_file(&pool, "fail_nth"), "0\n");
}

static void known_heap(void)
{
	static const size_t sizes[] = { 0x1f8, 0x1f8, 0x1068, 0x1198, 0x7d8, 0x108, 0x68, 0x68 };
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC, .heap_size = 128 * KIB);
	uint64_t blocks[ARRAY_SIZE(sizes)];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		blocks[i] = alloc(&pool, sizes[i]).handle;
		alloc(&pool, 1);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		/* Sorts the chunks that were freed so far. */
		if (i == 4)
			alloc(&pool, 0x1ff8);
		release(&pool, blocks[i]);
	}

	SAME_TEXT(pool_file(&pool, "bins"),
		  "fast 0x70 arena=0 count=2: 0+0x3050 0+0x2fc0\n"
		  "unsorted arena=0 count=2: 0+0x2690(0x7e0) 0+0x2e90(0x110)\n"
		  "small 0x200 arena=0 count=2: 0+0x0 0+0x220\n"
		  "large 0x1000-0x11f0 arena=0 count=2: 0+0x14d0(0x11a0) 0+0x440(0x1070)\n"
		  "top 0x1af10 arena=0 count=1: 0+0x50e0\n# end\n");
	SAME_TEXT(pool_file(&pool, "chunks"),
		  "0+0x0 0x200 small\n0+0x200 0x20 used\n"
		  "0+0x220 0x200 small\n0+0x420 0x20 used\n"
		  "0+0x440 0x1070 large\n0+0x14b0 0x20 used\n"
		  "0+0x14d0 0x11a0 large\n0+0x2670 0x20 used\n"
		  "0+0x2690 0x7e0 unsorted\n0+0x2e70 0x20 used\n"
		  "0+0x2e90 0x110 unsorted\n0+0x2fa0 0x20 used\n"
		  "0+0x2fc0 0x70 fast\n0+0x3030 0x20 used\n"
		  "0+0x3050 0x70 fast\n0+0x30c0 0x20 used\n"
		  "0+0x30e0 0x2000 used\n0+0x50e0 0x1af10 top\n# end\n");
}

static void long_list(void)
{
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC);
	struct ptpool_ioc_op *blocks = alloc_many(&pool, 200, 1);

	for (size_t i = 0; i < 64; i++)
		release(&pool, blocks[i].handle);
	CHECK(matches(pool_file(&pool, "bins"), "fast 0x20 arena=0 count=64:[^.]* 0\\+0x0\ntop.*"));
	for (size_t i = 64; i < 200; i++)
		release(&pool, blocks[i].handle);
	CHECK(matches(pool_file(&pool, "bins"),
		      "fast [^:]*=200: 0\\+0x18e0 [^.]* 0\\+0x1100 [.]{3} 136 more\ntop.*"));
}

static void read_in_every_way(const struct pool *pool, const char *file, const char *line_end,
			      size_t expected_lines)
{
	char *whole = pool_file(pool, file), *pieces;
	size_t size = strlen(whole), lines = 0;
	ssize_t got;
	int fd;

	for (const char *at = whole; (at = strstr(at, line_end)); at++)
		lines++;
	EQUAL(lines, expected_lines);

	fd = open(pool_path(pool, file), O_RDONLY);
	pieces = calloc(1, 2 * size);
	CHECK(fd >= 0 && pieces);
	for (size_t done = 0; (got = read(fd, pieces + done, 1 + done % 97)) > 0; done += got)
		CHECK(done < size);
	SAME_TEXT(pieces, whole);

	EQUAL(lseek(fd, 0, SEEK_SET), 0);
	SAME_TEXT(read_rest(fd), whole);
	EQUAL(lseek(fd, size / 2, SEEK_SET), size / 2);
	SAME_TEXT(read_rest(fd), whole + size / 2);
}

static void any_way_of_reading(void)
{
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC, .heap_size = 4 * KIB);

	alloc_many(&pool, 1000, 1000);
	read_in_every_way(&pool, "chunks", " used\n", 1000);
	read_in_every_way(&pool, "arenas", " draining=0\n", pool_stats(&pool).heaps);
}

static void new_reserve_adds_nothing_after_the_end(void)
{
	static const char *const files[] = { "arenas", "bins", "chunks" };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct pool pool = POOL();
		int fd = open(pool_path(&pool, files[i]), O_RDONLY);

		alloc(&pool, 100);
		CHECK(strstr(read_rest(fd), "# end\n"));
		EQUAL(write_file(pool_path(&pool, "limits"), "reserve=65536"), 0);
		SAME_TEXT(read_rest(fd), "");
	}
}

/* The reader's place is merged away, and then its heap goes. */
static void pool_changes_under_reader(void)
{
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC, .heap_size = 64 * KIB);
	struct ptpool_ioc_op *blocks = alloc_many(&pool, 600, 136);
	int fd = open(pool_path(&pool, "chunks"), O_RDONLY);
	char first[16];

	EQUAL(read(fd, first, sizeof(first)), strlen("0+0x0 0x90 used\n"));
	for (size_t i = 0; i < 599; i++)
		blocks[i] = OP(FREE, .handle = blocks[i].handle);
	EQUAL(try_batch(&pool, blocks, 599, NULL), 0);
	EQUAL(run_op(&pool, OP(TRIM)).size, 64 * KIB);
	CHECK(matches(read_rest(fd),
		      "([01]\\+0x[0-9a-f]+ 0x[0-9a-f]+ (used|unsorted|top)\n)+# end\n"));
	run_op(&pool, OP(CHECK));
}

static void reader_outlives_pool(void)
{
	struct pool pool = POOL(.name = "doomed", .flags = PTPOOL_TRACK);
	int begun[ARRAY_SIZE(files)], unread[ARRAY_SIZE(files)];
	char byte;

	alloc_many(&pool, 600, 1);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		begun[i] = open(pool_path(&pool, files[i]), O_RDONLY);
		unread[i] = open(pool_path(&pool, files[i]), O_RDONLY);
		EQUAL(read(begun[i], &byte, 1), 1);
	}
	close(pool.fd);

	SAME_TEXT(POOL(.name = "doomed").name, "doomed");
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		CHECK(read(begun[i], &byte, 1) < 0 && errno == EIO);
		CHECK(read(unread[i], &byte, 1) < 0 && errno == EIO);
		EQUAL(close(begun[i]), 0);
		EQUAL(close(unread[i]), 0);
	}
}

static struct pool named(const char *name)
{
	struct ptpool_ioc_config config = { 0 };
	struct pool pool;

	snprintf(config.name, sizeof(config.name), "%s", name);
	pool = pool_open(config);
	CHECK(strcmp(pool.name, ".") && strcmp(pool.name, ".."));
	SAME_TEXT(pool_file(&pool, "check"), "ok\n");
	return pool;
}

static void odd_names(void)
{
	SAME_TEXT(named("../a/b").name, ".._a_b");
	SAME_TEXT(named("tab\tline\nescape\033delete\177").name, "tab_line_escape_delete_");
	SAME_TEXT(named("%s%n <&\"> *").name, "%s%n <&\"> *");
	SAME_TEXT(named("b\303\244r \342\202\254").name, "b\303\244r \342\202\254");
	SAME_TEXT(named("").name, text("user-%d", getpid()));
	named(".");
	named("..");
}

static void taken_names(void)
{
	char longest[PTPOOL_NAME_MAX] = "";
	struct pool first = named("twin"), second = named("twin"), third = named("twin");

	CHECK(matches(second.name, "twin-[0-9]+") && matches(third.name, "twin-[0-9]+"));
	CHECK(strcmp(second.name, third.name));
	CHECK(matches(named(second.name).name, "twin-[0-9]+-[0-9]+"));
	close(first.fd);
	SAME_TEXT(named("twin").name, "twin");

	named("a/b");
	CHECK(matches(named("a\nb").name, "a_b-[0-9]+"));

	memset(longest, 'x', sizeof(longest) - 1);
	SAME_TEXT(named(longest).name, longest);
	CHECK(matches(named(longest).name, "x+-[0-9]+"));
}

static void fail_nth(void)
{
	struct pool pool = POOL(), other = POOL();
	const char *path = pool_path(&pool, "fail_nth");
	uint64_t block;

	/* The cache must not serve a request that is to fail. */
	release(&pool, alloc(&pool, 64).handle);
	EQUAL(write_file(path, "3\n"), 0);
	block = alloc(&pool, 1000).handle;
	resize(&pool, block, 500);
	alloc(&other, 64);
	SAME_TEXT(read_file(path), "2\n");
	resize(&pool, block, 5000);
	EQUAL(try_op(&pool, OP(ALLOC, .size = 64)), ENOMEM);
	SAME_TEXT(read_file(path), "0\n");
	alloc(&pool, 64);

	EQUAL(write_file(path, "1"), 0);
	CHECK(write_file(path, "soon") && write_file(path, "-1") && write_file(path, "4294967296"));
	SAME_TEXT(read_file(path), "1\n");
	EQUAL(write_file(path, "0"), 0);
	alloc(&pool, 64);
	EQUAL(pool_stats(&pool).failed_injected, 1);
}

/* A single operation and a batch reach the allocator by different stacks. */
static void leaks(void)
{
	struct pool pool = POOL(.flags = PTPOOL_TRACK);
	struct ptpool_ioc_op *blocks = alloc_many(&pool, 4, 100);
	uint64_t big = alloc(&pool, 5000).handle;
	const char *report, *second;

	release(&pool, blocks[0].handle);
	report = pool_file(&pool, "leaks");
	if (!matches(report, "(bytes=[0-9]+ blocks=[0-9]+\n(  [a-z_][^\n]*\n)+){2}# end\n"))
		FAIL("not two groups:\n%s", report);
	CHECK(strstr(report, " [ptpool]\n"));
	second = strstr(report, "\nbytes=") + 1;
	EQUAL(number_after(report, "bytes="), 5000);
	EQUAL(number_after(report, "blocks="), 1);
	EQUAL(number_after(second, "bytes="), 300);
	EQUAL(number_after(second, "blocks="), 3);

	release(&pool, big);
	for (size_t i = 1; i < 4; i++)
		release(&pool, blocks[i].handle);
	SAME_TEXT(pool_file(&pool, "leaks"), "");
}

static void leaks_by_heap(void)
{
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC | PTPOOL_TRACK, .heap_size = 16 * KIB);
	const char *report;

	SAME_TEXT(pool_file(&pool, "leaks_by_heap"), "");
	alloc_many(&pool, 5, 5000);
	report = pool_file(&pool, "leaks_by_heap");
	if (!matches(report, "bytes=15000 blocks=3 heap=0\n(  [^\n]+\n)+"
			     "bytes=10000 blocks=2 heap=1\n(  [^\n]+\n)+# end\n"))
		FAIL("not one group for each heap:\n%s", report);
	CHECK(matches(pool_file(&pool, "leaks"), "bytes=25000 blocks=5\n(  [^\n]+\n)+# end\n"));
}

const struct test_case debugfs_cases[] = {
	{ "every file of an idle pool", idle_pool },
	{ "the bins and chunks of a known heap", known_heap },
	{ "a long list is cut short and keeps its true count", long_list },
	{ "small reads and seeks give the same text", any_way_of_reading },
	{ "a new reserve adds nothing after the end mark", new_reserve_adds_nothing_after_the_end },
	{ "a pool can change under a reader", pool_changes_under_reader },
	{ "a reader can outlive its pool", reader_outlives_pool },
	{ "odd names", odd_names },
	{ "names that are taken", taken_names },
	{ "fail_nth", fail_nth },
	{ "leaks groups live blocks by stack, most bytes first", leaks },
	{ "leaks_by_heap splits the groups by heap", leaks_by_heap },
	{ 0 },
};
