// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "chunk.h"
#include "debugfs.h"
#include "parse.h"
#include "support/text.h"

static void set_value(json_object *object, const char *key, const char *value)
{
	char *safe_key = text_printable(key);
	char *safe_value = text_printable(value);
	uint64_t number;

	/* These two only sometimes look like numbers, and a key keeps its type. */
	if (strcmp(key, "cpus") != 0 && strcmp(key, "arena") != 0 && parse_number(value, &number))
		json_set_number(object, safe_key, number);
	else if (!strcmp(value, "-1"))
		json_object_object_add(object, safe_key, json_object_new_int(-1));
	else
		json_set_text(object, safe_key, safe_value);
	g_free(safe_key);
	g_free(safe_value);
}

static void set_fields(json_object *object, char *text)
{
	for (char *word = next_word(&text); word; word = next_word(&text)) {
		const char *key = strsep(&word, "=");

		if (word)
			set_value(object, key, word);
	}
}

static void add_counters(json_object *stats, struct reader *reader, struct problem *problem)
{
	char *line;

	while (reader_next(reader, &line, problem) == READ_OK) {
		const char *key = next_word(&line);

		if (key)
			set_value(stats, key, g_strstrip(line));
	}
}

/* Not through a struct pool_file, which exits when a pool goes while it is read. */
json_object *read_stats(const char *pool)
{
	int fd = debugfs_open(pool, "stats"), error = errno;
	struct reader reader = { .read = reader_read_fd, .source = &fd };
	json_object *stats = json_object_new_object();
	struct problem problem = {};

	json_set_text(stats, "pool", pool);
	if (fd < 0) {
		refuse(&problem, "%s", debugfs_strerror(error));
	} else {
		add_counters(stats, &reader, &problem);
		close(fd);
	}
	if (!*problem.text)
		return stats;
	if (debugfs_has_file(pool, "stats") &&
	    (fd < 0 ? error != EIO && error != ENOENT : debugfs_is_copy()))
		die("cannot read %s: %s", debugfs_path(pool, "stats"), problem.text);
	json_object_put(stats);
	return NULL;
}

json_object *require_stats(const char *pool)
{
	json_object *stats = read_stats(pool);

	if (!stats)
		die("the pool '%s' has been destroyed", pool);
	return stats;
}

uint64_t stats_sum(json_object *stats, const char *prefix)
{
	uint64_t sum = 0;

	json_object_object_foreach(stats, key, value)
		if (g_str_has_prefix(key, prefix))
			sum += json_object_get_uint64(value);
	return sum;
}

bool stats_has_flag(const json_object *stats, const char *flag)
{
	g_auto(GStrv) flags = g_strsplit(json_get_text(stats, "flags"), ",", 0);

	return g_strv_contains((const char *const *)flags, flag);
}

json_object *read_arenas(const char *pool)
{
	json_object *arenas = json_object_new_array();
	json_object *heaps = NULL;
	struct pool_file file;

	pool_file_open(&file, pool, "arenas");
	for (char *line = pool_file_line(&file); line; line = pool_file_line(&file)) {
		const char *kind = next_word(&line);
		const char *name = next_word(&line);
		json_object *object;

		if (name && !strcmp(kind, "arena")) {
			object = json_append_object(arenas);
			set_value(object, kind, name);
			set_fields(object, line);
			/* The list takes the place of the count. */
			heaps = json_set_array(object, "heaps");
		} else if (name && heaps && !strcmp(kind, "heap")) {
			object = json_append_object(heaps);
			set_value(object, kind, name);
			set_fields(object, line);
			json_set_bool(object, "empty", json_get_number(object, "empty"));
			json_set_bool(object, "draining", json_get_number(object, "draining"));
		}
	}
	pool_file_close(&file);
	return arenas;
}

