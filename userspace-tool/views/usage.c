// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "holes.h"
#include "pool/chunk.h"
#include "pool/debugfs.h"
#include "pool/parse.h"
#include "pool/verify.h"
#include "support/text.h"
#include "usage.h"

static uint64_t alignment_of(const struct chunk *chunk)
{
	return 1U << __builtin_ctz((chunk->offset + BLOCK_OFFSET) | 1U << PAGE_ORDER);
}

static void add_chunk(struct heap_usage *heap, const struct chunk *chunk)
{
	uint64_t end = (uint64_t)chunk->offset + chunk->size;

	heap->size = MAX(heap->size, end + FENCEPOST_BYTES);
	if (chunk->state == CHUNK_USED) {
		heap->blocks++;
		heap->used += chunk->size;
		heap->used_if_aligned += round_up_to(chunk->size, alignment_of(chunk));
	} else if (CHUNK_FREE_STATES & 1U << chunk->state) {
		heap->free += chunk->size;
		heap->top += chunk->state == CHUNK_TOP ? chunk->size : 0;
	} else if (chunk->state == CHUNK_DAMAGED) {
		heap->damaged += chunk->size;
	} else {
		heap->cached += chunk->size;
	}
}

static void add_sparse(struct usage *usage, const struct heap_usage *heap)
{
	struct heap_usage *sum = &usage->in_sparse;

	g_array_append_vals(usage->sparse, heap, 1);
	sum->size += heap->size;
	sum->blocks += heap->blocks;
	sum->used += heap->used;
	sum->used_if_aligned += heap->used_if_aligned;
	sum->free += heap->free;
	sum->top += heap->top;
}

static void add_heap(struct usage *usage, const struct heap_usage *heap)
{
	uint64_t headers = MIN(heap->blocks * CHUNK_HEADER_BYTES, heap->used);
	uint64_t *bytes = usage->bytes;

	usage->mapped += heap->used + heap->cached + heap->free + heap->damaged + FENCEPOST_BYTES;
	usage->blocks += heap->blocks;
	bytes[PART_LIVE] += heap->used - headers;
	bytes[PART_HEADERS] += headers;
	bytes[PART_CACHED] += heap->cached;
	bytes[PART_DAMAGED] += heap->damaged;

	if (!strcmp(heap->arena, "reserve")) {
		bytes[PART_RESERVE] += heap->free + FENCEPOST_BYTES;
	} else if (!heap->used && !heap->damaged) {
		bytes[PART_EMPTY] += heap->free + FENCEPOST_BYTES;
		usage->trimmable += heap->size;
	} else {
		bytes[PART_HEADERS] += FENCEPOST_BYTES;
		bytes[PART_PINNED] += heap->free;
		usage->unused_tops += heap->top;
		if (heap->used && heap->used < heap->size / 4)
			add_sparse(usage, heap);
	}
}

static struct heap_usage start_heap(uint64_t number, const json_object *heaps)
{
	const json_object *listed = heaps_find(heaps, number);
	struct heap_usage heap = { .number = number };

	/* A busy pool may have mapped the heap since its list was read. */
	g_strlcpy(heap.arena, listed ? json_get_text(listed, "arena") : "?", sizeof(heap.arena));
	heap.draining = json_get_number(listed, "draining");
	return heap;
}

static void read_chunks(struct usage *usage, const char *pool)
{
	json_object *heaps = read_heaps(pool);
	struct holes *holes = holes_new();
	struct heap_usage heap = {};
	struct pool_file file;
	struct chunk chunk;

	pool_file_open(&file, pool, "chunks");
	while (chunk_next(&file, &chunk)) {
		if (heap.size && heap.number != chunk.heap)
			add_heap(usage, &heap);
		if (!heap.size || heap.number != chunk.heap)
			heap = start_heap(chunk.heap, heaps);
		add_chunk(&heap, &chunk);
		if (strcmp(heap.arena, "reserve") != 0)
			holes_add(holes, &chunk, heap.arena, heap.draining);
	}
	if (heap.size)
		add_heap(usage, &heap);
	pool_file_close(&file);
	json_object_put(heaps);
	usage->alignment_gaps = holes_alignment_gaps(holes);
	usage->relocatable = holes_relocatable(holes);
	holes_free(holes);
}

