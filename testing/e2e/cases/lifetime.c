// SPDX-License-Identifier: GPL-2.0
/* A pool lives as long as its file, and the module as long as its files. */
#include "cases.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define SIZE (4 * MIB)
#define LONG_BATCH 8192

/* The bytes that the module has from vmalloc, in the kernel's own books. */
static uint64_t vmalloced(void)
{
	char *rest = read_file("/proc/vmallocinfo"), *line;
	uint64_t bytes = 0;

	while ((line = next_line(&rest)))
		if (strstr(line, "[ptpool]"))
			bytes += strtoull(strchr(line, ' '), NULL, 10);
	return bytes;
}

static void check_gone(const char *name)
{
	CHECK(access(text(POOLS "/%s", name), F_OK) < 0 && errno == ENOENT);
	/* A heap's addresses outlive its pages by an RCU grace period. */
	for (int tries = 3000; tries && vmalloced(); tries--)
		usleep(10000);
	EQUAL(vmalloced(), 0);
}

static void first_call_makes_the_pool(void)
{
	struct pool pool = pool_unconfigured();

	CHECK(access(pool_path(&pool, ""), F_OK) < 0);
	EQUAL(pool_stats(&pool).mapped, 0);
	CHECK(strstr(pool_file(&pool, "stats"), "flags default\n"));
}

static void last_close_frees(void)
{
	struct pool pool = POOL(.reserve = 64 * KIB);
	struct ptpool_ioc_op *blocks = alloc_many(&pool, 100, 1000);
	int first = pool.fd;

	alloc(&pool, SIZE);
	release(&pool, blocks[0].handle);
	fill(&pool, blocks[1].handle, 1000, 1);
	CHECK(vmalloced() >= SIZE);

	pool.fd = dup(first);
	close(first);
	CHECK(holds(&pool, blocks[1].handle, 0, 1000, 1));
	close(pool.fd);
	check_gone(pool.name);
}

static void close_while_growing(void)
{
	for (int round = 0; round < 5; round++) {
		struct pool pool = POOL(.name = "growing", .heap_size = WORKERS_HEAP);

		EQUAL(try_op(&pool, OP(ALLOC, .size = 200 * KIB, .flags = PTPOOL_OP_ATOMIC)),
		      EAGAIN);
		close(pool.fd);
	}
	check_gone("growing");
}

struct long_call {
	atomic_char begun;
	struct ptpool_ioc_batch batch;
	struct ptpool_ioc_op ops[LONG_BATCH];
};

static void make_long_call(struct long_call *call)
{
	struct pool pool = POOL(.name = "victim");
	uint64_t block = alloc(&pool, SIZE).handle;
	char *buffer = malloc(SIZE);

	/* The first operation tells the parent that the call has begun. The rest copy 32 GiB. */
	CHECK(buffer);
	fill(&pool, block, 1, 1);
	for (size_t i = 0; i < LONG_BATCH; i++)
		call->ops[i] = OP(READ, .handle = block, .size = SIZE, .data = (uintptr_t)buffer);
	call->ops[0].size = 1;
	call->ops[0].data = (uintptr_t)&call->begun;
	call->batch.ops = (uintptr_t)call->ops;
	call->batch.count = LONG_BATCH;
	call->batch.op_size = sizeof(*call->ops);
	FAIL("the batch ended with errno %d", try_ioctl(&pool, PTPOOL_IOC_BATCH, &call->batch));
}

static void kill_frees(void)
{
	struct long_call *call = mmap(NULL, sizeof(*call), PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	CHECK(call != MAP_FAILED);
	child = spawn();
	if (!child)
		make_long_call(call);
	while (!call->begun)
		usleep(10000);
	CHECK(vmalloced() >= SIZE);

	kill_and_reap(child);
	CHECK(call->batch.done < LONG_BATCH);
	check_gone("victim");
}

static void open_file_pins_the_module(void)
{
	struct pool pool = pool_unconfigured();

	CHECK(syscall(SYS_delete_module, "ptpool", O_NONBLOCK) < 0 && errno == EWOULDBLOCK);
	alloc(&pool, 1);
	close(pool.fd);
	SAME_TEXT(read_file("/sys/module/ptpool/refcnt"), "0\n");
}

const struct test_case lifetime_cases[] = {
	{ "the first call makes a default pool, with no heap", first_call_makes_the_pool },
	{ "the last close frees everything", last_close_frees },
	{ "a file can be closed while its pool grows", close_while_growing },
	{ "SIGKILL ends a long batch and frees everything", kill_frees },
	{ "rmmod is refused while a file is open", open_file_pins_the_module },
	{ 0 },
};
