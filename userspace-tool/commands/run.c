// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "options.h"
#include "pool/debugfs.h"
#include "replay/summary.h"
#include "views/view.h"

struct run {
	struct replay_options replay;
	const char *file;
	bool json;
	bool dump;
	bool hold;
};

enum {
	OPT_EXPLAIN = 0x100,
	OPT_OFFSETS,
	OPT_JSON,
	OPT_DUMP,
	OPT_HOLD,
	OPT_DRY_RUN,
	OPT_LENIENT,
};

static const struct argp_option run_options[] = {
	{ "explain", OPT_EXPLAIN, NULL, 0, "Say which step served each operation" },
	{ "offsets", OPT_OFFSETS, NULL, 0, "Print only ID 0xOFFSET for each alloc and realloc" },
	{ "json", OPT_JSON, NULL, 0, "Print only the summary, as JSON" },
	{ "dump", OPT_DUMP, NULL, 0, "Print the bins at the end" },
	{ "hold", OPT_HOLD, NULL, 0, "Then name the pool and keep it open until a signal" },
	{ "dry-run", OPT_DRY_RUN, NULL, 0, "Only read and count; needs no module" },
	{ "lenient", OPT_LENIENT, NULL, 0,
	  "Treat an ID that is not live as a null pointer, and let alloc reuse a live one" },
	{}
};

static void check_options(struct argp_state *state, const struct run *run)
{
	if (!run->file)
		argp_error(state, "name a workload file, or - for standard input");
	if (run->replay.offsets && run->json)
		argp_error(state, "--offsets and --json exclude each other");
	if (run->replay.dry_run && (run->replay.offsets || run->dump || run->hold))
		argp_error(state, "--dry-run makes no pool for --offsets, --dump or --hold");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct run *run = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &run->replay;
		break;
	case OPT_EXPLAIN:
		run->replay.explain = EXPLAIN_ALL;
		break;
	case OPT_OFFSETS:
		run->replay.offsets = true;
		break;
	case OPT_JSON:
		run->json = true;
		break;
	case OPT_DUMP:
		run->dump = true;
		break;
	case OPT_HOLD:
		run->hold = true;
		break;
	case OPT_DRY_RUN:
		run->replay.dry_run = true;
		break;
	case OPT_LENIENT:
		run->replay.lenient = true;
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
	.doc = "Play a workload or a glibc mtrace log on a new pool, and recommend a reserve and a limit.\vFILE may be - for standard input. A workload has lines such as 'alloc ID SIZE', 'realloc ID SIZE' and 'free ID'. Sizes take K, M and G.",
	.children = (const struct argp_child[]){ { &pool_argp, 0, "The pool:" }, {} },
};

static int open_input(const char *file, uint64_t *bytes)
{
	int fd = strcmp(file, "-") ? open(file, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die("cannot open %s: %s", file, strerror(errno));
	if (S_ISDIR(status.st_mode))
		die("%s is a directory, not a workload", file);
	*bytes = S_ISREG(status.st_mode) ? status.st_size : 0;
	return fd;
}

static void report(const struct run *run, const struct replay *replay)
{
	struct view view = { .pool = replay->options.config.name, .out = run->replay.notes };

	if (run->json) {
		json_object *summary = summary_json(replay);

		if (run->dump)
			json_object_object_add(summary, "bins", bins_json(view.pool));
		json_print(summary, stdout);
		return;
	}
	if (!run->replay.offsets) {
		if (run->replay.explain)
			putchar('\n');
		summary_print(replay);
		if (run->dump)
			putchar('\n');
	}
	if (run->dump)
		view_bins(&view);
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
	uint64_t bytes;
	bool ok;

	argp_parse(&run_argp, argc, argv, 0, NULL, &run);
	run.replay.notes = run.replay.offsets || run.json ? stderr : stdout;
	workload = workload_new(open_input(run.file, &bytes));
	replay = replay_new(&run.replay);
	if (run.dump)
		debugfs_require();

	ok = replay_workload(replay, workload, bytes, &problem);
	if (ok && workload->cut_short)
		refuse(&problem,
		       "warning: the log ends in the middle of a call, which is left out");
	if (!ok || workload->cut_short)
		problem_print(&problem, run.file);
	if (ok && !replay->demand.allocs)
		message("warning: %s allocates nothing", run.file);
	if (ok)
		report(&run, replay);
	if (ok && run.hold)
		hold(replay->options.config.name);

	replay_free(replay);
	g_free(workload);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
