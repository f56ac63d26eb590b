/* SPDX-License-Identifier: GPL-2.0 */
/* Each command parses its own arguments and returns the exit status. */
#ifndef PTPOOLCTL_COMMANDS_H
#define PTPOOLCTL_COMMANDS_H

#include "support/message.h"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
};

/* Those that only look at pools, which the shell has too. The last has no name. */
extern const struct command view_commands[];

/* Returns NULL if @commands has no such one. */
const struct command *command_find(const struct command *commands, const char *name);
/* @argv starts with the command's name. */
int command_run(const struct command *command, int argc, char **argv);

int cmd_run(int argc, char **argv);
int cmd_shell(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_save(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_set(int argc, char **argv);
int cmd_trim(int argc, char **argv);

/* The shell's "set", for its own @pool. A mistake does not exit. */
bool shell_set(const char *pool, int argc, char **argv, struct problem *problem);

#endif
