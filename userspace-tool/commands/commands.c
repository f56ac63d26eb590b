// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "support/output.h"

const struct command *command_find(const struct command *commands, const char *name)
{
	while (commands->name && strcmp(commands->name, name) != 0)
		commands++;
	return commands->name ? commands : NULL;
}

int command_run(const struct command *command, int argc, char **argv)
{
	static char program[32];
	int status;

	/* argp takes the name for its messages from here. */
	snprintf(program, sizeof(program), "ptpoolctl %s", command->name);
	argv[0] = program;
	status = command->run(argc, argv);
	output_flush(stdout, "the output");
	return status;
}
