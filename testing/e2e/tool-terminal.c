// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: tool-terminal [AWAIT KEYS]... -- COMMAND...
 * Runs a command on a terminal and copies what it prints. Each time the next
 * AWAIT has appeared, its KEYS are typed. The exit status is the command's.
 */
#include <err.h>
#include <pty.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define TIMEOUT_SECONDS 120

/* Returns at the end of the output if @text is NULL. */
static void await(int terminal, const char *text)
{
	size_t matched = 0;
	char c;

	while (read(terminal, &c, 1) == 1) {
		putchar(c);
		if (!text)
			continue;
		matched = c == text[matched] ? matched + 1 : c == text[0];
		if (!text[matched])
			return;
	}
	if (text)
		errx(1, "'%s' never appeared", text);
}

/* A line editor prints its prompt first, and a key that comes before its read may be lost. */
static void await_sleep(pid_t pid)
{
	char path[32], state = 'R';

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	while (state != 'S') {
		FILE *stat = fopen(path, "r");

		if (!stat || fscanf(stat, "%*d %*s %c", &state) != 1)
			err(1, "%s", path);
		fclose(stat);
		usleep(1000);
	}
}

int main(int argc, char **argv)
{
	struct winsize size = { .ws_row = 24, .ws_col = 100 };
	int terminal, status, dashes = 1;
	pid_t pid;

	while (dashes < argc && strcmp(argv[dashes], "--") != 0)
		dashes += 2;
	if (dashes + 1 >= argc)
		errx(2, "usage: tool-terminal [AWAIT KEYS]... -- COMMAND...");

	pid = forkpty(&terminal, NULL, NULL, &size);
	if (pid < 0)
		err(1, "forkpty");
	if (!pid) {
		execvp(argv[dashes + 1], argv + dashes + 1);
		err(1, "%s", argv[dashes + 1]);
	}

	alarm(TIMEOUT_SECONDS);
	for (int i = 1; i < dashes; i += 2) {
		await(terminal, argv[i]);
		await_sleep(pid);
		if (write(terminal, argv[i + 1], strlen(argv[i + 1])) < 0)
			err(1, "write");
	}
	await(terminal, NULL);
	waitpid(pid, &status, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
