// SPDX-License-Identifier: GPL-2.0
/* Why a pool is as big as it is, on one screen. The JSON has the lists in full. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "remedy.h"
#include "support/text.h"
#include "view.h"
#include "why.h"

#define HEAPS_SHOWN 3
#define SITES_SHOWN 2
#define FRAMES_SHOWN 3

static const struct {
	const char *key;
	const char *label;
	const char *meaning;
} parts[PARTS] = {
	[PART_LIVE] = { "live", "live", "blocks that callers hold, with their padding" },
	[PART_HEADERS] = { "headers", "headers", "8 bytes for a block and 16 for a heap" },
	[PART_CACHED] = { "cached", "cached", "freed blocks that wait for quick reuse" },
	[PART_RESERVE] = { "reserve", "reserve", "kept free for atomic requests" },
	[PART_EMPTY] = { "empty_heaps", "empty heaps", "free, in heaps without a live block" },
	[PART_PINNED] = { "pinned", "pinned", "free, in heaps that live blocks keep mapped" },
	[PART_DAMAGED] = { "damaged", "damaged", "set aside after a fault" },
};

static json_object *usage_json(const struct usage *usage, const char *pool)
{
	json_object *object = view_json(&(struct view){ .pool = pool });
	json_object *bytes = json_object_new_object();
	json_object *advice = remedy_advice(usage);
	json_object *heaps;

	json_set_number(object, "mapped", usage->mapped);
	json_set_number(object, "live_blocks", usage->blocks);
	for (int part = 0; part < PARTS; part++)
		json_set_number(bytes, parts[part].key, usage->bytes[part]);
	json_object_object_add(object, "bytes", bytes);
	json_set_number(object, "trimmable", usage->trimmable);

	heaps = json_set_array(object, "pinned_heaps");
	for (guint i = 0; i < usage->sparse->len; i++) {
		const struct heap_usage *heap = usage_sparse(usage, i);
		json_object *entry = json_append_object(heaps);

		json_set_number(entry, "heap", heap->number);
		json_set_text(entry, "arena", heap->arena);
		json_set_number(entry, "size", heap->size);
		json_set_number(entry, "blocks", heap->blocks);
		json_set_number(entry, "used", heap->used);
		json_set_number(entry, "free", heap->free);
		json_set_bool(entry, "draining", heap->draining);
	}
	json_object_object_add(object, "sites", json_object_get(usage->sites));
	json_object_object_add(object, "failures", remedy_failures(usage));
	json_set_bool(object, "damaged", usage_is_damaged(usage));
	json_object_object_add(object, "advice",
			       json_object_get(json_object_array_get_idx(advice, 0)));
	json_object_array_del_idx(advice, 0, 1);
	json_object_object_add(object, "more_advice", advice);
	return object;
}

json_object *why_json(const char *pool)
{
	struct usage usage;
	json_object *object;

	usage_load(&usage, pool);
	object = usage_json(&usage, pool);
	usage_unload(&usage);
	return object;
}

static void print_parts(const struct usage *usage, const char *pool, FILE *out)
{
	g_autofree char *name = text_printable(pool);

	fprintf(out, "Pool %s maps %s for %s in %" PRIu64 " live block%s.\n", name,
		size_rounded(usage->mapped).text, size_rounded(usage->bytes[PART_LIVE]).text,
		usage->blocks, plural(usage->blocks));
	for (int part = 0; part < PARTS && usage->mapped; part++)
		if (part != PART_DAMAGED || usage->bytes[part])
			fprintf(out, "  %-11s %7s %3.0f%%  %s\n", parts[part].label,
				size_rounded(usage->bytes[part]).text,
				100.0 * (double)usage->bytes[part] / (double)usage->mapped,
				parts[part].meaning);
}

static void print_sparse(const struct usage *usage, FILE *out)
{
	const struct heap_usage *sum = &usage->in_sparse;
	guint count = usage->sparse->len;

	fprintf(out, "\n%" PRIu64 " block%s %s %s, in %u heap%s under a quarter used%s\n",
		sum->blocks, plural(sum->blocks), sum->blocks == 1 ? "pins" : "pin",
		size_rounded(sum->size).text, count, plural(count),
		count > HEAPS_SHOWN ? ". The worst:" : ":");
	for (guint i = 0; i < MIN(count, HEAPS_SHOWN); i++) {
		const struct heap_usage *heap = usage_sparse(usage, i);

		fprintf(out, "  heap %" PRIu64 " (arena %s%s): %s for %s in %" PRIu64 " block%s\n",
			heap->number, heap->arena, heap->draining ? ", draining" : "",
			size_rounded(heap->size).text, size_rounded(heap->used).text, heap->blocks,
			plural(heap->blocks));
	}
}

static const char *frame(const json_object *stack, size_t index)
{
	return json_object_get_string(json_object_array_get_idx(stack, index));
}

/* The innermost frames are the allocator's own, and the same for every block. */
static void print_callers(const json_object *stack, FILE *out)
{
	size_t depth = json_object_array_length(stack), first = 0;

	while (first + 1 < depth && g_str_has_suffix(frame(stack, first), " [ptpool]"))
		first++;
	for (size_t i = first; i < MIN(depth, first + FRAMES_SHOWN); i++) {
		g_autofree char *safe = text_printable(frame(stack, i));

		fprintf(out, "    %s\n", safe);
	}
	if (!depth)
		fputs("    (no stack was saved)\n", out);
}

