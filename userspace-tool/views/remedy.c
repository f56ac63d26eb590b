// SPDX-License-Identifier: GPL-2.0
/*
 * tests/test_advice.py follows each piece of advice on random workloads: the failures must stop, or
 * three quarters of the saving must come. Advice that cannot pass does not belong here. A reserve,
 * for one, is never called too large, since a dump cannot know the next burst.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "pool/chunk.h"
#include "pool/parse.h"
#include "remedy.h"
#include "support/text.h"

/* The smallest automatic heap. Memory goes back in whole heaps, so estimates are off by as much. */
#define HEAP_BYTES (UINT64_C(64) << 10)
/* A smaller saving than this, or than a tenth of the pool, is not worth anybody's time. */
#define WORTHWHILE_BYTES (2 * HEAP_BYTES)
#define BLOCKS_IN_AN_ARRAY 16
#define RECORD_AND_RUN \
	"'ptpoolctl record' and then 'ptpoolctl run' find the values for 'ptpoolctl set'."

G_GNUC_PRINTF(3, 4)
static json_object *advise(json_object *list, const char *action, const char *format, ...)
{
	g_autofree char *text = NULL;
	json_object *advice = json_append_object(list);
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

static bool is_mostly_live(const struct usage *usage)
{
	return usage->bytes[PART_LIVE] >= MAX(HEAP_BYTES, usage->mapped / 2);
}

static void raise_limit(json_object *list, const struct usage *usage)
{
	advise(list, "raise-limit", "Raise the limit of %s. " RECORD_AND_RUN "%s",
	       setting(usage, "limit").text,
	       is_mostly_live(usage) ? " A leak would fill any limit; 'ptpoolctl diff' finds one." :
				       "");
}

static void raise_reserve(json_object *list, const struct usage *usage)
{
	if (json_get_number(usage->stats, "reserve"))
		advise(list, "raise-reserve", "Raise the reserve of %s. " RECORD_AND_RUN,
		       setting(usage, "reserve").text);
	else
		advise(list, "raise-reserve", "Give the pool a reserve. " RECORD_AND_RUN);
}

static void raise_max_request(json_object *list, const struct usage *usage)
{
	advise(list, "raise-max-request",
	       "Ask for less, or raise max_request, which is %s. dmesg names the callers that did not pass __GFP_NOWARN.",
	       setting(usage, "max_request").text);
}

static void add_memory(json_object *list, const struct usage *usage G_GNUC_UNUSED)
{
	advise(list, "add-memory",
	       "Give the system or the pool's cgroup more memory, or raise device_limit if the pool belongs to /dev/ptpool.");
}

static const struct failure {
	const char *counter;
	const char *setting;
	const char *cause;
	void (*remedy)(json_object *list, const struct usage *usage);
} failures[] = {
	{ "failed_limit", "limit", "the pool was at its limit", raise_limit },
	{ "failed_reserve", "reserve", "an atomic request found no room in the reserve",
	  raise_reserve },
	{ "failed_too_large", "max_request", "the size or the alignment was above max_request",
	  raise_max_request },
	{ "failed_backing", NULL, "the kernel, a cgroup or device_limit refused a heap",
	  add_memory },
	{ "failed_injected", "fail_nth", "a failure was injected through fail_nth" },
};

static int largest_first(const void *a, const void *b, const char *key)
{
	uint64_t first = json_get_number(*(json_object *const *)a, key);
	uint64_t second = json_get_number(*(json_object *const *)b, key);

	return (first < second) - (first > second);
}

static int most_frequent_first(const void *a, const void *b)
{
	return largest_first(a, b, "recent") ?: largest_first(a, b, "count");
}

static int largest_saving_first(const void *a, const void *b)
{
	return largest_first(a, b, "saving");
}

/* The failures since the setting last changed. Where a dump does not say, that is all of them. */
static uint64_t recent_failures(const struct usage *usage, const char *counter)
{
	g_autofree char *recent = g_strconcat("recent_", counter, NULL);

	return json_get_number(usage->stats,
			       json_object_object_get(usage->stats, recent) ? recent : counter);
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
		json_set_number(entry, "recent", MIN(count, recent_failures(usage, kind->counter)));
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

static void fix_faults(json_object *list, const struct usage *usage)
{
	if (stats_sum(usage->stats, "fault_"))
		advise(list, "fix-faults",
		       "Fix the driver first: the pool has caught wrong calls or damage, and dmesg has the reports.");
	else if (usage_is_damaged(usage))
		advise(list, "fix-faults",
		       "Fix the driver first: it has overwritten memory, and 'ptpoolctl check' says where. PTPOOL_RED_ZONE with PTPOOL_TRACK names a block that overflows.");
}

static void stop_failures(json_object *list, const struct usage *usage)
{
	json_object *counted = remedy_failures(usage);
	const json_object *entry;

	json_for_each(entry, counted) {
		const struct failure *kind = failures;

		while (strcmp(kind->counter, json_get_text(entry, "counter")) != 0)
			kind++;
		if (kind->remedy && json_get_number(entry, "recent"))
			kind->remedy(list, usage);
	}
	json_object_put(counted);
}

static uint64_t less(uint64_t bytes, uint64_t part)
{
	return bytes - MIN(bytes, part);
}

/* The last heap of a smaller pool may be all but empty. */
static uint64_t one_heap(const struct usage *usage)
{
	return MAX(HEAP_BYTES, json_get_number(usage->stats, "heap_size"));
}

static bool is_worthwhile(const struct usage *usage, uint64_t saving)
{
	return saving >= MAX(WORTHWHILE_BYTES, usage->mapped / 10);
}

/* @how is the first half of a sentence, and @note is empty or starts with a space. */
static void offer(json_object *list, const struct usage *usage, const char *action, uint64_t saving,
		  const char *how, const char *note)
{
	if (is_worthwhile(usage, saving))
		json_set_number(advise(list, action, "%s, to save about %s.%s", how,
				       size_rounded(saving).text, note),
				"saving", saving);
}

/* Their own pool needs room for them too. A heap's top is unused, and no survivor is to blame. */
static uint64_t saving_without_survivors(const struct usage *usage)
{
	const struct heap_usage *sparse = &usage->in_sparse;
	uint64_t needed = MAX(sparse->used * 3 / 2, sparse->used_if_aligned);

	return less(sparse->size - sparse->top, round_up_to(needed, HEAP_BYTES));
}

/* The module packs less tightly than the estimate does, and to it a cached chunk is no hole. */
static uint64_t saving_by_relocation(const struct usage *usage)
{
	return less(usage->relocatable,
		    usage->bytes[PART_LIVE] / 8 + usage->bytes[PART_CACHED] + HEAP_BYTES);
}

/* Automatic heaps leave some room unused as well. */
static uint64_t saving_with_automatic_heaps(const struct usage *usage)
{
	uint64_t rest = usage->mapped - usage->unused_tops;

	if (!json_get_number(usage->stats, "heap_size"))
		return 0;
	return less(usage->unused_tops, MAX(2 * HEAP_BYTES, rest / 4));
}

/* In a pool with many holes, fewer headers would only make the holes larger. */
static uint64_t saving_with_arrays(const struct usage *usage)
{
	uint64_t headers = usage->blocks * CHUNK_HEADER_BYTES;

	if (usage->bytes[PART_PINNED] > headers / 2)
		return 0;
	return less(headers, headers / BLOCKS_IN_AN_ARRAY + one_heap(usage));
}

/* A block that moves loses its alignment, and aligned ones bring their gaps to any other pool. */
static void close_holes(json_object *list, const struct usage *usage)
{
	uint64_t gaps = less(usage->alignment_gaps, one_heap(usage));

	offer(list, usage, "align-less", gaps, "Ask for less alignment",
	      " That much lies in gaps before aligned blocks. Each block has a header, so two that are aligned to their size cannot be neighbours.");
	if (is_worthwhile(usage, usage->alignment_gaps))
		return;
	offer(list, usage, "relocate", saving_by_relocation(usage),
	      "Call ptpool_relocate() for every block, twice over, and then ptpool_trim()",
	      " A block that moves loses its alignment.");
	offer(list, usage, "separate-survivors", saving_without_survivors(usage),
	      "Allocate the long-lived blocks from a pool of their own",
	      stats_has_flag(usage->stats, "track") ?
		      "" :
		      " With PTPOOL_TRACK, this report says who allocated them.");
}

static void save_memory(json_object *list, const struct usage *usage)
{
	json_object *savings = json_object_new_array();
	json_object *advice;

	offer(savings, usage, "trim", usage->trimmable,
	      "Run 'ptpoolctl trim' or call ptpool_trim()",
	      " An idle pool does that by itself within seconds.");
	close_holes(savings, usage);
	offer(savings, usage, "smaller-heaps", saving_with_automatic_heaps(usage),
	      "Leave heap_size at 0", " The pool then adds small heaps as it needs them.");
	offer(savings, usage, "larger-blocks", saving_with_arrays(usage),
	      "Allocate the small blocks in arrays of " G_STRINGIFY(BLOCKS_IN_AN_ARRAY) " or more",
	      " Each block has a header of 8 bytes.");
	json_object_array_sort(savings, largest_saving_first);
	json_for_each(advice, savings)
		json_object_array_add(list, json_object_get(advice));
	json_object_put(savings);
}

json_object *remedy_advice(const struct usage *usage)
{
	json_object *list = json_object_new_array();

	fix_faults(list, usage);
	stop_failures(list, usage);
	/* The chunks of a damaged pool cannot all be walked. */
	if (!usage_is_damaged(usage))
		save_memory(list, usage);
	if (json_object_array_length(list))
		return list;
	if (is_mostly_live(usage))
		advise(list, "free-blocks",
		       "Most of the pool is live blocks, so only freeing them helps. If they may be leaks, compare two saved dumps with 'ptpoolctl diff'.");
	else
		advise(list, "none", "No single change would save much.");
	return list;
}
