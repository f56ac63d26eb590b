// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "options.h"
#include "pool/debugfs.h"
#include "pool/parse.h"
#include "pool/save.h"
#include "replay/summary.h"
#include "support/text.h"
#include "views/view.h"
#include "views/why.h"

struct run {
	struct pool_options pool;
	const char *file;
	const char *save;
	bool json;
	bool dump;
	bool why;
	bool hold;
	bool no_confirm;
};

enum {
	OPT_EXPLAIN = 0x100,
	OPT_OFFSETS,
	OPT_JSON,
	OPT_DUMP,
	OPT_WHY,
	OPT_SAVE,
	OPT_HOLD,
	OPT_NO_CONFIRM,
	OPT_DRY_RUN,
	OPT_LENIENT,
};

static const struct argp_option run_options[] = {
	{ "explain", OPT_EXPLAIN, NULL, 0, "Say which step served each operation" },
	{ "offsets", OPT_OFFSETS, NULL, 0, "Print only ID 0xOFFSET for each alloc and realloc" },
	{ "json", OPT_JSON, NULL, 0, "Print only the summary, as JSON" },
	{ "dump", OPT_DUMP, NULL, 0, "Print the bins at the end" },
	{ "why", OPT_WHY, NULL, 0, "Say at the end what the mapped bytes are for" },
	{ "save", OPT_SAVE, "DIR", 0, "Save the pool at the end, for --from" },
	{ "no-confirm", OPT_NO_CONFIRM, NULL, 0, "Do not replay with the recommended values" },
	{ "hold", OPT_HOLD, NULL, 0, "Then name the pool and keep it open until a signal" },
	{ "dry-run", OPT_DRY_RUN, NULL, 0, "Only read and count; needs no module" },
	{ "lenient", OPT_LENIENT, NULL, 0,
	  "Treat an ID that is not live as a null pointer, let alloc reuse a live one, and skip torn lines and requests that are too large" },
	{}
};

static bool shows_pool(const struct run *run)
{
	return run->dump || run->why || run->save;
}

