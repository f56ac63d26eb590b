// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: speed SUBJECT ZEROED MS trace PACKED
 *        speed SUBJECT ZEROED MS load|handover SLOTS MIN_SIZE OCTAVES WARM_UP SEED
 *
 * SUBJECT is "empty", "ptpool", or the name of the library that malloc must come from.
 * Plays rounds for MS milliseconds, and at least one. Prints the time of a round, and
 * that of a trace's first pass. Under callgrind, that pass and the rounds are two dumps.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <valgrind/callgrind.h>

#include "clock.h"
#include "sim.h"
#include "trace.h"
#include "../ring.h"

/* Most rounds of a load then fit between two context switches of a busy machine. */
#define SHORT_ROUND 4096
/* A handover's round must be long beside the ring, and a count is made only once. */
#define LONG_ROUND (8 * RING_SLOTS)
#define MAX_ROUNDS 100000

struct job {
	struct subject subject;
	bool (*play)(struct job *job, size_t steps);
	struct trace trace;
	struct bench_load load;
	size_t warm_up;
	uint64_t ns;
	bool finished ____cacheline_aligned;
	struct bench_ring ring;
};

static noinline bool play_trace(struct job *job, size_t steps)
{
	return subject_run(bench_replay, &job->subject, job->trace.blocks, job->trace.ops, steps);
}

static noinline bool play_load(struct job *job, size_t steps)
{
	return subject_run(bench_steps, &job->subject, &job->load, steps);
}

static noinline bool produce(struct job *job)
{
	return subject_run(ring_produce, &job->subject, &job->ring, &job->load);
}

static noinline void consume(struct job *job)
{
	subject_run(ring_consume, &job->subject, &job->ring);
}

static bool play_producer(struct job *job, size_t steps)
{
	for (size_t done = 0; done < steps; done += RING_BATCH) {
		while (ring_is_full(&job->ring))
			;
		if (!produce(job))
			return false;
	}
	return true;
}

/* A count must leave out the waiting, so one thread plays both CPUs, with the ring full. */
static bool play_in_turns(struct job *job, size_t steps)
{
	for (size_t done = 0; done < steps; done += RING_BATCH) {
		if (ring_is_full(&job->ring)) {
			sim_set_cpu(1);
			consume(job);
			sim_set_cpu(0);
		}
		if (!produce(job))
			return false;
	}
	return true;
}

static void *consumer_thread(void *data)
{
	struct job *job = data;

	sim_set_cpu(1);
	while (!READ_ONCE(job->finished))
		if (!ring_is_empty(&job->ring))
			consume(job);
	sim_leave_cpu();
	return NULL;
}

static void *idle_thread(void *data)
{
	return NULL;
}

static pthread_t start_thread(void *(*function)(void *data), struct job *job)
{
	pthread_t thread;
	int err = pthread_create(&thread, NULL, function, job);

	if (err)
		error(EXIT_FAILURE, err, "cannot start a thread");
	return thread;
}

/* Two threads that shared a processor would never pass a cache line. */
static void pin_apart(pthread_t first, pthread_t second)
{
	const pthread_t threads[] = { first, second };
	size_t pinned = 0;
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		error(EXIT_FAILURE, errno, "sched_getaffinity");
	for (int cpu = 0; cpu < CPU_SETSIZE && pinned < ARRAY_SIZE(threads); cpu++) {
		cpu_set_t one = {};

		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, &allowed))
			pinned += !pthread_setaffinity_np(threads[pinned], sizeof(one), &one);
	}
	if (pinned < ARRAY_SIZE(threads))
		error(EXIT_FAILURE, 0, "a handover needs two processors");
}

/* The pool's clock ticks after each round, and its workers are timed with it. */
static uint64_t time_round(struct job *job, size_t steps)
{
	uint64_t start = now_ns();

	if (!job->play(job, steps))
		error(EXIT_FAILURE, 0, "out of memory");
	sim_advance(1);
	return now_ns() - start;
}

