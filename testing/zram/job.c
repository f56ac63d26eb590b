// SPDX-License-Identifier: GPL-2.0
/*
 * Usage, in a guest: job disk|race DATA, or job swap DATA MIB
 * Puts the pages of the file DATA through zram0, and fails if one comes back changed.
 * Each line of output is a name and some KEY=VALUE pairs.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096L
#define RUN 16 /* pages in one I/O */
#define DISCARDED (-1L)
#define RACERS 3
#define RACE_PAGES 512 /* for each racer */
#define RACE_ROUNDS 8

/* A range of the disk, and what it should hold. */
struct range {
	long first, pages;
	long *sources; /* for each page, a page of the data or DISCARDED */
	char *buffer;
	unsigned short seed[3];
};

static const char *data;
static long data_pages;
static int disk;
static atomic_int racers = RACERS;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Sizes are in bytes, and @time is that of @steps pages. */
static void report(const char *name, long long time, long steps)
{
	unsigned long stored, compressed, used, peak, compacted;
	FILE *file = fopen("/sys/block/zram0/mm_stat", "r");

	if (!file || fscanf(file, "%lu %lu %lu %*u %lu %*u %lu", &stored, &compressed, &used, &peak,
			    &compacted) != 5)
		errx(1, "cannot read zram0's mm_stat");
	fclose(file);
	printf("%s stored=%lu compressed=%lu used=%lu peak=%lu compacted=%lu total=%lld steps=%ld\n",
	       name, stored, compressed, used, peak, compacted * PAGE, time, steps);
	fflush(stdout);
}

static void compact(void)
{
	int fd = open("/sys/block/zram0/compact", O_WRONLY);

	if (fd < 0 || write(fd, "1", 1) != 1)
		err(1, "cannot compact zram0");
	close(fd);
}

static struct range new_range(long first, long pages)
{
	struct range range = { first,
			       pages,
			       calloc(pages, sizeof(long)),
			       aligned_alloc(PAGE, RUN * PAGE),
			       { 1, 2, first } };

	if (!range.sources || !range.buffer)
		errx(1, "out of memory");
	return range;
}

static void write_run(struct range *range, long page, long source)
{
	memcpy(range->buffer, data + source * PAGE, RUN * PAGE);
	if (pwrite(disk, range->buffer, RUN * PAGE, (range->first + page) * PAGE) != RUN * PAGE)
		err(1, "cannot write page %ld", range->first + page);
	for (int i = 0; i < RUN; i++)
		range->sources[page + i] = source + i;
}

static void fill(struct range *range)
{
	for (long page = 0; page < range->pages; page += RUN)
		write_run(range, page, range->first + page);
}

static void overwrite(struct range *range)
{
	for (long written = 0; written < range->pages; written += RUN) {
		long page = nrand48(range->seed) % (range->pages - RUN);

		write_run(range, page, nrand48(range->seed) % (data_pages - RUN));
	}
}

/* Each run is spared with a chance of @percent. */
static void discard(struct range *range, int percent)
{
	for (long page = 0; page < range->pages; page += RUN) {
		uint64_t bytes[2] = { (range->first + page) * PAGE, RUN * PAGE };

		if (nrand48(range->seed) % 100 < percent)
			continue;
		if (ioctl(disk, BLKDISCARD, bytes))
			err(1, "cannot discard page %ld", range->first + page);
		for (int i = 0; i < RUN; i++)
			range->sources[page + i] = DISCARDED;
	}
}

static void verify(struct range *range)
{
	static const char zeros[PAGE];

	for (long page = 0; page < range->pages; page++) {
		long source = range->sources[page], at = range->first + page;

		if (page % RUN == 0 &&
		    pread(disk, range->buffer, RUN * PAGE, at * PAGE) != RUN * PAGE)
			err(1, "cannot read page %ld", at);
		if (memcmp(range->buffer + page % RUN * PAGE,
			   source == DISCARDED ? zeros : data + source * PAGE, PAGE))
			errx(1, "page %ld has changed", at);
	}
}

static void timed(const char *name, void (*step)(struct range *), struct range *range)
{
	long long start = now();

	step(range);
	report(name, now() - start, range->pages);
}

static void discard_and_compact(const char *name, struct range *range, int percent)
{
	long long time;

	discard(range, percent);
	time = now();
	compact();
	report(name, now() - time, 1);
	verify(range);
}

static void disk_job(void)
{
	struct range range = new_range(0, data_pages);

	timed("fill", fill, &range);
	timed("read", verify, &range);
	timed("overwrite", overwrite, &range);
	verify(&range);
	discard_and_compact("half", &range, 50);
	discard_and_compact("tenth", &range, 20);
	discard_and_compact("none", &range, 0);
}

static void *race(void *argument)
{
	struct range *range = argument;

	fill(range);
	for (int round = 0; round < RACE_ROUNDS; round++) {
		discard(range, 30);
		verify(range);
		overwrite(range);
		verify(range);
	}
	racers--;
	return NULL;
}

/* Compaction never stops while other threads read, write and discard. */
static void race_job(void)
{
	struct range ranges[RACERS];
	pthread_t threads[RACERS];
	long long start = now();
	long passes = 0;

	if (data_pages < RACERS * RACE_PAGES)
		errx(1, "too little data");
	for (int i = 0; i < RACERS; i++) {
		ranges[i] = new_range(i * RACE_PAGES, RACE_PAGES);
		if (pthread_create(&threads[i], NULL, race, &ranges[i]))
			errx(1, "cannot start a thread");
	}
	for (; racers; passes++)
		compact();
	for (int i = 0; i < RACERS; i++) {
		pthread_join(threads[i], NULL);
		verify(&ranges[i]);
	}
	report("race", now() - start, passes);
}

/* Each page starts with its number, so that no two are alike. */
static void swap_job(long pages)
{
	char *memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	long long start = now();

	if (memory == MAP_FAILED)
		err(1, "cannot map %ld pages", pages);
	for (long page = 0; page < pages; page++) {
		memcpy(memory + page * PAGE, data + page % data_pages * PAGE, PAGE);
		memcpy(memory + page * PAGE, &page, sizeof(page));
	}
	/* Forwards, each page would have been swapped out just before its turn. */
	for (long page = pages - 1; page >= 0; page--) {
		const char *got = memory + page * PAGE, *wanted = data + page % data_pages * PAGE;

		if (memcmp(got, &page, sizeof(page)) ||
		    memcmp(got + sizeof(page), wanted + sizeof(page), PAGE - sizeof(page)))
			errx(1, "page %ld has changed", page);
	}
	report("swap", now() - start, pages);
}

static void map_data(const char *path)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		err(1, "%s", path);
	data_pages = lseek(fd, 0, SEEK_END) / PAGE / RUN * RUN;
	if (data_pages <= RUN)
		errx(1, "%s: too little data", path);
	data = mmap(NULL, data_pages * PAGE, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (data == MAP_FAILED)
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	bool swap = argc == 4 && !strcmp(argv[1], "swap") && atol(argv[3]) > 0;

	if (!swap && (argc != 3 || (strcmp(argv[1], "disk") && strcmp(argv[1], "race"))))
		errx(2, "usage: job disk|race DATA, or job swap DATA MIB");
	map_data(argv[2]);
	if (swap) {
		swap_job(atol(argv[3]) * (1024 * 1024 / PAGE));
		return 0;
	}
	disk = open("/dev/zram0", O_RDWR | O_DIRECT);
	if (disk < 0)
		err(1, "/dev/zram0");
	if (!strcmp(argv[1], "disk"))
		disk_job();
	else
		race_job();
	return 0;
}
