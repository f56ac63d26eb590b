// SPDX-License-Identifier: GPL-2.0
/*
 * From format 2 on, a file that is not empty ends in a mark. A file of format 1 is held
 * against the others. They were copied one after another, so those of a busy pool may
 * disagree, and counts are compared only if the chunks add up to the counters.
 */
#include <inttypes.h>
#include <string.h>

#include "chunk.h"
#include "debugfs.h"
#include "parse.h"
#include "support/text.h"
#include "verify.h"

struct copy {
	const char *pool;
	json_object *stats;
	struct problem problem;
};

struct ending {
	bool empty;
	bool marked;
	bool mid_line;
	char last_line[64];
};

struct census {
	uint64_t count[CHUNK_STATES];
	uint64_t bytes[CHUNK_STATES];
	uint64_t free_count, free_bytes;
	uint64_t isolated_bytes;
	struct chunk last;
	bool any;
};

static struct ending read_ending(const char *pool, const char *name)
{
	struct ending ending = { .empty = true };
	struct pool_file file;

	pool_file_open(&file, pool, name);
	for (const char *line = pool_file_line(&file); line; line = pool_file_line(&file)) {
		g_strlcpy(ending.last_line, line, sizeof(ending.last_line));
		ending.empty = false;
	}
	ending.marked = file.has_end_mark;
	ending.mid_line = file.reader.unterminated;
	pool_file_close(&file);
	return ending;
}

static struct census take_census(const char *pool)
{
	struct census census = {};
	struct pool_file file;
	struct chunk chunk;

	if (!debugfs_has_file(pool, "chunks"))
		return census;
	pool_file_open(&file, pool, "chunks");
	while (chunk_next(&file, &chunk)) {
		census.count[chunk.state]++;
		census.bytes[chunk.state] += chunk.size;
		if (CHUNK_FREE_STATES & 1U << chunk.state) {
			census.free_count++;
			census.free_bytes += chunk.size;
			census.isolated_bytes += chunk.isolated ? chunk.size : 0;
		}
		census.last = chunk;
		census.any = true;
	}
	pool_file_close(&file);
	return census;
}

static bool was_quiet(const struct copy *copy, const struct census *census)
{
	return census->bytes[CHUNK_USED] == json_get_number(copy->stats, "in_use") &&
	       census->free_bytes == json_get_number(copy->stats, "free") &&
	       !census->count[CHUNK_DAMAGED];
}

static bool arenas_are_whole(struct copy *copy)
{
	uint64_t wanted = json_get_number(copy->stats, "arenas") +
			  !!json_get_number(copy->stats, "reserve");
	json_object *arenas = read_arenas(copy->pool);
	size_t count = json_object_array_length(arenas);
	const json_object *last, *heap;
	uint64_t mapped = 0, listed = 0;

	if (count) {
		last = json_object_array_get_idx(arenas, count - 1);
		mapped = json_get_number(last, "mapped");
		json_for_each(heap, json_object_object_get(last, "heaps"))
			listed += json_get_number(heap, "size");
	}
	json_object_put(arenas);
	if (count < wanted)
		return refuse(&copy->problem, "it has %zu of %" PRIu64 " arenas", count, wanted);
	return listed >= mapped ||
	       refuse(&copy->problem, "the last arena's heaps add up to %s of its %s",
		      size_rounded(listed).text, size_rounded(mapped).text);
}

/* The worker may have released an empty heap between the two copies, except in the reserve. */
static bool may_be_gone(const json_object *heap)
{
	return json_get_number(heap, "empty") &&
	       strcmp(json_get_text(heap, "arena"), "reserve") != 0;
}

/* Both files list the heaps in one order, so the last chunk must end the last heap. */
static bool ends_last_heap(struct copy *copy, const json_object *arenas, const struct chunk *last)
{
	uint64_t end = (uint64_t)last->offset + last->size;
	const json_object *arena, *heap;
	bool reached = false;

	json_for_each(arena, arenas) {
		json_for_each(heap, json_object_object_get(arena, "heaps")) {
			uint64_t number = json_get_number(heap, "heap");
			uint64_t size = json_get_number(heap, "size");

			if (reached && !may_be_gone(heap))
				return refuse(&copy->problem, "it ends before heap %" PRIu64,
					      number);
			if (number != last->heap)
				continue;
			reached = true;
			if (end + FENCEPOST_BYTES < size)
				return refuse(&copy->problem,
					      "it ends at %" PRIu64 "+0x%" PRIx64
					      ", in a heap of 0x%" PRIx64 " bytes",
					      number, end, size);
		}
	}
	return true;
}

