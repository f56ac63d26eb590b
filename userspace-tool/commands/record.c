// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "options.h"
#include "pool/debugfs.h"
#include "pool/parse.h"
#include "record/tracer.h"
#include "support/message.h"
#include "support/progress.h"
#include "support/text.h"
#include "workload/syntax.h"

#define DEFAULT_BUFFER_BYTES (4U << 20)
#define IDLE_WAIT_NS 20000000L
/* A round that reads this many events is followed by the next at once. */
#define BUSY_EVENTS 1000

struct record {
	const char *pool;
	const char *module; /* whose kmalloc calls are recorded, in place of a pool */
	struct callers *callers;
	const char *file;
	double seconds;
	uint64_t buffer_bytes;
	bool json;
};

enum {
	OPT_OUTPUT = 'o',
	OPT_DURATION = 0x100,
	OPT_BUFFER,
	OPT_JSON,
	OPT_KMALLOC,
};

static const struct argp_option record_options[] = {
	{ "kmalloc", OPT_KMALLOC, "MODULE", 0,
	  "Record a loaded module's use of kmalloc, not a pool" },
	{ "output", OPT_OUTPUT, "FILE", 0, "Write to FILE instead of standard output" },
	{ "duration", OPT_DURATION, "SECONDS", 0, "Stop after this long" },
	{ "buffer", OPT_BUFFER, "SIZE", 0, "The trace buffer of each CPU (default 4M)" },
	{ "json", OPT_JSON, NULL, 0, "Print the counts of the recording as JSON" },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct record *record = state->input;

	switch (key) {
	case OPT_OUTPUT:
		record->file = strcmp(arg, "-") ? arg : NULL;
		break;
	case OPT_DURATION:
		record->seconds = option_seconds(state, "--duration", arg);
		break;
	case OPT_BUFFER:
		record->buffer_bytes = option_size(state, "--buffer", arg);
		if (record->buffer_bytes < 4096 || record->buffer_bytes > 1U << 30)
			argp_error(state, "--buffer must be from 4K to 1G");
		break;
	case OPT_KMALLOC:
		record->module = arg;
		break;
	case OPT_JSON:
		record->json = true;
		break;
	case ARGP_KEY_ARG:
		if (record->pool)
			return ARGP_ERR_UNKNOWN;
		record->pool = arg;
		break;
	case ARGP_KEY_END:
		if (record->pool && record->module)
			argp_error(state, "name a pool or a module, not both");
		if (record->json && !record->file)
			argp_error(state, "--json needs --output for the recording");
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp record_argp = {
	.options = record_options,
	.parser = parse_option,
	.args_doc = "[POOL]",
	.doc = "Write a pool's live traffic, or a module's kmalloc calls, as a workload for 'ptpoolctl run'.\vIt stops on Ctrl-C or SIGTERM, after --duration, or when the pool or the module goes. --kmalloc does not need ptpool.ko.",
};

/* They stay pending until the loop takes them, so the instance is always removed. */
static void block_signals(sigset_t *signals)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ };

	sigemptyset(signals);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		sigaddset(signals, numbers[i]);
	sigprocmask(SIG_BLOCK, signals, NULL);
}

static bool source_exists(const struct record *record)
{
	return record->module ? callers_update(record->callers) :
				debugfs_has_file(record->pool, "stats");
}

static void follow(const struct record *record, struct tracer *tracer, struct recording *recording,
		   const sigset_t *signals)
{
	bool scrolls = isatty(fileno(recording->out));
	gint64 start = g_get_monotonic_time();
	struct timespec wait = {};

	while (sigtimedwait(signals, NULL, &wait) < 0 && source_exists(record)) {
		double elapsed = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;

		if (record->seconds > 0 && elapsed >= record->seconds)
			break;
		wait.tv_nsec = tracer_poll(tracer, recording) < BUSY_EVENTS ? IDLE_WAIT_NS : 0;
		output_flush(recording->out, "the recording");
		if (!scrolls)
			progress_show("%.0f s, %" PRIu64 " operations", elapsed,
				      recording->operations);
	}
}

