// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "gaps.h"
#include "pool/chunk.h"

#define PRELOADED_CHUNK 4096

/* The IDs have a space, which none from a file has. */
static bool play_numbered(struct replay *replay, struct op op, const char *kind, uint64_t number,
			  struct problem *problem)
{
	char id[64];

	snprintf(id, sizeof(id), "%s %" PRIu64, kind, number);
	op.id = id;
	return replay_op(replay, &op, problem);
}

bool gaps_preload(struct replay *replay, uint64_t bytes, struct problem *problem)
{
	struct op op = {
		.verb = VERB_ALLOC,
		.size = MIN(PRELOADED_CHUNK - CHUNK_HEADER_BYTES, replay_max_request(replay)),
	};

	for (uint64_t i = 0; i * (op.size + CHUNK_HEADER_BYTES) < bytes; i++)
		if (!play_numbered(replay, op, "older block", i, problem))
			return false;
	return true;
}

static bool play_failure(struct gaps *gaps, struct replay *replay, struct op op,
			 struct problem *problem)
{
	if (replay_is_too_large(replay, &op))
		return true;
	if (gaps->newest)
		gaps->newest->failures++;
	else
		gaps->unattached++;
	op.verb = VERB_ALLOC;
	return play_numbered(replay, op, "failed request", gaps->failures++, problem);
}

static bool free_failures(struct gaps *gaps, struct replay *replay, const struct op *op,
			  struct problem *problem)
{
	const struct block *block = blocks_find(replay->blocks, op->id);

	if (block == gaps->newest)
		gaps->newest = NULL;
	for (unsigned int i = 0; block && i < block->failures; i++)
		if (!play_numbered(replay, *op, "failed request", block->first_failure + i,
				   problem))
			return false;
	return true;
}

bool gaps_play(struct gaps *gaps, struct replay *replay, const struct op *op,
	       struct problem *problem)
{
	/* A log is no recording, and may free a block without a line that says so. */
	if (op->logged)
		return replay_op(replay, op, problem);
	if (op->verb == VERB_FAILED)
		return play_failure(gaps, replay, *op, problem);
	if (op->verb == VERB_FREE && !free_failures(gaps, replay, op, problem))
		return false;
	if (!replay_op(replay, op, problem))
		return false;
	if (op->verb == VERB_RESET)
		*gaps = (struct gaps){ .failures = gaps->failures };
	if (op->verb != VERB_ALLOC || replay_is_too_large(replay, op))
		return true;

	gaps->newest = blocks_find(replay->blocks, op->id);
	gaps->newest->first_failure = gaps->failures - gaps->unattached;
	gaps->newest->failures = gaps->unattached;
	gaps->unattached = 0;
	return true;
}
