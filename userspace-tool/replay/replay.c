// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "explain.h"
#include "pool/cpu.h"
#include "pool/device.h"
#include "replay.h"
#include "support/text.h"
#include "views/view.h"

/* More than any machine has, and little enough that no sum overflows. */
#define IN_USE_CEILING (UINT64_C(1) << 46)
/* As the description of ptpool_relocate() asks. */
#define RELOCATE_PASSES 2

static void explain(const struct replay *replay, const struct op *op, const char *outcome)
{
	if (replay->options.explain == EXPLAIN_ALL)
		explain_op(op, outcome, replay->options.notes);
	else if (replay->options.explain == EXPLAIN_RESULTS && *outcome)
		fprintf(replay->options.notes, "%s\n", outcome);
}

static bool print_offset(struct replay *replay, const char *id, const struct ptpool_ioc_op *result,
			 struct problem *problem)
{
	g_autofree char *safe_id = text_printable(id);
	bool same_heap;

	if (!replay->has_origin)
		replay->origin = *result;
	replay->has_origin = true;
	same_heap = result->heap == replay->origin.heap;
	if (same_heap)
		printf("%s 0x%" PRIx64 "\n", safe_id,
		       (uint64_t)result->offset - replay->origin.offset);
	return same_heap ||
	       refuse(problem,
		      "'%s' is in a second heap, but --offsets needs a pool of one; try --classic --heap-size 64M, or more",
		      id);
}

static bool request_done(void *context, const struct queued *entry,
			 const struct ptpool_ioc_op *result, struct problem *problem)
{
	struct replay *replay = context;
	struct block *block = entry->block;

	demand_count(&replay->demand, &entry->op, block);
	block->contents.length = MIN(block->contents.length, block->size);
	if (replay->options.explain) {
		char *outcome = replay->options.dry_run ? g_strdup("") : explain_result(result);

		explain(replay, &entry->op, outcome);
		g_free(outcome);
	}
	if (replay->options.offsets && entry->op.verb != VERB_FREE)
		return print_offset(replay, entry->op.id, result, problem);
	return true;
}

struct replay *replay_new(const struct replay_options *options, struct problem *problem)
{
	struct replay *replay = g_new0(struct replay, 1);

	replay->options = *options;
	replay->blocks = blocks_new();
	replay->demand.debugging = options->config.flags &
				   (PTPOOL_RED_ZONE | PTPOOL_POISON | PTPOOL_TRACK);
	replay->queue.retry_atomic = !options->reserve_given;
	replay->queue.done = request_done;
	replay->queue.context = replay;
	replay->queue.device = -1;
	if (options->dry_run)
		return replay;

	cpu_pin();
	device_fail_atomic_pages(options->fail_atomic_pages);
	replay->queue.device = device_open();
	if (device_configure(replay->queue.device, &replay->options.config, problem))
		return replay;
	replay_free(replay);
	return NULL;
}

void replay_close(struct replay *replay)
{
	if (replay->queue.device >= 0)
		device_close(replay->queue.device);
	replay->queue.device = -1;
	g_hash_table_remove_all(replay->blocks);
}

void replay_free(struct replay *replay)
{
	replay_close(replay);
	g_hash_table_unref(replay->blocks);
	g_free(replay);
}

static bool refuse_dead(const struct op *op, struct problem *problem)
{
	return refuse(problem, "'%s' is not live: it was never allocated, or is already freed",
		      op->id);
}

static bool play_free(struct replay *replay, const struct op *op, struct problem *problem)
{
	struct block *block = blocks_find(replay->blocks, op->id);
	bool ok;

	if (!block) {
		if (!op->logged && !replay->options.lenient)
			return refuse_dead(op, problem);
		replay->skipped_frees++;
		return true;
	}
	/* The size is not known while a request for the block is in the queue. */
	if (op->rcu && block->references > 1 && !queue_run(&replay->queue, problem))
		return false;
	if (op->rcu && block->size < PTPOOL_FREE_RCU_MIN)
		return refuse(problem, "'%s' is too small for an rcu_head, which takes %d bytes",
			      op->id, PTPOOL_FREE_RCU_MIN);
	ok = queue_add(&replay->queue, op, block, problem);
	blocks_unbind(replay->blocks, op->id);
	return ok;
}

/* A log that shows a live address handed out again has missed a free. */
static bool free_missed(struct replay *replay, const struct op *op, struct problem *problem)
{
	struct op missed = { .verb = VERB_FREE, .line = op->line, .id = op->id };

	return !blocks_find(replay->blocks, op->id) || play_free(replay, &missed, problem);
}

