/* SPDX-License-Identifier: GPL-2.0 */
/* Command-line options that several commands share. */
#ifndef PTPOOLCTL_OPTIONS_H
#define PTPOOLCTL_OPTIONS_H

#include <argp.h>
#include <stdint.h>

#include "replay/replay.h"

struct pool_options {
	struct replay_options replay;
	bool simulate;
	unsigned int cpus;
};

/* argp_parse(), whose messages then quote the arguments as text. It exits on wrong usage. */
void options_parse(const struct argp *argp, int argc, char **argv, void *input);
/* The same without an exit, and without --help. Returns whether the usage was right. */
bool options_try(const struct argp *argp, int argc, char **argv, void *input);

/* A child parser, whose input is a struct pool_options. */
extern const struct argp pool_argp;

/* Makes the pool that the options describe, or exits with advice. */
struct replay *pool_options_open(const struct pool_options *options);

/* These exit with a message that names @option if @text is wrong. */
uint64_t option_size(struct argp_state *state, const char *option, const char *text);
double option_seconds(struct argp_state *state, const char *option, const char *text);
uint64_t option_number(struct argp_state *state, const char *option, const char *text, uint64_t min,
		       uint64_t max);

#endif
