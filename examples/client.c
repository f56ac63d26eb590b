// SPDX-License-Identifier: GPL-2.0
/*
 * A client of /dev/ptpool: it makes a pool, keeps a text in a block, and runs a batch.
 * Build it with: cc -I module/include/uapi -o client examples/client.c
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/ptpool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void control(int fd, unsigned long command, void *argument, const char *what)
{
	if (ioctl(fd, command, argument))
		err(1, "%s", what);
}

static struct ptpool_ioc_op run(int fd, struct ptpool_ioc_op op, const char *what)
{
	control(fd, PTPOOL_IOC_OP, &op, what);
	return op;
}

static void keep_a_text(int fd)
{
	static const char text[] = "hello";
	struct ptpool_ioc_op block = { .code = PTPOOL_OP_ALLOC, .size = 100 };
	struct ptpool_ioc_op copy = { .size = sizeof(text) };
	struct ptpool_ioc_op release = { .code = PTPOOL_OP_FREE };
	char back[sizeof(text)] = "";

	block = run(fd, block, "alloc");
	printf("100 bytes are in a chunk of %u at %llu+0x%x\n", block.chunk_size,
	       (unsigned long long)block.heap, block.offset);

	copy.handle = block.handle;
	copy.code = PTPOOL_OP_WRITE;
	copy.data = (uintptr_t)text;
	run(fd, copy, "write");

	/* The block may move, and its handle stays the same. */
	block.code = PTPOOL_OP_REALLOC;
	block.size = 5000;
	run(fd, block, "realloc");

	copy.code = PTPOOL_OP_READ;
	copy.data = (uintptr_t)back;
	run(fd, copy, "read");
	printf("after a realloc the block holds \"%s\"\n", back);

	release.handle = block.handle;
	run(fd, release, "free");
	if (ioctl(fd, PTPOOL_IOC_OP, &release) && errno == ESTALE)
		puts("a second free is refused");
}

static void run_a_batch(int fd)
{
	/* With PTPOOL_OP_HANDLE_OF, handle is the index of an earlier operation. */
	struct ptpool_ioc_op ops[] = {
		{ .code = PTPOOL_OP_ALLOC, .size = 1000 },
		{ .code = PTPOOL_OP_ALLOC, .size = 2000 },
		{ .code = PTPOOL_OP_FREE, .flags = PTPOOL_OP_HANDLE_OF, .handle = 0 },
	};
	struct ptpool_ioc_batch batch = {
		.ops = (uintptr_t)ops,
		.count = sizeof(ops) / sizeof(*ops),
		.op_size = sizeof(*ops),
	};

	control(fd, PTPOOL_IOC_BATCH, &batch, "batch");
	printf("a batch ran %u operations\n", batch.done);
}

int main(void)
{
	struct ptpool_ioc_config config = { .name = "client", .flags = PTPOOL_CLASSIC };
	int fd = open("/dev/ptpool", O_RDWR | O_CLOEXEC);
	struct ptpool_ioc_info info;
	struct ptpool_stats stats;

	if (fd < 0)
		err(1, "/dev/ptpool");
	control(fd, PTPOOL_IOC_INFO, &info, "info");
	control(fd, PTPOOL_IOC_CONFIGURE, &config, "configure");
	printf("ptpool %s, pool %s\n", info.version, config.name);

	keep_a_text(fd);
	run_a_batch(fd);
	control(fd, PTPOOL_IOC_STATS, &stats, "stats");
	printf("%llu bytes are in use\n", (unsigned long long)stats.in_use);

	/* This destroys the pool, with the block that is left. */
	return close(fd);
}
