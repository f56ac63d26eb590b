/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <linux/seq_file.h>

#include "subject.h"
#include "loops.h"

/* The module's parameters; main.c describes them. */
struct bench_params {
	char *subject;
	char *trace;
	unsigned int slots;
	unsigned int min_size;
	unsigned int octaves;
	unsigned int warm_up;
	unsigned int steps;
	unsigned int threads;
	unsigned int seed;
};

int bench_load_init(struct bench_load *load, const struct bench_params *params);

/* A measurement prints lines of KEY=VALUE words, with times in nanoseconds. */
int bench_load(struct seq_file *out, const struct bench_params *params);
int bench_trace(struct seq_file *out, const struct bench_params *params);
int bench_copy(struct seq_file *out, const struct bench_params *params);
int bench_phases(struct seq_file *out, const struct bench_params *params);
int bench_overlapping_phases(struct seq_file *out, const struct bench_params *params);
int bench_parallel(struct seq_file *out, const struct bench_params *params);
int bench_handover(struct seq_file *out, const struct bench_params *params);
int bench_shuffled(struct seq_file *out, const struct bench_params *params);
int bench_one_bin(struct seq_file *out, const struct bench_params *params);
int bench_many_heaps(struct seq_file *out, const struct bench_params *params);
int bench_churn(struct seq_file *out, const struct bench_params *params);
int bench_tries(struct seq_file *out, const struct bench_params *params);

#endif
