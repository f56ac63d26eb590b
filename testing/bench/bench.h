/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <linux/seq_file.h>

#include "subject.h"
#include "loops.h"

#define BENCH_MAX_STEPS (1U << 26)

/* The module's parameters; main.c describes them. */
struct bench_params {
	char *subject;
	char *trace;
	char *mistake;
	unsigned int slots;
	unsigned int min_size;
	unsigned int octaves;
	unsigned int warm_up;
	unsigned int steps;
	unsigned int threads;
	unsigned int seed;
	unsigned int arenas;
	unsigned long limit;
};

int bench_load_init(struct bench_load *load, const struct bench_params *params);
int bench_compare_ns(const void *a, const void *b);

/* A measurement prints lines of KEY=VALUE words, with times in nanoseconds. */
int bench_load(struct seq_file *out, const struct bench_params *params);
int bench_trace(struct seq_file *out, const struct bench_params *params);
int bench_copy(struct seq_file *out, const struct bench_params *params);
int bench_footprint(struct seq_file *out, const struct bench_params *params);
int bench_turns(struct seq_file *out, const struct bench_params *params);
int bench_parallel(struct seq_file *out, const struct bench_params *params);
int bench_handover(struct seq_file *out, const struct bench_params *params);
int bench_shuffled(struct seq_file *out, const struct bench_params *params);
int bench_one_bin(struct seq_file *out, const struct bench_params *params);
int bench_many_heaps(struct seq_file *out, const struct bench_params *params);
int bench_churn(struct seq_file *out, const struct bench_params *params);
int bench_bursts(struct seq_file *out, const struct bench_params *params);
int bench_holes(struct seq_file *out, const struct bench_params *params);
int bench_mistake(struct seq_file *out, const struct bench_params *params);
int bench_latency(struct seq_file *out, const struct bench_params *params);
int bench_tries(struct seq_file *out, const struct bench_params *params);

#endif
