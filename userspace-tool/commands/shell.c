// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands.h"
#include "options.h"
#include "pool/debugfs.h"
#include "pool/device.h"
#include "pool/file.h"
#include "support/output.h"
#include "support/text.h"
#include "workload/syntax.h"

#define PROMPT "ptpool> "
#define BY_THE_WORKER "meanwhile, the pool's worker ran\n"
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
	"free ID [rcu]                      free, at once or after a grace period\n"
	"relocate [ID]                      move one block, or all, out of sparse heaps\n"
	"reset                              free every block\n"
	"write ID [BYTE]                    fill with a byte, or with a pattern\n"
	"verify ID [BYTE]                   compare with a byte, or with what was written\n"
	"cpu N                              move to a CPU\n"
	"trim                               empty the caches and give back empty heaps\n"
	"check                              verify the pool\n"
	"wait SECONDS                       let the pool's worker do what falls due\n"
	"set [--reserve SIZE] [--limit SIZE]  change these settings\n"
	"why, bins, chunks, map, arenas,    look at the pool, with the options that these\n"
	"stats, leaks, list, save, diff     commands of ptpoolctl have; try 'chunks --help'\n"
	"help, quit\n"
	"A chunk is shown as HEAP+OFFSET(SIZE), a bin as it was (-) and as it is now (+).\n";

static GPtrArray *read_bin_lines(const char *pool)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	struct pool_file file;

	pool_file_open(&file, pool, "bins");
	for (const char *line = pool_file_line(&file); line; line = pool_file_line(&file))
		g_ptr_array_add(lines, g_strdup(line));
	pool_file_close(&file);
	return lines;
}

/* Prints *@heading before the first line, and clears it. */
static void print_missing(GPtrArray *lines, GPtrArray *others, char sign, const char **heading)
{
	const char *ansi = sign == '-' ? "\033[31m" : "\033[32m";
	bool colour = colour_wanted(stdout);

	for (guint i = 0; i < lines->len; i++) {
		const char *line = lines->pdata[i];

		if (g_ptr_array_find_with_equal_func(others, line, g_str_equal, NULL))
			continue;
		printf("%s  %s%c %s%s\n", *heading, colour ? ansi : "", sign, line,
		       colour ? COLOUR_RESET : "");
		*heading = "";
	}
}

static void show_bin_changes(struct shell *shell, const char *heading)
{
	GPtrArray *now;

	if (!shell->bins)
		return;
	now = read_bin_lines(shell->replay->options.config.name);
	print_missing(shell->bins, now, '-', &heading);
	print_missing(now, shell->bins, '+', &heading);
	g_ptr_array_unref(shell->bins);
	shell->bins = now;
}

/* What the shell has set up for its own exit is not the child's to run. */
static void leave_child(int status, void *data G_GNUC_UNUSED)
{
	fflush(stdout);
	_exit(status);
}

/* A command may exit, or be interrupted, and the pool must outlive that. */
static bool run_in_child(const struct command *command, int argc, char **argv)
{
	int status = EXIT_FAILURE;
	pid_t child;

	fflush(stdout);
	child = fork();
	if (!child) {
		signal(SIGINT, SIG_DFL);
		on_exit(leave_child, NULL);
		exit(command_run(command, argc, argv));
	}
	if (child < 0)
		message("cannot start '%s': %s", command->name, strerror(errno));
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return !status;
}

static bool run_view(const struct command *command, const char *line, struct problem *problem)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) words = NULL;
	int count;

	if (!g_shell_parse_argv(line, &count, &words, &error))
		return refuse(problem, "a quote is not closed");
	/* The command has said what went wrong. */
	return run_in_child(command, count, words) || refuse(problem, "%s failed", command->name);
}

static bool run_verb(struct shell *shell, char *line, struct problem *problem)
{
	struct op op = { .line = shell->line };
	bool ok;

	if (!syntax_parse(line, &op, problem))
		return false;
	if (op.verb == VERB_NONE)
		return true;
	/* A kernel's worker has been running while the line was typed. */
	show_bin_changes(shell, BY_THE_WORKER);
	ok = replay_op_now(shell->replay, &op, problem);
	device_let_time_pass(0);
	show_bin_changes(shell, op.verb == VERB_WAIT ? BY_THE_WORKER : "");
	return ok;
}

/* Not in a child, as the change must last. */
static bool run_set(struct shell *shell, const char *line, struct problem *problem)
{
	g_auto(GStrv) words = NULL;
	int count;
	bool ok;

	if (!g_shell_parse_argv(line, &count, &words, NULL))
		return refuse(problem, "a quote is not closed");
	ok = shell_set(shell->replay->options.config.name, count, words, problem);
	device_let_time_pass(0);
	show_bin_changes(shell, "");
	return ok;
}

static bool execute(struct shell *shell, char *line, struct problem *problem)
{
	g_autofree char *lower = g_ascii_strdown(line, (gssize)strcspn(line, "#"));
	char *rest = lower;
	const char *word = next_word(&rest) ?: "";
	const struct command *command = command_find(view_commands, word);
	bool alone = !next_word(&rest);

	problem->line = ++shell->line;
	/* Alone, "check" is the verb, which needs no debugfs. */
	if (command && !(alone && !strcmp(word, "check")))
		return run_view(command, line, problem);
	if (!strcmp(word, "set"))
		return run_set(shell, line, problem);
	if (alone && (!strcmp(word, "quit") || !strcmp(word, "exit")))
		shell->done = true;
	else if (!strcmp(word, "help") || !strcmp(word, "?"))
		fputs(help, stdout);
	else
		return run_verb(shell, line, problem);
	return true;
}

/* The commands are echoed, so that the output reads like a session. */
static int run_script(struct shell *shell)
{
	struct reader reader = { .read = reader_read_fd, .source = &(int){ STDIN_FILENO } };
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
	struct pool_options options = { .replay = { .explain = EXPLAIN_RESULTS, .notes = stdout } };
	struct shell shell = {};
	const char *advice;
	int status;

	options_parse(&shell_argp, argc, argv, &options);
	/* Here a failure is something to see, and the session goes on. */
	options.replay.reserve_given = true;
	shell.replay = pool_options_open(&options);
	debugfs_set_default(shell.replay->options.config.name);
	advice = debugfs_problem();
	if (advice)
		message("the bins cannot be shown: %s", advice);
	else
		shell.bins = read_bin_lines(shell.replay->options.config.name);

	status = isatty(STDIN_FILENO) ? run_interactively(&shell) : run_script(&shell);
	if (shell.bins)
		g_ptr_array_unref(shell.bins);
	replay_free(shell.replay);
	return status;
}
