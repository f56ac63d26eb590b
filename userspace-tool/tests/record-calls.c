// SPDX-License-Identifier: GPL-2.0
/* Records a fixed series of calls, with the gaps that a live trace cannot be made to have. */
#include "record/recording.h"

static const struct call calls[] = {
	{ .verb = VERB_FREE, .block = { 0, 0x500 } },
	{ .verb = VERB_ALLOC, .block = { 0, 0x0 }, .size = 100 },
	{ .verb = VERB_ALLOC, .block = { 1, 0x0 }, .size = 64, .align = 256, .atomic = true },
	{ .verb = VERB_REALLOC, .cpu = 2, .old = { 0, 0x0 }, .block = { 0, 0x70 }, .size = 300 },
	{ .verb = VERB_REALLOC, .cpu = 2, .old = { 0, 0x70 }, .block = { 0, 0x70 }, .size = 200 },
	{ .verb = VERB_REALLOC, .cpu = 2, .old = { 0, 0x70 }, .block = { -1 }, .size = 9000 },
	{ .verb = VERB_ALLOC, .cpu = 2, .block = { -1 }, .size = 8000, .atomic = true },
	{ .verb = VERB_REALLOC, .cpu = 2, .old = { 0, 0x900 }, .block = { 0, 0x0 }, .size = 50 },
	{ .verb = VERB_ALLOC, .block = { 1, 0x0 }, .size = 32 },
	{ .verb = VERB_FREE, .block = { 0, 0x70 } },
	{ .verb = VERB_ALLOC, .block = { 2, 0x70 }, .size = 1 },
	{ .verb = VERB_ALLOC, .block = { 2, 0x0 }, .size = 2 },
	{ .verb = VERB_TRIM, .block = { 2 }, .size = 4096 },
	{ .verb = VERB_TRIM, .block = { 3 }, .size = 4096 },
	{ .verb = VERB_FREE, .block = { 0, 0x0 } },
	{ .verb = VERB_TRIM, .block = { 1 }, .size = 4096 },
};

int main(void)
{
	struct recording recording;

	recording_start(&recording, stdout, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
		recording_add(&recording, &calls[i]);
	printf("# operations=%d failed=%d unknown=%d\n", (int)recording.operations,
	       (int)recording.failed, (int)recording.unknown);
	recording_end(&recording);
	return 0;
}
