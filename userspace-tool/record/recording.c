// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>

#include "recording.h"
#include "support/memory.h"
#include "workload/syntax.h"

struct live_heap {
	int64_t number; /* first, as it is the key */
	GHashTable *blocks;
};

struct live_block {
	uint64_t offset; /* first, as it is the key */
	uint64_t id;
};

static void free_heap(gpointer heap)
{
	g_hash_table_unref(((struct live_heap *)heap)->blocks);
	g_free(heap);
}

void recording_start(struct recording *recording, FILE *out)
{
	*recording = (struct recording){ .out = out, .cpu = UINT_MAX };
	recording->heaps = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_heap, NULL);
	recording->dropped = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	fprintf(out, "format %d\n", WORKLOAD_FORMAT);
}

void recording_end(struct recording *recording)
{
	g_hash_table_unref(recording->heaps);
	g_array_unref(recording->dropped);
}

static GHashTable *blocks_in(struct recording *recording, int64_t number)
{
	struct live_heap *heap = g_hash_table_lookup(recording->heaps, &number);

	if (!heap) {
		heap = memory_alloc(sizeof(*heap));
		heap->number = number;
		heap->blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
		g_hash_table_add(recording->heaps, heap);
	}
	return heap->blocks;
}

/* Forgets the block at a place. Returns its ID, or 0 if none is known there. */
static uint64_t take(struct recording *recording, const struct place *place)
{
	GHashTable *blocks = blocks_in(recording, place->heap);
	const struct live_block *block = g_hash_table_lookup(blocks, &place->offset);
	uint64_t id = block ? block->id : 0;

	g_hash_table_remove(blocks, &place->offset);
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

	*block = (struct live_block){ call->block.offset, id ?: ++recording->last_id };
	/* Its free must have been among the events that were lost. */
	if (displaced)
		print_op(recording, call, VERB_FREE, displaced);
	recording->unknown += call->verb == VERB_REALLOC && !id;
	print_op(recording, call, id ? VERB_REALLOC : VERB_ALLOC, block->id);
	g_hash_table_add(blocks_in(recording, call->block.heap), block);
}

/* ptpool_reset() frees a heap's blocks without an event for each. */
static void drop_heap(struct recording *recording, int64_t number)
{
	GHashTableIter iterator;
	gpointer block;

	g_hash_table_iter_init(&iterator, blocks_in(recording, number));
	while (g_hash_table_iter_next(&iterator, &block, NULL))
		g_array_append_val(recording->dropped, ((struct live_block *)block)->id);
	g_hash_table_remove(recording->heaps, &number);
}

static gint oldest_first(gconstpointer a, gconstpointer b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

/* Only once the pool is used again: the blocks that its destruction drops were live at the end. */
static void free_dropped(struct recording *recording, const struct call *call)
{
	g_array_sort(recording->dropped, oldest_first);
	for (guint i = 0; i < recording->dropped->len; i++)
		print_op(recording, call, VERB_FREE,
			 g_array_index(recording->dropped, uint64_t, i));
	g_array_set_size(recording->dropped, 0);
}

void recording_add(struct recording *recording, const struct call *call)
{
	if (call->verb == VERB_TRIM) {
		drop_heap(recording, call->block.heap);
		return;
	}
	if (recording->dropped->len)
		free_dropped(recording, call);

	if (call->verb == VERB_FREE) {
		uint64_t id = take(recording, &call->block);

		if (id)
			print_op(recording, call, VERB_FREE, id);
		recording->unknown += !id;
	} else if (call->block.heap >= 0) {
		add_request(recording, call);
	} else if (call->size) {
		recording->failed++;
		fprintf(recording->out, "# " NOTE_FAILED " %s", verb_name(call->verb));
		print_request(call, recording->out);
	}
}
