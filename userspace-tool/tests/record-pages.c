// SPDX-License-Identifier: GPL-2.0
/* Usage: record-pages big|little FORMAT < PAGE. Records the allocs in a page of a trace buffer. */
#include <string.h>

#include "record/decoder.h"

int main(int argc, char **argv)
{
	g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct call));
	struct recording recording;
	struct decoder *decoder;
	uint64_t page[512];

	if (argc != 3 || fread(page, sizeof(page), 1, stdin) != 1)
		return 2;
	decoder = decoder_new(&ptpool_events, !strcmp(argv[1], "big"));
	decoder_add_format(decoder, VERB_ALLOC, argv[2]);
	decoder_read_page(decoder, page, 0, calls);
	decoder_free(decoder);

	recording_start(&recording, stdout, NULL);
	for (guint i = 0; i < calls->len; i++)
		recording_add(&recording, &g_array_index(calls, struct call, i));
	recording_end(&recording);
	return 0;
}
