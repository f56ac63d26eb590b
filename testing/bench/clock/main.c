// SPDX-License-Identifier: GPL-2.0
/* The clock's command line. testing/bench/run gives it the loads of plan.py. */
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clock.h"

#define MAX_SLOTS (1 << 20)
#define MAX_SIZE (4 << 20)

static const char usage[] = "usage: clock [OPTION...] SHAPE SLOTS MIN-SIZE OCTAVES\n"
			    "       clock [OPTION...] trace PACKED\n"
			    "  -z        init_on_alloc=1\n"
			    "  -c        time one cold pass\n"
			    "  -k        check the contents of the blocks\n"
			    "  -p        run ptpool alone\n"
			    "  -h BYTES  the pool's heap_size\n"
			    "  -n TURNS\n"
			    "  -s SEED";

static const char *const shapes[] = {
	[SHAPE_RANDOM] = "random",
	[SHAPE_CONSTANT] = "constant",
	[SHAPE_BURST] = "burst",
	[SHAPE_BULK] = "bulk",
	[SHAPE_TOUCH] = "touch",
	[SHAPE_HANDOVER] = "handover",
	[SHAPE_HANDOVER_READ] = "handover-read",
	[SHAPE_MAP] = "map",
	[SHAPE_TRACE] = "trace",
};

static unsigned long parse_number(const char *text, unsigned long least, unsigned long most)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (end == text || *end || number < least || number > most)
		error(EXIT_FAILURE, 0, "'%s' is no number from %lu to %lu", text, least, most);
	return number;
}

static enum clock_shape parse_shape(const char *name)
{
	enum clock_shape shape = 0;

	while (strcmp(name, shapes[shape]))
		if (shape++ == SHAPE_TRACE)
			error(EXIT_FAILURE, 0, "there is no shape '%s'", name);
	return shape;
}

static void parse_load(struct clock_job *job, char **words)
{
	unsigned long mean_size;

	job->slots = parse_number(words[0], 1, MAX_SLOTS);
	job->octaves = parse_number(words[2], 0, 16);
	job->min_size = parse_number(words[1], 1, MAX_SIZE >> job->octaves);
	mean_size = job->min_size;
	if (job->octaves)
		mean_size = 3 * mean_size * ((1UL << job->octaves) - 1) / (2 * job->octaves);
	job->live_bytes = job->slots * mean_size;
}

static void measure_trace(struct clock_job *job)
{
	unsigned int *sizes = calloc(job->nr_ops, sizeof(*sizes));
	unsigned long live = 0;

	if (!sizes)
		error(EXIT_FAILURE, errno, "cannot read the trace");
	for (const struct bench_op *op = job->ops; op < job->ops + job->nr_ops; op++) {
		if (op->slot >= job->nr_ops)
			error(EXIT_FAILURE, 0, "the trace does not come from 'pack calls'");
		live = live + op->size - sizes[op->slot];
		sizes[op->slot] = op->size;
		job->slots = MAX(job->slots, op->slot + 1);
		job->live_bytes = MAX(job->live_bytes, live);
	}
	free(sizes);
}

static void read_trace(struct clock_job *job, const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		error(EXIT_FAILURE, errno, "%s", path);
	job->nr_ops = status.st_size / sizeof(*job->ops);
	job->ops = mmap(NULL, job->nr_ops * sizeof(*job->ops), PROT_READ,
			MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (job->ops == MAP_FAILED)
		error(EXIT_FAILURE, errno, "%s", path);
	close(fd);
	measure_trace(job);
}

static void parse_options(struct clock_job *job, int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "zckph:n:s:")) != -1;) {
		switch (option) {
		case 'z':
			job->zeroed = true;
			break;
		case 'c':
			job->cold = true;
			break;
		case 'k':
			job->checked = true;
			break;
		case 'p':
			job->pool_only = true;
			break;
		case 'h':
			job->heap_size = parse_number(optarg, 0, CLOCK_MAX_LIVE_BYTES);
			break;
		case 'n':
			job->turns = parse_number(optarg, 1, 1000000);
			break;
		case 's':
			job->seed = parse_number(optarg, 0, -1UL);
			break;
		default:
			error(EXIT_FAILURE, 0, "%s", usage);
		}
	}
}

int main(int argc, char **argv)
{
	struct clock_job job = { .turns = 5, .seed = 1 };

	parse_options(&job, argc, argv);
	if (optind < argc)
		job.shape = parse_shape(argv[optind++]);
	if (argc - optind != (job.shape == SHAPE_TRACE ? 1 : 3))
		error(EXIT_FAILURE, 0, "%s", usage);
	if (job.shape == SHAPE_TRACE)
		read_trace(&job, argv[optind]);
	else
		parse_load(&job, argv + optind);
	if (job.live_bytes > CLOCK_MAX_LIVE_BYTES)
		error(EXIT_FAILURE, 0, "%lu MiB are live at once, and at most %lu MiB can be timed",
		      howmany(job.live_bytes, 1 << 20), CLOCK_MAX_LIVE_BYTES >> 20);

	host_init();
	clock_boot(&job);
	clock_run(&job);
	return EXIT_SUCCESS;
}