static bool play_alloc(struct replay *replay, const struct op *op, struct problem *problem)
{
	struct block *block = blocks_find(replay->blocks, op->id);
	bool ok;

	if (block && op->logged && !free_missed(replay, op, problem))
		return false;
	if (block && !op->logged && !replay->options.lenient)
		return refuse(problem,
			      "'%s' is still live from line %lu; free it or use another ID", op->id,
			      block->line);
	if (!block && g_hash_table_size(replay->blocks) >= LIVE_IDS_MAX)
		return refuse(problem, "more than the limit of %u IDs are live", LIVE_IDS_MAX);

	block = block_new();
	block->line = op->line;
	blocks_bind(replay->blocks, op->id, block);
	ok = queue_add(&replay->queue, op, block, problem);
	block_put(block);
	return ok;
}

static bool play_realloc(struct replay *replay, struct op *op, struct problem *problem)
{
	struct block *block = blocks_find(replay->blocks, op->old_id ?: op->id);

	if (!block) {
		if (!op->logged && !replay->options.lenient)
			return refuse_dead(op, problem);
		op->verb = VERB_ALLOC;
		return play_alloc(replay, op, problem);
	}
	if (op->old_id && !g_str_equal(op->old_id, op->id)) {
		if (!free_missed(replay, op, problem))
			return false;
		blocks_bind(replay->blocks, op->id, block);
		blocks_unbind(replay->blocks, op->old_id);
	}
	return queue_add(&replay->queue, op, block, problem);
}

uint64_t replay_max_request(const struct replay *replay)
{
	return MIN(replay->options.config.max_request ?: UINT64_MAX, DEVICE_MAX_REQUEST);
}

static uint64_t max_alignment(const struct replay *replay)
{
	return CLAMP(replay_max_request(replay), DEVICE_MIN_ALIGN, DEVICE_MAX_ALIGN);
}

bool replay_is_too_large(const struct replay *replay, const struct op *op)
{
	return op->size > replay_max_request(replay) || op->align > max_alignment(replay);
}

/* Decided here and not by the pool, so that a dry run comes to the same end. */
static bool skip_too_large(struct replay *replay, const struct op *op, struct problem *problem)
{
	struct op old = { .verb = VERB_FREE, .line = op->line, .id = op->old_id, .logged = true };
	bool by_size = op->size > replay_max_request(replay);

	if (!replay->options.lenient)
		return refuse(problem,
			      "the %s %" PRIu64 " is above the pool's largest request, %" PRIu64
			      " bytes%s; --lenient skips such requests",
			      by_size ? "size" : "alignment", by_size ? op->size : op->align,
			      by_size ? replay_max_request(replay) : max_alignment(replay),
			      by_size && replay_max_request(replay) == DEVICE_MAX_REQUEST ?
				      " (a pool serves less than 2G at once)" :
				      "");
	replay->skipped_too_large++;
	/* In a log the realloc succeeded, so the block that it started from is gone. */
	return !old.id || play_free(replay, &old, problem);
}

static bool play_request(struct replay *replay, const struct op *op, struct problem *problem)
{
	struct op request = *op;

	if (replay_is_too_large(replay, op))
		return skip_too_large(replay, op, problem);
	request.size = MAX(op->size, 1);
	if (op->verb == VERB_ALLOC)
		return play_alloc(replay, &request, problem);
	return play_realloc(replay, &request, problem);
}

static bool play_access(struct replay *replay, const struct op *op, struct problem *problem)
{
	struct block *block = blocks_find(replay->blocks, op->id);
	bool writes = op->verb == VERB_WRITE;
	char outcome[64];

	if (!block)
		return refuse_dead(op, problem);
	if (replay->options.dry_run) {
		explain(replay, op, "");
		return true;
	}
	if (writes ? !contents_write(replay->queue.device, block, op, problem) :
		     !contents_verify(replay->queue.device, block, op, problem))
		return false;
	snprintf(outcome, sizeof(outcome), "%" PRIu64 " byte%s %s", block->size,
		 plural(block->size), writes ? "written" : "as expected");
	explain(replay, op, outcome);
	return true;
}

/* In a dry run the call succeeds, and does nothing. */
static bool call_device(const struct replay *replay, struct ptpool_ioc_op *call,
			struct problem *problem)
{
	int error = replay->options.dry_run ? 0 : device_call(replay->queue.device, call);

	return !error || refuse(problem, "%s", device_strerror(error));
}

static bool play_on_pool(struct replay *replay, const struct op *op, struct problem *problem)
{
	struct ptpool_ioc_op call = {
		.code = op->verb == VERB_TRIM ? PTPOOL_OP_TRIM : PTPOOL_OP_CHECK,
	};
	char outcome[64] = "the pool is sound";

	if (!call_device(replay, &call, problem))
		return false;
	if (op->verb == VERB_TRIM)
		snprintf(outcome, sizeof(outcome), "%llu bytes given back", call.size);
	explain(replay, op, outcome);
	return true;
}

