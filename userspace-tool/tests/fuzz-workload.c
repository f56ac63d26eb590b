// SPDX-License-Identifier: GPL-2.0
/*
 * Plays any bytes as a dry run. Beyond what the sanitizers catch, the output must
 * be harmless text, the counts must add up, and CRLF must change nothing.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "replay/play.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_counts(const struct replay *replay)
{
	const struct demand *demand = &replay->demand;
	uint64_t requested = 0, atomic = 0;
	GHashTableIter iterator;
	gpointer value;

	g_hash_table_iter_init(&iterator, replay->blocks);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct block *block = value;

		requested += block->size;
		atomic += block->atomic_bytes;
	}
	g_assert_cmpuint(demand->allocs - demand->frees, ==, g_hash_table_size(replay->blocks));
	g_assert_cmpuint(demand->requested, ==, requested);
	g_assert_cmpuint(demand->atomic_bytes, ==, atomic);
	g_assert_cmpuint(demand->peak_requested, >=, requested);
	g_assert_cmpuint(demand_reserve(demand) * 3, >=, atomic * 4);
}

/* Returns the explanations, and the line of the problem if there is one. */
static char *play(const GString *input, bool lenient)
{
	struct replay_options options = { .dry_run = true, .explain = EXPLAIN_ALL };
	int fd = memfd_create("workload", 0);
	struct workload *workload;
	struct problem problem;
	struct replay *replay;
	char *output;
	size_t length;

	if (pwrite(fd, input->str, input->len, 0) != (ssize_t)input->len)
		abort();
	options.lenient = lenient;
	options.notes = open_memstream(&output, &length);
	workload = workload_new(fd);
	replay = replay_new(&options, &problem);
	if (!play_workload(replay, workload, &(struct gaps){}, &problem))
		fprintf(options.notes, "line %lu\n", problem.line);
	if (!lenient)
		check_counts(replay);

	replay_free(replay);
	workload_free(workload);
	fclose(options.notes);
	close(fd);
	return output;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	GString *input = g_string_new_len((const char *)data, (gssize)size);
	char *output = play(input, size % 2);

	g_assert(g_utf8_validate(output, -1, NULL));
	for (const char *c = output; *c; c = g_utf8_next_char(c))
		g_assert(*c == '\n' || !g_unichar_iscntrl(g_utf8_get_char(c)));

	if (!memchr(input->str, '\r', size)) {
		char *with_crlf;

		g_string_replace(input, "\n", "\r\n", 0);
		with_crlf = play(input, size % 2);
		g_assert_cmpstr(output, ==, with_crlf);
		free(with_crlf);
	}
	free(output);
	g_string_free(input, TRUE);
	return 0;
}
