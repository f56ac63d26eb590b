// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "support/text.h"
#include "verdict.h"
#include "workload/kmem.h"

/* A smaller saving than this, or than a tenth, does not pay for porting a driver. */
#define WORTHWHILE_BYTES (64U << 10)
#define WORTHWHILE_SHARE 10
/*
 * kmalloc takes several times as long over a run of pages as over an object from a slab, so a
 * tenth of the requests can be half of its time.
 */
#define LARGE_SHARE 10

bool verdict_is_possible(const struct replay *replay)
{
	const struct demand *demand = &replay->demand;

	return demand->allocs && demand->kmalloc.requests == demand->allocs + demand->reallocs;
}

static struct verdict G_GNUC_PRINTF(2, 3) choose(const char *choice, const char *format, ...)
{
	struct verdict verdict = { .choice = choice };
	va_list args;

	va_start(args, format);
	g_vsnprintf(verdict.reason, sizeof(verdict.reason), format, args);
	va_end(args);
	return verdict;
}

struct verdict verdict_reach(const struct replay *replay, const struct advice *advice)
{
	const struct kmalloc_demand *kmalloc = &replay->demand.kmalloc;
	uint64_t pool = advice->peak_mapped;
	uint64_t saving = kmalloc->peak_bytes - MIN(kmalloc->peak_bytes, pool);
	char memory[64];

	if (replay->failed_requests)
		return choose("ptpool",
			      "a pool would help: kmalloc failed %" PRIu64
			      " request%s, and a pool has a reserve and needs no contiguous pages",
			      replay->failed_requests, plural(replay->failed_requests));
	if (saving >= MAX(WORTHWHILE_BYTES, kmalloc->peak_bytes / WORTHWHILE_SHARE))
		return choose("ptpool", "a pool would help: it needs %s less at the peak",
			      size_rounded(saving).text);

	if (saving)
		snprintf(memory, sizeof(memory), "a pool saves only %s", size_rounded(saving).text);
	else
		snprintf(memory, sizeof(memory), "a pool needs %s more",
			 size_rounded(pool - kmalloc->peak_bytes).text);
	if (kmalloc->large_requests * LARGE_SHARE >= kmalloc->requests)
		return choose(
			"undecided",
			"kmalloc is the better choice unless speed matters: %s, but may be faster for the %" PRIu64
			"%% of requests over %s",
			memory, kmalloc->large_requests * 100 / kmalloc->requests,
			size_exact(KMALLOC_SLAB_MAX).text);
	return choose("kmalloc",
		      "kmalloc is the better choice unless you need a reserve or a limit: %s",
		      memory);
}

/* The name passes through a shell, make and another shell, so only a plain one is filled in. */
char *verdict_bench_command(const char *file)
{
	g_autofree char *path = g_canonicalize_filename(file, NULL);
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-";
	bool usable = strcmp(file, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		      !path[strspn(path, plain)];

	return g_strdup_printf("make bench BENCH='--trace %s'", usable ? path : "FILE");
}
