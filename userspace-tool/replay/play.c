// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <unistd.h>

#include "play.h"
#include "pool/device.h"
#include "support/output.h"
#include "support/progress.h"

static void show_progress(const struct replay *replay, const struct workload *workload)
{
	const char *task = replay->options.requests_only ? "checking the advice: " : "";
	unsigned int live = g_hash_table_size(replay->blocks);
	const struct input *input = &workload->input;

	/* Lines that scroll by are progress enough. */
	if ((replay->options.explain && isatty(fileno(replay->options.notes))) ||
	    (replay->options.offsets && isatty(STDOUT_FILENO)))
		return;
	if (input->size)
		progress_show("%s%" PRIu64 "%%, line %lu, %u live blocks", task,
			      MIN(100, input->bytes_read * 100 / input->size),
			      workload->reader.line, live);
	else
		progress_show("line %lu, %u live blocks", workload->reader.line, live);
}

bool play_workload(struct replay *replay, struct workload *workload, struct gaps *gaps,
		   struct problem *problem)
{
	enum read_result result;
	struct op op;

	workload->lenient = replay->options.lenient;
	while ((result = workload_next(workload, &op, problem)) == READ_OK) {
		if (gaps ? !gaps_play(gaps, replay, &op, problem) :
			   !replay_op(replay, &op, problem))
			break;
		if (reader_may_wait(&workload->reader)) {
			if (!queue_run(&replay->queue, problem))
				break;
			output_flush(stdout, "the output");
			show_progress(replay, workload);
		}
	}
	progress_clear();
	/* The lines before a wrong one still run, and their problem comes first. */
	if (!queue_run(&replay->queue, problem) || result != READ_END)
		return false;
	if (!replay->options.dry_run)
		device_stats(replay->queue.device, &replay->stats);
	return true;
}