json_object *read_heaps(const char *pool)
{
	json_object *heaps = json_object_new_object();
	json_object *arenas = read_arenas(pool);
	json_object *arena, *heap;

	json_for_each(arena, arenas)
		json_for_each(heap, json_object_object_get(arena, "heaps"))
			json_object_object_add(heaps, json_get_text(heap, "heap"),
					       json_object_get(heap));
	json_object_put(arenas);
	return heaps;
}

const json_object *heaps_find(const json_object *heaps, uint64_t number)
{
	char key[24];

	snprintf(key, sizeof(key), "%" PRIu64, number);
	return json_object_object_get(heaps, key);
}

/* "0x50", or "0x1000-0x11f0". Returns the smaller. */
static uint64_t set_size_range(json_object *bin, const char *word)
{
	char *end;
	uint64_t min = strtoull(word, &end, 16);

	json_set_number(bin, "min_size", min);
	json_set_number(bin, "max_size", *end == '-' ? strtoull(end + 1, NULL, 16) : min);
	return min;
}

static void set_chunks(json_object *bin, char *list, uint64_t bin_size)
{
	json_object *chunks = json_set_array(bin, "chunks");
	bool damaged = false;

	for (const char *word = next_word(&list); word; word = next_word(&list)) {
		uint64_t heap, offset;
		const char *end = scan_place(word, &heap, &offset);
		json_object *chunk;

		damaged |= !strcmp(word, "damaged");
		if (!end)
			continue;
		chunk = json_append_object(chunks);
		json_set_number(chunk, "heap", heap);
		json_set_number(chunk, "offset", offset);
		json_set_number(chunk, "size",
				*end == '(' ? strtoull(end + 1, NULL, 16) : bin_size);
	}
	json_set_bool(bin, "truncated",
		      json_object_array_length(chunks) < json_get_number(bin, "count"));
	json_set_bool(bin, "damaged", damaged);
}

static void add_bin(json_object *bins, char *line)
{
	char *head = strsep(&line, ":");
	const char *kind = next_word(&head);
	uint64_t size = 0;
	json_object *bin;

	if (!line || !kind || chunk_state_in(kind) == CHUNK_STATES)
		return;
	bin = json_append_object(bins);
	json_set_text(bin, "kind", kind);
	if (g_str_has_prefix(head, "0x"))
		size = set_size_range(bin, next_word(&head));
	set_fields(bin, head);
	set_chunks(bin, line, size);
}

json_object *read_bins(const char *pool)
{
	json_object *bins = json_object_new_array();
	struct pool_file file;

	pool_file_open(&file, pool, "bins");
	for (char *line = pool_file_line(&file); line; line = pool_file_line(&file))
		add_bin(bins, line);
	pool_file_close(&file);
	return bins;
}

json_object *read_sites(const char *pool, const char *name)
{
	json_object *sites = json_object_new_array();
	json_object *stack = NULL;
	struct pool_file file;

	pool_file_open(&file, pool, name);
	for (char *line = pool_file_line(&file); line; line = pool_file_line(&file)) {
		if (g_str_has_prefix(line, "bytes=")) {
			json_object *site = json_append_object(sites);

			set_fields(site, line);
			stack = json_set_array(site, "stack");
		} else if (stack && g_ascii_isspace(*line)) {
			json_object_array_add(stack, json_text(g_strchug(line)));
		}
	}
	pool_file_close(&file);
	return sites;
}

uint64_t stats_faults(json_object *stats)
{
	return MAX(stats_sum(stats, "fault_"), json_get_number(stats, "check_problems"));
}

json_object *read_problems(const char *pool)
{
	json_object *problems = json_object_new_array();
	struct pool_file file;
	bool sound = false;

	pool_file_open(&file, pool, "check");
	for (const char *line = pool_file_line(&file); line; line = pool_file_line(&file)) {
		sound = !strcmp(line, "ok");
		if (!sound && strcmp(line, "damaged") != 0)
			json_object_array_add(problems, json_text(line));
	}
	pool_file_close(&file);
	if (sound)
		g_clear_pointer(&problems, json_object_put);
	return problems;
}
