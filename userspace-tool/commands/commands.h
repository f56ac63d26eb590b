/* SPDX-License-Identifier: GPL-2.0 */
/* Each command parses its own arguments and returns the exit status. */
#ifndef PTPOOLCTL_COMMANDS_H
#define PTPOOLCTL_COMMANDS_H

int cmd_run(int argc, char **argv);
int cmd_shell(int argc, char **argv);
int cmd_record(int argc, char **argv);

int cmd_list(int argc, char **argv);
int cmd_stats(int argc, char **argv);
int cmd_arenas(int argc, char **argv);
int cmd_bins(int argc, char **argv);
int cmd_chunks(int argc, char **argv);
int cmd_leaks(int argc, char **argv);
int cmd_check(int argc, char **argv);
int cmd_map(int argc, char **argv);

#endif
