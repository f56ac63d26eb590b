// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "explain.h"
#include "support/text.h"
#include "workload/syntax.h"

#define OP_WIDTH 23
#define PLACE_WIDTH 18

static const struct {
	const char *taken; /* by an alloc or realloc */
	const char *freed;
} steps[] = {
	[PTPOOL_STEP_NONE] = { "served", "freed" },
	[PTPOOL_STEP_CACHE] = { "from the cache", "to the cache" },
	[PTPOOL_STEP_FASTBIN] = { "from a fastbin", "to a fastbin" },
	[PTPOOL_STEP_SMALL_BIN] = { "from a small bin", "to a small bin" },
	[PTPOOL_STEP_LAST_REMAINDER] = { "from the last remainder", "freed" },
	[PTPOOL_STEP_UNSORTED] = { "from the unsorted bin, an exact fit", "to the unsorted bin" },
	[PTPOOL_STEP_LARGE_BIN] = { "from its large bin, the best fit", "to a large bin" },
	[PTPOOL_STEP_BINMAP] = { "from a higher bin, by the binmap", "freed" },
	[PTPOOL_STEP_TOP] = { "from top", "into top" },
	[PTPOOL_STEP_OWN_HEAP] = { "from a heap of its own", "with its own heap" },
	[PTPOOL_STEP_ALIGNED_FIT] = { "from a free chunk that fits the alignment", "freed" },
	[PTPOOL_STEP_KEPT] = { "kept in place", "freed" },
	[PTPOOL_STEP_INTO_TOP] = { "grown into top", "freed" },
	[PTPOOL_STEP_INTO_NEXT] = { "grown into the next chunk", "freed" },
	[PTPOOL_STEP_ISOLATED] = { "served", "into an empty or draining heap" },
};

static const struct {
	uint32_t bit;
	const char *text;
} effects[] = {
	{ PTPOOL_DID_SPLIT, "split" },
	{ PTPOOL_DID_EXHAUST, "exhausted" },
	{ PTPOOL_DID_MOVE, "moved" },
	{ PTPOOL_DID_MERGE_PREV, "merged backward" },
	{ PTPOOL_DID_MERGE_NEXT, "merged forward" },
	{ PTPOOL_DID_CONSOLIDATE, "fastbins consolidated" },
	{ PTPOOL_DID_GROW, "new heap" },
	{ PTPOOL_DID_USE_RESERVE, "in the reserve" },
};

char *explain_result(const struct ptpool_ioc_op *result)
{
	GString *text = g_string_new(NULL);
	uint32_t unknown = result->effects;
	char place[64];

	snprintf(place, sizeof(place), "%llu+0x%x(0x%x)", result->heap, result->offset,
		 result->chunk_size);
	g_string_printf(text, "%-*s ", PLACE_WIDTH, place);

	if (result->code == PTPOOL_OP_FREE_RCU)
		g_string_append(text, "to be freed after a grace period");
	else if (result->code == PTPOOL_OP_RELOCATE)
		g_string_append(text, result->effects ? "relocated" : "left in place");
	else if (result->step >= G_N_ELEMENTS(steps))
		g_string_append_printf(text, "by step %u", result->step);
	else if (result->code == PTPOOL_OP_FREE)
		g_string_append(text, steps[result->step].freed);
	else
		g_string_append(text, steps[result->step].taken);

	for (size_t i = 0; i < G_N_ELEMENTS(effects); i++) {
		if (result->effects & effects[i].bit)
			g_string_append_printf(text, ", %s", effects[i].text);
		unknown &= ~effects[i].bit;
	}
	if (unknown)
		g_string_append_printf(text, ", effects %#x", unknown);
	return g_string_free(text, FALSE);
}

static char *describe(const struct op *op)
{
	GString *text = g_string_new(verb_name(op->verb));

	if (op->verb == VERB_REMARK)
		g_string_printf(text, "#%s%s", *op->remark ? " " : "", op->remark);
	if (op->id)
		g_string_append_printf(text, " %s", op->id);
	if (op->size)
		g_string_append_printf(text, " %" PRIu64, op->size);
	if (op->align)
		g_string_append_printf(text, " align=%" PRIu64, op->align);
	if (op->atomic)
		g_string_append(text, " atomic");
	if (op->rcu)
		g_string_append(text, " rcu");
	if (op->wait_ms)
		g_string_append_printf(text, " %.10g", op->wait_ms / 1000.0);
	if (op->has_byte)
		g_string_append_printf(text, " 0x%02x", op->byte);
	if (op->verb == VERB_CPU)
		g_string_append_printf(text, " %u", op->cpu);
	return g_strdelimit(g_string_free(text, FALSE), "\t", ' ');
}

void explain_op(const struct op *op, const char *outcome, FILE *out)
{
	char *text = describe(op);
	char *safe = text_printable(text);

	if (*outcome)
		fprintf(out, "%-*s %s\n", OP_WIDTH, safe, outcome);
	else
		fprintf(out, "%s\n", safe);
	g_free(safe);
	g_free(text);
}