/* What limits a recording is said twice: now, and in the file for whoever replays it. */
static void G_GNUC_PRINTF(2, 3) note(FILE *out, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (!isatty(fileno(out)))
		fprintf(out, "# %s\n", text);
	message("%s", text);
	g_free(text);
}

static void report(const struct recording *recording, uint64_t in_use, uint64_t lost)
{
	FILE *out = recording->out;

	if (in_use)
		note(out, "%" PRIu64 NOTE_IN_USE_BEFORE ", and are not in it", in_use);
	if (recording->unknown)
		note(out, "%" PRIu64 " call%s freed or resized a block whose alloc was not seen",
		     recording->unknown, plural(recording->unknown));
	if (recording->failed)
		note(out, "%" PRIu64 " request%s failed, so the real demand is higher",
		     recording->failed, plural(recording->failed));
	if (lost)
		note(out,
		     "%" PRIu64 " operations recorded, %" PRIu64
		     " events lost; try a larger --buffer",
		     recording->operations, lost);
	else
		note(out, "%" PRIu64 " operations recorded, no events lost", recording->operations);
}

static void print_json(const struct record *record, const struct recording *recording,
		       uint64_t in_use, uint64_t lost)
{
	json_object *object = json_object_new_object();

	json_set_text(object, record->module ? "module" : "pool", record->module ?: record->pool);
	json_set_number(object, "operations", recording->operations);
	json_set_number(object, "lost_events", lost);
	json_set_number(object, "failed_requests", recording->failed);
	json_set_number(object, "unknown_blocks", recording->unknown);
	json_set_number(object, "in_use_before", in_use);
	json_print(object, stdout);
}

static void record_events(const struct record *record, const struct trace_system *system,
			  const char *filter, uint64_t in_use)
{
	g_autofree char *name = text_printable(record->module ?: record->pool);
	const char *kind = record->module ? "module" : "pool";
	struct recording recording;
	struct tracer *tracer;
	sigset_t signals;
	uint64_t lost;
	FILE *out;

	block_signals(&signals);
	tracer = tracer_start(system, filter, record->buffer_bytes);
	/* Only now, so that a failure to trace leaves an earlier recording alone. */
	out = record->file ? fopen(record->file, "we") : stdout;
	if (!out)
		die("cannot write %s: %s", record->file, strerror(errno));
	fprintf(out, "# The traffic of %s %s, recorded by ptpoolctl %s\n", kind, name, VERSION);
	recording_start(&recording, out, record->callers);
	message("recording %s %s", kind, name);

	follow(record, tracer, &recording, &signals);
	lost = tracer_finish(tracer, &recording);
	output_flush(out, "the recording");
	if (record->module && !recording.operations)
		note(out,
		     "the module made no kmalloc call of its own; give it work while you record");
	report(&recording, in_use, lost);
	output_flush(out, "the recording");
	if (record->file && fclose(out))
		die("cannot write %s: %s", record->file, strerror(errno));
	if (record->json)
		print_json(record, &recording, in_use, lost);
	recording_end(&recording);
}

static void record_pool(struct record *record)
{
	g_autofree char *pool = debugfs_find_pool(record->pool);
	json_object *stats = require_stats(pool);
	g_autofree char *filter = g_strdup_printf("pool == %" PRIu64, json_get_number(stats, "id"));

	record->pool = pool;
	record_events(record, &ptpool_events, filter, json_get_number(stats, "in_use"));
	json_object_put(stats);
}

/* There is no filter: anybody may free the module's blocks, or be handed their addresses again. */
static void record_module(struct record *record)
{
	record->callers = callers_new(record->module);
	record_events(record, &kmem_events, NULL, 0);
	callers_free(record->callers);
}

int cmd_record(int argc, char **argv)
{
	struct record record = { .buffer_bytes = DEFAULT_BUFFER_BYTES };

	options_parse(&record_argp, argc, argv, &record);
	if (record.module)
		record_module(&record);
	else
		record_pool(&record);
	return EXIT_SUCCESS;
}
