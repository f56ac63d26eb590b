// SPDX-License-Identifier: GPL-2.0
/* ptpoolctl stress: its options, its threads and its summary. */
#include "stress.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define DEVICE "/dev/ptpool"
#define MAX_THREADS 256
#define DEFAULT_SECONDS 10
#define STEPS_PER_CPU 64
#define STEPS_PER_PRIVATE_FILE 1500

static const char usage[] =
	"Usage: ptpoolctl stress [OPTION...]\n"
	"Makes valid, malformed and random calls to " DEVICE " from several threads.\n"
	"Fails at the first wrong byte or unexpected errno; else prints what was done.\n"
	"\n"
	"  --seconds N     stop after N seconds (default 10, or never with --steps)\n"
	"  --steps N       stop after N steps in each thread\n"
	"  --shared N      threads that share one file and its blocks (default 2)\n"
	"  --private N     threads with files of their own (default 2)\n"
	"  --seed N        repeat a run's random choices (default: from the clock)\n"
	"  --allow-enomem  accept ENOMEM and EDQUOT, as when failures are injected\n"
	"  --help          print this\n";

static const char *const count_names[STRESS_COUNTS] = {
	[STRESS_ALLOC] = "alloc",     [STRESS_REALLOC] = "realloc",
	[STRESS_FREE] = "free",	      [STRESS_READ] = "read",
	[STRESS_WRITE] = "write",     [STRESS_BATCH] = "batch",
	[STRESS_INSPECT] = "inspect", [STRESS_MALFORMED] = "malformed",
	[STRESS_RANDOM] = "random",   [STRESS_REFUSED] = "refused",
	[STRESS_FILES] = "files",     [STRESS_VERIFIED] = "bytes_verified",
};

static struct {
	uint64_t seconds, steps, shared, private, seed;
	bool allow_enomem;
} options = { .shared = 2, .private = 2 };

static atomic_bool stopping;
static cpu_set_t allowed_cpus;

void stress_fail(const struct stress_thread *thread, const char *format, ...)
{
	va_list args;

	/* Never unlocked: the first failure is the one worth reading. */
	flockfile(stderr);
	fputs("ptpoolctl stress: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	if (thread)
		fprintf(stderr, " (thread %u, seed %" PRIu64 ")", thread->number, options.seed);
	fputc('\n', stderr);
	_exit(EXIT_FAILURE);
}

/* SplitMix64, which gives the same numbers in 32-bit and 64-bit programs. */
uint64_t stress_random(struct stress_thread *thread)
{
	uint64_t bits = thread->random += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

uint32_t stress_below(struct stress_thread *thread, uint32_t bound)
{
	return (stress_random(thread) >> 32) * bound >> 32;
}

/* Returns 0 or the errno. */
int stress_ioctl(int fd, unsigned long request, void *arg)
{
	return ioctl(fd, request, arg) ? errno : 0;
}

int stress_open_pool(struct stress_thread *thread, struct ptpool_ioc_config *config)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	int err;

	if (fd < 0)
		stress_fail(NULL, "cannot open " DEVICE ": %m%s",
			    errno == ENOENT ? "; load the module with 'modprobe ptpool'" :
			    errno == EACCES ? "; run as root" :
					      "");

	err = stress_ioctl(fd, PTPOOL_IOC_CONFIGURE, config);
	if (err == EOPNOTSUPP && config->flags & PTPOOL_TRACK) {
		config->flags &= ~PTPOOL_TRACK;
		err = stress_ioctl(fd, PTPOOL_IOC_CONFIGURE, config);
	}
	if (err)
		stress_fail(thread, "cannot make a pool: %s", strerror(err));
	thread->counts[STRESS_FILES]++;
	return fd;
}

/* So that blocks are freed on other CPUs than they came from. The CPU may be offline by now. */
static void change_cpu(struct stress_thread *thread)
{
	uint32_t skip = stress_below(thread, CPU_COUNT(&allowed_cpus));
	cpu_set_t chosen;

	CPU_ZERO(&chosen);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed_cpus) && !skip--) {
			CPU_SET(cpu, &chosen);
			sched_setaffinity(0, sizeof(chosen), &chosen);
			return;
		}
	}
}

static void *run_thread(void *arg)
{
	struct stress_thread *thread = arg;
	bool private = !thread->file;

	if (private)
		thread->file = stress_file_open(thread);
	for (uint64_t step = 1; !stopping && (!options.steps || step <= options.steps); step++) {
		stress_step(thread);
		if (step % STEPS_PER_CPU == 0)
			change_cpu(thread);
		if (private && step % STEPS_PER_PRIVATE_FILE == 0) {
			stress_file_close(thread, thread->file);
			thread->file = stress_file_open(thread);
		}
	}
	if (private)
		stress_file_close(thread, thread->file);
	if (thread->scratch_fd >= 0)
		close(thread->scratch_fd);
	return NULL;
}

