// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "diff.h"
#include "pool/chunk.h"
#include "pool/parse.h"
#include "pool/verify.h"
#include "support/text.h"

#define SIZES_SHOWN 20
#define SITES_SHOWN 5

/* The live blocks of one size, or from one stack. */
struct group {
	uint64_t blocks, bytes;
	json_object *label; /* the size, or the array of frames */
};

/* A table leads from the JSON text of a label to its group. */
struct holdings {
	json_object *stats;
	uint64_t blocks, bytes, damaged_bytes;
	GHashTable *sizes;
	GHashTable *sites; /* NULL unless the pool is tracked */
};

static void free_group(gpointer group)
{
	json_object_put(((struct group *)group)->label);
	g_free(group);
}

static GHashTable *groups_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_group);
}

/* Takes over the reference to @label. */
static void groups_add(GHashTable *groups, json_object *label, uint64_t blocks, uint64_t bytes)
{
	const char *key = json_object_to_json_string(label);
	struct group *group = g_hash_table_lookup(groups, key);

	if (!group) {
		group = g_new0(struct group, 1);
		group->label = json_object_get(label);
		g_hash_table_insert(groups, g_strdup(key), group);
	}
	group->blocks += blocks;
	group->bytes += bytes;
	json_object_put(label);
}

static void read_sizes(struct holdings *holdings, const char *pool)
{
	struct pool_file file;
	struct chunk chunk;

	verify_file(pool, "arenas");
	verify_file(pool, "chunks");
	holdings->sizes = groups_new();
	pool_file_open(&file, pool, "chunks");
	while (chunk_next(&file, &chunk)) {
		if (chunk.state == CHUNK_DAMAGED)
			holdings->damaged_bytes += chunk.size;
		if (chunk.state != CHUNK_USED)
			continue;
		holdings->blocks++;
		holdings->bytes += chunk.size;
		groups_add(holdings->sizes, json_object_new_uint64(chunk.size), 1, chunk.size);
	}
	pool_file_close(&file);
}

static void read_stacks(struct holdings *holdings, const char *pool)
{
	json_object *sites, *site;

	verify_file(pool, "leaks");
	holdings->sites = groups_new();
	sites = read_sites(pool, "leaks");
	json_for_each(site, sites)
		groups_add(holdings->sites, json_object_get(json_object_object_get(site, "stack")),
			   json_get_number(site, "blocks"), json_get_number(site, "bytes"));
	json_object_put(sites);
}

struct holdings *holdings_read(const char *pool)
{
	struct holdings *holdings = g_new0(struct holdings, 1);

	verify_file(pool, "stats");
	holdings->stats = require_stats(pool);
	read_sizes(holdings, pool);
	if (stats_has_flag(holdings->stats, "track"))
		read_stacks(holdings, pool);
	return holdings;
}

void holdings_free(struct holdings *holdings)
{
	json_object_put(holdings->stats);
	g_hash_table_unref(holdings->sizes);
	g_clear_pointer(&holdings->sites, g_hash_table_unref);
	g_free(holdings);
}

/* Ties go by the whole text, so that the order does not depend on the hash table's. */
static int most_growth_first(const void *a, const void *b)
{
	json_object *first = *(json_object *const *)a, *second = *(json_object *const *)b;
	uint64_t one = json_get_number(first, "growth"), other = json_get_number(second, "growth");

	if (one != other)
		return one > other ? -1 : 1;
	return g_strcmp0(json_object_to_json_string(first), json_object_to_json_string(second));
}

static void add_grown(json_object *rows, const char *label_key, GHashTable *old, GHashTable *new)
{
	static const struct group none;
	GHashTableIter iterator;
	gpointer key, value;

	g_hash_table_iter_init(&iterator, new);
	while (g_hash_table_iter_next(&iterator, &key, &value)) {
		const struct group *before = g_hash_table_lookup(old, key);
		const struct group *now = value;
		json_object *row;

		before = before ?: &none;
		if (now->bytes <= before->bytes)
			continue;
		row = json_append_object(rows);
		json_object_object_add(row, label_key, json_object_get(now->label));
		json_set_number(row, "old_blocks", before->blocks);
		json_set_number(row, "new_blocks", now->blocks);
		json_set_number(row, "growth", now->bytes - before->bytes);
	}
	json_object_array_sort(rows, most_growth_first);
}

static json_object *totals_json(const struct holdings *holdings)
{
	json_object *totals = json_object_new_object();

	json_set_number(totals, "blocks", holdings->blocks);
	json_set_number(totals, "in_use", holdings->bytes);
	json_set_number(totals, "mapped", json_get_number(holdings->stats, "mapped"));
	json_set_number(totals, "damaged", holdings->damaged_bytes);
	return totals;
}

