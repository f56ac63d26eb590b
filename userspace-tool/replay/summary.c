// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "pool/device.h"
#include "summary.h"
#include "support/text.h"

static uint64_t operations(const struct demand *demand)
{
	return demand->allocs + demand->reallocs + demand->frees;
}

static uint64_t recommended_limit(const struct replay *replay, const struct ptpool_stats *stats)
{
	return demand_limit(&replay->demand, stats->peak_mapped, replay->options.config.reserve);
}

json_object *summary_json(const struct replay *replay)
{
	const struct demand *demand = &replay->demand;
	json_object *summary = json_object_new_object();
	struct ptpool_stats stats;

	json_set_number(summary, "operations", operations(demand));
	json_set_number(summary, "allocs", demand->allocs);
	json_set_number(summary, "reallocs", demand->reallocs);
	json_set_number(summary, "frees", demand->frees);
	json_set_number(summary, "skipped_frees", replay->skipped_frees);
	json_set_number(summary, "live_blocks", demand->allocs - demand->frees);
	json_set_number(summary, "live_requested", demand->requested);
	json_set_number(summary, "peak_requested", demand->peak_requested);
	json_set_number(summary, "atomic_requests", demand->atomic_requests);
	json_set_number(summary, "peak_atomic", demand->peak_atomic_bytes);
	json_set_number(summary, "largest_atomic", demand->largest_atomic_chunk);
	json_set_number(summary, "recommended_reserve", demand_reserve(demand));
	if (replay->options.dry_run)
		return summary;

	device_stats(replay->queue.device, &stats);
	json_set_number(summary, "recommended_limit", recommended_limit(replay, &stats));
	json_set_number(summary, "atomic_retried", replay->queue.retried);
	json_set_number(summary, "mapped", stats.mapped);
	json_set_number(summary, "peak_mapped", stats.peak_mapped);
	json_set_text(summary, "pool", replay->options.config.name);
	return summary;
}

static void print_demand(const struct replay *replay)
{
	const struct demand *demand = &replay->demand;
	uint64_t live = demand->allocs - demand->frees;

	printf("operations       %" PRIu64 " (%" PRIu64 " alloc, %" PRIu64 " realloc, %" PRIu64
	       " free)\n",
	       operations(demand), demand->allocs, demand->reallocs, demand->frees);
	if (replay->skipped_frees)
		printf("skipped          %" PRIu64 " free%s of unknown blocks\n",
		       replay->skipped_frees, plural(replay->skipped_frees));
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

void summary_print(const struct replay *replay)
{
	struct size_text reserve = size_exact(demand_reserve(&replay->demand));
	struct ptpool_stats stats;

	print_demand(replay);
	if (replay->options.dry_run) {
		printf("recommended      --reserve %s\n", reserve.text);
		return;
	}
	device_stats(replay->queue.device, &stats);
	printf("peak mapped      %s\n", size_rounded(stats.peak_mapped).text);
	printf("recommended      --reserve %s --limit %s\n", reserve.text,
	       size_exact(recommended_limit(replay, &stats)).text);
}
