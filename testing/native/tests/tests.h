/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_NATIVE_TESTS_H
#define PTPOOL_NATIVE_TESTS_H

#include "model/model.h"

/* A suite is an array of these that ends in a zeroed one. */
struct test {
	const char *name;
	void (*run)(void);
};

#define TEST(function)              \
	{                           \
#function, function \
	}

extern const struct test bins_tests[], cache_tests[], checker_tests[], damage_tests[], map_tests[],
	model_tests[], salvage_tests[], steps_tests[], walk_tests[];

/* main.c */
struct dice next_dice(void);

/* fixture.c: one pool at a time, in which sizes are those of chunks. */
extern struct native_pool pool;

void begin(struct native_config config);
struct pt_chunk *take(u32 size);
struct pt_chunk *take_pinned(u32 size);
void give(struct pt_chunk *chunk);
void sort_unsorted(void);
enum pt_state state_of(const struct pt_chunk *chunk);
void expect_finding(enum pt_fault fault, const struct pt_chunk *chunk);

#endif