static void print_sites(const json_object *sites, FILE *out)
{
	size_t count = json_object_array_length(sites);

	for (size_t i = 0; i < MIN(count, SITES_SHOWN); i++) {
		const json_object *site = json_object_array_get_idx(sites, i);
		size_t heaps = json_object_array_length(json_object_object_get(site, "heaps"));
		uint64_t blocks = json_get_number(site, "blocks");

		fprintf(out, "  %" PRIu64 " block%s in ", blocks, plural(blocks));
		if (heaps)
			fprintf(out, "%zu of these heaps came from", heaps);
		else
			fputs("the whole pool came from", out);
		if (i + 1 == SITES_SHOWN && count > SITES_SHOWN)
			fprintf(out, " (--json has %zu more)", count - SITES_SHOWN);
		fputs(":\n", out);
		print_callers(json_object_object_get(site, "stack"), out);
	}
}

static void print_failures(const struct usage *usage, FILE *out)
{
	json_object *failures = remedy_failures(usage);
	const json_object *entry;

	json_for_each(entry, failures) {
		uint64_t recent = json_get_number(entry, "recent");
		uint64_t old = json_get_number(entry, "count") - recent;

		if (recent) {
			fprintf(out, "%" PRIu64 " request%s failed: %s", recent, plural(recent),
				json_get_text(entry, "cause"));
			if (json_object_object_get(entry, "value"))
				fprintf(out, " (%s)",
					size_exact(json_get_number(entry, "value")).text);
			fputs(".\n", out);
		}
		if (old)
			fprintf(out,
				"%" PRIu64
				" request%s failed at the %s before the settings were changed.\n",
				old, plural(old), json_get_text(entry, "setting"));
	}
	json_object_put(failures);
}

static void print_problems(const json_object *problems, FILE *out)
{
	size_t count = json_object_array_length(problems);
	g_autofree char *first = text_printable(
		count ? json_object_get_string(json_object_array_get_idx(problems, 0)) : "damaged");

	fprintf(out, "The pool fails its check: %s%s.\n", first, count > 1 ? ", and more" : "");
}

static void print_advice(const struct usage *usage, FILE *out)
{
	json_object *list = remedy_advice(usage);
	const char *lead = "What helps most:";
	const json_object *advice;

	json_for_each(advice, list) {
		print_wrapped(lead, 1, json_get_text(advice, "text"), out);
		lead = "What also helps:";
	}
	json_object_put(list);
}

static void print_usage(const struct usage *usage, const char *pool, FILE *out)
{
	print_parts(usage, pool, out);
	if (usage->sparse->len)
		print_sparse(usage, out);
	print_sites(usage->sites, out);
	fprintf(out, "\nA trim would give back %s.\n",
		usage->trimmable ? size_rounded(usage->trimmable).text : "nothing");
	if (usage->problems)
		print_problems(usage->problems, out);
	print_failures(usage, out);
	print_advice(usage, out);
}

int view_why(const struct view *view)
{
	struct usage usage;
	bool damaged;

	usage_load(&usage, view->pool);
	if (view->json)
		json_print(usage_json(&usage, view->pool), view->out);
	else
		print_usage(&usage, view->pool, view->out);
	damaged = usage_is_damaged(&usage);
	usage_unload(&usage);
	return damaged ? EXIT_FAILURE : EXIT_SUCCESS;
}
