// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "advice.h"
#include "pool/cpu.h"
#include "pool/device.h"
#include "support/text.h"

/* Whole pages on every architecture, and a number that people can type. */
#define STEP (UINT64_C(64) << 10)
#define MAX_TRIALS 12

static uint64_t quarter_more(uint64_t bytes)
{
	return round_up_to(bytes + bytes / 4 + !bytes, STEP);
}

static struct replay_options quiet_options(const struct replay *first)
{
	struct replay_options options = {
		.config = first->options.config,
		.lenient = first->options.lenient,
		.reserve_given = true,
		.requests_only = true,
	};

	snprintf(options.config.name, sizeof(options.config.name), "confirm-%d", getpid());
	return options;
}

/* Returns the demand with the failed requests of a recording in it. */
static struct demand whole_demand(const struct replay *first, struct workload *workload,
				  struct problem *problem)
{
	struct replay_options options = quiet_options(first);
	struct demand demand = first->demand;
	struct replay *replay;

	if (!first->failed_requests || !workload_rewind(workload, problem))
		return demand;
	options.dry_run = true;
	replay = replay_new(&options, problem);
	if (play_workload(replay, workload, &(struct gaps){}, problem)) {
		demand = replay->demand;
		*problem = (struct problem){};
	}
	replay_free(replay);
	return demand;
}

void advice_estimate(struct advice *advice, const struct replay *first, struct workload *workload)
{
	uint64_t peak = first->stats.peak_mapped;
	uint64_t heaps = peak - MIN(peak, first->options.config.reserve);
	struct demand demand;

	*advice = (struct advice){};
	demand = whole_demand(first, workload, &advice->doubt);
	heaps += first->in_use_before + demand.peak_requested - first->demand.peak_requested;
	advice->reserve = round_up_to(demand_reserve(&demand), STEP);
	/* Callers that sleep stop at the limit less the reserve. */
	advice->limit = advice->reserve + quarter_more(heaps);
	advice->peak_mapped = advice->reserve + heaps;
}

/* Returns whether the values were raised, so that another trial is due. */
static bool run_trial(struct advice *advice, const struct replay *first, struct workload *workload,
		      bool fail_atomic_pages)
{
	struct replay_options options = quiet_options(first);
	uint64_t heaps = advice->limit - advice->reserve;
	struct problem *problem = &advice->doubt;
	struct replay *replay;
	bool too_small;

	options.config.reserve = advice->reserve;
	options.config.limit = advice->limit;
	options.fail_atomic_pages = fail_atomic_pages;
	advice->confirmed = false;
	*problem = (struct problem){};
	replay = workload_rewind(workload, problem) ? replay_new(&options, problem) : NULL;
	if (!replay)
		return false;
	advice->confirmed = gaps_preload(replay, first->in_use_before, problem) &&
			    play_workload(replay, workload, &(struct gaps){}, problem);
	if (advice->confirmed && !fail_atomic_pages)
		advice->peak_mapped = replay->stats.peak_mapped;

	too_small = replay->queue.error == ENOSPC || replay->queue.error == EAGAIN;
	if (too_small && replay->queue.error_is_atomic)
		advice->reserve = quarter_more(advice->reserve);
	else if (too_small)
		heaps = quarter_more(heaps);
	advice->limit = advice->reserve + heaps;
	replay_free(replay);
	return too_small;
}

/*
 * While the page allocator serves atomic callers, any reserve seems to be enough. While it does not,
 * they add no heaps, and a limit may seem to be enough. So the values must pass in both ways.
 */
static bool run_trials(struct advice *advice, const struct replay *first, struct workload *workload)
{
	if (advice->reserve) {
		bool raised = run_trial(advice, first, workload, true);

		if (!advice->confirmed)
			return raised;
	}
	return run_trial(advice, first, workload, false);
}

void advice_confirm(struct advice *advice, const struct replay *first, struct workload *workload)
{
	/* A kernel's page allocator cannot be made to fail for one pool. */
	device_simulate(cpu_count());
	for (int trial = 0; trial < MAX_TRIALS && run_trials(advice, first, workload); trial++)
		continue;
	if (advice->confirmed)
		advice->doubt = (struct problem){};
}
