// SPDX-License-Identifier: GPL-2.0
/* The tracepoints. */
#include "cases.h"

#include <inttypes.h>

#define TRACING "/sys/kernel/tracing"
#define EVENTS TRACING "/events/ptpool"

static void stop_tracing(void)
{
	write_file(EVENTS "/enable", "0");
}

/* Returns the text by which events name the pool. */
static char *start_tracing(const struct pool *pool)
{
	uint64_t id = number_after(pool_file(pool, "stats"), "id ");

	atexit(stop_tracing);
	EQUAL(write_file(TRACING "/buffer_size_kb", "16"), 0);
	EQUAL(write_file(TRACING "/trace", "\n"), 0);
	EQUAL(write_file(EVENTS "/filter", text("pool == %" PRIu64, id)), 0);
	EQUAL(write_file(EVENTS "/enable", "1"), 0);
	return text(": pool=%" PRIu64 " ", id);
}

/* The events so far, one a line, without the time and the pool. */
static char *events(const char *pool)
{
	int fd = open(TRACING "/trace_pipe", O_RDONLY | O_NONBLOCK);
	char *rest = "", *all = "", *line, piece[4096];
	ssize_t got;

	CHECK(fd >= 0);
	while ((got = read(fd, piece, sizeof(piece))) > 0)
		rest = text("%s%.*s", rest, (int)got, piece);
	close(fd);
	while ((line = next_line(&rest))) {
		const char *name = strstr(line, "ptpool_"), *end = strstr(line, pool);

		if (!name || !end)
			FAIL("an event of something else: %s", line);
		all = text("%s%.*s %s\n", all, (int)(end - name), name, end + strlen(pool));
	}
	return all;
}

static void five_events(void)
{
	struct pool pool = POOL(.flags = PTPOOL_CLASSIC, .heap_size = 64 * KIB), other = POOL();
	const char *id = start_tracing(&pool);
	uint64_t first = alloc(&pool, 200).handle;
	uint64_t second = run_op(&pool, OP(ALLOC, .size = 300, .arg = 32)).handle;

	alloc(&other, 1);
	resize(&pool, first, 1000);
	resize(&pool, first, 900);
	EQUAL(write_file(pool_path(&pool, "fail_nth"), "1"), 0);
	EQUAL(try_op(&pool, OP(ALLOC, .size = 7)), ENOMEM);
	EQUAL(write_file(pool_path(&pool, "fail_nth"), "1"), 0);
	EQUAL(try_op(&pool, OP(REALLOC, .handle = first, .size = 2000)), ENOMEM);
	release(&pool, first);
	release(&pool, second);
	run_op(&pool, OP(TRIM));

	SAME_TEXT(events(id), "ptpool_grow heap=0 size=65536 mapped=65536\n"
			      "ptpool_alloc block=0+0x0 size=200 align=0 atomic=0\n"
			      "ptpool_alloc block=0+0xd0 size=300 align=32 atomic=0\n"
			      "ptpool_realloc old=0+0x0 block=0+0x210 size=1000 atomic=0\n"
			      "ptpool_realloc old=0+0x210 block=0+0x210 size=900 atomic=0\n"
			      "ptpool_alloc block=-1+0x0 size=7 align=0 atomic=0\n"
			      "ptpool_realloc old=0+0x210 block=-1+0x0 size=2000 atomic=0\n"
			      "ptpool_free block=0+0x210\n"
			      "ptpool_free block=0+0xd0\n"
			      "ptpool_trim heap=0 size=65536 mapped=0\n");
}

static void cached_and_atomic(void)
{
	struct pool pool = POOL();
	struct ptpool_ioc_op block = alloc(&pool, 64);
	const char *place = text("block=%llu+0x%x", block.heap, block.offset);
	const char *id = start_tracing(&pool);

	EQUAL(release(&pool, block.handle).step, PTPOOL_STEP_CACHE);
	run_op(&pool, OP(ALLOC, .size = 64, .flags = PTPOOL_OP_ATOMIC));
	SAME_TEXT(events(id),
		  text("ptpool_free %s\nptpool_alloc %s size=64 align=0 atomic=1\n", place, place));
}

static void binary_fields(void)
{
	const char *format = read_file(EVENTS "/ptpool_realloc/format");

	CHECK(strstr(format, "s64 heap;") && strstr(format, " offset;"));
	CHECK(strstr(format, "s64 old_heap;") && strstr(format, " old_offset;"));
	CHECK(!strstr(format, "%p") && !strstr(format, "void *"));
}

const struct test_case trace_cases[] = {
	{ "all five events, in order, filtered by pool", five_events },
	{ "the cache's calls are traced too", cached_and_atomic },
	{ "records hold places and no pointer", binary_fields },
	{ 0 },
};