static gint most_free_first(gconstpointer a, gconstpointer b)
{
	const struct heap_usage *first = a, *second = b;

	return (first->free < second->free) - (first->free > second->free);
}

static size_t heaps_of(const json_object *site)
{
	return json_object_array_length(json_object_object_get(site, "heaps"));
}

static int most_heaps_first(const void *a, const void *b)
{
	const json_object *first = *(json_object *const *)a, *second = *(json_object *const *)b;

	if (heaps_of(first) != heaps_of(second))
		return heaps_of(first) < heaps_of(second) ? 1 : -1;
	return json_get_number(first, "blocks") < json_get_number(second, "blocks") ? 1 : -1;
}

static void add_site(struct usage *usage, json_object *by_stack, const json_object *site)
{
	json_object *stack = json_object_object_get(site, "stack");
	json_object *heap = json_object_object_get(site, "heap");
	const char *key = json_object_to_json_string(stack);
	json_object *sum = json_object_object_get(by_stack, key);

	if (!sum) {
		sum = json_append_object(usage->sites);
		json_object_object_add(by_stack, key, json_object_get(sum));
		json_object_object_add(sum, "stack", json_object_get(stack));
		json_set_array(sum, "heaps");
	}
	json_set_number(sum, "blocks",
			json_get_number(sum, "blocks") + json_get_number(site, "blocks"));
	json_set_number(sum, "bytes",
			json_get_number(sum, "bytes") + json_get_number(site, "bytes"));
	if (heap)
		json_object_array_add(json_object_object_get(sum, "heaps"), json_object_get(heap));
}

/* A dump of format 1 has only the stacks of the whole pool, and those must do. */
static void read_pinning_sites(struct usage *usage, const char *pool)
{
	g_autoptr(GHashTable) sparse = g_hash_table_new(g_int64_hash, g_int64_equal);
	bool by_heap = json_get_number(usage->stats, "format") >= 2;
	const char *name = by_heap ? "leaks_by_heap" : "leaks";
	json_object *by_stack = json_object_new_object();
	json_object *sites;
	const json_object *site;

	for (guint i = 0; i < usage->sparse->len; i++)
		g_hash_table_add(sparse, (gpointer)&usage_sparse(usage, i)->number);
	verify_file(pool, name);
	sites = read_sites(pool, name);
	json_for_each(site, sites)
		if (!by_heap ||
		    g_hash_table_contains(sparse, &(uint64_t){ json_get_number(site, "heap") }))
			add_site(usage, by_stack, site);
	json_object_array_sort(usage->sites, most_heaps_first);
	json_object_put(sites);
	json_object_put(by_stack);
}

void usage_load(struct usage *usage, const char *pool)
{
	*usage = (struct usage){
		.stats = require_stats(pool),
		.sparse = g_array_new(FALSE, FALSE, sizeof(struct heap_usage)),
		.sites = json_object_new_array(),
	};
	read_chunks(usage, pool);
	if (debugfs_has_file(pool, "check")) {
		verify_file(pool, "check");
		usage->problems = read_problems(pool);
	}
	g_array_sort(usage->sparse, most_free_first);
	if (usage->sparse->len && stats_has_flag(usage->stats, "track"))
		read_pinning_sites(usage, pool);
}

void usage_unload(struct usage *usage)
{
	json_object_put(usage->stats);
	json_object_put(usage->sites);
	json_object_put(usage->problems);
	g_array_unref(usage->sparse);
}

bool usage_is_damaged(const struct usage *usage)
{
	static const char *const counters[] = { "set_aside", "fault_header", "fault_link",
						"fault_red_zone", "fault_poison" };

	for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
		if (json_get_number(usage->stats, counters[i]))
			return true;
	return usage->problems || usage->bytes[PART_DAMAGED];
}
