// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: pack calls|all NAME <WORKLOAD >PACKED
 *
 * Turns a workload or an mtrace log into an array of struct bench_op, with
 * ptpoolctl's parser. "calls" is for timing: it has no directives, and frees the
 * blocks that are still live at the end. Alignments, waits and relocations are
 * always left out, a reset is a free of each block, and a free after RCU is a plain one.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../op.h"
#include "replay/blocks.h"
#include "workload/workload.h"

#define MAX_OPS 50000000

struct packer {
	GHashTable *blocks; /* a block's handle is its slot */
	GArray *free_slots;
	__u32 slots;
	unsigned long ops;
	bool directives;
	bool atomic;
	bool simplified; /* something was left out or replaced */
};

static void emit(struct packer *packer, __u32 slot, __u32 size)
{
	const struct bench_op op = { slot, size };

	fwrite(&op, sizeof(op), 1, stdout);
	packer->ops++;
}

static void pack_free(struct packer *packer, const char *id)
{
	const struct block *block = blocks_find(packer->blocks, id);
	__u32 slot;

	if (!block)
		return;
	slot = block->handle;
	emit(packer, slot, 0);
	g_array_append_val(packer->free_slots, slot);
	blocks_unbind(packer->blocks, id);
}

static void pack_reset(struct packer *packer)
{
	g_autoptr(GPtrArray) blocks = blocks_in_order(packer->blocks);

	for (guint i = 0; i < blocks->len; i++) {
		__u32 slot = ((const struct block *)blocks->pdata[i])->handle;

		emit(packer, slot, 0);
		g_array_append_val(packer->free_slots, slot);
	}
	g_hash_table_remove_all(packer->blocks);
}

/* Return: a reference to a block with a slot of its own. */
static struct block *new_block(struct packer *packer)
{
	struct block *block = block_new();
	GArray *spare = packer->free_slots;

	if (spare->len) {
		block->handle = g_array_index(spare, __u32, spare->len - 1);
		g_array_set_size(spare, spare->len - 1);
	} else {
		block->handle = packer->slots++;
	}
	return block;
}

/* In a log, a block may be older than the log, and an address may be in use again. */
static void pack_request(struct packer *packer, const struct op *op, const char *old_id)
{
	struct block *block = op->verb == VERB_REALLOC ? blocks_find(packer->blocks, old_id) : NULL;

	if (block) {
		block_get(block);
		blocks_unbind(packer->blocks, old_id);
	}
	pack_free(packer, op->id);
	if (!block)
		block = new_block(packer);
	block->line = op->line;
	blocks_bind(packer->blocks, op->id, block);
	emit(packer, block->handle, MAX(op->size, 1));
	block_put(block);
}

static void pack_directives(struct packer *packer, const struct op *op)
{
	bool is_request = op->verb == VERB_ALLOC || op->verb == VERB_REALLOC;

	if (op->verb == VERB_CPU)
		emit(packer, BENCH_CPU, op->cpu);
	if (op->verb == VERB_TRIM)
		emit(packer, BENCH_TRIM, 0);
	if (is_request && op->atomic != packer->atomic) {
		packer->atomic = op->atomic;
		emit(packer, BENCH_ATOMIC, op->atomic);
	}
}

static bool pack_op(struct packer *packer, const struct op *op, struct problem *problem)
{
	const char *old_id = op->old_id ? op->old_id : op->id;
	bool live;

	packer->simplified |= op->align || op->rcu || op->verb == VERB_WAIT ||
			      op->verb == VERB_RELOCATE || op->verb == VERB_RESET;
	if (op->verb == VERB_RESET)
		pack_reset(packer);
	if (packer->directives)
		pack_directives(packer, op);
	if (op->verb != VERB_ALLOC && op->verb != VERB_REALLOC && op->verb != VERB_FREE)
		return true;

	if (op->size > G_MAXINT32)
		return refuse(problem, "a size must be under 2 GiB");
	live = blocks_find(packer->blocks, old_id);
	if (!op->logged && live == (op->verb == VERB_ALLOC))
		return refuse(problem, "'%s' is %s live", op->id, live ? "already" : "not");
	if (op->verb == VERB_FREE)
		pack_free(packer, op->id);
	else
		pack_request(packer, op, old_id);

	if (packer->slots > LIVE_IDS_MAX)
		return refuse(problem, "more than %u IDs are live", LIVE_IDS_MAX);
	return packer->ops <= MAX_OPS || refuse(problem, "more than %u calls", MAX_OPS);
}

static void free_the_rest(struct packer *packer)
{
	g_autofree bool *is_free = g_new0(bool, packer->slots);

	for (guint i = 0; i < packer->free_slots->len; i++)
		is_free[g_array_index(packer->free_slots, __u32, i)] = true;
	for (__u32 slot = 0; slot < packer->slots; slot++)
		if (!is_free[slot])
			emit(packer, slot, 0);
}

int main(int argc, char **argv)
{
	struct packer packer = { blocks_new(), g_array_new(false, false, sizeof(__u32)) };
	struct workload *workload = workload_new(STDIN_FILENO);
	const char *name = argv[argc - 1];
	enum read_result result;
	struct problem problem;
	struct op op;

	if (argc != 3)
		die("usage: pack calls|all NAME");
	packer.directives = g_str_equal(argv[1], "all");
	while ((result = workload_next(workload, &op, &problem)) != READ_END) {
		if (result == READ_OK && pack_op(&packer, &op, &problem))
			continue;
		problem_print(&problem, name);
		return EXIT_FAILURE;
	}
	if (!packer.slots)
		die("%s: it allocates nothing", name);
	if (packer.simplified && packer.directives)
		message("%s: the benchmark ignores alignments, waits and relocations, and plays resets and RCU frees as plain frees",
			name);
	if (!packer.directives)
		free_the_rest(&packer);
	if (fflush(stdout) || ferror(stdout))
		die("%s: cannot write the packed trace", name);
	return EXIT_SUCCESS;
}