static void init_thread(struct stress_thread *thread, unsigned int number)
{
	thread->number = number;
	thread->allow_enomem = options.allow_enomem;
	thread->scratch_fd = -1;
	thread->random = options.seed;
	thread->random = stress_random(thread) + ((uint64_t)number << 48);
	thread->buffer = mmap(NULL, STRESS_MAX_SIZE + getpagesize(), PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (thread->buffer == MAP_FAILED ||
	    mprotect(thread->buffer, STRESS_MAX_SIZE, PROT_READ | PROT_WRITE))
		stress_fail(NULL, "cannot map a buffer: %m");
}

static void print_summary(const struct stress_thread *threads, unsigned int count)
{
	uint64_t totals[STRESS_COUNTS] = { 0 };
	uint64_t calls = 0;

	for (unsigned int kind = 0; kind < STRESS_COUNTS; kind++) {
		for (unsigned int i = 0; i < count; i++)
			totals[kind] += threads[i].counts[kind];
		if (kind < STRESS_CALL_KINDS)
			calls += totals[kind];
	}
	printf("seed %" PRIu64 "\noperations %" PRIu64 "\n", options.seed, calls);
	for (unsigned int kind = 0; kind < STRESS_COUNTS; kind++)
		printf("%s %" PRIu64 "\n", count_names[kind], totals[kind]);
}

static void stop(int signal_number)
{
	(void)signal_number;
	stopping = true;
}

static void run(void)
{
	static struct stress_thread threads[2 * MAX_THREADS];
	static pthread_t ids[2 * MAX_THREADS];
	unsigned int count = options.shared + options.private;
	struct stress_file *shared = NULL;

	sched_getaffinity(0, sizeof(allowed_cpus), &allowed_cpus);
	for (unsigned int i = 0; i < count; i++)
		init_thread(&threads[i], i);
	if (options.shared)
		shared = stress_file_open(&threads[0]);

	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	signal(SIGALRM, stop);
	alarm(options.seconds);

	for (unsigned int i = 0; i < count; i++) {
		threads[i].file = i < options.shared ? shared : NULL;
		errno = pthread_create(&ids[i], NULL, run_thread, &threads[i]);
		if (errno)
			stress_fail(NULL, "cannot start a thread: %m");
	}
	for (unsigned int i = 0; i < count; i++)
		pthread_join(ids[i], NULL);

	if (shared)
		stress_file_close(&threads[0], shared);
	print_summary(threads, count);
}

static bool parse_number(const char *name, uint64_t min, uint64_t max, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(optarg, &end, 10);
	if (isdigit((unsigned char)*optarg) && !*end && !errno && *value >= min && *value <= max)
		return true;
	fprintf(stderr, "ptpoolctl stress: --%s takes a number from %" PRIu64 " to %" PRIu64 "\n",
		name, min, max);
	return false;
}

static bool parse_option(int option)
{
	switch (option) {
	case 't':
		return parse_number("seconds", 1, INT32_MAX, &options.seconds);
	case 'n':
		return parse_number("steps", 1, UINT64_MAX, &options.steps);
	case 's':
		return parse_number("shared", 0, MAX_THREADS, &options.shared);
	case 'p':
		return parse_number("private", 0, MAX_THREADS, &options.private);
	case 'r':
		return parse_number("seed", 0, UINT64_MAX, &options.seed);
	case 'm':
		options.allow_enomem = true;
		return true;
	default:
		return false;
	}
}

static int usage_error(const char *why)
{
	if (why)
		fprintf(stderr, "ptpoolctl stress: %s\n", why);
	fputs("Try 'ptpoolctl stress --help'.\n", stderr);
	return 2;
}

int cmd_stress(int argc, char **argv)
{
	static const struct option known[] = {
		{ "seconds", required_argument, NULL, 't' },
		{ "steps", required_argument, NULL, 'n' },
		{ "shared", required_argument, NULL, 's' },
		{ "private", required_argument, NULL, 'p' },
		{ "seed", required_argument, NULL, 'r' },
		{ "allow-enomem", no_argument, NULL, 'm' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	options.seed = (uint64_t)time(NULL) * 100000 + getpid();
	optind = 0;
	/* getopt's own message would pass control characters on to the terminal. */
	opterr = 0;
	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		if (option == 'h') {
			fputs(usage, stdout);
			return 0;
		}
		if (option == '?')
			return usage_error("an option is unknown, or lacks its value");
		if (!parse_option(option))
			return usage_error(NULL);
	}
	if (optind < argc)
		return usage_error("it takes only options");
	if (!options.shared && !options.private)
		return usage_error("--shared and --private cannot both be 0");
	if (!options.seconds && !options.steps)
		options.seconds = DEFAULT_SECONDS;

	run();
	return 0;
}
