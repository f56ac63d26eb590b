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

void recording_start(struct recording *recording, FILE *out, const struct callers *callers)
{
	*recording = (struct recording){ .out = out, .cpu = UINT_MAX, .callers = callers };
	recording->kmem = callers ? kmem_new() : NULL;
	recording->heaps = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_heap, NULL);
	recording->dropped = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	/* The oldest format that will do: "kmalloc=" came with the second. */
	fprintf(out, "format %d\n", callers ? 2 : 1);
}

void recording_end(struct recording *recording)
{
	g_clear_pointer(&recording->kmem, kmem_free);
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

static void print_request(const struct op *op, FILE *out)
{
	fprintf(out, " %" PRIu64, op->size);
	if (op->align)
		fprintf(out, " align=%" PRIu64, op->align);
	if (op->atomic)
		fputs(" atomic", out);
	if (op->kmalloc_bytes)
		fprintf(out, " kmalloc=%" PRIu64, op->kmalloc_bytes);
	fputc('\n', out);
}

static void print_failure(struct recording *recording, enum verb verb, const struct op *request)
{
	recording->failed++;
	fprintf(recording->out, "# " NOTE_FAILED " %s", verb_name(verb));
	print_request(request, recording->out);
}

static void print_op(struct recording *recording, const struct op *op)
{
	if (op->verb == VERB_CPU) {
		fprintf(recording->out, "cpu %u\n", op->cpu);
		return;
	}
	recording->operations++;
	fprintf(recording->out, "%s %s", verb_name(op->verb), op->id);
	if (op->verb == VERB_FREE)
		fputc('\n', recording->out);
	else
		print_request(op, recording->out);
}

static struct op request_of(const struct call *call)
{
	return (struct op){ .size = call->size, .align = call->align, .atomic = call->atomic };
}

static void print_call(struct recording *recording, const struct call *call, enum verb verb,
		       uint64_t id)
{
	struct op op = request_of(call);
	char name[24];

	if (call->cpu != recording->cpu)
		print_op(recording, &(struct op){ .verb = VERB_CPU, .cpu = call->cpu });
	recording->cpu = call->cpu;
	snprintf(name, sizeof(name), "%" PRIu64, id);
	op.verb = verb;
	op.id = name;
	print_op(recording, &op);
}

static void add_request(struct recording *recording, const struct call *call)
{
	uint64_t id = call->verb == VERB_REALLOC ? take(recording, &call->old) : 0;
	uint64_t displaced = take(recording, &call->block);
	struct live_block *block = memory_alloc(sizeof(*block));

	*block = (struct live_block){ call->block.offset, id ?: ++recording->last_id };
	/* Its free must have been among the events that were lost. */
	if (displaced)
		print_call(recording, call, VERB_FREE, displaced);
	recording->unknown += call->verb == VERB_REALLOC && !id;
	print_call(recording, call, id ? VERB_REALLOC : VERB_ALLOC, block->id);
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
		print_call(recording, call, VERB_FREE,
			   g_array_index(recording->dropped, uint64_t, i));
	g_array_set_size(recording->dropped, 0);
}

static void add_pool_call(struct recording *recording, const struct call *call)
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
			print_call(recording, call, VERB_FREE, id);
		recording->unknown += !id;
	} else if (call->block.heap >= 0) {
		add_request(recording, call);
	} else if (call->size) {
		struct op request = request_of(call);

		print_failure(recording, call->verb, &request);
	}
}

static void add_kmem_call(struct recording *recording, const struct call *call)
{
	const struct kmem_event event = {
		.verb = call->verb,
		.caller = callers_find(recording->callers, call->site),
		.site = call->site,
		.cpu = call->cpu,
		.address = call->block.offset,
		.size = call->size,
		.kmalloc_bytes = call->kmalloc_bytes,
		.gfp = call->gfp,
	};

	kmem_add(recording->kmem, &event);
}

void recording_add(struct recording *recording, const struct call *call)
{
	if (recording->kmem)
		add_kmem_call(recording, call);
	else
		add_pool_call(recording, call);
}

void recording_flush(struct recording *recording, unsigned int held)
{
	struct op op;

	while (recording->kmem && kmem_next(recording->kmem, held, &op))
		if (op.verb == VERB_FAILED)
			print_failure(recording, VERB_ALLOC, &op);
		else
			print_op(recording, &op);
}