static bool chunks_are_whole(struct copy *copy)
{
	struct census census = take_census(copy->pool);
	json_object *arenas = read_arenas(copy->pool);
	bool whole = census.any ? ends_last_heap(copy, arenas, &census.last) :
				  refuse(&copy->problem, "it has no chunk");

	json_object_put(arenas);
	return whole;
}

static bool bins_are_whole(struct copy *copy)
{
	struct census census = take_census(copy->pool);
	json_object *bins = read_bins(copy->pool);
	const json_object *bin;
	bool has_top = false;
	uint64_t listed = 0;

	json_for_each(bin, bins) {
		enum chunk_state state = chunk_state_named(json_get_text(bin, "kind"));

		listed += CHUNK_FREE_STATES & 1U << state ? json_get_number(bin, "count") : 0;
		has_top |= state == CHUNK_TOP;
	}
	json_object_put(bins);
	if (was_quiet(copy, &census) && listed < census.free_count)
		return refuse(&copy->problem, "it has %" PRIu64 " of %" PRIu64 " free chunks",
			      listed, census.free_count);
	return has_top || !census.count[CHUNK_TOP] || refuse(&copy->problem, "it ends before top");
}

static bool leaks_are_whole(struct copy *copy)
{
	struct census census = take_census(copy->pool);
	json_object *sites = read_sites(copy->pool, "leaks");
	const json_object *site;
	uint64_t listed = 0;

	json_for_each(site, sites)
		listed += json_get_number(site, "blocks");
	json_object_put(sites);
	return !was_quiet(copy, &census) || listed >= census.count[CHUNK_USED] ||
	       refuse(&copy->problem, "it has %" PRIu64 " of %" PRIu64 " live blocks", listed,
		      census.count[CHUNK_USED]);
}

static const struct list {
	const char *name;
	const char *counter; /* if this is not 0, the list has something */
	bool (*is_whole_in_format_1)(struct copy *copy);
} lists[] = {
	{ "arenas", "arenas", arenas_are_whole },
	{ "chunks", "heaps", chunks_are_whole },
	{ "bins", "free", bins_are_whole },
	{ "leaks", "in_use", leaks_are_whole },
	{ "leaks_by_heap", "in_use", leaks_are_whole },
};

static bool list_is_whole(struct copy *copy, const struct list *list)
{
	struct ending ending = read_ending(copy->pool, list->name);
	uint64_t expected = json_get_number(copy->stats, list->counter);

	if (ending.marked)
		return true;
	if (g_str_has_prefix(list->name, "leaks") && !stats_has_flag(copy->stats, "track"))
		return true;
	/* The counter includes the isolated chunks, which are in no bin. */
	if (ending.empty && !strcmp(list->name, "bins"))
		expected -= MIN(expected, take_census(copy->pool).isolated_bytes);
	if (ending.empty)
		return !expected ||
		       refuse(&copy->problem, "it is empty, but stats has '%s %" PRIu64 "'",
			      list->counter, expected);
	if (json_get_number(copy->stats, "format") >= 2)
		return refuse(&copy->problem, "its last line is not '" END_MARK "'");
	if (ending.mid_line)
		return refuse(&copy->problem, "its last line has no line break");
	return list->is_whole_in_format_1(copy);
}

static bool is_whole(struct copy *copy, const char *name)
{
	struct ending ending;

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		if (!strcmp(name, lists[i].name))
			return list_is_whole(copy, &lists[i]);

	ending = read_ending(copy->pool, name);
	if (ending.empty)
		return refuse(&copy->problem, "it is empty");
	if (!strcmp(name, "check"))
		return !strcmp(ending.last_line, "ok") ||
		       (!strcmp(ending.last_line, "damaged") && !ending.mid_line) ||
		       refuse(&copy->problem, "its last line is neither 'ok' nor 'damaged'");
	return json_get_number(copy->stats, "format") ||
	       (g_str_has_prefix(ending.last_line, "fault_poison ")) ||
	       refuse(&copy->problem, "it ends at '%s', before its last counter", ending.last_line);
}

void verify_file(const char *pool, const char *name)
{
	struct copy copy = { .pool = pool };

	if (!debugfs_is_copy())
		return;
	copy.stats = require_stats(pool);
	if (!is_whole(&copy, name))
		die("%s is cut short: %s; 'ptpoolctl save' makes a whole copy",
		    debugfs_path(pool, name), copy.problem.text);
	json_object_put(copy.stats);
}