static int compare_times(const void *a, const void *b)
{
	const uint64_t *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

static void time_rounds(struct job *job, size_t steps)
{
	static uint64_t times[MAX_ROUNDS];
	uint64_t cold, spent = 0;
	size_t rounds = 0;

	CALLGRIND_ZERO_STATS;
	cold = time_round(job, job->trace.count ?: job->warm_up);
	CALLGRIND_DUMP_STATS;
	do {
		times[rounds] = time_round(job, steps);
		spent += times[rounds++];
	} while (spent < job->ns && rounds < MAX_ROUNDS);
	CALLGRIND_DUMP_STATS;

	/* The lower quartile: a busy machine slows many rounds, and the fastest may be a fluke. */
	qsort(times, rounds, sizeof(*times), compare_times);
	printf("steps=%zu total=%" PRIu64 " cold=%" PRIu64 "\n", steps, times[rounds / 4], cold);
}

static void time_handover(struct job *job)
{
	pthread_t consumer;

	job->play = RUNNING_ON_VALGRIND ? play_in_turns : play_producer;
	if (RUNNING_ON_VALGRIND) {
		time_rounds(job, LONG_ROUND);
		return;
	}
	consumer = start_thread(consumer_thread, job);
	pin_apart(pthread_self(), consumer);
	time_rounds(job, LONG_ROUND);
	WRITE_ONCE(job->finished, true);
	pthread_join(consumer, NULL);
}

static void open_subject(struct subject *subject, const char *name, bool zeroed)
{
	const struct sim_config machine = { .cpus = 2, .init_on_alloc = zeroed };
	Dl_info info;

	if (sim_start(&machine))
		error(EXIT_FAILURE, 0, "cannot start the simulation");
	/* glibc takes no lock until a process has had a second thread. */
	pthread_join(start_thread(idle_thread, NULL), NULL);

	if (!strcmp(name, "ptpool")) {
		*subject = (struct subject){ SUBJECT_PTPOOL, ptpool_create(NULL) };
		if (IS_ERR(subject->pool))
			error(EXIT_FAILURE, -PTR_ERR(subject->pool), "cannot create a pool");
	} else if (strcmp(name, "empty")) {
		/* A preload that fails is only a warning, and glibc would be timed in its place. */
		if (!dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info) || !strstr(info.dli_fname, name))
			error(EXIT_FAILURE, 0, "malloc does not come from %s", name);
		subject->kind = zeroed ? SUBJECT_CALLOC : SUBJECT_MALLOC;
	}
}

static void read_load(struct job *job, char **words)
{
	job->load.slots = strtoul(words[0], NULL, 10);
	job->load.min_size = strtoul(words[1], NULL, 10);
	job->load.octaves = strtoul(words[2], NULL, 10);
	job->warm_up = strtoul(words[3], NULL, 10);
	job->load.random = strtoul(words[4], NULL, 10);
}

int main(int argc, char **argv)
{
	static struct job job;

	if (argc < 6 || argc != (strcmp(argv[4], "trace") ? 10 : 6))
		error(EXIT_FAILURE, 0, "usage: see speed.c");
	job.ns = strtoull(argv[3], NULL, 10) * 1000000;
	open_subject(&job.subject, argv[1], !strcmp(argv[2], "1"));

	if (!strcmp(argv[4], "trace")) {
		trace_map(&job.trace, argv[5]);
		job.play = play_trace;
		time_rounds(&job, job.trace.count);
	} else if (!strcmp(argv[4], "handover")) {
		read_load(&job, &argv[5]);
		time_handover(&job);
	} else {
		read_load(&job, &argv[5]);
		job.load.blocks = blocks_map(job.load.slots);
		job.play = play_load;
		if (!bench_fill_all(&job.subject, job.subject.kind, &job.load))
			error(EXIT_FAILURE, 0, "out of memory");
		time_rounds(&job, job.ns ? SHORT_ROUND : LONG_ROUND);
	}
	return sim_counters.warnings || *sim_log() ? EXIT_FAILURE : EXIT_SUCCESS;
}
