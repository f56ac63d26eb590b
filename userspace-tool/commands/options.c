// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "options.h"
#include "pool/cpu.h"
#include "pool/device.h"
#include "support/text.h"

#define SIMULATED_CPUS 4
#define MAX_FAST_MIN 32
#define MAX_FAST_MAX 256
#define HEAP_SIZE_CEILING (UINT64_C(4) << 30)

enum {
	OPT_SIMULATE = 0x200,
	OPT_CPUS,
	OPT_FAIL_ATOMIC_PAGES,
	OPT_CLASSIC,
	OPT_HEAP_SIZE,
	OPT_RESERVE,
	OPT_LIMIT,
	OPT_NAME,
	OPT_ARENAS,
	OPT_MAX_FAST,
	OPT_NO_FASTBINS,
	OPT_MAX_REQUEST,
	OPT_RED_ZONE,
	OPT_POISON,
	OPT_TRACK,
};

static const struct argp_option pool_options[] = {
	{ "simulate", OPT_SIMULATE, NULL, 0,
	  "Run the allocator in this process: no module, no root" },
	{ "cpus", OPT_CPUS, "N", 0, "The CPUs of the simulated machine (default 4)" },
	{ "fail-atomic-pages", OPT_FAIL_ATOMIC_PAGES, NULL, 0,
	  "The simulated machine has no pages for atomic requests" },
	{ "classic", OPT_CLASSIC, NULL, 0,
	  "One arena and no cache. Blocks that are not aligned land as in glibc with its tcache and mmap off" },
	{ "heap-size", OPT_HEAP_SIZE, "SIZE", 0, "The size of each heap" },
	{ "reserve", OPT_RESERVE, "SIZE", 0, "Memory set aside for atomic requests" },
	{ "limit", OPT_LIMIT, "SIZE", 0, "The cap on mapped memory, with the reserve" },
	{ "name", OPT_NAME, "NAME", 0, "The pool's name (default user-PID)" },
	{ "arenas", OPT_ARENAS, "N", 0, "At most N arenas (default one for each CPU)" },
	{ "max-fast", OPT_MAX_FAST, "SIZE", 0, "The largest fast chunk, 32 to 256 (default 128)" },
	{ "no-fastbins", OPT_NO_FASTBINS, NULL, 0, "Merge small chunks as they reach an arena" },
	{ "max-request", OPT_MAX_REQUEST, "SIZE", 0, "The largest size that is served" },
	{ "red-zone", OPT_RED_ZONE, NULL, 0, "Guard the bytes after each block" },
	{ "poison", OPT_POISON, NULL, 0, "Fill freed memory and verify it on reuse" },
	{ "track", OPT_TRACK, NULL, 0, "Remember who allocated each block, for leaks" },
	{}
};

static ssize_t write_printable(void *out, const char *bytes, size_t size)
{
	g_autofree char *text = g_strndup(bytes, size);
	char **lines = g_strsplit(text, "\n", 0);

	for (char **line = lines; *line; line++) {
		g_autofree char *safe = text_printable(*line);

		fprintf(out, "%s%s", safe, line[1] ? "\n" : "");
	}
	g_strfreev(lines);
	return (ssize_t)size;
}

/* getopt prints a wrong option as it is, and always to stderr, so that is what gets replaced. */
static bool parse(const struct argp *argp, int argc, char **argv, unsigned int flags, void *input)
{
	FILE *real = stderr;
	FILE *filter = fopencookie(real, "w", (cookie_io_functions_t){ .write = write_printable });
	error_t error;

	if (!filter)
		die("out of memory");
	setlinebuf(filter);
	stderr = filter;
	error = argp_parse(argp, argc, argv, flags, NULL, input);
	stderr = real;
	fclose(filter);
	return !error;
}

void options_parse(const struct argp *argp, int argc, char **argv, void *input)
{
	parse(argp, argc, argv, 0, input);
}

bool options_try(const struct argp *argp, int argc, char **argv, void *input)
{
	return parse(argp, argc, argv, ARGP_NO_EXIT | ARGP_NO_HELP, input);
}

uint64_t option_size(struct argp_state *state, const char *option, const char *text)
{
	uint64_t size;
	const char *cause = parse_size(text, &size);

	if (cause)
		argp_error(state, "%s: '%s' %s", option, text_printable(text), cause);
	return size;
}

