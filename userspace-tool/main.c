// SPDX-License-Identifier: GPL-2.0
/* ptpoolctl: look inside ptpool's pools, and play workloads on one. */
#include <argp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"
#include "stress/stress.h"
#include "support/message.h"
#include "support/output.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "run", cmd_run, "Play a workload or an mtrace log on a new pool" },
	{ "shell", cmd_shell, "Type operations and watch the bins change" },
	{ "record", cmd_record, "Turn a pool's live traffic into a workload" },
	{ "list", cmd_list, "List the pools" },
	{ "stats", cmd_stats, "Show a pool's settings and counters" },
	{ "arenas", cmd_arenas, "Show a pool's arenas and heaps" },
	{ "bins", cmd_bins, "Show the free chunks, bin by bin" },
	{ "chunks", cmd_chunks, "List chunks in address order" },
	{ "map", cmd_map, "Draw the heaps, in the terminal or as an SVG" },
	{ "leaks", cmd_leaks, "Group live blocks by the stack that allocated them" },
	{ "check", cmd_check, "Verify a pool's chunks and lists" },
	{ "stress", cmd_stress, "Test the module with random calls from several threads" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: ptpoolctl COMMAND [OPTION...] [ARGUMENT]\n"
	      "Look inside the pools of the ptpool kernel module, and experiment with one.\n\n",
	      out);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
	fputs("\n'ptpoolctl COMMAND --help' lists a command's options; --version prints the version.\n",
	      out);
}

static int dispatch(int argc, char **argv)
{
	static char program[32];

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (strcmp(argv[0], commands[i].name) != 0)
			continue;
		/* argp takes the name for its messages from here. */
		snprintf(program, sizeof(program), "ptpoolctl %s", commands[i].name);
		argv[0] = program;
		return commands[i].run(argc, argv);
	}
	message("unknown %s '%s'; 'ptpoolctl --help' lists the commands",
		argv[0][0] == '-' ? "option" : "command", argv[0]);
	return EXIT_USAGE;
}

static bool is_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	argp_err_exit_status = EXIT_USAGE;
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}

	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		puts("ptpoolctl " VERSION);
	else if (is_help(argv[1]) && argc > 2)
		status = dispatch(2, (char *[]){ argv[2], "--help", NULL });
	else if (is_help(argv[1]))
		print_usage(stdout);
	else
		status = dispatch(argc - 1, argv + 1);

	output_flush(stdout, "the output");
	return status;
}
