// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "pool/parse.h"
#include "remedy.h"
#include "support/text.h"

/* Less than this, or than a tenth of the pool, is not worth anybody's time. */
#define WORTHWHILE_BYTES (64U << 10)
#define RECORD_AND_RUN "'ptpoolctl record' and then 'ptpoolctl run' find a value"

static const struct failure {
	const char *counter;
	const char *setting;
	const char *cause;
} failures[] = {
	{ "failed_limit", "limit", "the pool was at its limit" },
	{ "failed_reserve", "reserve", "an atomic request found no room in the reserve" },
	{ "failed_too_large", "max_request", "the size or the alignment was above max_request" },
	{ "failed_backing", NULL, "the kernel, a cgroup or device_limit refused a heap" },
	{ "failed_injected", "fail_nth", "a failure was injected through fail_nth" },
};

static int most_frequent_first(const void *a, const void *b)
{
	uint64_t first = json_get_number(*(json_object *const *)a, "count");
	uint64_t second = json_get_number(*(json_object *const *)b, "count");

	return (first < second) - (first > second);
}

json_object *remedy_failures(const struct usage *usage)
{
	json_object *list = json_object_new_array();

	for (const struct failure *kind = failures; kind < failures + G_N_ELEMENTS(failures);
	     kind++) {
		uint64_t count = json_get_number(usage->stats, kind->counter);
		json_object *entry, *value = NULL;

		if (!count)
			continue;
		entry = json_append_object(list);
		json_set_text(entry, "counter", kind->counter);
		json_set_number(entry, "count", count);
		json_object_object_add(entry, "setting",
				       kind->setting ? json_text(kind->setting) : NULL);
		if (kind->setting)
			value = json_object_get(
				json_object_object_get(usage->stats, kind->setting));
		json_object_object_add(entry, "value", value);
		json_set_text(entry, "cause", kind->cause);
	}
	json_object_array_sort(list, most_frequent_first);
	return list;
}

static json_object *G_GNUC_PRINTF(2, 3) advise(const char *action, const char *format, ...)
{
	g_autofree char *text = NULL;
	json_object *advice = json_object_new_object();
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	json_set_text(advice, "action", action);
	json_set_text(advice, "text", text);
	return advice;
}

static struct size_text setting(const struct usage *usage, const char *name)
{
	return size_exact(json_get_number(usage->stats, name));
}

/* A heap's top has not been used yet, so no survivor is to blame for it. */
static uint64_t holes(const struct usage *usage)
{
	return usage->in_sparse.free - usage->in_sparse.top;
}

static json_object *unpin(const struct usage *usage)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct heap_usage *sparse = &usage->in_sparse;

	g_string_printf(text,
			"Allocate long-lived blocks from a pool of their own, or free %s: "
			"up to %s could then go back.",
			sparse->blocks == 1 ? "the one survivor" : "the survivors",
			size_rounded(sparse->size - sparse->used).text);
	if (!stats_has_flag(usage->stats, "track"))
		g_string_append(text, " With PTPOOL_TRACK, this report says who allocated them.");
	return advise("separate-survivors", "%s", text->str);
}

/* Returns NULL if nothing has failed, or only on purpose. */
static json_object *stop_failures(const struct usage *usage)
{
	const char *worst = "";
	uint64_t most = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
		uint64_t count = json_get_number(usage->stats, failures[i].counter);

		if (count > most && strcmp(failures[i].counter, "failed_injected") != 0) {
			most = count;
			worst = failures[i].counter;
		}
	}
	if (!strcmp(worst, "failed_limit"))
		return advise("raise-limit", "Raise the limit of %s; " RECORD_AND_RUN ".",
			      setting(usage, "limit").text);
	if (!strcmp(worst, "failed_reserve") && !json_get_number(usage->stats, "reserve"))
		return advise("raise-reserve", "Give the pool a reserve; " RECORD_AND_RUN ".");
	if (!strcmp(worst, "failed_reserve"))
		return advise("raise-reserve", "Raise the reserve of %s; " RECORD_AND_RUN ".",
			      setting(usage, "reserve").text);
	if (!strcmp(worst, "failed_too_large"))
		return advise(
			"raise-max-request",
			"Ask for less, or raise max_request, which is %s; dmesg names the callers.",
			setting(usage, "max_request").text);
	if (!strcmp(worst, "failed_backing"))
		return advise(
			"add-memory",
			"Give the system or the pool's cgroup more memory, or raise device_limit "
			"if the pool belongs to /dev/ptpool.");
	return NULL;
}

/* What a reserve could lose and still be twice the most that was ever taken from it. */
static uint64_t spare_reserve(const struct usage *usage)
{
	uint64_t reserve = json_get_number(usage->stats, "reserve");
	uint64_t taken = reserve - MIN(reserve, json_get_number(usage->stats, "reserve_lowest"));

	return reserve - MIN(reserve, 2 * taken);
}

static json_object *save_memory(const struct usage *usage)
{
	uint64_t headers = usage->bytes[PART_HEADERS], reserve = spare_reserve(usage);
	uint64_t best = MAX(MAX(usage->trimmable, holes(usage)), MAX(reserve, headers));
	uint64_t whole = json_get_number(usage->stats, "reserve");

	if (best < MAX(WORTHWHILE_BYTES, usage->mapped / 10))
		return NULL;
	if (best == usage->trimmable)
		return advise("trim",
			      "Call ptpool_trim() after a burst, to give back %s at once; "
			      "an idle pool does so by itself after some seconds.",
			      size_rounded(best).text);
	if (best == holes(usage))
		return unpin(usage);
	if (best == reserve)
		return advise("lower-reserve",
			      "Lower the reserve of %s if the busiest time is past: "
			      "at most %s of it has been in use.",
			      size_exact(whole).text, size_rounded((whole - reserve) / 2).text);
	return advise("larger-blocks",
		      "Allocate fewer and larger blocks: they average %" PRIu64
		      " bytes, and each has a header of 8.",
		      usage->bytes[PART_LIVE] / MAX(usage->blocks, 1));
}

static json_object *no_remedy(const struct usage *usage)
{
	if (usage->bytes[PART_LIVE] >= MAX(WORTHWHILE_BYTES, usage->mapped / 2))
		return advise(
			"free-blocks",
			"Most of the pool is live blocks, so only freeing them helps. "
			"If they are leaks, 'ptpoolctl leaks' names them on a PTPOOL_TRACK pool.");
	if (usage->bytes[PART_PINNED] >= MAX(WORTHWHILE_BYTES, usage->mapped / 2) &&
	    json_get_number(usage->stats, "heap_size"))
		return advise("smaller-heaps",
			      "Use heaps smaller than %s, which are partly unused.",
			      setting(usage, "heap_size").text);
	return advise("none", "No single change would save much.");
}

json_object *remedy_best(const struct usage *usage)
{
	json_object *advice;

	if (usage->bytes[PART_DAMAGED] || stats_sum(usage->stats, "fault_"))
		return advise("fix-faults",
			      "Fix the driver first: the pool has caught wrong calls or damage, "
			      "and dmesg has the reports.");
	advice = stop_failures(usage) ?: save_memory(usage);
	return advice ?: no_remedy(usage);
}
