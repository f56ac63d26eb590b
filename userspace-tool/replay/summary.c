// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "summary.h"
#include "support/text.h"
#include "verdict.h"

#define LABEL_COLUMNS 16

static uint64_t operations(const struct demand *demand)
{
	return demand->allocs + demand->reallocs + demand->frees;
}

static json_object *kmalloc_json(const struct summary *summary)
{
	const struct replay *replay = summary->replay;
	struct verdict verdict = verdict_reach(replay, &summary->advice);
	json_object *object = json_object_new_object();
	char *command = verdict_bench_command(summary->file);

	json_set_number(object, "peak_bytes", replay->demand.kmalloc.peak_bytes);
	json_set_number(object, "live_bytes", replay->demand.kmalloc.bytes);
	json_set_number(object, "large_requests", replay->demand.kmalloc.large_requests);
	json_set_text(object, "bench_command", command);
	g_free(command);
	if (replay->options.dry_run)
		return object;
	json_set_number(object, "pool_peak_bytes", summary->advice.peak_mapped);
	json_set_text(object, "choice", verdict.choice);
	json_set_text(object, "reason", verdict.reason);
	return object;
}

json_object *summary_json(const struct summary *summary)
{
	const struct replay *replay = summary->replay;
	const struct demand *demand = &replay->demand;
	json_object *object = json_object_new_object();

	json_set_number(object, "operations", operations(demand));
	json_set_number(object, "allocs", demand->allocs);
	json_set_number(object, "reallocs", demand->reallocs);
	json_set_number(object, "frees", demand->frees);
	json_set_number(object, "skipped_frees", replay->skipped_frees);
	json_set_number(object, "skipped_too_large", replay->skipped_too_large);
	json_set_number(object, "skipped_lines", summary->torn_lines);
	json_set_number(object, "in_use_before", replay->in_use_before);
	json_set_number(object, "failed_requests", replay->failed_requests);
	json_set_number(object, "live_blocks", demand->live_blocks);
	json_set_bool(object, "still_growing", trend_is_rising(&demand->trend));
	json_set_number(object, "live_requested", demand->requested);
	json_set_number(object, "peak_requested", demand->peak_requested);
	json_set_number(object, "atomic_requests", demand->atomic_requests);
	json_set_number(object, "peak_atomic", demand->peak_atomic_bytes);
	json_set_number(object, "largest_atomic", demand->largest_atomic_chunk);
	json_set_number(object, "recommended_reserve", summary->advice.reserve);
	if (verdict_is_possible(replay))
		json_object_object_add(object, "kmalloc", kmalloc_json(summary));
	if (replay->options.dry_run)
		return object;

	json_set_number(object, "recommended_limit", summary->advice.limit);
	json_set_bool(object, "confirmed", summary->advice.confirmed);
	json_set_number(object, "atomic_retried", replay->queue.retried);
	json_set_number(object, "mapped", replay->stats.mapped);
	json_set_number(object, "peak_mapped", replay->stats.peak_mapped);
	json_set_text(object, "pool", replay->options.config.name);
	return object;
}

static void print_count(const char *label, uint64_t count, const char *noun, const char *rest)
{
	if (count)
		printf("%-16s %" PRIu64 " %s%s %s\n", label, count, noun, plural(count), rest);
}

static void print_demand(const struct summary *summary)
{
	const struct replay *replay = summary->replay;
	const struct demand *demand = &replay->demand;
	uint64_t live = demand->live_blocks;

	printf("operations       %" PRIu64 " (%" PRIu64 " alloc, %" PRIu64 " realloc, %" PRIu64
	       " free)\n",
	       operations(demand), demand->allocs, demand->reallocs, demand->frees);
	print_count("skipped", replay->skipped_frees, "free", "of unknown blocks");
	print_count("skipped", replay->skipped_too_large, "request", "above the largest size");
	print_count("skipped", summary->torn_lines, "torn line", "of the log");
	printf("live at the end  %" PRIu64 " block%s, %s bytes\n", live, plural(live),
	       size_rounded(demand->requested).text);
	if (demand->atomic_requests)
		printf("atomic requests  %" PRIu64 " (chunks of %s at the peak, the largest %s)\n",
		       demand->atomic_requests, size_rounded(demand->peak_atomic_bytes).text,
		       size_rounded(demand->largest_atomic_chunk).text);
	if (replay->queue.retried)
		printf("found no room    %" PRIu64
		       " of them, repeated as requests that may sleep\n",
		       replay->queue.retried);
	printf("peak requested   %s\n", size_rounded(demand->peak_requested).text);
}

static void print_kmalloc(const struct summary *summary)
{
	const struct replay *replay = summary->replay;
	char *command = verdict_bench_command(summary->file);
	struct verdict verdict = verdict_reach(replay, &summary->advice);

	printf("kmalloc's peak   %s, which leaves out the slabs' own waste\n",
	       size_rounded(replay->demand.kmalloc.peak_bytes).text);
	if (!replay->options.dry_run) {
		printf("the pool's peak  %s%s, with the recommended values\n",
		       summary->advice.confirmed ? "" : "about ",
		       size_rounded(summary->advice.peak_mapped).text);
		print_wrapped("verdict         ", LABEL_COLUMNS, verdict.reason, stdout);
	}
	printf("to time both     %s\n", command);
	g_free(command);
}

void summary_print(const struct summary *summary)
{
	const struct replay *replay = summary->replay;
	const struct advice *advice = &summary->advice;

	print_demand(summary);
	if (!replay->options.dry_run)
		printf("peak mapped      %s\n", size_rounded(replay->stats.peak_mapped).text);
	print_count("also counted", replay->in_use_before, "byte", "in use before the recording");
	print_count("also counted", replay->failed_requests, "request", "that failed in it");
	printf("recommended      --reserve %s", size_exact(advice->reserve).text);
	if (!replay->options.dry_run)
		printf(" --limit %s", size_exact(advice->limit).text);
	putchar('\n');
	if (advice->confirmed)
		printf("confirmed        no request failed in a simulated replay with these values%s\n",
		       advice->reserve ?
			       ",\n                 even with no free pages for atomic requests" :
			       "");
	if (trend_is_rising(&replay->demand.trend))
		print_wrapped(
			"warning         ", LABEL_COLUMNS,
			"the live bytes grow from start to end. If that is a leak, no limit is enough.",
			stdout);
	if (verdict_is_possible(replay))
		print_kmalloc(summary);
}
