// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: wallclock SUBJECT PACKED
 *        wallclock SUBJECT SLOTS MIN_SIZE OCTAVES WARM_UP SEED
 *
 * Prints the fastest of several rounds of a trace or a load. SUBJECT is "empty",
 * "ptpool", or the name of the library that malloc must come from.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "clock.h"
#include "trace.h"

#define LOAD_STEPS 50000
#define ROUNDS 12

struct job {
	struct trace trace; /* without ops for a load */
	struct bench_load load;
	size_t warm_up;
};

static __always_inline bool play(struct subject *subject, enum subject_kind kind, struct job *job,
				 size_t steps)
{
	const struct trace *trace = &job->trace;

	if (trace->ops)
		return bench_replay(subject, kind, trace->blocks, trace->ops, trace->count);
	return bench_steps(subject, kind, &job->load, steps);
}

static __always_inline void time_rounds(struct subject *subject, enum subject_kind kind,
					struct job *job)
{
	bool served = bench_fill_all(subject, kind, &job->load) &&
		      play(subject, kind, job, job->warm_up);
	uint64_t best = UINT64_MAX;

	for (unsigned int round = 0; served && round < ROUNDS; round++) {
		uint64_t start = now_ns(), ns;

		served = play(subject, kind, job, LOAD_STEPS);
		ns = now_ns() - start;
		best = MIN(best, ns);
	}
	if (!served)
		error(EXIT_FAILURE, 0, "out of memory");
	printf("steps=%zu total=%" PRIu64 "\n", job->trace.ops ? job->trace.count : LOAD_STEPS,
	       best);
}

/* A preload that fails is only a warning, and would have glibc timed under another name. */
static void check_provider(const char *library)
{
	Dl_info info;

	if (!dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info) || !strstr(info.dli_fname, library))
		error(EXIT_FAILURE, 0, "malloc does not come from %s", library);
}

int main(int argc, char **argv)
{
	struct job job = {};

	if (argc == 3) {
		trace_map(&job.trace, argv[2]);
	} else if (argc == 7) {
		job.load.slots = strtoul(argv[2], NULL, 10);
		job.load.min_size = strtoul(argv[3], NULL, 10);
		job.load.octaves = strtoul(argv[4], NULL, 10);
		job.warm_up = strtoul(argv[5], NULL, 10);
		job.load.random = strtoul(argv[6], NULL, 10);
		job.load.blocks = blocks_map(job.load.slots);
	} else {
		error(EXIT_FAILURE, 0, "usage: see wallclock.c");
	}

	if (!strcmp(argv[1], "empty")) {
		time_rounds(core_open(), SUBJECT_EMPTY, &job);
	} else if (!strcmp(argv[1], "ptpool")) {
		time_rounds(core_open(), SUBJECT_CORE, &job);
	} else {
		check_provider(argv[1]);
		time_rounds(NULL, SUBJECT_MALLOC, &job);
	}
	return EXIT_SUCCESS;
}
