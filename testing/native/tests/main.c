// SPDX-License-Identifier: GPL-2.0
/* Usage: [SEED=N] tests [SUITE.CASE]. Runs one case, or lists them all. */
#include <error.h>

#include "tests.h"

static const struct {
	const char *name;
	const struct test *tests;
} suites[] = {
	{ "map", map_tests },	      { "bins", bins_tests },	{ "steps", steps_tests },
	{ "cache", cache_tests },     { "walk", walk_tests },	{ "checker", checker_tests },
	{ "salvage", salvage_tests }, { "model", model_tests }, { "damage", damage_tests },
};

static u64 seed;

/* Each call gives other dice, and each run with the same SEED the same ones. */
struct dice next_dice(void)
{
	static u32 calls;

	return (struct dice){ .state = seed << 32 | calls++ };
}

int main(int argc, char **argv)
{
	seed = strtoul(getenv("SEED") ?: "1", NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(suites); i++) {
		for (const struct test *test = suites[i].tests; test->name; test++) {
			char name[100];

			snprintf(name, sizeof(name), "%s.%s", suites[i].name, test->name);
			if (argc < 2) {
				puts(name);
			} else if (!strcmp(name, argv[1])) {
				fprintf(stderr, "SEED=%llu %s %s\n", seed, argv[0], name);
				test->run();
				return EXIT_SUCCESS;
			}
		}
	}
	if (argc >= 2)
		error(EXIT_FAILURE, 0, "no case '%s'", argv[1]);
	return EXIT_SUCCESS;
}
