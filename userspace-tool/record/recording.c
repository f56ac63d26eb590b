// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>

#include "recording.h"
#include "support/memory.h"
#include "workload/syntax.h"

struct live_block {
	struct place place; /* first, as it is the key */
	uint64_t id;
};

static guint hash_place(gconstpointer key)
{
	const struct place *place = key;

	return (guint)(place->offset / 16 + (uint64_t)place->heap * 0x9e3779b1U);
}

static gboolean same_place(gconstpointer a, gconstpointer b)
{
	const struct place *first = a, *second = b;

	return first->heap == second->heap && first->offset == second->offset;
}

void recording_start(struct recording *recording, FILE *out)
{
	*recording = (struct recording){ .out = out, .cpu = UINT_MAX };
	recording->live = g_hash_table_new_full(hash_place, same_place, g_free, NULL);
	fprintf(out, "format %d\n", WORKLOAD_FORMAT);
}

void recording_end(struct recording *recording)
{
	g_hash_table_unref(recording->live);
}

/* Forgets the block at a place. Returns its ID, or 0 if none is known there. */
static uint64_t take(struct recording *recording, const struct place *place)
{
	const struct live_block *block = g_hash_table_lookup(recording->live, place);
	uint64_t id = block ? block->id : 0;

	g_hash_table_remove(recording->live, place);
	return id;
}

static void print_request(const struct call *call, FILE *out)
{
	fprintf(out, " %" PRIu64, call->size);
	if (call->align)
		fprintf(out, " align=%" PRIu64, call->align);
	fputs(call->atomic ? " atomic\n" : "\n", out);
}

static void print_op(struct recording *recording, const struct call *call, enum verb verb,
		     uint64_t id)
{
	if (call->cpu != recording->cpu)
		fprintf(recording->out, "cpu %u\n", call->cpu);
	recording->cpu = call->cpu;
	recording->operations++;

	fprintf(recording->out, "%s %" PRIu64, verb_name(verb), id);
	if (verb == VERB_FREE)
		fputc('\n', recording->out);
	else
		print_request(call, recording->out);
}

static void add_request(struct recording *recording, const struct call *call)
{
	uint64_t id = call->verb == VERB_REALLOC ? take(recording, &call->old) : 0;
	uint64_t displaced = take(recording, &call->block);
	struct live_block *block = memory_alloc(sizeof(*block));

	*block = (struct live_block){ call->block, id ?: ++recording->last_id };
	/* Its free must have been among the events that were lost. */
	if (displaced)
		print_op(recording, call, VERB_FREE, displaced);
	recording->unknown += call->verb == VERB_REALLOC && !id;
	print_op(recording, call, id ? VERB_REALLOC : VERB_ALLOC, block->id);
	g_hash_table_add(recording->live, block);
}

void recording_add(struct recording *recording, const struct call *call)
{
	if (call->verb == VERB_FREE) {
		uint64_t id = take(recording, &call->block);

		if (id)
			print_op(recording, call, VERB_FREE, id);
		recording->unknown += !id;
	} else if (call->block.heap >= 0) {
		add_request(recording, call);
	} else if (call->size) {
		recording->failed++;
		fprintf(recording->out, NOTE_FAILED "%s", verb_name(call->verb));
		print_request(call, recording->out);
	}
}