static bool play_cpu(struct replay *replay, const struct op *op, struct problem *problem)
{
	unsigned int cpu = op->cpu;
	char outcome[64];

	if (!cpu_move(&cpu, problem))
		return false;
	snprintf(outcome, sizeof(outcome), "now on CPU %u", cpu);
	explain(replay, op, outcome);
	return true;
}

static bool play_wait(struct replay *replay, const struct op *op)
{
	explain(replay, op, "");
	if (!replay->options.dry_run) {
		fflush(stdout);
		device_wait(op->wait_ms);
	}
	return true;
}

static bool play_reset(struct replay *replay, const struct op *op, struct problem *problem)
{
	struct ptpool_ioc_op call = { .code = PTPOOL_OP_RESET };
	uint64_t live = replay->demand.live_blocks;
	char outcome[64];

	if (!call_device(replay, &call, problem))
		return false;
	g_hash_table_remove_all(replay->blocks);
	demand_reset(&replay->demand);
	snprintf(outcome, sizeof(outcome), "%" PRIu64 " block%s freed", live, plural(live));
	explain(replay, op, outcome);
	return true;
}

static bool relocate_one(struct replay *replay, const struct op *op, struct problem *problem)
{
	const struct block *block = blocks_find(replay->blocks, op->id);
	struct ptpool_ioc_op call = { .code = PTPOOL_OP_RELOCATE };
	g_autofree char *outcome = NULL;

	if (!block)
		return refuse_dead(op, problem);
	call.handle = block->handle;
	if (!call_device(replay, &call, problem))
		return false;
	outcome = replay->options.dry_run ? g_strdup("") : explain_result(&call);
	explain(replay, op, outcome);
	return true;
}

static bool relocate_all(struct replay *replay, const struct op *op, struct problem *problem)
{
	g_autoptr(GPtrArray) blocks = blocks_in_order(replay->blocks);
	uint64_t moves = 0;
	char outcome[64];

	for (guint i = 0; i < RELOCATE_PASSES * blocks->len; i++) {
		const struct block *block = blocks->pdata[i % blocks->len];
		struct ptpool_ioc_op call = { .code = PTPOOL_OP_RELOCATE, .handle = block->handle };

		if (!call_device(replay, &call, problem))
			return false;
		moves += !!(call.effects & PTPOOL_DID_MOVE);
	}
	snprintf(outcome, sizeof(outcome), "%" PRIu64 " move%s", moves, plural(moves));
	explain(replay, op, outcome);
	return true;
}

static bool only_looks_or_fills(enum verb verb)
{
	return verb == VERB_WRITE || verb == VERB_VERIFY || verb == VERB_CHECK ||
	       verb == VERB_DUMP || verb == VERB_REMARK;
}

/* Plays what cannot be queued. */
static bool play_alone(struct replay *replay, const struct op *op, struct problem *problem)
{
	const struct replay_options *options = &replay->options;

	if (options->requests_only && only_looks_or_fills(op->verb))
		return true;
	if (!queue_run(&replay->queue, problem))
		return false;
	if (op->verb == VERB_WRITE || op->verb == VERB_VERIFY)
		return play_access(replay, op, problem);
	if (op->verb == VERB_WAIT)
		return play_wait(replay, op);
	if (op->verb == VERB_RESET)
		return play_reset(replay, op, problem);
	if (op->verb == VERB_RELOCATE && op->id)
		return relocate_one(replay, op, problem);
	if (op->verb == VERB_REMARK || options->dry_run) {
		explain(replay, op, "");
		return true;
	}
	if (op->verb == VERB_CPU)
		return play_cpu(replay, op, problem);
	if (op->verb == VERB_RELOCATE)
		return relocate_all(replay, op, problem);
	if (op->verb == VERB_DUMP)
		return view_dump(op->dump, options->config.name, options->notes, problem);
	return play_on_pool(replay, op, problem);
}

bool replay_op(struct replay *replay, const struct op *op, struct problem *problem)
{
	problem->line = op->line;
	switch (op->verb) {
	case VERB_NONE:
		return true;
	case VERB_ALLOC:
	case VERB_REALLOC:
		return play_request(replay, op, problem);
	case VERB_FREE:
		return play_free(replay, op, problem);
	case VERB_FAILED:
		replay->failed_requests += !replay_is_too_large(replay, op);
		return true;
	case VERB_IN_USE_BEFORE:
		replay->in_use_before = MAX(replay->in_use_before, MIN(op->size, IN_USE_CEILING));
		return true;
	case VERB_REMARK:
		return replay->options.explain != EXPLAIN_ALL || play_alone(replay, op, problem);
	default:
		return play_alone(replay, op, problem);
	}
}

bool replay_op_now(struct replay *replay, const struct op *op, struct problem *problem)
{
	if (!replay_op(replay, op, problem))
		return false;
	if (queue_run(&replay->queue, problem))
		return true;
	if (op->verb == VERB_ALLOC)
		blocks_unbind(replay->blocks, op->id);
	return false;
}
