// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>

#include "pool/debugfs.h"
#include "pool/parse.h"
#include "support/text.h"
#include "top.h"

/* The title, the table's header, the line on pools left out, and the cursor's. */
#define OTHER_LINES 4

struct rates {
	bool known;
	double growth; /* of the mapped bytes */
	double failures;
};

static int largest_first(const void *a, const void *b)
{
	const json_object *first = *(json_object *const *)a, *second = *(json_object *const *)b;
	uint64_t one = json_get_number(first, "mapped"), other = json_get_number(second, "mapped");

	if (one != other)
		return one < other ? 1 : -1;
	return json_get_number(first, "id") > json_get_number(second, "id") ? 1 : -1;
}

void top_free(struct top *top)
{
	json_object_put(top->pools);
	json_object_put(top->earlier);
}

void top_sample(struct top *top)
{
	g_autoptr(GPtrArray) names = debugfs_pools();
	struct top next = { json_object_new_array(), json_object_new_object() };
	json_object *stats;

	next.time = g_get_monotonic_time();
	next.seconds = (double)(next.time - top->time) / G_USEC_PER_SEC;
	for (guint i = 0; i < names->len; i++) {
		stats = read_stats(names->pdata[i]);
		if (!stats)
			continue;
		/* The name in the JSON has lost the bytes that are not UTF-8. */
		json_object_set_userdata(stats, text_printable(names->pdata[i]),
					 json_object_free_userdata);
		json_object_array_add(next.pools, stats);
	}
	json_object_array_sort(next.pools, largest_first);
	if (top->pools)
		json_for_each(stats, top->pools)
			json_object_object_add(next.earlier, json_get_text(stats, "id"),
					       json_object_get(stats));
	else
		next.seconds = 0;
	top_free(top);
	*top = next;
}

static struct rates rates_of(const struct top *top, json_object *now)
{
	json_object *then = json_object_object_get(top->earlier, json_get_text(now, "id"));

	if (!then)
		return (struct rates){};
	return (struct rates){
		.known = true,
		.growth = ((double)json_get_number(now, "mapped") -
			   (double)json_get_number(then, "mapped")) /
			  top->seconds,
		.failures =
			((double)stats_sum(now, "failed_") - (double)stats_sum(then, "failed_")) /
			top->seconds,
	};
}

json_object *top_json(const struct top *top)
{
	json_object *object = json_object_new_object();
	json_object *stats;

	json_for_each(stats, top->pools) {
		struct rates rates = rates_of(top, stats);

		json_object_object_add(stats, "growth_per_second",
				       rates.known ? json_object_new_double(rates.growth) : NULL);
		json_object_object_add(stats, "failures_per_second",
				       rates.known ? json_object_new_double(rates.failures) : NULL);
	}
	json_object_object_add(object, "seconds", json_object_new_double(top->seconds));
	json_object_object_add(object, "pools", json_object_get(top->pools));
	return object;
}

static struct size_text reserve_share(const json_object *stats, const char *key)
{
	uint64_t reserve = json_get_number(stats, "reserve");
	struct size_text share = { "-" };

	if (reserve)
		snprintf(share.text, sizeof(share.text), "%.0f%%",
			 100.0 * (double)json_get_number(stats, key) / (double)reserve);
	return share;
}

static void add_row(GPtrArray *table, json_object *stats, struct rates rates)
{
	const char *name = json_object_get_userdata(stats);
	uint64_t limit = json_get_number(stats, "limit");
	char growth[32] = "-", failures[32] = "-";

	if (rates.known) {
		snprintf(growth, sizeof(growth), "%s%s",
			 rates.growth > 0 ? "+" :
			 rates.growth < 0 ? "-" :
					    "",
			 size_rounded((uint64_t)fabs(rates.growth)).text);
		snprintf(failures, sizeof(failures), "%.1f", rates.failures);
	}
	table_add(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64, name,
		  size_rounded(json_get_number(stats, "in_use")).text,
		  size_rounded(json_get_number(stats, "mapped")).text,
		  limit ? size_rounded(limit).text : "-", reserve_share(stats, "reserve_free").text,
		  reserve_share(stats, "reserve_lowest").text, growth, failures,
		  stats_sum(stats, "failed_"), stats_faults(stats));
}

void top_print(const struct top *top, unsigned int lines, FILE *out)
{
	GPtrArray *table = table_new(
		"POOL\tIN USE\tMAPPED\tLIMIT\tRESERVE FREE\tLOWEST\tGROWTH/S\tFAILS/S\tFAILED\tFAULTS");
	size_t count = json_object_array_length(top->pools);
	size_t most = lines > OTHER_LINES ? lines - OTHER_LINES : count;
	uint64_t in_use = 0, mapped = 0;
	json_object *stats;

	json_for_each(stats, top->pools) {
		in_use += json_get_number(stats, "in_use");
		mapped += json_get_number(stats, "mapped");
		if (table->len <= most)
			add_row(table, stats, rates_of(top, stats));
	}
	fprintf(out, "%zu pool%s: %s in use, %s mapped\n", count, plural(count),
		size_rounded(in_use).text, size_rounded(mapped).text);
	table_print(table, "lrrrrrrrrr", out);
	if (count > most)
		fprintf(out, "... and %zu more\n", count - most);
}
