// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "pool/device.h"
#include "queue.h"
#include "support/text.h"

/* About what the kernel takes for a full queue. */
#define SIMULATED_MS_FOR_A_QUEUE 1

/* Prepares the calls for a batch that starts at slot @first. */
static void prepare(struct queue *queue, unsigned int first)
{
	static const enum ptpool_op_code codes[] = {
		[VERB_ALLOC] = PTPOOL_OP_ALLOC,
		[VERB_REALLOC] = PTPOOL_OP_REALLOC,
		[VERB_FREE] = PTPOOL_OP_FREE,
	};

	for (unsigned int slot = first; slot < queue->count; slot++) {
		const struct block *block = queue->entries[slot].block;
		const struct op *op = &queue->entries[slot].op;
		struct ptpool_ioc_op *call = &queue->calls[slot];

		*call = (struct ptpool_ioc_op){
			.code = op->rcu ? PTPOOL_OP_FREE_RCU : codes[op->verb],
			.flags = op->atomic ? PTPOOL_OP_ATOMIC : 0,
			.handle = block->handle,
			.size = op->size,
			.arg = op->align,
		};
		if (op->verb != VERB_ALLOC && !block->handle) {
			call->flags |= PTPOOL_OP_HANDLE_OF;
			call->handle = block->slot - first;
		}
	}
}

static bool finish(struct queue *queue, unsigned int slot, struct problem *problem)
{
	struct queued *entry = &queue->entries[slot];

	if (entry->op.verb == VERB_ALLOC)
		entry->block->handle = queue->device < 0 ? 1 : queue->calls[slot].handle;
	if (queue->done(queue->context, entry, &queue->calls[slot], problem))
		return true;
	problem->line = entry->op.line;
	return false;
}

static bool refuse_call(const struct op *op, int error, struct problem *problem)
{
	problem->line = op->line;
	if (op->verb == VERB_FREE)
		return refuse(problem, "cannot free '%s': %s", op->id, device_strerror(error));
	return refuse(problem, "cannot get %" PRIu64 " byte%s for '%s': %s", op->size,
		      plural(op->size), op->id, device_strerror(error));
}

static int retry(struct queue *queue, unsigned int slot, int error)
{
	struct ptpool_ioc_op *call = &queue->calls[slot];

	if (!queue->retry_atomic || !queue->entries[slot].op.atomic)
		return error;
	prepare(queue, slot);
	call->flags &= ~PTPOOL_OP_ATOMIC;
	error = device_call(queue->device, call);
	queue->retried += !error;
	return error;
}

static bool run_all(struct queue *queue, struct problem *problem)
{
	unsigned int slot = 0;

	while (slot < queue->count) {
		unsigned int done = queue->count - slot;
		int error = 0;

		prepare(queue, slot);
		if (queue->device >= 0)
			error = device_batch(queue->device, queue->calls + slot, done, &done);
		for (; done; done--)
			if (!finish(queue, slot++, problem))
				return false;
		if (!error || slot == queue->count)
			continue;

		error = retry(queue, slot, error);
		queue->error = error;
		queue->error_is_atomic = queue->entries[slot].op.atomic;
		if (error)
			return refuse_call(&queue->entries[slot].op, error, problem);
		if (!finish(queue, slot++, problem))
			return false;
	}
	return true;
}

bool queue_run(struct queue *queue, struct problem *problem)
{
	bool ok = run_all(queue, problem);

	for (unsigned int slot = 0; slot < queue->count; slot++)
		block_put(queue->entries[slot].block);
	queue->count = 0;
	return ok;
}

bool queue_add(struct queue *queue, const struct op *op, struct block *block,
	       struct problem *problem)
{
	struct queued *entry = &queue->entries[queue->count];

	g_strlcpy(entry->id, op->id, sizeof(entry->id));
	entry->op = *op;
	entry->op.id = entry->id;
	entry->op.old_id = NULL;
	entry->block = block_get(block);
	if (op->verb == VERB_ALLOC)
		block->slot = queue->count;
	queue->count++;
	if (++queue->added % QUEUE_SLOTS)
		return true;
	if (!queue_run(queue, problem))
		return false;
	/* By the count and not by the batch, whose length depends on how the input arrives. */
	device_let_time_pass(SIMULATED_MS_FOR_A_QUEUE);
	return true;
}
