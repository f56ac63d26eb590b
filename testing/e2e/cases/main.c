// SPDX-License-Identifier: GPL-2.0
/* Usage: cases SUITE... Runs the suites' cases and prints TAP. */
#include "cases.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define HANG_SECONDS 180
#define REASON_MAX 128

static const struct suite {
	const char *name;
	const struct test_case *cases;
} suites[] = {
	{ "abi", abi_cases },
	{ "batch", batch_cases },
	{ "contents", contents_cases },
	{ "debugfs", debugfs_cases },
	{ "dumps", dump_cases },
	{ "errors", error_cases },
	{ "injection", injection_cases },
	{ "lifetime", lifetime_cases },
	{ "memory", memory_cases },
	{ "steps", step_cases },
	{ "trace", trace_cases },
};

static char *skip_reason; /* shared with the case's process */

void fail_at(const char *file, int line, const char *format, ...)
{
	char *message = NULL;
	va_list args;

	va_start(args, format);
	vasprintf(&message, format, args);
	va_end(args);
	for (char *part; (part = strsep(&message, "\n"));)
		printf("# %s:%d: %s\n", file, line, part);
	exit(EXIT_FAILURE);
}

void equal_at(const char *file, int line, const char *what, uint64_t got, uint64_t wanted)
{
	if (got != wanted)
		fail_at(file, line, "%s is %" PRIu64 ", not %" PRIu64, what, got, wanted);
}

void same_text_at(const char *file, int line, const char *got, const char *wanted)
{
	if (strcmp(got, wanted))
		fail_at(file, line, "got:\n%.2000s\nwanted:\n%.2000s", got, wanted);
}

void skip(const char *reason)
{
	snprintf(skip_reason, REASON_MAX, " # SKIP %s", reason);
	exit(EXIT_SUCCESS);
}

static bool passes(const struct test_case *test)
{
	pid_t child;
	int status;

	*skip_reason = '\0';
	child = spawn();
	if (!child) {
		alarm(HANG_SECONDS);
		test->run();
		exit(EXIT_SUCCESS);
	}
	CHECK(waitpid(child, &status, 0) == child);
	if (WIFSIGNALED(status))
		printf("# %s\n", strsignal(WTERMSIG(status)));
	return !status;
}

static const struct suite *find_suite(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(suites); i++)
		if (!strcmp(suites[i].name, name))
			return &suites[i];
	FAIL("there is no suite '%s'", name);
}

int main(int argc, char **argv)
{
	bool all_passed = true;
	int count = 0;

	setlinebuf(stdout);
	move_to_cpu(0);
	skip_reason = mmap(NULL, REASON_MAX, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
			   0);
	CHECK(skip_reason != MAP_FAILED);

	for (int i = 1; i < argc; i++) {
		for (const struct test_case *test = find_suite(argv[i])->cases; test->run; test++) {
			bool passed = passes(test);

			printf("%s %d - %s: %s%s\n", passed ? "ok" : "not ok", ++count, argv[i],
			       test->name, skip_reason);
			all_passed &= passed;
		}
	}
	printf("1..%d\n", count);
	return count && all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
