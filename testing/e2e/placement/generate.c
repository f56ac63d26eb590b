// SPDX-License-Identifier: GPL-2.0
/* Usage: generate unsorted-limit | MIX-SEED. Prints a workload, the same on every machine. */
#include <error.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPERATIONS 3000
#define SLOTS 400
#define PHASE 500
#define UNSORTED_LIMIT 10000

static unsigned short state[3];

/* POSIX fixes the sequence of nrand48(). */
static unsigned int below(unsigned int bound)
{
	return (nrand48(state) >> 8) % bound;
}

static unsigned int small_size(void)
{
	return 1 + below(below(2) ? 140 : 1100);
}

/* Few sizes in few large bins, so that the order among equals matters. */
static unsigned int large_size(void)
{
	static const unsigned int bins[] = { 1024, 3008, 3072, 4608, 10240 };

	return below(4) ? bins[below(5)] - 8 + 16 * below(5) : small_size();
}

/* Within a few bytes of where one rule gives way to another. */
static unsigned int edge_size(void)
{
	static const unsigned int edges[] = { 32, 64, 128, 160, 512, 1024, 1088, 3136, 65536 };

	return edges[below(below(8) ? 8 : 9)] - 31 + below(64);
}

static unsigned int mixed_size(void)
{
	unsigned int power = 8U << below(below(20) ? 11 : 17);

	return power + below(power);
}

/* The heap fills and drains in turn, so that long lists and long merges both occur. */
static void print_random(unsigned int (*size)(void))
{
	static unsigned int sizes[SLOTS];

	for (unsigned int done = 0; done < OPERATIONS;) {
		unsigned int filling = done / PHASE % 2 ? 35 : 75;
		unsigned int id = below(SLOTS);

		if (!sizes[id]) {
			if (below(100) >= filling)
				continue;
			sizes[id] = size();
			printf("alloc %u %u\n", id, sizes[id]);
		} else if (!below(5)) {
			sizes[id] = below(2) ? size() : sizes[id] + below(100);
			printf("realloc %u %u\n", id, sizes[id]);
		} else {
			if (below(100) < filling)
				continue;
			sizes[id] = 0;
			printf("free %u\n", id);
		}
		done++;
	}
}

/*
 * The last chunk that one request may sort can be split for it, and the first that it may not
 * is an exact fit. So the request lands in three places for a limit too low, right and too high.
 */
static void print_unsorted_limit(void)
{
	for (unsigned int n = 1; n <= UNSORTED_LIMIT + 1; n++) {
		unsigned int size = n < UNSORTED_LIMIT ? 136 : n == UNSORTED_LIMIT ? 600 : 300;

		printf("alloc %u %u\nalloc %u 1\n", 2 * n, size, 2 * n + 1);
	}
	for (unsigned int n = 1; n <= UNSORTED_LIMIT + 1; n++)
		printf("free %u\n", 2 * n);
	printf("alloc 0 300\nalloc 1 300\n");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *prefix;
		unsigned int (*size)(void);
	} mixes[] = {
		{ "small-", small_size },
		{ "large-", large_size },
		{ "edges-", edge_size },
		{ "mixed-", mixed_size },
	};
	const char *name = argc == 2 ? argv[1] : "";

	if (!strcmp(name, "unsorted-limit")) {
		print_unsorted_limit();
		return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	for (size_t i = 0; i < sizeof(mixes) / sizeof(*mixes); i++) {
		size_t length = strlen(mixes[i].prefix);

		if (!strncmp(name, mixes[i].prefix, length)) {
			uint32_t seed = strtoul(name + length, NULL, 10);

			state[1] = seed;
			state[2] = seed >> 16;
			print_random(mixes[i].size);
			return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
		}
	}
	error(EXIT_FAILURE, 0, "name unsorted-limit, or small, large, edges or mixed and -SEED");
	return EXIT_FAILURE;
}
