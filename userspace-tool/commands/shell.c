// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "options.h"
#include "pool/debugfs.h"
#include "replay/replay.h"
#include "support/text.h"
#include "workload/syntax.h"

#define PROMPT "ptpool> "
#define HISTORY_LINES 1000

struct shell {
	struct replay *replay;
	GPtrArray *bins; /* the lines of the bins file; NULL without debugfs */
	unsigned long line;
	bool done;
};

static const char help[] =
	"alloc ID SIZE [align=N] [atomic]   allocate; sizes take 0x, K, M and G\n"
	"realloc ID SIZE [atomic]           resize\n"
	"free ID                            free\n"
	"write ID [BYTE]                    fill with a byte, or with a pattern\n"
	"verify ID [BYTE]                   compare with a byte, or with what was written\n"
	"cpu N                              move to a CPU\n"
	"trim                               empty the caches and give back empty heaps\n"
	"check                              verify the pool\n"
	"bins, chunks, arenas, stats, map   look at the pool\n"
	"help, quit\n"
	"A chunk is shown as HEAP+OFFSET(SIZE), a bin as it was (-) and as it is now (+).\n";

static GPtrArray *read_bins(const char *pool)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	struct pool_file file;

	pool_file_open(&file, pool, "bins");
	for (const char *line = pool_file_line(&file); line; line = pool_file_line(&file))
		g_ptr_array_add(lines, g_strdup(line));
	pool_file_close(&file);
	return lines;
}

static void print_missing(GPtrArray *lines, GPtrArray *others, char sign, const char *ansi)
{
	bool colour = colour_wanted(stdout);

	for (guint i = 0; i < lines->len; i++) {
		const char *line = lines->pdata[i];

		if (!g_ptr_array_find_with_equal_func(others, line, g_str_equal, NULL))
			printf("  %s%c %s%s\n", colour ? ansi : "", sign, line,
			       colour ? COLOUR_RESET : "");
	}
}

static void show_bin_changes(struct shell *shell)
{
	GPtrArray *now;

	if (!shell->bins)
		return;
	now = read_bins(shell->replay->options.config.name);
	print_missing(shell->bins, now, '-', "\033[31m");
	print_missing(now, shell->bins, '+', "\033[32m");
	g_ptr_array_unref(shell->bins);
	shell->bins = now;
}

/* Handles the words that only the shell knows. */
static bool parse_own(struct shell *shell, const char *line, struct op *op)
{
	char *word = g_strstrip(g_ascii_strdown(line, (gssize)strcspn(line, "#")));
	bool known = true;

	if (!strcmp(word, "quit") || !strcmp(word, "exit"))
		shell->done = true;
	else if (!strcmp(word, "help") || !strcmp(word, "?"))
		fputs(help, stdout);
	else if (syntax_find_dump(word, &op->dump))
		op->verb = VERB_DUMP;
	else
		known = false;
	g_free(word);
	return known;
}

static bool execute(struct shell *shell, char *line, struct problem *problem)
{
	struct op op = { .line = ++shell->line };
	bool ok;

	problem->line = op.line;
	if (!parse_own(shell, line, &op) && !syntax_parse(line, &op, problem))
		return false;
	ok = replay_op_now(shell->replay, &op, problem);
	if (op.verb != VERB_NONE)
		show_bin_changes(shell);
	return ok;
}

/* The commands are echoed, so that the output reads like a session. */
static int run_script(struct shell *shell)
{
	struct reader reader = { .fd = STDIN_FILENO };
	int status = EXIT_SUCCESS;

	while (!shell->done) {
		struct problem problem;
		enum read_result result;
		char *line, *safe;

		fflush(stdout);
		result = reader_next(&reader, &line, &problem);
		shell->done = result != READ_OK;
		if (result == READ_END)
			break;
		if (result == READ_OK) {
			safe = text_printable(g_strdelimit(line, "\t", ' '));
			printf(PROMPT "%s\n", safe);
			g_free(safe);
			if (execute(shell, line, &problem))
				continue;
		}
		problem_print(&problem, "-");
		status = EXIT_FAILURE;
	}
	return status;
}

static char *prompt(EditLine *editor G_GNUC_UNUSED)
{
	return PROMPT;
}

/* Its only work is to interrupt the read, so that Ctrl-C drops the line and not the pool. */
static void on_interrupt(int number)
{
}

static void converse(struct shell *shell, EditLine *editor, History *past)
{
	while (!shell->done) {
		struct problem problem;
		const char *typed;
		HistEvent event;
		char *line;
		int length;

		fflush(stdout);
		typed = el_gets(editor, &length);
		if (!typed) {
			shell->done = length >= 0 || errno != EINTR;
			putchar('\n');
			continue;
		}
		line = g_strstrip(g_strdup(typed));
		if (*line)
			history(past, &event, H_ENTER, line);
		if (!execute(shell, line, &problem))
			message("%s", problem.text);
		g_free(line);
	}
}

static int run_interactively(struct shell *shell)
{
	char *folder = g_build_filename(g_get_user_state_dir(), "ptpoolctl", NULL);
	char *history_file = g_build_filename(folder, "history", NULL);
	const struct sigaction interrupt = { .sa_handler = on_interrupt };
	History *past = history_init();
	EditLine *editor;
	HistEvent event;

	setlocale(LC_CTYPE, "");
	editor = el_init("ptpoolctl", stdin, stdout, stderr);
	if (!editor || !past)
		die("cannot set up line editing");
	history(past, &event, H_SETSIZE, HISTORY_LINES);
	history(past, &event, H_SETUNIQUE, 1);
	history(past, &event, H_LOAD, history_file);
	el_set(editor, EL_HIST, history, past);
	el_set(editor, EL_EDITOR, "emacs");
	el_set(editor, EL_PROMPT, prompt);
	el_set(editor, EL_SIGNAL, 1);
	el_source(editor, NULL);
	sigaction(SIGINT, &interrupt, NULL);

	message("pool %s is open; 'help' lists the commands", shell->replay->options.config.name);
	converse(shell, editor, past);

	if (g_mkdir_with_parents(folder, 0700) || history(past, &event, H_SAVE, history_file) < 0)
		message("cannot save the history in %s", history_file);
	el_end(editor);
	history_end(past);
	g_free(history_file);
	g_free(folder);
	return EXIT_SUCCESS;
}

static const struct argp shell_argp = {
	.doc = "Open a pool, and after each command say which step served it and what changed in the bins.\vThe commands are a workload's verbs; 'help' lists them.",
	.children = (const struct argp_child[]){ { &pool_argp, 0, "The pool:" }, {} },
};

int cmd_shell(int argc, char **argv)
{
	struct replay_options options = { .explain = EXPLAIN_RESULTS, .notes = stdout };
	struct shell shell = {};
	const char *advice;
	int status;

	argp_parse(&shell_argp, argc, argv, 0, NULL, &options);
	/* Here a failure is something to see, and the session goes on. */
	options.reserve_given = true;
	shell.replay = replay_new(&options);
	advice = debugfs_problem();
	if (advice)
		message("the bins cannot be shown: %s", advice);
	else
		shell.bins = read_bins(shell.replay->options.config.name);

	status = isatty(STDIN_FILENO) ? run_interactively(&shell) : run_script(&shell);
	if (shell.bins)
		g_ptr_array_unref(shell.bins);
	replay_free(shell.replay);
	return status;
}
