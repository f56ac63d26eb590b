// SPDX-License-Identifier: GPL-2.0
/* ptpoolctl: look inside ptpool's pools, and play workloads on one. */
#include <argp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"
#include "stress/stress.h"
#include "support/memory.h"
#include "support/message.h"
#include "support/output.h"

static const struct command other_commands[] = {
	{ "top", cmd_top, "Watch all pools: use, reserve, growth and failures" },
	{ "set", cmd_set, "Change a pool's reserve or limit" },
	{ "trim", cmd_trim, "Give back a pool's empty heaps now" },
	{ "run", cmd_run, "Play a workload, an mtrace log or a kmalloc trace on a new pool" },
	{ "shell", cmd_shell, "Type operations and watch the bins change" },
	{ "record", cmd_record,
	  "Turn a pool's traffic, or a module's kmalloc calls, into a workload" },
	{ "stress", cmd_stress, "Test the module with random calls from several threads" },
	{}
};

static void list_commands(const struct command *command, FILE *out)
{
	for (; command->name; command++)
		fprintf(out, "  %-8s %s\n", command->name, command->summary);
}

static void print_usage(FILE *out)
{
	fputs("Usage: ptpoolctl COMMAND [OPTION...] [ARGUMENT]\n"
	      "Look inside the pools of the ptpool kernel module, and experiment with one.\n\n",
	      out);
	list_commands(view_commands, out);
	list_commands(other_commands, out);
	fputs("\nWithout the module or root, start with 'ptpoolctl shell --simulate'.\n"
	      "'ptpoolctl COMMAND --help' lists a command's options; --version prints the version.\n",
	      out);
}

static int dispatch(int argc, char **argv)
{
	const struct command *command = command_find(view_commands, argv[0]) ?:
						command_find(other_commands, argv[0]);

	if (command)
		return command_run(command, argc, argv);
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

	memory_init();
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
