/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at the pool from outside: its chunks, and the checker's verdict. */
#ifndef PTPOOL_NATIVE_SURVEY_H
#define PTPOOL_NATIVE_SURVEY_H

#include "core/check.h"

#include "rig.h"

#define SURVEY_CHUNKS 65536U
#define SURVEY_HEAPS 4096U
#define STATE(state) (1U << (state))
#define IN_BIN (STATE(PT_UNSORTED) | STATE(PT_BINNED))
#define MERGEABLE (IN_BIN | STATE(PT_ISOLATED) | STATE(PT_TOP))

/* Every chunk, by arena, heap and address. */
struct survey {
	unsigned int count;
	unsigned int nr_heaps;
	struct pt_visit chunks[SURVEY_CHUNKS];
	/* The chunks point to these copies, since the next call may change or release a heap. */
	struct pt_heap heaps[SURVEY_HEAPS];
};

struct verdict {
	struct pt_check check;
	unsigned int set_aside; /* chunks, which are not counted as problems */
	unsigned int problems;
	const char *what; /* the first problem */
	struct pt_place place;
};

void survey_take(struct survey *survey);
unsigned int survey_count(const struct survey *survey, unsigned int states);
size_t survey_bytes(const struct survey *survey, unsigned int states);
bool survey_next_run(const struct survey *survey, unsigned int *index, unsigned int states,
		     struct pt_visit *run);

struct verdict verdict_begin(void);
struct verdict verdict_on_pool(void);
void expect_no_problem(const struct verdict *verdict);
void expect_sound(void);

#endif