json_object *diff_json(const struct holdings *old, const struct holdings *new)
{
	json_object *diff = json_object_new_object();

	json_set_text(diff, "pool", json_get_text(new->stats, "pool"));
	json_object_object_add(diff, "old", totals_json(old));
	json_object_object_add(diff, "new", totals_json(new));
	add_grown(json_set_array(diff, "sizes"), "size", old->sizes, new->sizes);
	if (old->sites && new->sites)
		add_grown(json_set_array(diff, "sites"), "stack", old->sites, new->sites);
	return diff;
}

static struct size_text count_text(uint64_t count)
{
	struct size_text text;

	snprintf(text.text, sizeof(text.text), "%" PRIu64, count);
	return text;
}

static void add_total(GPtrArray *table, const json_object *diff, const char *label, const char *key,
		      struct size_text (*format)(uint64_t value))
{
	uint64_t old = json_get_number(json_object_object_get(diff, "old"), key);
	uint64_t new = json_get_number(json_object_object_get(diff, "new"), key);
	const char *sign = new > old ? "+" : "-";

	table_add(table, "%s\t%s\t%s\t%s%s", label, format(old).text, format(new).text,
		  new == old ? "" : sign, format(MAX(old, new) - MIN(old, new)).text);
}

static void print_totals(const json_object *diff, FILE *out)
{
	g_autofree char *name = text_printable(json_get_text(diff, "pool"));
	g_autofree char *header = g_strdup_printf("Pool %s\tOLD\tNEW\tCHANGE", name);
	GPtrArray *table = table_new(header);

	add_total(table, diff, "live blocks", "blocks", count_text);
	add_total(table, diff, "in use", "in_use", size_rounded);
	add_total(table, diff, "mapped", "mapped", size_rounded);
	/* The blocks in a damaged stretch are not counted, and could be taken for freed ones. */
	if (json_get_number(json_object_object_get(diff, "old"), "damaged") ||
	    json_get_number(json_object_object_get(diff, "new"), "damaged"))
		add_total(table, diff, "damaged", "damaged", size_rounded);
	table_print(table, "lrrr", out);
}

static void print_rest(const json_object *rows, size_t shown, const char *noun, FILE *out)
{
	size_t count = json_object_array_length(rows);
	uint64_t growth = 0;

	for (size_t i = shown; i < count; i++)
		growth += json_get_number(json_object_array_get_idx(rows, i), "growth");
	if (!count)
		fprintf(out, "\nNo %s has grown.\n", noun);
	else if (count > shown)
		fprintf(out, "%zu more %s%s grew by %s; --json has all.\n", count - shown, noun,
			plural(count - shown), size_rounded(growth).text);
}

static void print_sizes(const json_object *sizes, FILE *out)
{
	size_t shown = MIN(json_object_array_length(sizes), SIZES_SHOWN);
	GPtrArray *table;

	if (!shown)
		return;
	table = table_new("CHUNK SIZE\tOLD BLOCKS\tNEW BLOCKS\tGROWTH");
	for (size_t i = 0; i < shown; i++) {
		const json_object *row = json_object_array_get_idx(sizes, i);
		uint64_t size = json_get_number(row, "size");

		table_add(table, "%" PRIu64 " (0x%" PRIx64 ")\t%s\t%s\t+%s", size, size,
			  json_get_text(row, "old_blocks"), json_get_text(row, "new_blocks"),
			  size_rounded(json_get_number(row, "growth")).text);
	}
	fputc('\n', out);
	table_print(table, "rrrr", out);
}

static void print_site(const json_object *site, FILE *out)
{
	json_object *stack = json_object_object_get(site, "stack");
	json_object *frame;

	fprintf(out, "\n+%s, from %s to %s blocks, allocated by:\n",
		size_rounded(json_get_number(site, "growth")).text,
		json_get_text(site, "old_blocks"), json_get_text(site, "new_blocks"));
	json_for_each(frame, stack) {
		g_autofree char *safe = text_printable(json_object_get_string(frame));

		fprintf(out, "  %s\n", safe);
	}
	if (!json_object_array_length(stack))
		fputs("  (no stack was saved)\n", out);
}

void diff_print(const json_object *diff, FILE *out)
{
	const json_object *sizes = json_object_object_get(diff, "sizes");
	const json_object *sites = json_object_object_get(diff, "sites");

	print_totals(diff, out);
	print_sizes(sizes, out);
	print_rest(sizes, SIZES_SHOWN, "size", out);
	if (!sites)
		return;
	for (size_t i = 0; i < MIN(json_object_array_length(sites), SITES_SHOWN); i++)
		print_site(json_object_array_get_idx(sites, i), out);
	print_rest(sites, SITES_SHOWN, "stack", out);
}