double option_seconds(struct argp_state *state, const char *option, const char *text)
{
	double seconds;

	if (!parse_seconds(text, &seconds))
		argp_error(state, "%s takes seconds, such as 10 or 0.5", option);
	return seconds;
}

uint64_t option_number(struct argp_state *state, const char *option, const char *text, uint64_t min,
		       uint64_t max)
{
	uint64_t number;

	if (!parse_number(text, &number) || number < min || number > max)
		argp_error(state, "%s: '%s' is not a number from %" PRIu64 " to %" PRIu64, option,
			   text_printable(text), min, max);
	return number;
}

/* The module has the last word, but all that it can answer is EINVAL. */
static void check_config(struct argp_state *state, const struct ptpool_ioc_config *config)
{
	uint64_t page = getpagesize();

	if (config->limit && config->reserve > config->limit)
		argp_error(state, "--reserve is above --limit, which includes it");
	if (config->limit && config->limit < page)
		argp_error(state, "--limit is under one page, which is %s", size_exact(page).text);
	if (MAX(config->heap_size, config->reserve) > HEAP_SIZE_CEILING - page)
		argp_error(state, "--heap-size and --reserve must be under 4G");
	if ((config->flags & PTPOOL_CLASSIC) && config->arenas > 1)
		argp_error(state, "a --classic pool has one arena");
	if ((config->flags & PTPOOL_NO_FASTBINS) && config->max_fast)
		argp_error(state, "--max-fast and --no-fastbins exclude each other");
}

static error_t parse_pool_option(int key, char *arg, struct argp_state *state)
{
	struct pool_options *options = state->input;
	struct ptpool_ioc_config *config = &options->replay.config;

	switch (key) {
	case OPT_SIMULATE:
		options->simulate = true;
		break;
	case OPT_CPUS:
		options->cpus = option_number(state, "--cpus", arg, 1, MAX_CPUS);
		break;
	case OPT_FAIL_ATOMIC_PAGES:
		options->replay.fail_atomic_pages = true;
		break;
	case OPT_CLASSIC:
		config->flags |= PTPOOL_CLASSIC;
		break;
	case OPT_NO_FASTBINS:
		config->flags |= PTPOOL_NO_FASTBINS;
		break;
	case OPT_RED_ZONE:
		config->flags |= PTPOOL_RED_ZONE;
		break;
	case OPT_POISON:
		config->flags |= PTPOOL_POISON;
		break;
	case OPT_TRACK:
		config->flags |= PTPOOL_TRACK;
		break;
	case OPT_HEAP_SIZE:
		config->heap_size = option_size(state, "--heap-size", arg);
		break;
	case OPT_RESERVE:
		config->reserve = option_size(state, "--reserve", arg);
		options->replay.reserve_given = true;
		break;
	case OPT_LIMIT:
		config->limit = option_size(state, "--limit", arg);
		break;
	case OPT_MAX_REQUEST:
		config->max_request = option_size(state, "--max-request", arg);
		break;
	case OPT_ARENAS:
		config->arenas = option_number(state, "--arenas", arg, 0, UINT32_MAX);
		break;
	case OPT_MAX_FAST:
		config->max_fast = option_number(state, "--max-fast", arg, MAX_FAST_MIN,
						 MAX_FAST_MAX);
		break;
	case OPT_NAME:
		if (strlen(arg) >= sizeof(config->name))
			argp_error(state, "--name is longer than %d bytes", PTPOOL_NAME_MAX - 1);
		strncpy(config->name, arg, sizeof(config->name) - 1);
		break;
	case ARGP_KEY_END:
		if (options->cpus && !options->simulate)
			argp_error(state, "--cpus needs --simulate; a real pool has --arenas");
		if (options->replay.fail_atomic_pages && !options->simulate)
			argp_error(state, "--fail-atomic-pages needs --simulate");
		check_config(state, config);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

const struct argp pool_argp = { .options = pool_options, .parser = parse_pool_option };

struct replay *pool_options_open(const struct pool_options *options)
{
	struct problem problem;
	struct replay *replay;

	if (options->simulate)
		device_simulate(options->cpus ?: SIMULATED_CPUS);
	replay = replay_new(&options->replay, &problem);
	if (!replay)
		die("%s", problem.text);
	return replay;
}
