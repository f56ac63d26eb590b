// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: device single|batch|idle
 *
 * Times frees and allocations of small blocks through /dev/ptpool, or weighs
 * pools that nobody has used.
 */
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <inttypes.h>
#include <uapi/linux/ptpool.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "clock.h"
#include "subject.h"
#include "../loops.h"

#define SLOTS 4096
#define BATCH_STEPS 128
#define BATCHES 400
#define IDLE_POOLS 1000

static void call(int fd, unsigned long request, void *argument)
{
	if (ioctl(fd, request, argument))
		error(EXIT_FAILURE, errno, "ioctl %#lx", request);
}

static int open_pool(void)
{
	int fd = open("/dev/ptpool", O_RDWR);

	if (fd < 0)
		error(EXIT_FAILURE, errno, "/dev/ptpool");
	call(fd, PTPOOL_IOC_CONFIGURE, &(struct ptpool_ioc_config){});
	return fd;
}

/* Return: the time that the ioctls took. */
static uint64_t submit(int fd, struct ptpool_ioc_op *ops, unsigned int count, bool batched)
{
	struct ptpool_ioc_batch batch = { (uintptr_t)ops, count, sizeof(*ops) };
	uint64_t start = now_ns();

	if (batched)
		call(fd, PTPOOL_IOC_BATCH, &batch);
	else
		for (unsigned int i = 0; i < count; i++)
			call(fd, PTPOOL_IOC_OP, &ops[i]);
	return now_ns() - start;
}

static struct ptpool_ioc_op alloc_op(struct bench_load *sizes)
{
	return (struct ptpool_ioc_op){ .code = PTPOOL_OP_ALLOC, .size = bench_size(sizes) };
}

/* The "small" load. A batch takes a run of slots, so that it needs no handle of its own. */
static void time_ioctls(bool batched)
{
	static struct ptpool_ioc_op slots[SLOTS], ops[2 * BATCH_STEPS];
	struct bench_load sizes = { .min_size = 16, .octaves = 5 };
	int fd = open_pool();
	uint64_t total = 0;

	for (unsigned int i = 0; i < SLOTS; i++)
		slots[i] = alloc_op(&sizes);
	submit(fd, slots, SLOTS, true);

	/* The first half warms up. */
	for (unsigned int round = 0; round < 2 * BATCHES; round++) {
		struct ptpool_ioc_op *run = slots + bench_below(&sizes.random, SLOTS - BATCH_STEPS);
		uint64_t ns;

		for (unsigned int i = 0; i < BATCH_STEPS; i++) {
			ops[2 * i] = (struct ptpool_ioc_op){ PTPOOL_OP_FREE, 0, run[i].handle };
			ops[2 * i + 1] = alloc_op(&sizes);
		}
		ns = submit(fd, ops, 2 * BATCH_STEPS, batched);
		total += round < BATCHES ? 0 : ns;
		for (unsigned int i = 0; i < BATCH_STEPS; i++)
			run[i].handle = ops[2 * i + 1].handle;
	}
	printf("steps=%u total=%" PRIu64 "\n", BATCHES * 2 * BATCH_STEPS, total);
}

static long kernel_bytes(void)
{
	FILE *refresh = fopen("/proc/sys/vm/stat_refresh", "w");
	FILE *meminfo = fopen("/proc/meminfo", "r");
	char line[128], name[32];
	long total = 0, kib;

	if (!refresh || !meminfo || fputs("1", refresh) < 0 || fclose(refresh))
		error(EXIT_FAILURE, errno, "cannot read the kernel's memory counters");
	while (fgets(line, sizeof(line), meminfo))
		if (sscanf(line, "%31[^:]: %ld", name, &kib) == 2 &&
		    (!strcmp(name, "Slab") || !strcmp(name, "Percpu")))
			total += kib * 1024;
	fclose(meminfo);
	return total;
}

static void weigh_idle_pools(void)
{
	long before = kernel_bytes();
	uint64_t mapped = 0;

	for (unsigned int i = 0; i < IDLE_POOLS; i++) {
		struct ptpool_stats stats;

		call(open_pool(), PTPOOL_IOC_STATS, &stats);
		mapped += stats.mapped;
	}
	printf("cpus=%d bytes=%ld mapped=%" PRIu64 "\n", get_nprocs_conf(),
	       (kernel_bytes() - before) / IDLE_POOLS, mapped / IDLE_POOLS);
}

int main(int argc, char **argv)
{
	const char *what = argc == 2 ? argv[1] : "";

	if (!strcmp(what, "single") || !strcmp(what, "batch"))
		time_ioctls(!strcmp(what, "batch"));
	else if (!strcmp(what, "idle"))
		weigh_idle_pools();
	else
		error(EXIT_FAILURE, 0, "usage: device single|batch|idle");
	return EXIT_SUCCESS;
}