static void check_options(struct argp_state *state, const struct run *run)
{
	if (!run->file)
		argp_error(state, "name a workload file, or - for standard input");
	if (run->pool.replay.offsets && run->json)
		argp_error(state, "--offsets and --json exclude each other");
	if (run->pool.replay.dry_run && (run->pool.replay.offsets || shows_pool(run) || run->hold))
		argp_error(
			state,
			"--dry-run makes no pool for --offsets, --dump, --why, --save or --hold");
	if (run->pool.simulate && run->hold)
		argp_error(state,
			   "no other process can see a simulated pool; use --save, not --hold");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct run *run = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &run->pool;
		break;
	case OPT_EXPLAIN:
		run->pool.replay.explain = EXPLAIN_ALL;
		break;
	case OPT_OFFSETS:
		run->pool.replay.offsets = true;
		break;
	case OPT_JSON:
		run->json = true;
		break;
	case OPT_DUMP:
		run->dump = true;
		break;
	case OPT_WHY:
		run->why = true;
		break;
	case OPT_SAVE:
		run->save = arg;
		break;
	case OPT_NO_CONFIRM:
		run->no_confirm = true;
		break;
	case OPT_HOLD:
		run->hold = true;
		break;
	case OPT_DRY_RUN:
		run->pool.replay.dry_run = true;
		break;
	case OPT_LENIENT:
		run->pool.replay.lenient = true;
		break;
	case ARGP_KEY_ARG:
		if (run->file)
			return ARGP_ERR_UNKNOWN;
		run->file = arg;
		break;
	case ARGP_KEY_END:
		check_options(state, run);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp run_argp = {
	.options = run_options,
	.parser = parse_option,
	.args_doc = "FILE",
	.doc = "Play a workload, a glibc mtrace log or a trace of kmalloc on a new pool, and recommend a reserve and a limit.\vFILE may be - for standard input. A workload has lines such as 'alloc ID SIZE', 'realloc ID SIZE' and 'free ID'. Sizes take K, M and G.",
	.children = (const struct argp_child[]){ { &pool_argp, 0, "The pool:" }, {} },
};

static int open_input(const char *file)
{
	int fd = strcmp(file, "-") ? open(file, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die("cannot open %s: %s", file, strerror(errno));
	if (S_ISDIR(status.st_mode))
		die("%s is a directory, not a workload", file);
	return fd;
}

static void show_pool(const struct run *run, const char *pool, FILE *out)
{
	const struct view view = { .pool = pool, .out = out };

	if (run->dump)
		view_bins(&view);
	if (run->dump && run->why)
		fputc('\n', out);
	if (run->why)
		view_why(&view);
}

/* The pool is looked at before this, since its worker goes on while the replays take their time. */
static struct summary sum_up(const struct run *run, struct replay *replay,
			     struct workload *workload)
{
	struct summary summary = {
		.replay = replay,
		.file = run->file,
		.torn_lines = workload->torn_lines,
	};

	if (!run->hold)
		replay_close(replay);
	advice_estimate(&summary.advice, replay, workload);
	if (!replay->options.dry_run && !run->no_confirm)
		advice_confirm(&summary.advice, replay, workload);
	if (*summary.advice.doubt.text)
		message("warning: the recommendation is not confirmed: %s",
			summary.advice.doubt.text);
	return summary;
}

static void report_json(const struct run *run, struct replay *replay, struct workload *workload)
{
	const char *pool = replay->options.config.name;
	json_object *bins = run->dump ? read_bins(pool) : NULL;
	json_object *why = run->why ? why_json(pool) : NULL;
	struct summary summary = sum_up(run, replay, workload);
	json_object *object = summary_json(&summary);

	if (bins)
		json_object_object_add(object, "bins", bins);
	if (why)
		json_object_object_add(object, "why", why);
	json_print(object, stdout);
}

static void report_text(const struct run *run, struct replay *replay, struct workload *workload)
{
	struct summary summary;
	size_t length;
	char *shown;
	FILE *out = open_memstream(&shown, &length);

	if (!out)
		die("out of memory");
	show_pool(run, replay->options.config.name, out);
	fclose(out);
	summary = sum_up(run, replay, workload);

	if (replay->options.explain)
		putchar('\n');
	summary_print(&summary);
	if (length)
		printf("\n%s", shown);
	free(shown);
}

static void report(const struct run *run, struct replay *replay, struct workload *workload)
{
	if (run->save)
		save_pools(replay->options.config.name, run->save);
	if (replay->options.offsets)
		show_pool(run, replay->options.config.name, stderr);
	else if (run->json)
		report_json(run, replay, workload);
	else
		report_text(run, replay, workload);
}

/* A request that the pool refused ends the replay, and that is when its state is wanted most. */
static void report_refusal(const struct run *run, const struct replay *replay)
{
	const char *pool = replay->options.config.name;
	json_object *stats = require_stats(pool);
	bool refused = stats_sum(stats, "failed_");

	json_object_put(stats);
	if (!refused)
		return;
	if (run->save)
		save_pools(pool, run->save);
	show_pool(run, pool, replay->options.notes);
}

static void hold(const char *pool)
{
	sigset_t signals;

	/* Blocked first, as whoever waits for the message may signal at once. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	message("holding pool %s", pool);
	while (sigwaitinfo(&signals, NULL) < 0 && errno == EINTR)
		continue;
}

int cmd_run(int argc, char **argv)
{
	struct workload *workload;
	struct problem problem;
	struct replay *replay;
	struct run run = {};
	bool ok;

	options_parse(&run_argp, argc, argv, &run);
	run.pool.replay.notes = run.pool.replay.offsets || run.json ? stderr : stdout;
	workload = workload_new(open_input(run.file));
	if (!run.pool.replay.offsets)
		input_keep(&workload->input);
	if (run.save)
		save_require_free(run.save);
	replay = pool_options_open(&run.pool);
	if (shows_pool(&run))
		debugfs_require();

	ok = play_workload(replay, workload, NULL, &problem);
	if (ok && workload->cut_short)
		refuse(&problem,
		       "warning: the log ends in the middle of a call, which is left out");
	if (!ok || workload->cut_short)
		problem_print(&problem, run.file);
	if (ok && workload->kind == WORKLOAD_TRACE && workload->lost_events)
		message("warning: the trace lost %" PRIu64 " event%s; try a larger buffer",
			workload->lost_events, plural(workload->lost_events));
	if (ok && !replay->demand.allocs)
		message("warning: %s allocates nothing", run.file);
	if (ok)
		report(&run, replay, workload);
	else if (shows_pool(&run))
		report_refusal(&run, replay);
	if (ok && run.hold)
		hold(replay->options.config.name);

	replay_free(replay);
	workload_free(workload);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
