// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: GLIBC_TUNABLES=glibc.malloc.tcache_count=0 oracle <WORKLOAD
 *
 * Plays a workload with numeric IDs on the C library's malloc, and prints what
 * "ptpoolctl run --offsets" must print. Only the workload may touch the heap.
 */
#include <errno.h>
#include <error.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IDS 65536
#define HEAP_SIZE (64 << 20)

static void play(const char *verb, unsigned long id, size_t size)
{
	static void *blocks[IDS];
	static uintptr_t origin;

	if (!strcmp(verb, "free")) {
		free(blocks[id]);
		return;
	}
	if (!strcmp(verb, "alloc"))
		blocks[id] = malloc(size);
	else if (!strcmp(verb, "realloc"))
		blocks[id] = realloc(blocks[id], size);
	else
		error(EXIT_FAILURE, 0, "unknown verb '%s'", verb);

	if (!origin)
		origin = (uintptr_t)blocks[id];
	if ((uintptr_t)blocks[id] - origin + size > HEAP_SIZE / 2)
		error(EXIT_FAILURE, 0, "block %lu comes too near the end of the heap", id);
	printf("%lu 0x%jx\n", id, (uintmax_t)((uintptr_t)blocks[id] - origin));
}

int main(void)
{
	static char input[BUFSIZ], output[BUFSIZ];
	char line[256];

#ifdef ORACLE_GLIBC
	if (strcmp(gnu_get_libc_version(), ORACLE_GLIBC))
		error(EXIT_FAILURE, 0, "this is glibc %s, not " ORACLE_GLIBC,
		      gnu_get_libc_version());
#endif
	setbuf(stdin, input);
	setbuf(stdout, output);
	/* One heap, which is there from the start and never shrinks. */
	if (!mallopt(M_MMAP_MAX, 0) || !mallopt(M_TOP_PAD, HEAP_SIZE) ||
	    !mallopt(M_TRIM_THRESHOLD, -1))
		error(EXIT_FAILURE, 0, "mallopt failed");

	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line;
		const char *verb = strsep(&rest, "\n ");
		unsigned long id;

		if (!*verb || *verb == '#')
			continue;
		id = rest ? strtoul(rest, &rest, 10) : IDS;
		if (id >= IDS)
			error(EXIT_FAILURE, 0, "an ID must be a number under %d", IDS);
		play(verb, id, strtoul(rest, NULL, 10));
	}
	if (fflush(stdout))
		error(EXIT_FAILURE, errno, "cannot write");
	return EXIT_SUCCESS;
}
