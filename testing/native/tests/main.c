// SPDX-License-Identifier: GPL-2.0
/* Usage: [SEED=N] tests [SUITE.CASE]. Runs one case, or lists them all. */
#include <error.h>

#include "tests.h"

static struct test *tests, **last = &tests;
static u64 seed;

void add_test(struct test *test)
{
	*last = test;
	last = &test->next;
}

/* Each call gives other dice, and each run with the same SEED the same ones. */
struct dice next_dice(void)
{
	static u32 calls;

	return (struct dice){ .state = seed << 32 | calls++ };
}

int main(int argc, char **argv)
{
	seed = strtoul(getenv("SEED") ?: "1", NULL, 0);
	for (const struct test *test = tests; test; test = test->next) {
		char name[100];

		snprintf(name, sizeof(name), "%.*s.%s", (int)strcspn(test->file, "."), test->file,
			 test->name);
		if (argc < 2) {
			puts(name);
		} else if (!strcmp(name, argv[1])) {
			fprintf(stderr, "SEED=%llu %s %s\n", seed, argv[0], name);
			test->run();
			rig_end();
			return EXIT_SUCCESS;
		}
	}
	if (argc >= 2)
		error(EXIT_FAILURE, 0, "no case '%s'", argv[1]);
	return EXIT_SUCCESS;
}
